//! The remedy for a refusal inside Codex's sandbox.

use handover_display_core::{Error, ErrorKind};

use crate::app::App;
use crate::args::Verb;
use crate::handover::Verb::{CloseCurrent, Launch, Start};

/// Whether the rule covers this verb. One for `open` or `send` would let any command out of the sandbox.
pub(crate) fn has_rule(verb: &Verb) -> bool {
    matches!(verb, Verb::Handover(Start { .. } | Launch { .. } | CloseCurrent { .. }))
}

/// Gives a denial its remedy, when the caller is one of Codex's tool calls.
pub(crate) fn explain(error: Error, has_rule: bool, app: &App) -> Error {
    let is_in_codex =
        ["CODEX_SANDBOX", "CODEX_SANDBOX_NETWORK_DISABLED"].iter().any(|name| app.context.var(name).is_some());
    let (true, ErrorKind::Denied, Ok(helper)) = (is_in_codex, error.kind(), app.helper()) else { return error };
    if !has_rule {
        return error.with_hint(
            "Codex's sandbox blocks terminal hosts, and files outside the project. Ask the user to approve this one \
             command outside the sandbox.",
        );
    }
    let helper = serde_json::Value::from(helper.to_string_lossy());
    let home = app.context.var("CODEX_HOME").unwrap_or("~/.codex");
    error.with_hint(format!(
        "Codex's sandbox blocks terminal hosts. `--backend artifact` works inside it. For live tabs, have the user \
         approve this one command outside the sandbox, or add this line to {home}/rules/handover.rules and restart Codex:\n\
         prefix_rule(pattern=[{helper}, [\"start\", \"launch\", \"close-current\"]], decision=\"allow\")\n\
         It lets Codex run those three verbs outside the sandbox without asking. They close this tab, and start any \
         configured agent on a brief that Codex wrote, even one that bypasses approvals. The rule matches only a plain \
         command that begins with this path, with no variable, redirection or `cd` in it."
    ))
}

//! The remedy for a refusal inside Codex's sandbox.

use handover_display_core::{Error, ErrorKind};

use crate::app::App;

/// Gives a denial the exact rule to add, when the caller is one of Codex's tool calls.
pub(crate) fn explain(error: Error, app: &App) -> Error {
    let is_in_codex =
        ["CODEX_SANDBOX", "CODEX_SANDBOX_NETWORK_DISABLED"].iter().any(|name| app.context.var(name).is_some());
    let (true, ErrorKind::Denied, Ok(helper)) = (is_in_codex, error.kind(), app.helper()) else { return error };
    let helper = serde_json::Value::from(helper.to_string_lossy());
    error.with_hint(format!(
        "Codex's sandbox blocks terminal hosts. Either pass `--backend artifact`, which needs no rule, or have the user add \
         this line to ~/.codex/rules/handover.rules and restart Codex:\n\
         prefix_rule(pattern=[{helper}, [\"start\", \"launch\", \"close-current\"]], decision=\"allow\")\n\
         It lets Codex run those three verbs outside the sandbox without asking: they start agents in new tabs and close \
         this one. It matches only a plain command that names this path, with no variable, redirection or `cd` in it."
    ))
}

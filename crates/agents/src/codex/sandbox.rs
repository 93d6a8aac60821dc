//! The way out of Codex's sandbox.

use std::path::Path;

use handover_sys::{Vars, var};
use serde_json::json;

use super::transcript::HOME_VARIABLE;

/// The verbs that our rule covers. One for `open` or `send` would let any command out of the sandbox.
const RULE_VERBS: [&str; 4] = ["start", "launch", "review", "close-current"];

pub(super) fn remedy(vars: &Vars, helper: &Path, verb: &str) -> String {
    if !RULE_VERBS.contains(&verb) {
        return "Codex's sandbox blocks terminal hosts, and files outside the project. Ask the user to approve this one \
            command outside the sandbox."
            .to_owned();
    }
    let (helper, home) = (json!(helper.to_string_lossy()), var(vars, HOME_VARIABLE).unwrap_or("~/.codex"));
    format!(
        "Codex's sandbox blocks terminal hosts. A new handover with `--backend artifact` works inside it. For live tabs, have the user \
         approve this one command outside the sandbox, or add this line to {home}/rules/handover.rules and restart Codex:\n\
         prefix_rule(pattern=[{helper}, {RULE_VERBS:?}], decision=\"allow\")\n\
         It lets Codex run those four verbs outside the sandbox without asking. They close this tab, start any \
         configured agent on a brief that Codex wrote, even one that bypasses approvals, and give such a brief to any \
         of the user's sessions. The rule matches only a plain \
         command that begins with this path, with no variable, redirection or `cd` in it."
    )
}

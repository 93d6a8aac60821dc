//! Claude Code's permission rules.

use handover_sys::shell;

/// Lets Claude Code run `<helper> ack` and `<helper> ready` unasked. With a role it may also write an answer into its own
/// folder of the run, and run `<helper> done`. Where it starts away from its run, it may always write there, and read the run.
pub(crate) fn allow_rules(helper: &str, run_dir: &str, target: &str, has_result: bool, is_away: bool) -> Vec<String> {
    let escape = |text: &str, special: &str| -> String {
        text.chars().flat_map(|c| (c == '\\' || special.contains(c)).then_some('\\').into_iter().chain([c])).collect()
    };
    // A path is escaped twice: as part of a pattern, then as the content of a rule.
    let rule = |tool: &str, pattern: String| format!("{tool}({})", escape(&pattern, "()"));
    let helper = escape(&shell::quote(helper), "*");
    let mut rules = vec![rule("Bash", format!("{helper} ack *")), rule("Bash", format!("{helper} ready *"))];
    rules.extend(has_result.then(|| rule("Bash", format!("{helper} done *"))));
    // One slash would mean the project's root.
    let run = format!("/{}", escape(run_dir, "*?[]"));
    rules.extend(is_away.then(|| rule("Read", format!("{run}/**"))));
    if is_away || has_result {
        rules.push(rule("Edit", format!("{run}/targets/{target}/**")));
    }
    if rules.iter().any(|rule| rule.contains(r"\)")) {
        // `--allowedTools` ends a rule at any closing bracket, escaped or not.
        return vec![format!("--settings={}", serde_json::json!({"permissions": {"allow": rules}}))];
    }
    rules.iter().map(|rule| format!("--allowedTools={rule}")).collect()
}

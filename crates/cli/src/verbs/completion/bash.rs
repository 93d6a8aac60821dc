//! Completing in bash. `clap_complete`'s script for it inserts a value unquoted, so that Enter would run a `$(…)`
//! in a tab's title, and it takes bash's pieces of `a=b` for words. Only its engine is used.

use std::ffi::OsString;

use clap::Command;

use super::words::split;

/// It gives the line up to the cursor, and the end of it that bash replaces.
pub(super) const SCRIPT: &str = r#"_handover_display() {
    local word
    COMPREPLY=()
    while IFS= read -r word; do
        COMPREPLY+=("$word")
    done <<<"$(COMPLETE=bash handover-display -- "${COMP_LINE:0:COMP_POINT}" "$2" 2>/dev/null)"
    [[ -n ${COMPREPLY[0]} ]] || COMPREPLY=()
    [[ ${COMPREPLY[0]-} != *= ]] || compopt -o nospace 2>/dev/null
    return 0
}
complete -o bashdefault -o default -F _handover_display handover-display
"#;

/// One line for each thing that may take the place of that end. `prepare` is given the word so far.
pub(super) fn answer(given: &[String], prepare: impl FnOnce(&str) -> Command) -> Option<String> {
    let [line, replaced] = given else { return None };
    let (words, kept) = (split(line)?, split(line.strip_suffix(replaced.as_str())?)?);
    let (mut command, place) = (prepare(&words.current), words.earlier.len());
    let all = words.earlier.into_iter().chain([words.current]).map(OsString::from).collect();
    let candidates = clap_complete::engine::complete(&mut command, all, place, None).ok()?;
    let ends = candidates.iter().filter_map(|candidate| candidate.get_value().to_str()?.strip_prefix(&kept.current));
    Some(ends.map(|end| quoted(end, kept.quote) + "\n").collect())
}

/// Each character by itself, since bash inserts the start that several answers share. It closes a quote itself.
fn quoted(text: &str, open: Option<char>) -> String {
    let one = |c: char| match open {
        Some('\'') if c == '\'' => r"'\''".to_owned(),
        // Between double quotes a backslash before it would stay.
        Some('"') if c == '!' => r#""\!""#.to_owned(),
        Some('"') if r#"$`"\"#.contains(c) => format!("\\{c}"),
        None if c.is_ascii() && !c.is_ascii_alphanumeric() && !"-_./,=:@+".contains(c) => format!("\\{c}"),
        _ => c.to_string(),
    };
    text.chars().map(one).collect()
}

//! One quoting rule that holds in bash, zsh, fish and dash.

/// Makes `word` one literal word of a shell line. A word that needs no quotes gets none.
///
/// Backslashes are put outside the quotes, because fish reads them as escapes inside. Quoting
/// cannot protect a control character in a line that is typed.
///
/// ```
/// # use handover_sys::shell::quote;
/// assert_eq!(quote(r"/a b/it's\한글"), r"'/a b/it'\''s'\\'한글'");
/// assert_eq!(quote("--flag=a/b"), "--flag=a/b");
/// ```
pub fn quote(word: &str) -> String {
    // Elsewhere than in a flag, `=` could make an assignment, or a path expansion in zsh.
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "_+:,./-@".contains(c) || (c == '=' && word.starts_with('-'));
    if !word.is_empty() && word.chars().all(is_plain) {
        return word.to_owned();
    }
    let parts: Vec<_> = word.split('\'').map(|part| part.replace('\\', r"'\\'")).collect();
    format!("'{}'", parts.join(r"'\''"))
}

/// Quotes each word, and joins them with spaces.
pub fn join(words: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    words.into_iter().map(|word| quote(word.as_ref())).collect::<Vec<_>>().join(" ")
}

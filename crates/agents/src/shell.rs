//! Shell words, written and read. Core has the same rule for writing them, but this crate does not import it.

/// Quotes `word` only if it needs it, so that sh, bash, zsh and fish all read it back unchanged.
///
/// Claude Code matches its allow rules against a command's text, so the helper's path in a prompt
/// must be written with this function.
pub(crate) fn quote(word: &str) -> String {
    let punctuation = if word.starts_with('-') { "_-./:,+@=" } else { "_-./:,+@" };
    if !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric() || punctuation.contains(c)) {
        return word.to_owned();
    }
    // fish reads a backslash inside single quotes as an escape, so it goes outside them.
    format!("'{}'", word.replace('\\', r"\\").replace('\'', r"'\''").replace(r"\\", r"'\\'"))
}

/// The shell line that runs `words`.
pub fn join(words: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    words.into_iter().map(|word| quote(word.as_ref())).collect::<Vec<_>>().join(" ")
}

/// The words of `line`. `None` if an open quote, a comment or a final backslash would swallow what we append.
pub(crate) fn split(line: &str) -> Option<Vec<String>> {
    const APPENDED: &str = "\0";
    let mut words = shlex::split(&format!("{line} {APPENDED}"))?;
    (words.pop()? == APPENDED).then_some(words)
}

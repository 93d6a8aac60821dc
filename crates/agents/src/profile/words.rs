//! Reading shell words.

/// The words of `line`. `None` if an open quote, a comment or a final backslash would swallow what we append.
pub(crate) fn split(line: &str) -> Option<Vec<String>> {
    const APPENDED: &str = "\0";
    let mut words = shlex::split(&format!("{line} {APPENDED}"))?;
    (words.pop()? == APPENDED).then_some(words)
}

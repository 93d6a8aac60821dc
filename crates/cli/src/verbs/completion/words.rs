//! The words of a command line that is still being typed.

/// Stands for the cursor, so that an empty last word counts, and a last backslash has something to escape.
const CURSOR: char = '\u{1}';

pub(super) struct Words {
    pub(super) earlier: Vec<String>,
    /// The word at the cursor, without its quoting.
    pub(super) current: String,
    /// The quote that is open there.
    pub(super) quote: Option<char>,
}

/// Nothing is expanded. `None` in a comment.
pub(super) fn split(line: &str) -> Option<Words> {
    [None, Some('\''), Some('"')].into_iter().find_map(|quote| {
        let mut earlier = shlex::split(&format!("{line}{CURSOR}{}", String::from_iter(quote)))?;
        let current = earlier.pop()?.strip_suffix(CURSOR)?.to_owned();
        Some(Words { earlier, current, quote })
    })
}

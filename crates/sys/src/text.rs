//! Other people's text: decoding it, and keeping it from acting on a terminal or forging a line.

use std::borrow::Cow;
use std::io::{self, Read};

/// The text in `bytes`, and whether a malformed part of it had to be replaced. It is UTF-8 unless a byte-order mark
/// says otherwise, and the mark is left out.
pub fn decode(bytes: &[u8]) -> (Cow<'_, str>, bool) {
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    (text, is_malformed)
}

/// All of `source`, [decoded](decode). More than `limit` bytes are `FileTooLarge`, and malformed ones `InvalidData`.
pub fn read(source: impl Read, limit: usize) -> io::Result<String> {
    let mut bytes = Vec::with_capacity(limit.min(8 << 10));
    if source.take(limit as u64 + 1).read_to_end(&mut bytes)? > limit {
        let message = format!("it is over the limit of {} MiB", limit >> 20);
        return Err(io::Error::new(io::ErrorKind::FileTooLarge, message));
    }
    match decode(&bytes) {
        (text, false) => Ok(text.into_owned()),
        (_, true) => Err(io::Error::new(io::ErrorKind::InvalidData, "it is not UTF-8 text")),
    }
}

/// `text` with every control character but a line feed or a tab written as an escape, such as `\u{1b}`.
pub fn printable(text: &str) -> String {
    escape(text, |c| c.is_control() && c != '\n' && c != '\t')
}

/// As [`printable`], for text that must stay on its line: line breaks and tabs are escaped too.
pub fn printable_line(text: &str) -> String {
    escape(text, |c| c.is_control() || matches!(c, '\u{2028}' | '\u{2029}'))
}

/// The first `characters` of `text`, and an ellipsis if it has more.
pub fn shortened(text: &str, characters: usize) -> String {
    match text.char_indices().nth(characters) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

fn escape(text: &str, is_unsafe: impl Fn(char) -> bool) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        if is_unsafe(character) { escaped.extend(character.escape_default()) } else { escaped.push(character) }
    }
    escaped
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_text_that_was_cut_gets_an_ellipsis() {
        assert_eq!([1, 2, 3].map(|characters| shortened("한글", characters)), ["한…", "한글", "한글"]);
    }

    #[test]
    fn controls_are_escaped_and_all_else_stays() {
        let text = "한글\t\x1b[2J\u{9b}2J\r\n'\\";
        assert_eq!(printable(text), "한글\t\\u{1b}[2J\\u{9b}2J\\r\n'\\");
        assert_eq!(printable_line(text), "한글\\t\\u{1b}[2J\\u{9b}2J\\r\\n'\\");
    }
}

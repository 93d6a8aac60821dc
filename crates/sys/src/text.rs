//! Keeping other people's text from acting on a terminal or forging a line.

/// `text` with every control character but a line feed or a tab written as an escape, such as `\u{1b}`.
pub fn printable(text: &str) -> String {
    escape(text, |c| c.is_control() && c != '\n' && c != '\t')
}

/// As [`printable`], for text that must stay on its line: line breaks and tabs are escaped too.
pub fn printable_line(text: &str) -> String {
    escape(text, |c| c.is_control() || matches!(c, '\u{2028}' | '\u{2029}'))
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
    fn controls_are_escaped_and_all_else_stays() {
        let text = "한글\t\x1b[2J\u{9b}2J\r\n'\\";
        assert_eq!(printable(text), "한글\t\\u{1b}[2J\\u{9b}2J\\r\n'\\");
        assert_eq!(printable_line(text), "한글\\t\\u{1b}[2J\\u{9b}2J\\r\\n'\\");
    }
}

//! Parting a screen's text from the escape sequences in it.

const RESETS: [&str; 2] = ["\x1b[0m", "\x1b[m"];

/// The last `count` lines without trailing blanks: as plain text, and with their styles.
pub(crate) fn last_lines(drawn: &str, count: usize) -> (String, String) {
    let clean: String = pieces(drawn).filter(|piece| is_style(piece) || is_text(piece)).collect();
    let shown = &clean[..shown_length(&clean)];
    let kept_length: usize = shown.split_inclusive('\n').rev().take(count).map(str::len).sum();
    let (earlier, kept) = shown.split_at(shown.len() - kept_length);

    // A style that began above still holds.
    let mut styled = String::new();
    for style in styles_in(earlier) {
        if RESETS.contains(&style) { styled.clear() } else { styled.push_str(style) }
    }
    for (number, line) in kept.split('\n').enumerate() {
        let (shown, blank) = line.split_at(shown_length(line));
        styled.extend((number > 0).then_some("\n").into_iter().chain([shown]).chain(styles_in(blank)));
    }
    (pieces(&styled).filter(|piece| is_text(piece)).collect(), styled)
}

/// Each character and each escape sequence.
fn pieces(mut drawn: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let first = drawn.chars().next()?;
        let (piece, rest) = drawn.split_at(if first == '\x1b' { sequence_length(drawn) } else { first.len_utf8() });
        drawn = rest;
        Some(piece)
    })
}

fn is_text(piece: &str) -> bool {
    piece.starts_with(|first: char| !first.is_control() || matches!(first, '\n' | '\t'))
}

/// Whether it is an SGR sequence.
fn is_style(piece: &str) -> bool {
    let parameters = piece.strip_prefix("\x1b[").and_then(|rest| rest.strip_suffix('m'));
    parameters.is_some_and(|parameters| parameters.bytes().all(|byte| matches!(byte, b'0'..=b';')))
}

fn styles_in(text: &str) -> impl Iterator<Item = &str> {
    pieces(text).filter(|piece| is_style(piece))
}

/// How many bytes reach to the last character that is not blank.
fn shown_length(text: &str) -> usize {
    let (mut passed, mut shown) = (0, 0);
    for piece in pieces(text) {
        passed += piece.len();
        if is_text(piece) && !piece.starts_with(char::is_whitespace) {
            shown = passed;
        }
    }
    shown
}

/// The bytes of the escape sequence that `text` starts with, as ECMA-48 delimits them.
fn sequence_length(text: &str) -> usize {
    let bytes = text.as_bytes();
    let ended_by_final = |from: usize, last_inner: u8| {
        let end = from + bytes[from..].iter().take_while(|byte| (b' '..=last_inner).contains(byte)).count();
        end + usize::from(bytes.get(end).is_some_and(u8::is_ascii_graphic))
    };
    match bytes.get(1) {
        Some(b'[') => ended_by_final(2, b'?'),
        // A string, such as a link, ends at BEL or at the next sequence, which is normally its terminator.
        Some(b']' | b'P' | b'X' | b'^' | b'_') => text[2..].find(['\x07', '\x1b']).map_or(text.len(), |end| end + 2),
        _ => ended_by_final(1, b'/'),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn styles_stay_and_every_other_sequence_goes() {
        let drawn =
            "\x1b[?25l\x1b]8;;http://a\x1b\\link\x1b]8;;\x07 \x0e\x1b(B\x1b[>4;2m\x1b[38:5:2m한  \x1b[0m \r\n\n \n\x1b";
        assert_eq!(last_lines(drawn, 9), ("link 한".to_owned(), "link \x1b[38:5:2m한".to_owned()));
        assert_eq!(last_lines("a  \x1b[2m \nb\x1b[한", 9), ("a\nb한".to_owned(), "a\x1b[2m\nb한".to_owned()));
    }

    #[test]
    fn a_style_that_began_above_the_kept_lines_still_holds() {
        let drawn = "\x1b[1mone\x1b[0m\n\x1b[2mtwo\x1b[31m\nthree";
        assert_eq!(last_lines(drawn, 1), ("three".to_owned(), "\x1b[2m\x1b[31mthree".to_owned()));
    }
}

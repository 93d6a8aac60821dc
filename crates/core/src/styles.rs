//! Parting a screen's text from the escape sequences in it.

const RESETS: [&str; 2] = ["\x1b[0m", "\x1b[m"];

#[derive(Clone, Copy)]
enum Piece<'a> {
    Character(char),
    /// One SGR sequence.
    Style(&'a str),
}

/// The last `count` lines without trailing blanks: as plain text, and with their styles.
pub(crate) fn last_lines(drawn: &str, count: usize) -> (String, String) {
    let pieces = pieces(drawn);
    let lines: Vec<_> =
        pieces[..shown_length(&pieces)].split(|piece| matches!(piece, Piece::Character('\n'))).collect();
    let (earlier, kept) = lines.split_at(lines.len().saturating_sub(count));

    // A style that began above still holds.
    let above = earlier.iter().copied().flatten().filter_map(Piece::style);
    let mut inherited: Vec<_> = above.rev().take_while(|style| !RESETS.contains(style)).collect();
    inherited.reverse();

    let (mut text, mut styled) = (String::new(), inherited.concat());
    for (number, line) in kept.iter().enumerate() {
        let (shown, blank) = line.split_at(shown_length(line));
        let line_break = (number > 0).then_some(&Piece::Character('\n'));
        for piece in line_break.into_iter().chain(shown) {
            match piece {
                Piece::Character(character) => [&mut text, &mut styled].into_iter().for_each(|to| to.push(*character)),
                Piece::Style(style) => styled.push_str(style),
            }
        }
        styled.extend(blank.iter().filter_map(Piece::style));
    }
    (text, styled)
}

impl<'a> Piece<'a> {
    fn style(&self) -> Option<&'a str> {
        if let Self::Style(style) = self { Some(style) } else { None }
    }
}

/// How many pieces reach to the last character that is not blank.
fn shown_length(pieces: &[Piece]) -> usize {
    let is_shown = |piece: &Piece| matches!(piece, Piece::Character(character) if !character.is_whitespace());
    pieces.iter().rposition(is_shown).map_or(0, |last| last + 1)
}

fn pieces(mut drawn: &str) -> Vec<Piece<'_>> {
    let mut pieces = Vec::new();
    while let Some(first) = drawn.chars().next() {
        let (piece, rest) = drawn.split_at(if first == '\x1b' { sequence_length(drawn) } else { first.len_utf8() });
        let parameters = piece.strip_prefix("\x1b[").and_then(|rest| rest.strip_suffix('m'));
        if parameters.is_some_and(|parameters| parameters.bytes().all(|byte| matches!(byte, b'0'..=b';'))) {
            pieces.push(Piece::Style(piece));
        } else if !first.is_control() || matches!(first, '\n' | '\t') {
            pieces.push(Piece::Character(first));
        }
        drawn = rest;
    }
    pieces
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

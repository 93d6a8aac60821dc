//! Cutting the middle out of a long text.

use std::borrow::Cow;

use handover_sys::Redactor;

/// A longer run of characters is data, such as minified code, and no credential.
const LONGEST_WORD: usize = 4096;

/// The two ends of `text`, in about `limit` bytes.
///
/// The cuts fall between lines where they can and never inside a word, which could leave a piece
/// of a credential that is no longer known for one. Only a word too long to be one is cut.
pub fn clip(text: &str, limit: usize) -> Cow<'_, str> {
    if text.len() <= limit {
        return Cow::Borrowed(text);
    }
    let (head_end, tail_start) = cuts(text, limit);
    let (head, tail) = (&text[..head_end], &text[tail_start..]);
    let head = match head.rfind('\n') {
        Some(at) if at > limit / 4 => &head[..at],
        _ if is_in_data(text, head_end) => head,
        _ => head.trim_end_matches(in_word),
    };
    let tail = match tail.find('\n') {
        Some(at) if at < limit / 4 => &tail[at + 1..],
        _ if is_in_data(text, tail_start) => tail,
        _ => tail.trim_start_matches(in_word),
    };
    Cow::Owned(format!("{head}\n[… {} bytes left out …]\n{tail}", text.len() - head.len() - tail.len()))
}

/// As [`clip`], for text that is yet to be redacted. A cut could part a credential from the word that gives it
/// away, such as `Bearer`, or split one that stands in data. So where one stands near it the redacting comes first.
pub fn clip_unredacted(text: &str, limit: usize, redactor: &Redactor) -> String {
    const NEAR: usize = 256;
    if text.len() <= limit {
        return text.to_owned();
    }
    let has_credential = |cut: usize, near: usize| {
        let around = &text[text.floor_char_boundary(cut.saturating_sub(near))..text.ceil_char_boundary(cut + near)];
        redactor.text(around) != around
    };
    let (head_end, tail_start) = cuts(text, limit);
    let would_split = |cut| is_in_data(text, cut) && has_credential(cut, LONGEST_WORD);
    if has_credential(tail_start, NEAR) || would_split(head_end) || would_split(tail_start) {
        return clip(&redactor.clean(text), limit).into();
    }
    clip(text, limit).into()
}

fn cuts(text: &str, limit: usize) -> (usize, usize) {
    (text.floor_char_boundary(limit / 2), text.ceil_char_boundary(text.len() - limit / 2))
}

fn in_word(character: char) -> bool {
    character.is_ascii_graphic() && !",;".contains(character)
}

fn is_in_data(text: &str, at: usize) -> bool {
    let before = text[..at].chars().rev().take(LONGEST_WORD).take_while(|&c| in_word(c));
    let after = text[at..].chars().take(LONGEST_WORD).take_while(|&c| in_word(c));
    before.count() + after.count() >= LONGEST_WORD
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cut_never_leaves_part_of_a_word() {
        let text = format!("start {} 한글한글 {} end", "S".repeat(40), "S".repeat(40));
        for limit in 0..text.len() {
            let pieces = clip(&text, limit).matches('S').count();
            assert_eq!(pieces % 40, 0, "{limit}");
        }
        assert_eq!(clip(&text, 20), "start \n[… 94 bytes left out …]\n end");
    }

    #[test]
    fn data_without_spaces_keeps_its_ends_and_no_piece_of_a_credential() {
        let (data, key) = ("x".repeat(5_000), format!("ghp_{}", "Q7".repeat(18)));
        assert_eq!(clip(&format!("start{data}end"), 12), "startx\n[… 4996 bytes left out …]\nxxxend");
        for limit in 0..140 {
            let clipped = clip_unredacted(&format!("a={key}&{data}&b={key}&c"), limit, &Redactor::default());
            assert!(!clipped.contains('Q'), "{clipped}");
        }
    }
}

//! Cutting the middle out of a long text.

use std::borrow::Cow;

use handover_sys::Redactor;

/// The two ends of `text`, in about `limit` bytes.
///
/// The cuts fall between lines where they can and never inside a word, which could leave a piece
/// of a credential that is no longer known for one.
pub fn clip(text: &str, limit: usize) -> Cow<'_, str> {
    if text.len() <= limit {
        return Cow::Borrowed(text);
    }
    let in_word = |c: char| c.is_ascii_graphic() && !",;".contains(c);
    let head = &text[..text.floor_char_boundary(limit / 2)];
    let tail = &text[text.ceil_char_boundary(text.len() - limit / 2)..];
    let head = head.rfind('\n').filter(|&at| at > limit / 4).map_or(head.trim_end_matches(in_word), |at| &head[..at]);
    let tail =
        tail.find('\n').filter(|&at| at < limit / 4).map_or(tail.trim_start_matches(in_word), |at| &tail[at + 1..]);
    Cow::Owned(format!("{head}\n[… {} bytes left out …]\n{tail}", text.len() - head.len() - tail.len()))
}

/// As [`clip`], for text that is yet to be redacted. The cut could part a credential from the word that gives it
/// away, such as `Bearer`, so where one stands near it the redacting comes first.
pub fn clip_unredacted(text: &str, limit: usize, redactor: &Redactor) -> String {
    const NEAR: usize = 256;
    if text.len() <= limit {
        return text.to_owned();
    }
    let cut = text.len() - limit / 2;
    let around = &text[text.floor_char_boundary(cut.saturating_sub(NEAR))..text.ceil_char_boundary(cut + NEAR)];
    if redactor.text(around) == around { clip(text, limit).into() } else { clip(&redactor.clean(text), limit).into() }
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
}

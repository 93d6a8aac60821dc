//! A line of JSON that is too long to hold.

use memchr::{memchr, memchr2, memrchr};

/// A longer line has the middle of its long strings taken out.
pub(super) const LONGEST_LINE: u64 = 1 << 20;
/// How much of each end of such a string is kept.
const STRING_END: usize = 16 << 10;
/// The same where it has no spaces. Most such strings are images, of which a line may hold dozens.
const UNSPACED_END: usize = 7 << 10;
/// A pair of surrogates, as JSON writes it.
const LONGEST_ESCAPE: usize = 12;

/// Copies JSON without the middle of its long strings, so that a prompt survives the images beside it.
#[derive(Default)]
pub(super) struct Shortener {
    pub(super) line: Vec<u8>,
    /// The string being read, if any.
    string: Option<Vec<u8>>,
    escaped: bool,
    cut: bool,
}

impl Shortener {
    pub(super) fn push(&mut self, mut piece: &[u8]) {
        // A line that is still too long stays unfinished, and so does not parse.
        while !piece.is_empty() && self.line.len() as u64 <= LONGEST_LINE {
            let Some(string) = &mut self.string else {
                let quote = memchr(b'"', piece);
                let (outside, rest) = piece.split_at(quote.map_or(piece.len(), |at| at + 1));
                self.line.extend_from_slice(outside);
                (self.string, piece) = (quote.map(|_| Vec::new()), rest);
                continue;
            };
            let skip = usize::from(std::mem::take(&mut self.escaped));
            let special = memchr2(b'"', b'\\', &piece[skip..]).map(|at| at + skip);
            let (inside, rest) = piece.split_at(special.map_or(piece.len(), |at| at + 1));
            string.extend_from_slice(inside);
            if string.len() > 4 * STRING_END {
                string.drain(STRING_END..string.len() - STRING_END);
                self.cut = true;
            }
            match special.map(|at| piece[at]) {
                Some(b'"') => self.end_string(),
                found => self.escaped = found.is_some(),
            }
            piece = rest;
        }
    }

    fn end_string(&mut self) {
        let string = self.string.take().unwrap_or_default();
        if !std::mem::take(&mut self.cut) {
            return self.line.extend(string);
        }
        let (head, tail) = (&string[..STRING_END], &string[string.len() - STRING_END..]);
        self.line.extend_from_slice(whole_head(head));
        self.line.extend_from_slice(" […] ".as_bytes());
        self.line.extend_from_slice(whole_tail(&tail[..STRING_END - 1]));
        self.line.push(b'"');
    }
}

/// A cut at a space splits no escape, character or credential. Without one, it goes wherever the JSON stays valid.
fn whole_head(head: &[u8]) -> &[u8] {
    match memrchr(b' ', head).filter(|&space| space >= UNSPACED_END) {
        Some(space) => &head[..space],
        None => (0..LONGEST_ESCAPE).map(|less| &head[..UNSPACED_END - less]).find(is_whole).unwrap_or_default(),
    }
}

fn whole_tail(tail: &[u8]) -> &[u8] {
    let latest = tail.len() - UNSPACED_END;
    match memchr(b' ', &tail[..latest]) {
        Some(space) => &tail[space + 1..],
        None => (0..LONGEST_ESCAPE).map(|less| &tail[latest + less..]).find(is_whole).unwrap_or_default(),
    }
}

fn is_whole(piece: &&[u8]) -> bool {
    serde_json::from_slice::<String>(&[b"\"", *piece, b"\""].concat()).is_ok()
}

//! Which paths a text names, in time that grows with the sum of the two and not their product.

use std::collections::HashSet;

use aho_corasick::{AhoCorasick, AhoCorasickKind};

/// The paths in a text, as whole words: `data.txt` does not mention `a.txt`.
pub(super) struct Mentions<'a> {
    words: HashSet<&'a str>,
    /// Paths with spaces, other alphabets and the like, which no splitting of the text would find.
    others: HashSet<&'a str>,
}

impl<'a> Mentions<'a> {
    /// Looks for all of `paths` in one pass.
    pub(super) fn in_text(text: &'a str, paths: impl Iterator<Item = String>) -> Self {
        let paths: HashSet<_> = paths.collect();
        let wanted: HashSet<_> =
            paths.iter().flat_map(|path| folders(path).chain([path.trim_end_matches('.')])).collect();
        let words = text.split(|c| !is_plain_path_character(c));
        let words = words.map(|word| word.trim_start_matches("./").trim_end_matches('.'));
        let words = words.filter(|word| wanted.contains(word)).collect();
        let others = paths.iter().filter(|path| !path.chars().all(is_plain_path_character));
        let search = AhoCorasick::builder().kind(Some(AhoCorasickKind::NoncontiguousNFA)).build(others);
        let found = search.iter().flat_map(|search| search.find_overlapping_iter(text));
        let whole = found.filter(|found| {
            !text[..found.start()].ends_with(continues_word) && !text[found.end()..].starts_with(continues_word)
        });
        Self { words, others: whole.map(|found| &text[found.range()]).collect() }
    }

    /// Whether the text names `path`, which must be one of those that were looked for.
    pub(super) fn has(&self, path: &str) -> bool {
        self.words.contains(path.trim_end_matches('.')) || self.others.contains(path)
    }

    /// The same for a folder above it.
    pub(super) fn has_folder_of(&self, path: &str) -> bool {
        folders(path).any(|folder| self.words.contains(folder))
    }
}

/// Each with its slash.
fn folders(path: &str) -> impl Iterator<Item = &str> {
    path.match_indices('/').map(|(slash, _)| &path[..=slash])
}

fn is_plain_path_character(c: char) -> bool {
    c.is_ascii_alphanumeric() || "/._-".contains(c)
}

/// Chinese, Japanese and Korean put the next word straight after a name.
fn continues_word(c: char) -> bool {
    c.is_alphanumeric() && c < '\u{2e80}'
}

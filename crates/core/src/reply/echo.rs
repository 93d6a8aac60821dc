//! Taking the echo of the sent text out of what followed it.

use std::ops::Range;

/// How a prompt ends, before its space.
const PROMPT_ENDS: [&str; 10] = ["$", "#", "%", ">", "❯", "›", "»", "➜", "...", "]:"];

/// A shorter line is taken not to wrap.
const NARROWEST_SCREEN: usize = 30;

/// The text that was sent, and who shows it.
#[derive(derive_more::Debug)]
#[debug("Echo")]
pub(crate) struct Echo {
    /// Its lines, without what a terminal or a line editor may lay out in another way.
    sent: Vec<String>,
    /// Whether the terminal echoed it. `None` where that is up to the program, or is not known.
    by_terminal: Option<bool>,
}

impl Echo {
    pub(crate) fn of(text: &str, by_terminal: Option<bool>) -> Self {
        Self { sent: text.lines().map(|line| line.replace(is_layout, "")).collect(), by_terminal }
    }

    pub(super) fn lines(&self) -> usize {
        self.sent.len()
    }

    /// `old_screen` has the prompt at which it was typed.
    pub(super) fn removed_from(&self, text: &str, old_screen: &[String], is_appended: bool) -> String {
        let text = Dense::of(text);
        let is_prompt = |before: &str| {
            let before = before.trim_end();
            let was_there = !before.is_empty() && old_screen.iter().any(|line| line == before);
            was_there || PROMPT_ENDS.iter().any(|end| before.ends_with(end))
        };
        let begins_input = |before: &str| !before.contains(char::is_alphanumeric) || is_prompt(before);
        let is_certain = self.by_terminal == Some(true) && is_appended;

        let (mut cuts, mut from, mut awaited) = (Vec::new(), 0, None);
        for line in self.sent.iter().filter(|line| !line.is_empty()) {
            // What was typed before a line editor was ready is shown again, behind its prompt.
            let places = || text.places(line, from);
            cuts.extend(places().filter(|it| it.ends_line() && is_prompt(it.before)).map(|it| it.with_prompt()));
            if self.by_terminal == Some(false) {
                continue;
            }
            let as_input = places().find(|it| it.ends_line() && begins_input(it.before));
            let amid_output = || places().find(|it| is_certain && (it.ends_line() || it.range.start == 0));
            match as_input.map(|it| (it.with_prompt(), it)).or_else(|| amid_output().map(|it| (it.range.clone(), it))) {
                Some((cut, place)) => {
                    from = place.dense_end;
                    cuts.push(cut);
                }
                None => awaited = awaited.or(Some(line)),
            }
        }
        if let Some(line) = awaited.filter(|line| !is_appended && line.len() >= NARROWEST_SCREEN) {
            cuts.extend(rows_of(line, text.original));
        }
        // A line editor may be seen halfway through its echo.
        cuts.extend(awaited.and_then(|line| text.begun(line, from, begins_input)));
        cuts.extend(self.sent.first().and_then(|line| text.begun(line, from, is_prompt)));
        cut(text.original, cuts)
    }
}

fn is_layout(character: char) -> bool {
    character.is_whitespace() || ('\u{2500}'..='\u{259f}').contains(&character)
}

/// The rows of a wrapped `line` that are left, where others were the same as old ones.
fn rows_of(line: &str, text: &str) -> impl Iterator<Item = Range<usize>> {
    let rows = text.split('\n').scan(0, |next, row| Some((std::mem::replace(next, *next + row.len() + 1), row)));
    let is_part = |row: &str| !row.is_empty() && line.contains(&row.replace(is_layout, ""));
    rows.filter(move |(_, row)| is_part(row)).map(|(start, row)| start..start + row.len())
}

/// A text without its blanks, line breaks and frames, in which a wrapped line is whole again.
struct Dense<'a> {
    original: &'a str,
    text: String,
    /// Where each of its bytes is in the original.
    origins: Vec<usize>,
}

/// Where a line of the input shows, and what shares its first and its last line.
struct Place<'a> {
    range: Range<usize>,
    before: &'a str,
    after: &'a str,
    dense_end: usize,
}

impl<'a> Dense<'a> {
    fn of(original: &'a str) -> Self {
        let kept = original.char_indices().filter(|(_, character)| !is_layout(*character));
        let origins = kept.flat_map(|(at, character)| at..at + character.len_utf8()).collect();
        Self { original, text: original.replace(is_layout, ""), origins }
    }

    /// Every place, also those that overlap: `aa` at the end of `a aa` must be found.
    fn places(&self, line: &str, mut from: usize) -> impl Iterator<Item = Place<'a>> {
        std::iter::from_fn(move || {
            let start = from + self.text[from..].find(line)?;
            from = start + line.chars().next()?.len_utf8();
            Some(self.place(start..start + line.len()))
        })
    }

    /// The start of `line`, if the text ends with that where input would stand.
    fn begun(&self, line: &str, from: usize, is_input: impl Fn(&str) -> bool) -> Option<Range<usize>> {
        let starts = line.char_indices().rev().map(|(end, _)| &line[..end]).filter(|start| !start.is_empty());
        let shown = starts.filter(|start| self.text[from..].ends_with(start));
        let mut places = shown.map(|start| self.place(self.text.len() - start.len()..self.text.len()));
        places.find(|place| is_input(place.before)).map(|place| place.with_prompt())
    }

    fn place(&self, dense: Range<usize>) -> Place<'a> {
        let range = self.origins[dense.start]..self.origins[dense.end - 1] + 1;
        let before = self.original[..range.start].rsplit('\n').next().unwrap_or_default();
        let after = self.original[range.end..].split('\n').next().unwrap_or_default();
        Place { range, before, after, dense_end: dense.end }
    }
}

impl Place<'_> {
    /// A frame or a right-hand prompt may follow.
    fn ends_line(&self) -> bool {
        self.after.chars().all(is_layout) || self.after.starts_with("   ")
    }

    fn with_prompt(&self) -> Range<usize> {
        self.range.start - self.before.len()..self.range.end + self.after.len()
    }
}

/// A line that is cut whole takes its line break along.
fn cut(text: &str, mut cuts: Vec<Range<usize>>) -> String {
    cuts.sort_by_key(|cut| cut.start);
    let (mut kept, mut from) = (String::new(), 0);
    for cut in cuts {
        kept += text.get(from..cut.start).unwrap_or_default();
        let is_whole = text[cut.end..].starts_with('\n') && (kept.is_empty() || kept.ends_with('\n'));
        from = from.max(cut.end + usize::from(is_whole));
    }
    kept + &text[from..]
}

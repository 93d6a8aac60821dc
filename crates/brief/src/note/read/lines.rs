//! Telling prose from fenced code and comments, where nothing is a heading or a bullet.

use std::borrow::Cow;

use crate::markdown::after_list_marker;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Prose,
    /// The line that opens a fence.
    Opener,
    /// A line in a fence, or the one that closes it.
    Code,
}

#[derive(Clone, Copy)]
pub(super) struct Line<'a> {
    pub(super) text: &'a str,
    pub(super) role: Role,
}

impl<'a> Line<'a> {
    pub(super) fn prose(text: &'a str) -> Self {
        Self { text, role: Role::Prose }
    }

    pub(super) fn is_blank(&self) -> bool {
        self.role == Role::Prose && self.text.trim().is_empty()
    }

    /// Whether it is a rule at the margin.
    pub(super) fn is_divider(&self) -> bool {
        self.role == Role::Prose && indentation(self.text) == 0 && is_rule(self.text)
    }
}

pub(super) fn is_rule(text: &str) -> bool {
    let text = text.trim();
    text.len() >= 3 && ['-', '*', '_', '='].iter().any(|&mark| text.chars().all(|c| c == mark))
}

pub(super) struct Classified<'a> {
    pub(super) lines: Vec<Line<'a>>,
    /// The opener of a fence that never closes.
    pub(super) unclosed: Option<&'a str>,
    /// How many lines at the end were not taken.
    pub(super) left: usize,
}

/// Gives each line its role and drops HTML comments.
pub(super) fn classify<'a>(texts: &[&'a str]) -> Classified<'a> {
    /// Each line of prose may become an item or a section, which takes a hundred bytes or more.
    const MOST_PROSE: usize = 50_000;
    let last_comment_end = texts.iter().rposition(|text| text.contains("-->"));
    let last_files_end = texts.iter().rposition(|text| text.trim() == "</files>");
    let (mut lines, mut unclosed, mut index) = (Vec::with_capacity(texts.len()), None, 0);
    let mut prose = 0;
    while let Some(&text) = texts.get(index).filter(|_| prose < MOST_PROSE) {
        prose += usize::from(!text.trim().is_empty());
        let rest = &texts[index + 1..];
        index += 1;
        if text.trim_start().starts_with("<!--") && last_comment_end >= Some(index - 1) {
            index += texts[index - 1..].iter().position(|text| text.contains("-->")).unwrap_or(0);
            let after = texts[index - 1].split_once("-->").map_or("", |(_, after)| after.trim_start());
            lines.extend((!after.is_empty()).then_some(Line::prose(after)));
        } else if text.trim() == "<files>" && last_files_end >= Some(index) {
            // omp ends its brief with this block, whose folder lines look like headings.
            let length = rest.iter().position(|text| text.trim() == "</files>").unwrap_or(0);
            lines.push(Line::prose("## Files"));
            lines.extend(rest[..length].iter().map(|text| Line { text, role: Role::Code }));
            index += length + 1;
        } else if let Some(fence) = Fence::opened_by(text) {
            let length = rest.iter().position(|text| fence.is_closed_by(text)).map(|closer| closer + 1);
            unclosed = length.is_none().then_some(text);
            let length = length.unwrap_or(rest.len());
            lines.push(Line { text, role: Role::Opener });
            lines.extend(rest[..length].iter().map(|text| Line { text, role: Role::Code }));
            index += length;
        } else {
            lines.push(Line::prose(text));
        }
    }
    Classified { lines, unclosed, left: texts.len().saturating_sub(index) }
}

/// The lines as they were written, without blank ones at either end.
pub(super) fn verbatim(lines: &[Line]) -> String {
    let lines: Vec<_> = lines.iter().skip_while(|line| line.is_blank()).map(|line| line.text.trim_end()).collect();
    lines.join("\n").trim_end().to_owned()
}

/// The content of the first fence, without the fence's own indentation.
pub(super) fn fence_content(lines: &[Line]) -> Option<String> {
    let opener = lines.iter().position(|line| line.role == Role::Opener)?;
    let indent = indentation(lines[opener].text);
    let code = lines[opener + 1..].iter().take_while(|line| line.role == Role::Code);
    let mut code: Vec<_> = code.map(|line| dedent(line.text, indent)).collect();
    code.pop();
    Some(code.join("\n"))
}

/// The width of the white space that starts `text`.
pub(super) fn indentation(text: &str) -> usize {
    text.chars().take_while(|c| c.is_whitespace()).map(width).sum()
}

/// `text` with up to `columns` of its indentation removed.
pub(super) fn dedent(text: &str, columns: usize) -> &str {
    let mut removed = 0;
    text.trim_start_matches(|c: char| {
        let remove = c.is_whitespace() && removed < columns;
        removed += width(c);
        remove
    })
}

fn width(space: char) -> usize {
    match space {
        '\t' => 4,
        '\u{3000}' => 2,
        _ => 1,
    }
}

struct Fence {
    mark: char,
    length: usize,
    column: usize,
}

impl Fence {
    fn opened_by(text: &str) -> Option<Self> {
        let content = after_list_marker(text.trim_start()).unwrap_or(text).trim_start();
        let mark = content.chars().next().filter(|mark| matches!(mark, '`' | '~'))?;
        let info = content.trim_start_matches(mark);
        let length = content.len() - info.len();
        let column = indentation(text) + text.trim_start().len() - content.len();
        (length >= 3 && !info.contains(mark)).then_some(Self { mark, length, column })
    }

    fn is_closed_by(&self, text: &str) -> bool {
        let marks = text.trim();
        marks.len() >= self.length && marks.chars().all(|c| c == self.mark) && indentation(text) <= self.column + 3
    }
}

/// `text` with `new` in place of each of `olds`.
pub(super) fn replace_each(text: &str, olds: &[&str], new: &str) -> String {
    // Looking first is much the cheaper, and most texts have none of them.
    olds.iter().filter(|old| text.contains(**old)).fold(text.to_owned(), |text, old| text.replace(old, new))
}

/// `text` up to its first round bracket.
pub(super) fn before_bracket(text: &str) -> &str {
    text.split(['(', '（']).next().unwrap_or_default()
}

/// As much of `text` as is judged by its words: names and marks stand near its start or its end.
pub(super) fn ends(text: &str) -> Cow<'_, str> {
    const END_BYTES: usize = 8 << 10;
    if text.len() <= 2 * END_BYTES {
        return text.into();
    }
    let (start, end) = (text.floor_char_boundary(END_BYTES), text.ceil_char_boundary(text.len() - END_BYTES));
    format!("{} {}", &text[..start], &text[end..]).into()
}

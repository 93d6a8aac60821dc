//! A section's body as a list, however its bullets and numbers were typed.

use super::lines::{Line, Role, dedent, indentation};
use crate::markdown::{after_list_marker, checkbox, inline_code, unescape};

/// What people and other tools write for an empty section, lower-cased.
const FILLERS: &str = "|none|n/a|nothing|tbd|无|無|暂无|暫無|없음|なし|特になし|keine|ninguno|ninguna|not specified\
    |none stated|no extra notes|receiver can continue safely|continue from the task/next action\
    |see git status and repo files";

/// `(1)` starts a list if `(2)` follows within so many lines.
const LONGEST_FIRST_ITEM: usize = 40;

/// An outermost bullet with all that is nested in it, or a paragraph.
#[derive(Clone, Copy)]
pub(super) struct Item<'a> {
    /// Its first line, after the bullet and the checkbox.
    pub(super) first: Line<'a>,
    pub(super) rest: &'a [Line<'a>],
    /// Whether it had a bullet or a number, or was a paragraph.
    pub(super) is_listed: bool,
    /// The state of its checkbox.
    pub(super) is_checked: Option<bool>,
    /// Whether its first line is a heading, which no other line continues.
    pub(super) is_heading: bool,
    /// Where the text after the bullet starts.
    text_column: usize,
}

impl<'a> Item<'a> {
    /// The item that `lines` start with, and how many of them it takes.
    pub(super) fn at_start(lines: &'a [Line<'a>]) -> Option<(Self, usize)> {
        let (line, rest) = lines.split_first()?;
        let bullet = after_bullet(line.text.trim_start()).filter(|_| line.role != Role::Code);
        let text = bullet.unwrap_or(line.text).trim_start();
        let text_column = indentation(line.text) + line.text.trim_start().chars().count() - text.chars().count();
        let (is_checked, after_box) = bullet.and_then(|_| checkbox(text.trim_end())).unzip();
        let rest = &rest[..continuation(line, bullet.is_some(), rest)];
        let first = Line { text: after_box.unwrap_or(text), role: line.role };
        Some((
            Self { first, rest, is_listed: bullet.is_some(), is_checked, is_heading: false, text_column },
            rest.len() + 1,
        ))
    }

    /// A heading and its body, as one item.
    pub(super) fn titled(title: &'a str, body: &'a [Line<'a>]) -> Self {
        let title = after_bullet(title).unwrap_or(title).trim();
        let (is_checked, after_box) = checkbox(title).unzip();
        let rest = &body[body.iter().take_while(|line| line.is_blank()).count()..];
        Self {
            first: Line::prose(after_box.unwrap_or(title)),
            rest,
            is_listed: true,
            is_checked,
            is_heading: true,
            text_column: 0,
        }
    }

    pub(super) fn lines(&self) -> impl Iterator<Item = &Line<'a>> {
        std::iter::once(&self.first).chain(self.rest)
    }

    pub(super) fn text(&self) -> String {
        self.text_with(self.rest)
    }

    /// Its text, with `rest` after the first line.
    pub(super) fn text_with(&self, rest: &[Line]) -> String {
        if let [command, closer] = rest
            && !self.is_listed
            && self.first.text.starts_with("```")
            && closer.text.trim() == "```"
        {
            return inline_code(command.text.trim());
        }
        let restore =
            |text: &str, role| if role == Role::Prose { unescape(text.trim_end()) } else { text.trim_end().into() };
        let mut text = restore(self.first.text, self.first.role);
        for line in rest {
            text.push('\n');
            if !line.is_divider() {
                text += &restore(dedent(line.text, self.text_column), line.role);
            }
        }
        text.trim().into()
    }

    pub(super) fn is_table(&self) -> bool {
        !self.is_listed && self.first.role == Role::Prose && self.first.text.starts_with('|')
    }
}

pub(super) fn items<'a>(mut lines: &'a [Line<'a>]) -> impl Iterator<Item = Item<'a>> {
    std::iter::from_fn(move || {
        lines = &lines[lines.iter().position(|line| !line.is_blank() && !line.is_divider())?..];
        let (item, length) = Item::at_start(lines)?;
        lines = &lines[length..];
        Some(item)
    })
}

/// How many of `rest` belong to the item that `first` starts.
fn continuation(first: &Line, is_listed: bool, rest: &[Line]) -> usize {
    let (column, mut length, mut previous) = (indentation(first.text), 0, first);
    let is_row = |line: &Line| line.text.trim_start().starts_with('|');
    for (index, line) in rest.iter().enumerate() {
        if line.is_blank() || line.is_divider() {
            continue;
        }
        let is_adjacent = index == length;
        let continues = match line.role {
            Role::Code => true,
            _ if is_listed && indentation(line.text) >= column + 2 => true,
            // Bullets under a numbered item are its details, indented or not.
            _ if is_listed && digits(first.text.trim_start()) > 0 && is_plain_bullet(line) => true,
            _ if after_bullet(line.text.trim_start()).is_some() => {
                is_adjacent && is_wrapped_number(line, first, &rest[index + 1..])
            }
            // A block of commands belongs to the step or the sentence that introduces it.
            Role::Opener => is_listed || previous.text.trim_end().ends_with([':', '：']),
            Role::Prose => is_adjacent && is_row(line) == is_row(first),
        };
        if !continues {
            break;
        }
        (length, previous) = (index + 1, line);
    }
    length
}

/// Whether `line` has a bullet, and no checkbox to make it a task of its own.
fn is_plain_bullet(line: &Line) -> bool {
    line.text.trim_start().strip_prefix("- ").is_some_and(|text| checkbox(text).is_none())
}

/// Whether the number that `line` starts with belongs to the sentence that `first` began.
fn is_wrapped_number(line: &Line, first: &Line, following: &[Line]) -> bool {
    let (text, first) = (line.text.trim_start(), first.text.trim_start());
    match text.strip_prefix(['(', '（']) {
        Some(number) => {
            let is_second =
                |line: &Line| ["(2", "（2", "（２"].iter().any(|two| line.text.trim_start().starts_with(two));
            let is_first = number.starts_with(['1', '１']) && digits(number) == 1;
            let starts_list =
                is_first && (first.ends_with([':', '：']) || following.iter().take(LONGEST_FIRST_ITEM).any(is_second));
            let continues_list = first.starts_with(['(', '（']) && after_bullet(first).is_some();
            !starts_list && !continues_list
        }
        None => digits(text) > 2 && digits(first) == 0,
    }
}

fn digits(text: &str) -> usize {
    text.chars().take_while(|c| c.is_numeric()).count()
}

/// Whether `text` only says that there is nothing to say.
pub(super) fn is_filler(text: &str) -> bool {
    let bare = text.trim_matches(|c: char| c.is_whitespace() || "()（）_*.。-".contains(c));
    FILLERS.split('|').any(|filler| filler.eq_ignore_ascii_case(bare))
}

/// The text after a Markdown list marker, or after one from a word processor or a CJK keyboard.
pub(super) fn after_bullet(text: &str) -> Option<&str> {
    let spaced = || text.strip_prefix(['-', '*', '–']).filter(|rest| rest.starts_with(char::is_whitespace));
    let symbol = || text.strip_prefix(|c| "•◦▪·・".contains(c) || ('①'..='⑳').contains(&c));
    let number = || {
        let number = text.strip_prefix(['(', '（']).unwrap_or(text);
        let rest = number.trim_start_matches(|c: char| c.is_ascii_digit() || ('０'..='９').contains(&c));
        // No list is as long as `(4096)` would make it.
        let rest = (rest.len() < number.len() && digits(number) <= 2).then_some(rest)?;
        let keycap = rest.trim_start_matches('\u{fe0f}').strip_prefix('\u{20e3}');
        // `1.5 GB` is no list.
        keycap.or_else(|| {
            rest.strip_prefix(['.', ')', '、', '．', '）']).filter(|rest| !rest.starts_with(char::is_numeric))
        })
    };
    after_list_marker(text).or_else(spaced).or_else(symbol).or_else(number)
}

pub(super) fn has_open_box(line: &Line) -> bool {
    line.role == Role::Prose
        && after_bullet(line.text.trim_start()).is_some_and(|text| text.trim_start().starts_with("[ ]"))
}

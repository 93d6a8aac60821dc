//! A section's body as a list, however its bullets and numbers were typed.

use super::lines::{Line, Role, dedent, indentation};
use crate::markdown::{after_list_marker, checkbox, inline_code, unescape};

/// What people and other tools write for an empty section, lower-cased.
const FILLERS: &str = "|none|n/a|nothing|tbd|无|暂无|없음|not specified|none stated|no extra notes\
    |receiver can continue safely|continue from the task/next action|see git status and repo files";

pub(super) struct Item {
    pub(super) text: String,
    /// Whether it had a bullet or a number, or was a paragraph.
    pub(super) is_listed: bool,
    /// The state of its checkbox.
    pub(super) is_checked: Option<bool>,
}

impl Item {
    /// `None` if `text` only says that there is nothing to say.
    pub(super) fn new(text: &str, is_listed: bool, is_checked: Option<bool>) -> Option<Self> {
        (!is_filler(text)).then(|| Self { text: text.trim().into(), is_listed, is_checked })
    }
}

/// An item that is still collecting lines.
struct Draft {
    lines: Vec<String>,
    is_listed: bool,
    is_checked: Option<bool>,
    /// Where the bullet stands, and where the text after it starts.
    column: usize,
    text_column: usize,
}

/// Each outermost bullet with all that is nested in it, and each paragraph.
pub(super) fn items(lines: &[Line]) -> Vec<Item> {
    let mut drafts: Vec<Draft> = Vec::new();
    let mut blank_lines = 0;
    for line in lines {
        let column = indentation(line.text);
        if line.is_blank() || (line.role == Role::Prose && column == 0 && is_rule(line.text)) {
            blank_lines += 1;
            continue;
        }
        let bullet = after_bullet(line.text.trim_start());
        let continues = |draft: &&mut Draft| match line.role {
            Role::Code => true,
            _ if draft.is_listed && column >= draft.column + 2 => true,
            _ if bullet.is_some() => false,
            // A block of commands belongs to the step or the sentence that introduces it.
            Role::Opener => draft.is_listed || draft.lines.last().is_some_and(|last| last.ends_with([':', '：'])),
            Role::Prose => blank_lines == 0,
        };
        let restore =
            |text: &str| if line.role == Role::Prose { unescape(text.trim_end()) } else { text.trim_end().into() };
        if let Some(draft) = drafts.last_mut().filter(continues) {
            draft.lines.extend(std::iter::repeat_n(String::new(), blank_lines));
            draft.lines.push(restore(dedent(line.text, draft.text_column)));
        } else {
            let text = bullet.unwrap_or(line.text).trim_start();
            let text_column = column + line.text.trim_start().chars().count() - text.chars().count();
            let (is_checked, rest) = bullet.and_then(|_| checkbox(text.trim_end())).unzip();
            let lines = vec![restore(rest.unwrap_or(text))];
            drafts.push(Draft { lines, is_listed: bullet.is_some(), is_checked, column, text_column });
        }
        blank_lines = 0;
    }
    drafts.into_iter().filter_map(Draft::finish).collect()
}

impl Draft {
    fn finish(self) -> Option<Item> {
        let text = match &self.lines[..] {
            [opener, command, closer] if !self.is_listed && opener.starts_with("```") && closer.trim() == "```" => {
                inline_code(command.trim())
            }
            lines => lines.join("\n"),
        };
        Item::new(&text, self.is_listed, self.is_checked)
    }
}

/// Whether `text` only says that there is nothing to say.
pub(super) fn is_filler(text: &str) -> bool {
    let bare = text.trim_matches(|c: char| c.is_whitespace() || "()（）_*.。-".contains(c));
    FILLERS.split('|').any(|filler| filler.eq_ignore_ascii_case(bare))
}

pub(super) fn is_rule(text: &str) -> bool {
    let text = text.trim();
    text.len() >= 3 && ['-', '*', '_', '='].iter().any(|&mark| text.chars().all(|c| c == mark))
}

/// The text after a Markdown list marker, or after one from a word processor or a CJK keyboard.
pub(super) fn after_bullet(text: &str) -> Option<&str> {
    let spaced = || text.strip_prefix(['-', '*', '–']).filter(|rest| rest.starts_with(char::is_whitespace));
    let symbol = || text.strip_prefix(|c| "•◦▪·・".contains(c) || ('①'..='⑳').contains(&c));
    let number = || {
        let digits = text.strip_prefix(['(', '（']).unwrap_or(text);
        let rest = digits.trim_start_matches(|c: char| c.is_ascii_digit() || ('０'..='９').contains(&c));
        let rest = (rest.len() < digits.len()).then_some(rest)?;
        let keycap = rest.trim_start_matches('\u{fe0f}').strip_prefix('\u{20e3}');
        // `1.5 GB` is no list.
        keycap.or_else(|| {
            rest.strip_prefix(['.', ')', '、', '．', '）']).filter(|rest| !rest.starts_with(char::is_numeric))
        })
    };
    after_list_marker(text).or_else(spaced).or_else(symbol).or_else(number)
}

//! Putting arbitrary text into Markdown so that it stays text.
//!
//! Agents read these files raw, so only what could change the document's structure is escaped.
//! Inline markup and nested lists pass through. A control character is written as an escape, such as `\u{1b}`.

use handover_sys::text::printable;

/// The body of a section that has nothing in it.
pub(crate) const NONE: &str = "- (none)\n";

/// `text` as an inline code span, on one line.
pub fn inline_code(text: &str) -> String {
    let text = joined(lines(text), " ");
    let ticks = "`".repeat(longest_backtick_run(&text) + 1);
    let pad = if text.is_empty() || text.starts_with(['`', ' ']) || text.ends_with(['`', ' ']) { " " } else { "" };
    format!("{ticks}{pad}{text}{pad}{ticks}")
}

/// `text` verbatim in a fenced block that it cannot close, ending in a newline.
///
/// The block is indented by one space, which Markdown removes again, so that no line of `text`
/// starts a line of the file.
pub fn fenced(language: &str, text: &str) -> String {
    let fence = "`".repeat(longest_backtick_run(text).max(2) + 1);
    let body: String = lines(text.trim_end_matches(['\r', '\n'])).map(|line| indented(" ", &line)).collect();
    format!(" {fence}{language}\n{body} {fence}\n")
}

/// `text` as paragraphs, ending in a newline.
pub fn text(text: &str) -> String {
    lines(text.trim()).map(|line| escape(&line) + "\n").collect()
}

/// A bullet for each item, ending in a newline; empty if there are no items.
pub fn bullets(items: &[impl AsRef<str>]) -> String {
    items.iter().map(|item| list_item("- ", item.as_ref())).collect()
}

/// `text` with every run of white space as one space, for a heading or a label.
pub fn one_line(text: &str) -> String {
    printable(&joined(text.split_whitespace(), " "))
}

/// Level-2 sections, leaving out those with an empty body.
pub(crate) fn sections(sections: &[(&str, String)]) -> String {
    let filled = sections.iter().filter(|(_, body)| !body.is_empty());
    joined(filled.map(|(heading, body)| format!("## {heading}\n\n{body}")), "\n")
}

/// As `join`, without a list of the pieces, which for short ones is many times their size.
pub(crate) fn joined(pieces: impl IntoIterator<Item = impl AsRef<str>>, between: &str) -> String {
    let mut text = String::new();
    for (index, piece) in pieces.into_iter().enumerate() {
        text.extend([if index == 0 { "" } else { between }, piece.as_ref()]);
    }
    text
}

pub(crate) fn list_item(marker: &str, item: &str) -> String {
    let indent = " ".repeat(marker.len());
    let prefixes = std::iter::once(marker).chain(std::iter::repeat(indent.as_str()));
    prefixes.zip(lines(item.trim())).map(|(prefix, line)| indented(prefix, &escape(&line))).collect()
}

fn indented(prefix: &str, line: &str) -> String {
    if line.is_empty() { "\n".to_owned() } else { format!("{prefix}{line}\n") }
}

/// Splits wherever any common reader would see a line end, and escapes the control characters that are left.
fn lines(text: &str) -> impl Iterator<Item = String> {
    text.split("\r\n").flat_map(|part| part.split(['\n', '\r', '\u{2028}', '\u{2029}'])).map(printable)
}

fn longest_backtick_run(text: &str) -> usize {
    text.split(|c| c != '`').map(str::len).max().unwrap_or(0)
}

fn escape(line: &str) -> String {
    escape_position(line).map_or_else(|| line.to_owned(), |at| format!("{}\\{}", &line[..at], &line[at..]))
}

/// Undoes [`escape`].
pub(crate) fn unescape(line: &str) -> String {
    let backslash = escape_position(line).filter(|&at| line[at..].starts_with('\\'));
    backslash.map_or_else(|| line.to_owned(), |at| format!("{}{}", &line[..at], &line[at + 1..]))
}

/// Where a backslash keeps this line from being structure. Backslashes that are already there
/// are looked past, which makes escaping reversible.
fn escape_position(line: &str) -> Option<usize> {
    // Indentation, quote marks and list markers can all stand before a heading or a fence.
    let mut content = line.trim_start();
    while let Some(rest) = after_container_marker(content).filter(|rest| !rest.is_empty()) {
        content = rest;
    }
    let start = line.len() - content.len();
    let bare = content.trim_start_matches('\\').trim_end();
    let after_hashes = bare.trim_start_matches('#');
    let is_structure = (bare.starts_with('#') && (after_hashes.is_empty() || after_hashes.starts_with([' ', '\t'])))
        || ["##", "```", "~~~", "<"].iter().any(|opener| bare.starts_with(opener))
        || (bare.starts_with('[') && bare.contains("]:"))
        // After our own bullet, a checkbox would move the item to another section.
        || (line[..start].trim().is_empty() && checkbox(bare).is_some())
        || (!bare.is_empty() && bare.chars().all(|c| "-=*_ \t".contains(c)));
    if is_structure {
        return Some(start);
    }
    let (word, rest) = content.split_at_checked("receipt".len())?;
    (word.eq_ignore_ascii_case("receipt") && rest.trim_start_matches('\\').starts_with(':')).then(|| start + word.len())
}

/// Whether the checkbox that `text` starts with is ticked, and what follows it.
pub(crate) fn checkbox(text: &str) -> Option<(bool, &str)> {
    let (mark, rest) = text.strip_prefix('[')?.split_once(']')?;
    let is_ticked = matches!(mark.trim(), "x" | "X" | "✓" | "✔" | "✅" | "√");
    let is_link = rest.starts_with(['(', '[', ':']);
    ((is_ticked || mark == " ") && !is_link && !rest.is_empty()).then(|| (is_ticked, rest.trim_start()))
}

fn after_container_marker(line: &str) -> Option<&str> {
    line.strip_prefix('>').or_else(|| after_list_marker(line)).map(str::trim_start)
}

/// What follows a bullet or a number at the very start of `line`, white space included.
pub(crate) fn after_list_marker(line: &str) -> Option<&str> {
    let after_digits = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let rest = if after_digits.len() < line.len() {
        after_digits.strip_prefix(['.', ')'])?
    } else {
        line.strip_prefix(['-', '*', '+'])?
    };
    rest.starts_with([' ', '\t']).then_some(rest)
}

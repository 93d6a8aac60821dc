//! `key: value` lines: front matter, and the same facts written as prose.
//!
//! Front matter is often not valid YAML, and YAML would turn the hash `0012e45` into a number, so
//! every value is taken as the text that it is.

use super::items::{after_bullet, is_filler};
use super::vocabulary::{Sense, Words};
use crate::Section;
use crate::note::Note;

/// Takes the facts from front matter, if there is any, and returns the lines after it.
pub(super) fn front_matter<'a, 'b>(lines: &'a [&'b str], note: &mut Note) -> &'a [&'b str] {
    let start = lines.iter().position(|line| !line.trim().is_empty()).unwrap_or(0);
    let Some((_, rest)) = lines[start..].split_first().filter(|(first, _)| first.trim() == "---") else { return lines };
    let closer = rest.iter().position(|line| matches!(line.trim_end(), "---" | "..."));
    // Without a closing line, a later divider must not turn the whole note into front matter.
    let closer = closer.filter(|&closer| !rest[..closer].iter().any(|line| line.starts_with("##")));
    let length = closer.unwrap_or_else(|| rest.iter().take_while(|line| pair(line).is_some()).count());
    if !rest[..length].iter().any(|line| pair(line).is_some()) {
        return lines;
    }
    let unknown: Vec<_> = rest[..length].iter().map(|line| line.trim_end()).filter(|line| !take(line, note)).collect();
    if unknown.iter().any(|line| !line.trim().is_empty()) {
        note.brief.other_sections.push(Section::new("Front matter", unknown.join("\n")));
    }
    &rest[length + usize::from(closer.is_some())..]
}

/// As [`take`], for a line of prose, which may hold several facts, as `Date: … | Branch: …` does.
pub(super) fn take_all(line: &str, note: &mut Note) -> bool {
    let pieces = || line.split(" | ").flat_map(|piece| piece.split(" · "));
    if pieces().skip(1).all(|piece| pair(piece).is_none()) {
        return take(line, note);
    }
    pieces().filter(|piece| !take(piece, note)).count() == 0
}

/// Whether `line` only goes on with the sentence of the line before it, whatever colon it has.
pub(super) fn continues_sentence(previous: &str, line: &str) -> bool {
    let previous = previous.trim();
    let is_open = previous.ends_with(|c: char| c.is_alphanumeric() || ",、，".contains(c));
    let is_sentence = pair(previous).is_none() && !previous.starts_with('#') && !previous.starts_with("written by");
    is_open && is_sentence && line.trim_start().starts_with(char::is_lowercase)
}

/// Stores the fact that `line` states, unless it is known already, and says whether it was stored.
pub(super) fn take(line: &str, note: &mut Note) -> bool {
    if let Some((id, time)) = line.strip_prefix("written by session ").and_then(|rest| rest.split_once(" @ ")) {
        (note.session_id, note.timestamp) = (id.trim().into(), time.trim().into());
        return true;
    }
    let Some((key, value)) = pair(line) else { return false };
    let slot = match key.to_lowercase().replace([' ', '-'], "_").as_str() {
        "tool" | "harness" | "agent" => &mut note.tool,
        "model" => &mut note.model,
        "timestamp" | "date" | "created" => &mut note.timestamp,
        "cwd" | "source_cwd" => &mut note.cwd,
        "status" => &mut note.status,
        "title" => &mut note.brief.title,
        _ if Words::of(key).is(Sense::Branch) => &mut note.git_branch,
        _ if Words::of(key).is(Sense::Commit) => &mut note.git_commit,
        _ => return false,
    };
    if !slot.is_empty() {
        return false;
    }
    if !(is_filler(value) || value == "unknown" || value.starts_with("none ") || value.starts_with("n/a ")) {
        *slot = value.into();
    }
    true
}

/// The branch in `Branch: main`, in a table's row, or in ``Branch `main` ``.
pub(super) fn branch(line: &str) -> Option<&str> {
    let row =
        || line.trim().strip_prefix('|')?.strip_suffix('|')?.split_once('|').filter(|(_, rest)| !rest.contains('|'));
    let quoted = || line.trim_end().strip_suffix('`')?.split_once('`');
    let (key, value) = pair(line).or_else(row).or_else(quoted)?;
    let value = value.trim().trim_matches('`');
    // A sentence, or the title of a second column, is no name.
    let is_name = !value.contains(' ') && !value.starts_with(char::is_uppercase) && !is_filler(value);
    (is_name && Words::of(key).is(Sense::Branch)).then_some(value)
}

/// Splits `key: value`, also as a bullet, with a bold key or with a quoted value.
pub(super) fn pair(line: &str) -> Option<(&str, &str)> {
    let line = line.trim().trim_start_matches(['>', ' ']);
    let line = line.strip_prefix('_').and_then(|line| line.strip_suffix('_')).unwrap_or(line);
    let (key, value) = after_bullet(line).unwrap_or(line).split_once([':', '：'])?;
    let is_all_bold = key.matches("**").count() == 1 && !value.starts_with("**");
    let value = if is_all_bold { value.trim_end_matches("**") } else { value.trim_start_matches("**") }.trim();
    let unquoted = ["\"", "'", "`", "**"].iter().find_map(|&quote| value.strip_prefix(quote)?.strip_suffix(quote));
    let key = key
        .trim_start_matches(|c: char| " *".contains(c) || !(c.is_ascii() || c.is_alphanumeric()))
        .trim_end_matches([' ', '*']);
    let is_name = !key.is_empty() && key.chars().all(|c| c.is_alphanumeric() || " _-".contains(c));
    is_name.then(|| (key, unquoted.unwrap_or(value)))
}

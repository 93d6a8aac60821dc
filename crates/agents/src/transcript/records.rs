//! What the readers of every agent's records share.

use std::io;
use std::ops::{ControlFlow, Range};
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::event::{Event, Sink, Step};
use super::lines::Lines;

/// The start of a file reaches over both of these: a record can be huge, and the agents write many small ones first.
const START_RECORDS: usize = 50;
pub(super) const START_BYTES: u64 = 512 << 10;
/// Markup that an editor or the agent puts around the user's words.
const CONTEXT_TAGS: &str = "system-reminder ide_opened_file ide_selection ide_diagnostics in-app-browser-context \
    environment_context user_instructions local-command-caveat";

/// Sends what one record holds to a sink.
pub(crate) type Events = fn(&Value, Sink<'_>);

/// What a folder holds; nothing if it cannot be read.
pub(crate) fn children(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

pub(crate) fn prompt_in(record: &Value, events: Events) -> Option<String> {
    let mut found = None;
    events(record, &mut |event| {
        if let Event::Prompt(text) = event {
            found.get_or_insert_with(|| text.to_owned());
        }
    });
    found
}

pub(crate) fn holds_prompt(record: &Value, events: Events) -> bool {
    prompt_in(record, events).is_some()
}

/// The first value that `pick` makes of a record near the start of a file.
pub(crate) fn find<T>(path: &Path, mut pick: impl FnMut(&Value) -> Option<T>) -> io::Result<Option<T>> {
    let mut seen = 0;
    let found = Lines::open_start(path)?.forward(0..u64::MAX, &mut |line, place| {
        seen += 1;
        match parse(line).and_then(|record| pick(&record)) {
            None if seen < START_RECORDS || place.end < START_BYTES => ControlFlow::Continue(()),
            found => ControlFlow::Break(found),
        }
    });
    Ok(found?.flatten())
}

/// The same from a record anywhere in the file.
pub(crate) fn search<T>(path: &Path, mut pick: impl FnMut(&Value) -> Option<T>) -> io::Result<Option<T>> {
    Lines::open(path)?.forward(0..u64::MAX, &mut |line, _| {
        parse(line).and_then(|record| pick(&record)).map_or(ControlFlow::Continue(()), ControlFlow::Break)
    })
}

/// Reads a subagent's own file. One that cannot be read is counted, and costs its session nothing else.
pub(crate) fn replay_subagent(path: &Path, events: Events, sink: Sink<'_>) {
    let replayed =
        Lines::open(path).and_then(|lines| replay(&lines, &[], events, &mut |event| sink(Event::OfSubagent(&event))));
    if replayed.is_err() {
        sink(Event::Unreadable);
    }
}

/// Reads every record outside `abandoned`, whose ranges come last first.
pub(crate) fn replay(lines: &Lines, abandoned: &[Range<u64>], events: Events, sink: Sink<'_>) -> io::Result<()> {
    let mut start = 0;
    for gap in abandoned.iter().rev().chain([&(lines.len..lines.len)]) {
        lines.forward::<()>(start..gap.start, &mut |line, _| {
            match parse(line) {
                Some(record) => events(&record, sink),
                None if line.trim_ascii().is_empty() => {}
                None => sink(Event::Unreadable),
            }
            ControlFlow::Continue(())
        })?;
        start = gap.end;
    }
    Ok(())
}

pub(crate) fn parse(line: &[u8]) -> Option<Value> {
    const MOST_VALUES: usize = 100_000;
    if handover_sys::json::has_more_values(line, MOST_VALUES) {
        return None;
    }
    serde_json::from_str(&handover_sys::text::decode(line).0).ok()
}

/// A string's text; empty for any other value.
pub(crate) fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub(crate) fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// The texts in content that is either a string or a list of blocks.
pub(crate) fn texts(content: &Value) -> impl Iterator<Item = &str> {
    content.as_str().into_iter().chain(items(content).iter().filter_map(|block| block["text"].as_str()))
}

pub(crate) fn joined<'a>(texts: impl Iterator<Item = &'a str>) -> String {
    texts.collect::<Vec<_>>().join("\n\n")
}

/// What stands between `<tag>` and `</tag>`.
pub(crate) fn tagged<'a>(text: &'a str, tag: &str) -> Option<&'a str> {
    Some(text.split_once(&format!("<{tag}>"))?.1.split_once(&format!("</{tag}>"))?.0.trim())
}

/// What the user typed of `text`; empty if nothing.
pub(crate) fn own_words(text: &str) -> &str {
    let mut words = text.trim();
    while let Some(rest) = CONTEXT_TAGS.split_whitespace().find_map(|tag| without_block(words, tag)) {
        words = rest.trim();
    }
    if is_injected(words) { "" } else { words }
}

/// `text` without the block of this name that it starts or ends with.
fn without_block<'a>(text: &'a str, tag: &str) -> Option<&'a str> {
    if text.strip_prefix('<').is_some_and(|rest| rest.starts_with(tag)) {
        return Some(text.split_once(&format!("</{tag}>"))?.1);
    }
    let unclosed = text.strip_suffix('>')?.strip_suffix(tag)?.strip_suffix("</")?;
    Some(unclosed.rsplit_once(&format!("<{tag}>"))?.0)
}

/// Whether all of `text` is markup with a name such as `task-notification`, which is how agents put
/// words of their own into the user's turn. HTML that a user pastes has no such names.
fn is_injected(text: &str) -> bool {
    let name = text.strip_prefix('<').and_then(|rest| rest.split(['>', ' ']).next()).unwrap_or_default();
    (name.contains(['-', '_']) || name == "skill") && text.ends_with(&format!("</{name}>"))
}

/// The answer to one question of a dialog, from the options that were picked and what was typed beside them.
pub(crate) fn chosen<'a>(question: &str, parts: impl IntoIterator<Item = &'a Value>, sink: Sink<'_>) {
    let parts: Vec<_> = parts.into_iter().map(text).filter(|part| !part.is_empty()).collect();
    if !parts.is_empty() {
        sink(Event::Chosen { question, answer: &parts.join("; ") });
    }
}

/// A to-do list whose items hold their text under `key`.
pub(crate) fn plan<'a>(list: impl IntoIterator<Item = &'a Value>, key: &str) -> Event<'static> {
    let step =
        |item: &Value| Step { id: String::new(), text: text(&item[key]).into(), status: text(&item["status"]).into() };
    Event::Plan(list.into_iter().map(step).collect())
}

/// The files that a patch in Codex's format names.
pub(crate) fn patched_files(patch: &str) -> Vec<&str> {
    let marks = ["*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: "];
    patch.lines().filter_map(|line| marks.iter().find_map(|mark| line.strip_prefix(mark))).collect()
}

//! Reading each agent's transcript as one stream of [`Event`]s.

mod branch;
pub(crate) mod claude;
pub(crate) mod codex;
pub(crate) mod lines;
pub(crate) mod omp;
pub(crate) mod opencode;
mod timeline;

use std::io;
use std::ops::{ControlFlow, Range};
use std::path::{Path, PathBuf};

use handover_sys::Result;
use handover_sys::files::failed;
use serde_json::Value;

use self::lines::Lines;
pub(crate) use self::timeline::{began, stopped_at_limit, updated};
use super::{Harness, Session};

/// Something that happened in a session.
pub(crate) enum Event<'a> {
    /// The user's own words.
    Prompt(&'a str),
    /// What the agent said.
    Reply(&'a str),
    /// A shell command was started.
    Command { id: &'a str, line: &'a str },
    /// Another tool was called; it changes `files` if it succeeds.
    Call { id: &'a str, tool: &'a str, input: &'a Value, files: Vec<&'a str> },
    /// A command or a call ended.
    Outcome { id: &'a str, output: &'a str, failed: bool },
    /// A file was changed.
    Changed(&'a str),
    /// The whole to-do list.
    Plan(Vec<Step>),
    /// One step is new or changed; empty fields stay as they were.
    Step(Step),
    /// A plan in prose.
    Proposal(&'a str),
    /// What a compaction or an omp handoff made of the session so far.
    Summary(&'a str),
    /// The model's server ended the turn, as at a usage limit.
    Stopped(&'a str),
    /// The user cleared the conversation.
    Cleared,
    /// A record that could not be read.
    Unreadable,
}

/// An item of a to-do list.
pub(crate) struct Step {
    pub(crate) id: String,
    pub(crate) text: String,
    pub(crate) status: String,
}

pub(crate) type Sink<'a> = &'a mut dyn FnMut(Event<'_>);

/// Sends the events of the session's live branch to `sink`, oldest first.
pub(crate) fn read(session: &Session, sink: Sink<'_>) -> Result<()> {
    let path = &session.transcript;
    match session.harness {
        Harness::ClaudeCode => claude::read(path, sink),
        Harness::Codex => codex::read(path, sink),
        Harness::Omp => omp::read(path, sink),
        Harness::Opencode => return opencode::read(path, &session.id, sink),
    }
    .map_err(failed("read", path))
}

/// What the start of a transcript says about it.
pub(crate) struct Head {
    pub(crate) session: Session,
    pub(crate) of_subagent: bool,
}

/// `None` if no known agent wrote the file.
pub(crate) fn head(path: &Path) -> io::Result<Option<Head>> {
    let updated = updated(path).unwrap_or(std::time::UNIX_EPOCH);
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    find(path, |record| {
        let (harness, header, id, of_subagent) = match text(&record["type"]) {
            "user" | "assistant" => (Harness::ClaudeCode, record, "sessionId", record["isSidechain"] == true),
            "session_meta" | "response_item" | "event_msg" => {
                (Harness::Codex, &record["payload"], "id", record["payload"]["source"].get("subagent").is_some())
            }
            "session" => (Harness::Omp, record, "id", false),
            _ => return None,
        };
        // A fork of a Claude Code session starts with its parent's records, and is known by its file's name.
        let id = header[id].as_str().filter(|id| harness != Harness::ClaudeCode || id.len() != stem.len());
        let session = Session {
            harness,
            id: id.unwrap_or(&stem).to_owned(),
            transcript: path.to_owned(),
            directory: header["cwd"].as_str().map(PathBuf::from),
            updated,
        };
        Some(Head { session, of_subagent })
    })
}

/// What the user said first in a session that is kept in a file of its own. Empty if that is in an earlier file.
pub(crate) fn first_prompt(session: &Session) -> Option<String> {
    let events = match session.harness {
        Harness::ClaudeCode => claude::events,
        Harness::Codex => codex::events,
        Harness::Omp => omp::events,
        Harness::Opencode => return None,
    };
    let continued = |record: &Value| record["payload"]["history_base"].is_object().then(String::new);
    find(&session.transcript, |record| prompt_in(record, events).or_else(|| continued(record))).ok()?
}

fn prompt_in(record: &Value, events: fn(&Value, Sink<'_>)) -> Option<String> {
    let mut found = None;
    events(record, &mut |event| {
        if let Event::Prompt(text) = event {
            found.get_or_insert_with(|| text.to_owned());
        }
    });
    found
}

fn holds_prompt(record: &Value, events: fn(&Value, Sink<'_>)) -> bool {
    prompt_in(record, events).is_some()
}

/// The first value that `pick` makes of a record.
fn find<T>(path: &Path, mut pick: impl FnMut(&Value) -> Option<T>) -> io::Result<Option<T>> {
    Lines::open(path)?.forward(0..u64::MAX, |line, _| {
        parse(line).and_then(|record| pick(&record)).map_or(ControlFlow::Continue(()), ControlFlow::Break)
    })
}

/// Reads every record outside `abandoned`, whose ranges come last first.
fn replay(lines: &Lines, abandoned: &[Range<u64>], events: fn(&Value, Sink<'_>), sink: Sink<'_>) -> io::Result<()> {
    let mut start = 0;
    for gap in abandoned.iter().rev().chain([&(lines.len..lines.len)]) {
        lines.forward::<()>(start..gap.start, |line, _| {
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
    serde_json::from_str(String::from_utf8_lossy(line).trim_start_matches('\u{feff}')).ok()
}

/// A string's text; empty for any other value.
fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// The texts in content that is either a string or a list of blocks.
fn texts(content: &Value) -> impl Iterator<Item = &str> {
    content.as_str().into_iter().chain(items(content).iter().filter_map(|block| block["text"].as_str()))
}

fn joined<'a>(texts: impl Iterator<Item = &'a str>) -> String {
    texts.collect::<Vec<_>>().join("\n\n")
}

/// What stands between `<tag>` and `</tag>`.
fn tagged<'a>(text: &'a str, tag: &str) -> Option<&'a str> {
    Some(text.split_once(&format!("<{tag}>"))?.1.split_once(&format!("</{tag}>"))?.0.trim())
}

/// Whether all of `text` is markup with a name such as `system-reminder`, which is how agents put
/// words of their own into the user's turn. HTML that a user pastes has no such names.
fn is_injected(text: &str) -> bool {
    let text = text.trim();
    let name = text.strip_prefix('<').and_then(|rest| rest.split(['>', ' ']).next()).unwrap_or_default();
    (name.contains(['-', '_']) || name == "skill") && text.ends_with(&format!("</{name}>"))
}

/// A to-do list whose items hold their text under `key`.
fn plan<'a>(list: impl IntoIterator<Item = &'a Value>, key: &str) -> Event<'static> {
    let step =
        |item: &Value| Step { id: String::new(), text: text(&item[key]).into(), status: text(&item["status"]).into() };
    Event::Plan(list.into_iter().map(step).collect())
}

/// The files that a patch in Codex's format names.
fn patched_files(patch: &str) -> Vec<&str> {
    let marks = ["*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: "];
    patch.lines().filter_map(|line| marks.iter().find_map(|mark| line.strip_prefix(mark))).collect()
}

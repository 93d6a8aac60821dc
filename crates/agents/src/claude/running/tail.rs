//! What the end of a transcript adds to the status file.

use std::io;
use std::ops::ControlFlow;
use std::path::Path;
use std::time::SystemTime;

use serde_json::Value;

use super::journal::{HELD, Row};
use crate::live::Activity;
use crate::live::files::time_in;
use crate::transcript::Lines;
use crate::transcript::records::{items, parse, text};

/// How far from its end a transcript is read, in bytes.
const REACH: u64 = 8 << 20;

/// The last turn.
#[derive(Debug, Default)]
pub(super) struct Tail {
    /// No record shows its end.
    pub(super) is_open: bool,
    /// The limit, error or interrupt that ended it.
    pub(super) stop: Option<Activity>,
    /// Its first tool call that has no result.
    pub(super) call: Option<String>,
    /// When a message was held, if that is the latest news.
    pub(super) held_at: Option<SystemTime>,
    /// The last line has no end. Claude Code may be writing it.
    pub(super) is_cut_off: bool,
}

/// Reads backwards, through the model's last answer.
#[derive(Default)]
struct Reader {
    tail: Tail,
    has_met_turn: bool,
    answer: Option<Value>,
    finished_calls: Vec<Value>,
}

impl Tail {
    pub(super) fn read(path: &Path) -> io::Result<Self> {
        let (lines, mut reader) = (Lines::open(path)?, Reader::default());
        let start = lines.len.saturating_sub(REACH);
        let is_understood = lines.backward(start..lines.len, &mut |line, place| match parse(line) {
            Some(record) if record["type"].is_string() => reader.take(&record).map_break(|()| true),
            _ if line.trim_ascii().is_empty() => ControlFlow::Continue(()),
            _ if place.end == lines.len && !line.ends_with(b"\n") => {
                reader.tail.is_cut_off = true;
                ControlFlow::Continue(())
            }
            _ => ControlFlow::Break(reader.has_met_turn),
        })?;
        match is_understood.unwrap_or(start == 0 || reader.has_met_turn) {
            true => Ok(reader.tail),
            false => Err(io::Error::other("its last records are not in a form that we know")),
        }
    }
}

impl Reader {
    fn take(&mut self, record: &Value) -> ControlFlow<()> {
        let is_open = match Row::of(record) {
            Row::Notice(words) if words.starts_with(HELD) => {
                self.tail.held_at = self.tail.held_at.or(time_in(&record["timestamp"]));
                return ControlFlow::Continue(());
            }
            Row::Notice(_) | Row::Queue { .. } | Row::Other => return ControlFlow::Continue(()),
            Row::Results(results) => {
                self.finished_calls.extend(results.iter().map(|result| result["tool_use_id"].clone()));
                self.meet_turn(true);
                return ControlFlow::Continue(());
            }
            Row::Answer { blocks, is_last: false } => return self.take_calls(&record["message"]["id"], blocks),
            Row::Stopped(stop) => {
                self.tail.stop = Some(stop).filter(|_| !self.has_met_turn);
                false
            }
            Row::Prompt => true,
            Row::Answer { .. } | Row::TurnEnded | Row::Compacted => false,
        };
        self.meet_turn(is_open);
        ControlFlow::Break(())
    }

    /// Each call of one answer has a record of its own.
    fn take_calls(&mut self, answer: &Value, blocks: &Value) -> ControlFlow<()> {
        self.meet_turn(true);
        if self.answer.get_or_insert_with(|| answer.clone()) != answer {
            return ControlFlow::Break(());
        }
        let is_pending = |block: &&Value| block["type"] == "tool_use" && !self.finished_calls.contains(&block["id"]);
        if let Some(call) = items(blocks).iter().find(is_pending) {
            self.tail.call = Some(described(call));
        }
        ControlFlow::Continue(())
    }

    fn meet_turn(&mut self, is_open: bool) {
        if !std::mem::replace(&mut self.has_met_turn, true) {
            self.tail.is_open = is_open;
        }
    }
}

/// A question as it stands, and any other call as its tool and what that acts on.
fn described(call: &Value) -> String {
    let (tool, input) = (text(&call["name"]), &call["input"]);
    if let Some(question) = input["questions"][0]["question"].as_str() {
        return question.to_owned();
    }
    let keys = ["command", "file_path", "notebook_path", "url", "query", "pattern", "skill", "description"];
    let object = keys.into_iter().find_map(|key| input[key].as_str());
    object.map_or_else(|| tool.to_owned(), |object| format!("{tool}: {object}"))
}

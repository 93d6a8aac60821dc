//! Following the last turn of a rollout as it grows.

use std::io;
use std::ops::{ControlFlow, Range};
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use serde_json::Value;

use super::turn::{Step, Turn, trigger};
use crate::live::files::{Stamp, time_in};
use crate::transcript::Lines;
use crate::transcript::records::{find, parse, text};

/// How far from the end a turn's start is searched for, in bytes.
const REACH: u64 = 32 << 20;
/// A record that is not whole after this long is not being written.
const WRITING_TIME: Duration = Duration::from_secs(1);

/// What the first record says of a thread.
#[derive(Debug, Clone)]
pub(super) struct Header {
    pub(super) directory: Option<PathBuf>,
    /// It is no sub-agent's, nor one that Codex keeps for itself.
    pub(super) is_a_persons: bool,
}

#[derive(Debug)]
pub(super) struct Rollout {
    pub(super) path: PathBuf,
    pub(super) header: Option<Header>,
    /// `None` before the first.
    pub(super) turn: Option<Turn>,
    stamp: Option<Stamp>,
    /// Where its last whole record ends.
    pub(super) read_to: u64,
    fault: Option<String>,
    /// How far it has been searched for a turn that a person began, and when the last began.
    typed: (u64, Option<SystemTime>),
}

impl Rollout {
    pub(super) fn new(path: PathBuf) -> Self {
        Self { path, header: None, turn: None, stamp: None, read_to: 0, fault: None, typed: (0, None) }
    }

    /// Reads what is new. The error says why the file does not tell the last turn.
    pub(super) fn update(&mut self) -> Result<(), String> {
        let unreadable = |why: &dyn std::fmt::Display| format!("its rollout cannot be read: {why}");
        let stamp = Stamp::of(&self.path).map_err(|error| unreadable(&error))?;
        if self.stamp != Some(stamp) {
            let has_grown = self.stamp.is_some_and(|old| old.inode == stamp.inode && old.len < stamp.len);
            if !has_grown || self.fault.is_some() {
                *self = Self::new(self.path.clone());
            }
            (self.stamp, self.fault) = (Some(stamp), self.read().err().map(|error| unreadable(&error)));
        }
        let is_being_written = || stamp.modified.elapsed().is_ok_and(|age| age < WRITING_TIME);
        match &self.fault {
            Some(fault) => Err(fault.clone()),
            None if (self.is_cut_off() || self.header.is_none()) && !is_being_written() => {
                Err(unreadable(&"its last record is cut off"))
            }
            None => Ok(()),
        }
    }

    /// When a person last gave it a prompt, as of the last update.
    pub(super) fn typed_at(&mut self) -> Option<SystemTime> {
        let unsearched = self.typed.0.max(self.read_to.saturating_sub(REACH))..self.read_to;
        if !unsearched.is_empty() {
            let found = Lines::open(&self.path).ok()?.backward(unsearched, &mut |line, _| {
                let start = Step::Start.may_be_in(line).then(|| parse(line)).flatten();
                let time = start.filter(|start| trigger(start) == "user").and_then(|it| time_in(&it["timestamp"]));
                time.map_or(ControlFlow::Continue(()), ControlFlow::Break)
            });
            self.typed = (self.read_to, found.ok()?.or(self.typed.1));
        }
        self.typed.1
    }

    fn is_cut_off(&self) -> bool {
        self.stamp.is_some_and(|stamp| self.read_to < stamp.len)
    }

    fn read(&mut self) -> io::Result<()> {
        let lines = Lines::open(&self.path)?;
        let range = self.read_to.max(lines.len.saturating_sub(REACH))..lines.len;
        let is_clipped = range.start > self.read_to;
        let news = News::within(&lines, range)?;
        self.read_to = news.end.unwrap_or(self.read_to);
        if self.header.is_none() && self.read_to > 0 {
            self.header = find(&self.path, |record| Some(header(record)))?.flatten();
            self.header.as_ref().ok_or_else(not_understood)?;
        }
        if !news.has(Step::Start) && !news.has(Step::End) {
            if is_clipped {
                return Err(io::Error::other("its turn is too long"));
            } else if self.turn.is_none() && !news.steps.is_empty() {
                return Err(not_understood());
            }
        }
        news.steps.iter().rev().for_each(|(step, record)| self.turn.get_or_insert_default().note(*step, record));
        Ok(())
    }
}

/// The last record of each step since the last turn's start, last first.
#[derive(Default)]
struct News {
    steps: Vec<(Step, Value)>,
    /// Where the last whole record ends.
    end: Option<u64>,
}

impl News {
    fn within(lines: &Lines, range: Range<u64>) -> io::Result<Self> {
        let (mut news, start) = (Self::default(), range.start);
        let outcome = lines.backward(range, &mut |line, place| {
            let is_last = news.end.is_none();
            if !line.ends_with(b"\n") || !is_last && !news.wants(line) {
                return ControlFlow::Continue(());
            }
            news.end.get_or_insert(place.end);
            let Some(record) = parse(line).filter(|it| it["type"].is_string() && it["payload"].is_object()) else {
                // The range may start within a line.
                return ControlFlow::Break(if place.start == start && !is_last {
                    Ok(())
                } else {
                    Err(not_understood())
                });
            };
            news.steps.extend(Step::of(&record).filter(|step| news.lacks(*step)).map(|step| (step, record)));
            if news.has(Step::Start) { ControlFlow::Break(Ok(())) } else { ControlFlow::Continue(()) }
        })?;
        outcome.transpose().map(|_| news)
    }

    fn has(&self, step: Step) -> bool {
        self.steps.iter().any(|(seen, _)| *seen == step)
    }

    fn lacks(&self, step: Step) -> bool {
        match step {
            Step::Call | Step::Output => ![Step::Call, Step::Output, Step::End].iter().any(|later| self.has(*later)),
            _ => !self.has(step),
        }
    }

    fn wants(&self, line: &[u8]) -> bool {
        let steps = [Step::Start, Step::Prompt, Step::Call, Step::Output, Step::Usage, Step::End];
        steps.iter().any(|step| self.lacks(*step) && step.may_be_in(line))
    }
}

fn header(record: &Value) -> Option<Header> {
    let payload = &record["payload"];
    (record["type"] == "session_meta" && payload["id"].is_string()).then(|| Header {
        directory: payload["cwd"].as_str().map(PathBuf::from),
        is_a_persons: is_a_persons(&payload["source"], &payload["thread_source"]),
    })
}

/// The source of any other thread is an object, which names what began it. So is that of a `custom` client's.
pub(super) fn is_a_persons(source: &Value, thread_source: &Value) -> bool {
    (!source.is_object() || source["custom"].is_string()) && ["", "user"].contains(&text(thread_source))
}

pub(super) fn not_understood() -> io::Error {
    io::Error::other("it is in a form that this version does not know")
}

//! Following one message through a thread's rollouts.

use std::io;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use memchr::memmem;
use serde_json::Value;

use super::rollout::not_understood;
use super::turn::{Step, ending};
use crate::live::files::Stamp;
use crate::live::{Activity, Fate, State};
use crate::transcript::Lines;
use crate::transcript::records::{parse, text};

#[derive(Debug)]
pub(super) struct Trace {
    pub(super) key: String,
    /// `None` until it is taken.
    pub(super) fate: Option<Fate>,
    turn: Value,
    /// How far each file has been read.
    read_to: Vec<(PathBuf, u64)>,
}

impl Trace {
    pub(super) fn new(key: &str) -> Self {
        Self { key: key.to_owned(), fate: None, turn: Value::Null, read_to: Vec::new() }
    }

    /// `rollouts` come oldest first. `mark` is a length of the last that there was before the message was sent.
    pub(super) fn update(&mut self, rollouts: &[PathBuf], mark: u64) -> io::Result<()> {
        for path in rollouts {
            let known = self.read_to.iter().position(|(read, _)| read == path);
            let from = known.map_or(if rollouts.len() == 1 { mark } else { 0 }, |index| self.read_to[index].1);
            // The next try reads these records again, where an earlier turn's start must not end the message's own.
            let place = (path.clone(), self.read(path, from).inspect_err(|_| *self = Self::new(&self.key))?);
            match known {
                Some(index) => self.read_to[index] = place,
                None => self.read_to.push(place),
            }
        }
        Ok(())
    }

    fn read(&mut self, path: &Path, mut from: u64) -> io::Result<u64> {
        if Stamp::of(path)?.len == from {
            return Ok(from);
        }
        let lines = Lines::open(path)?;
        // A file that is shorter than it was has been written anew.
        from = if lines.len < from { 0 } else { from };
        let outcome = lines.forward(from..lines.len, &mut |line, place| {
            if !line.ends_with(b"\n") {
                return ControlFlow::Break(Ok(()));
            }
            if self.may_concern(line) && parse(line).and_then(|record| self.note(&record)).is_none() {
                return ControlFlow::Break(Err(not_understood()));
            }
            from = place.end;
            ControlFlow::Continue(())
        })?;
        outcome.transpose().map(|_| from)
    }

    fn may_concern(&self, line: &[u8]) -> bool {
        match self.fate {
            // With its quotes, which a text that only mentions it has escaped.
            None => memmem::find(line, format!("\"{}\"", self.key).as_bytes()).is_some(),
            Some(Fate::Taken) => Step::Start.may_be_in(line) || Step::End.may_be_in(line),
            Some(_) => false,
        }
    }

    /// `None` for a record that names the message in a way that is not understood.
    fn note(&mut self, record: &Value) -> Option<()> {
        let payload = &record["payload"];
        let fate = match (&self.fate, Step::of(record)) {
            (None, Some(Step::Prompt)) if payload["item"]["client_id"] == *self.key => {
                self.turn = payload["turn_id"].as_str()?.into();
                Fate::Taken
            }
            (None, _) => return None,
            (Some(_), Some(Step::End)) if payload["turn_id"] == self.turn => match ending(payload) {
                end if end.state != State::Idle || payload["type"] == "turn_aborted" => Fate::Unanswered(end),
                _ => Fate::Answered(text(&payload["last_agent_message"]).to_owned()),
            },
            // Codex was killed in that turn, and the thread has been resumed.
            (Some(_), Some(Step::Start)) if payload["turn_id"] != self.turn => {
                Fate::Unanswered(Activity::new(State::Idle))
            }
            _ => return Some(()),
        };
        self.fate = Some(fate);
        Some(())
    }
}

//! One message's trail through a transcript.
//!
//! Only the record of its turn names its key. Before that it is known by its text, or by the length of that.

use std::io;
use std::ops::ControlFlow;
use std::path::Path;
use std::time::{Duration, SystemTime};

use handover_sys::{Error, ErrorKind};
use serde_json::Value;

use super::journal::{HELD, Row};
use super::status::{Status, age};
use crate::claude::records::{BEFORE_SLASH, content_and_origin, from_inbox};
use crate::claude::words::INBOX_SETTING;
use crate::live::files::time_in;
use crate::live::{Activity, Fate, Message, State};
use crate::transcript::Lines;
use crate::transcript::records::{parse, texts};

/// How long Claude Code must have been quiet before a record counts as missing: the end of a turn that has its reply,
/// and any other.
const QUIET: (Duration, Duration) = (Duration::from_secs(1), Duration::from_secs(4));

#[derive(Debug, Default)]
pub(super) struct Trail {
    /// How far the transcript has been read.
    read: u64,
    stage: Stage,
    /// When the stage last changed.
    at: Option<SystemTime>,
    has_unreadable_line: bool,
}

#[derive(Debug, Default)]
enum Stage {
    #[default]
    Unseen,
    /// With Claude Code's reason.
    TurnedAway(String),
    /// With a dialog, or by a setting.
    Held {
        asks: bool,
    },
    Queued {
        has_queue_moved: bool,
    },
    Taken(Turn),
    Over(Fate),
}

#[derive(Debug, Default)]
struct Turn {
    index: Option<u64>,
    /// The id of the model's latest answer, and its words.
    answer: Option<(Value, Vec<String>)>,
    is_complete: bool,
}

impl Trail {
    pub(super) fn from(mark: u64) -> Self {
        Self { read: mark, ..Self::default() }
    }

    /// Whether Claude Code has it, and has not given it a turn.
    pub(super) fn is_waiting(&self) -> bool {
        matches!(self.stage, Stage::Held { .. } | Stage::Queued { .. })
    }

    /// Goes on in the transcript of another session, into which a waiting message is carried.
    pub(super) fn carry_over(&mut self) {
        self.read = 0;
    }

    /// Takes in the whole lines that are new.
    pub(super) fn read(&mut self, path: &Path, message: Message<'_>) -> io::Result<()> {
        let lines = Lines::open(path)?;
        if lines.len < self.read {
            return Err(io::Error::other("it has become shorter"));
        }
        lines.forward(self.read..lines.len, &mut |line, place| {
            if matches!(self.stage, Stage::Over(_)) || !line.ends_with(b"\n") && place.end == lines.len {
                return ControlFlow::Break(());
            }
            self.read = place.end;
            match parse(line) {
                Some(record) => self.take(&record, message),
                None => self.has_unreadable_line |= !line.trim_ascii().is_empty(),
            }
            ControlFlow::Continue(())
        })?;
        match self.stage {
            Stage::Unseen if self.has_unreadable_line => Err(io::Error::other("a record is not JSON")),
            _ => Ok(()),
        }
    }

    fn take(&mut self, record: &Value, message: Message<'_>) {
        let is_its_prompt = match content_and_origin(record).1["msg_id"].as_str() {
            Some(key) => key == message.key,
            // The key is lost on the way through our plugin.
            None => self.is_waiting() && from_inbox(record).is_some_and(|text| is_same_text(text, message.text)),
        };
        let next = match (&mut self.stage, Row::of(record)) {
            (Stage::Taken(_), Row::Notice(_) | Row::Queue { .. } | Row::Other) => return,
            (Stage::Taken(turn), row) => turn.take(row, record).map(Stage::Over),
            _ if is_its_prompt => Some(Stage::Taken(Turn { index: turn_of(record), ..Turn::default() })),
            (_, Row::Queue { operation: "enqueue", content }) if is_same_text(content, message.text) => {
                Some(Stage::Queued { has_queue_moved: false })
            }
            (Stage::Queued { .. }, Row::Queue { operation, .. }) if operation != "enqueue" => {
                Some(Stage::Queued { has_queue_moved: true })
            }
            (Stage::Unseen | Stage::TurnedAway(_) | Stage::Held { .. }, Row::Notice(words)) => {
                match noticed(words, message.text) {
                    None => return,
                    Some(Stage::TurnedAway(_)) if matches!(self.stage, Stage::Held { .. }) => return,
                    stage => stage,
                }
            }
            _ => return,
        };
        self.at = time_in(&record["timestamp"]).max(self.at);
        if let Some(next) = next {
            self.stage = next;
        }
    }

    /// `status` is from before the transcript was read, and is absent if Claude Code has ended.
    pub(super) fn fate(&self, status: Option<&Status>) -> Fate {
        let changed = status.and_then(|status| status.status_updated_at);
        let is_quiet = |span| changed.max(self.at).is_some_and(|time| age(time) >= span);
        let has_rested = |span| status.is_some_and(Status::is_at_rest) && is_quiet(span);
        let has_closed_dialog = changed > self.at && !status.is_some_and(Status::is_waiting);
        match &self.stage {
            Stage::Unseen => Fate::NoTrace,
            Stage::TurnedAway(why) => dropped(
                &format!("Claude Code dropped the message: {why}"),
                "wait a minute or change its words, and send it with another id",
            ),
            // A denial leaves no record.
            Stage::Held { asks: true } if has_closed_dialog && is_quiet(QUIET.1) => dropped(
                "Claude Code held the message, and its user denied it or did not answer in time",
                "send it with another id, and choose \"Deliver this message to Claude\" in its tab",
            ),
            Stage::Held { asks: true } => Fate::Held("choose \"Deliver this message to Claude\" in its tab".into()),
            Stage::Held { asks: false } => {
                Fate::Held(format!("its setting {INBOX_SETTING} holds every message until that is changed"))
            }
            Stage::Queued { has_queue_moved: true } if has_rested(QUIET.1) => dropped(
                "Claude Code took the message out of its queue, and did not give it to the model",
                "look at its tab: a hook may have blocked it",
            ),
            Stage::Queued { .. } => Fate::Queued,
            Stage::Taken(turn) if turn.is_complete && (status.is_none() || has_rested(QUIET.0)) => turn.ending(),
            Stage::Taken(turn) if has_rested(QUIET.1) => turn.ending(),
            Stage::Taken(_) => Fate::Taken,
            Stage::Over(fate) => fate.clone(),
        }
    }
}

impl Turn {
    /// The message's fate, if this record shows that its turn is over.
    fn take(&mut self, row: Row<'_>, record: &Value) -> Option<Fate> {
        match row {
            Row::Answer { blocks, is_last } => {
                let id = &record["message"]["id"];
                self.answer.take_if(|(earlier, _)| earlier != id);
                self.answer.get_or_insert_with(|| (id.clone(), Vec::new())).1.extend(texts(blocks).map(str::to_owned));
                self.is_complete = is_last;
                None
            }
            Row::Stopped(stop) => Some(Fate::Unanswered(stop)),
            Row::TurnEnded if self.answer.is_some() => {
                self.is_complete = true;
                Some(self.ending())
            }
            // Prompts that waited together share a turn.
            Row::Prompt => {
                let is_another = self.index.zip(turn_of(record)).map(|(own, its)| own != its);
                is_another.unwrap_or(self.is_complete).then(|| self.ending())
            }
            _ => None,
        }
    }

    fn ending(&self) -> Fate {
        match &self.answer {
            Some((_, words)) if self.is_complete => Fate::Answered(words.join("\n\n")),
            _ => Fate::Unanswered(Activity::new(State::Idle)),
        }
    }
}

fn turn_of(record: &Value) -> Option<u64> {
    record["turnPosition"]["turnIndex"].as_u64()
}

/// Whether `recorded` is `sent`. Claude Code puts a backslash into any tag that looks like one of its own.
fn is_same_text(recorded: &str, sent: &str) -> bool {
    let plain = |text: &str| text.strip_prefix(BEFORE_SLASH).unwrap_or(text).replace('\\', "");
    plain(recorded) == plain(sent)
}

/// What a notice says of a message from a program that is no Claude Code.
fn noticed(words: &str, sent: &str) -> Option<Stage> {
    if let Some(why) = words.strip_prefix("Dropped a peer message from unknown") {
        return Some(Stage::TurnedAway(why.trim_matches([':', ' ', '.']).to_owned()));
    }
    // It shows a short message whole, and gives the length of any other. Each tag that it escapes adds one.
    let (shortest, tags) = (sent.encode_utf16().count(), sent.matches('<').count());
    let length = words.rsplit_once(" chars").and_then(|(before, _)| before.rsplit(' ').next()?.parse().ok());
    let is_ours = length.is_some_and(|length: usize| (shortest..=shortest + tags).contains(&length))
        || words.contains(&format!("«{sent}»"));
    let (_, why) = words.rsplit_once(" held). ").filter(|_| words.starts_with(HELD) && is_ours)?;
    Some(match why.contains("finishes starting up") {
        true => Stage::Queued { has_queue_moved: false },
        false => Stage::Held { asks: why.contains("Review it below") },
    })
}

fn dropped(cause: &str, remedy: &str) -> Fate {
    Fate::Dropped(Error::new(ErrorKind::Refused, cause).with_hint(remedy))
}

//! `done`: a target's word that its part of a round is finished.

use std::path::PathBuf;

use handover_brief::MAX_BYTES;
use handover_sys::files::{Owner, failed, if_present, read_regular, remove_file, replace};
use handover_sys::{Error, ErrorKind, Result};
use serde::{Deserialize, Serialize};

use super::handshake::check_text;
use super::markers::{Stamp, read};
use super::{Logged, Marked, Run};
use crate::files;
use crate::verdicts::Verdict;

/// What a target says when it has finished its part.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Finish {
    /// Its name.
    pub target: String,
    /// What it did or found, in one line. Without a `result.md`, this is its whole answer.
    pub summary: String,
    /// A reviewer and a verifier must give one, and nobody else may.
    pub verdict: Option<Verdict>,
    /// The round that it was asked in. The default is the present one.
    pub round: Option<u32>,
    /// The offer that its prompt came from.
    pub offer: Option<String>,
}

impl Finish {
    /// That of `target`, with no verdict.
    pub fn new(target: impl Into<String>, summary: impl Into<String>) -> Self {
        Self { target: target.into(), summary: summary.into(), ..Self::default() }
    }
}

/// A part that is finished.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Done {
    /// When.
    pub at: String,
    /// In which round. A run without rounds has one.
    pub round: u32,
    /// What was done or found, in one line.
    pub summary: String,
    /// A reviewer's or a verifier's verdict.
    pub verdict: Option<Verdict>,
    /// The tree that a verdict is of, in a run without rounds.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tree: Option<String>,
}

/// `rounds/<round>-<target>.json`.
#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub(crate) struct DoneFile {
    #[serde(flatten)]
    stamp: Stamp,
    target: String,
    #[serde(flatten)]
    done: Done,
}

impl Run {
    fn done_path(&self, target: &str, round: u32) -> PathBuf {
        self.round_file(&format!("{round}-{target}.json"))
    }

    /// The copy of a target's answer in that round.
    pub(crate) fn answer_path(&self, target: &str, round: u32) -> PathBuf {
        self.round_file(&format!("{round}-{target}.md"))
    }

    /// A target's whole answer in that round, or else its summary.
    pub(crate) fn answer_of(&self, target: &str, round: u32) -> Option<String> {
        let summary = self.done_in(target, round)?.summary;
        let answer = read_regular(&self.answer_path(target, round), MAX_BYTES).unwrap_or(summary);
        Some(answer.replace("\r\n", "\n").replace('\r', "\n"))
    }

    /// Clears `result.md` as the target's part of `round` begins, so that an earlier answer cannot pass for that one.
    pub(crate) fn clear_result(&self, target: &str, round: u32) -> Result<()> {
        let Some(earlier) = (1..round).rev().find(|round| self.done_in(target, *round).is_some()) else {
            return Ok(());
        };
        let result = self.result_path(target);
        if read_regular(&result, MAX_BYTES).ok() == read_regular(&self.answer_path(target, earlier), MAX_BYTES).ok() {
            return remove_file(&result);
        }
        // It was written to after its `done`.
        let aside = self.round_file(&format!("later-{earlier}-{target}.md"));
        if_present(std::fs::rename(&result, aside)).map(drop).map_err(failed("set aside", &result))
    }

    /// The target's `done` of that round, if it is valid.
    pub(crate) fn done_in(&self, target: &str, round: u32) -> Option<Done> {
        let DoneFile { stamp, target: author, done } = read(&self.done_path(target, round)).ok()?;
        self.check_stamp(&stamp, "done", &done.at).ok()?;
        (author == target && done.round == round && done.verdict.is_some() == self.role_of(target)?.judges())
            .then_some(done)
    }

    /// Checks all that does not depend on the round, and returns the target.
    pub(crate) fn check_finish(&self, finish: &Finish) -> Result<&str> {
        let target = self.addressee(&finish.target, finish.offer.as_deref())?;
        let role = self.role_of(target).ok_or_else(|| {
            let hint = "nothing more is needed of it; `start --assign NAME=ROLE` gives a target a part to finish";
            Error::invalid(format!("{target} has no role in this run"), hint)
        })?;
        match (role.judges(), finish.verdict) {
            (true, None) => {
                let hint = "pass --verdict approve, request_changes or block";
                return Err(Error::invalid(format!("{target} is a {role}, and must give a verdict"), hint));
            }
            (false, Some(_)) => {
                let message = format!("the role of {target} is {role}, which gives no verdict");
                return Err(Error::invalid(message, "leave --verdict out"));
            }
            _ => check_text("--summary", &finish.summary, true)?,
        }
        if !self.has_answered(target) {
            return Err(Error::new(ErrorKind::Refused, format!("{target} has not said that it has the work"))
                .with_hint("first answer with the commands of your first prompt"));
        }
        Ok(target)
    }

    /// Keeps the target's answer, and then writes its marker. The caller holds the step lock.
    pub(crate) fn mark_done(&self, target: &str, round: u32, finish: &Finish, tree: Option<String>) -> Result<Marked> {
        let marked = |reused| Marked { target: target.to_owned(), path: self.done_path(target, round), reused };
        match self.done_in(target, round).map(|earlier| earlier.verdict) {
            Some(Some(earlier)) if finish.verdict != Some(earlier) => {
                let message = format!("{target} has said {earlier} in round {round} already, and that stands");
                return Err(
                    Error::new(ErrorKind::Conflict, message).with_hint("tell the user what you have found since")
                );
            }
            Some(_) => return Ok(marked(true)),
            None => {}
        }
        let result = self.result_path(target);
        let written = if_present(read_regular(&result, MAX_BYTES))
            .map_err(|error| failed("read", &result)(error).with_hint("write it as text of at most 4 MiB"))?
            .filter(|text| !text.trim().is_empty());
        let summary = format!("{}\n", finish.summary);
        self.make_rounds_folder()?;
        replace(&self.answer_path(target, round), written.as_ref().unwrap_or(&summary), Owner::Us)?;
        if written.is_none() {
            replace(&result, summary, Owner::Us)?;
        }
        let done = Done { at: files::now(), round, summary: finish.summary.clone(), verdict: finish.verdict, tree };
        let file = DoneFile { stamp: self.stamp("done"), target: target.to_owned(), done };
        files::write_json(&self.done_path(target, round), &file)?;
        self.log(Logged::TargetDone { target, round, verdict: finish.verdict });
        Ok(marked(false))
    }
}

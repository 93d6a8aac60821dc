//! Whether a run is complete, from its files alone.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::Serialize;

use super::markers::{Checked, Statement, is_placeholder};
use super::{Handshake, Run};
use crate::jobs::Answerer;

/// The state of a run's handshake. `T` is what is told of each target.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Validation<T = TargetMarkers> {
    /// Whether every marker that the handshake needs is valid.
    pub complete: bool,
    /// The run directory.
    pub run_dir: PathBuf,
    /// The run's name.
    pub run_id: String,
    /// Its handshake.
    pub handshake: Handshake,
    /// What is missing or wrong: each target's ACK and READY, then the confirmation.
    pub errors: Vec<String>,
    /// Whether the handshake is the verified one.
    pub source_confirmation_required: bool,
    /// Whether the source has confirmed the current ACKs.
    pub source_confirmed: bool,
    /// When it did, or empty.
    pub source_confirmed_at: String,
    /// Whether the run was aborted.
    pub aborted: bool,
    /// How receivers' branches and commits differ from the offer's. These are warnings.
    pub drift: Vec<String>,
    /// Each target, by name.
    pub targets: BTreeMap<String, T>,
}

/// Which of a target's markers are valid.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct TargetMarkers {
    /// Whether its ACK is valid.
    pub ack: bool,
    /// Whether its READY is valid.
    pub ready: bool,
    /// When it acknowledged, or empty.
    pub ack_at: String,
    /// When it was ready, or empty.
    pub ready_at: String,
}

impl<T> Validation<T> {
    pub(crate) fn with_targets<U>(self, targets: BTreeMap<String, U>) -> Validation<U> {
        Validation {
            complete: self.complete,
            run_dir: self.run_dir,
            run_id: self.run_id,
            handshake: self.handshake,
            errors: self.errors,
            source_confirmation_required: self.source_confirmation_required,
            source_confirmed: self.source_confirmed,
            source_confirmed_at: self.source_confirmed_at,
            aborted: self.aborted,
            drift: self.drift,
            targets,
        }
    }
}

impl Run {
    /// Checks every marker. It writes nothing.
    pub fn validate(&self) -> Validation {
        let is_verified = self.offer.handshake == Handshake::Verified;
        let acks = self.read_acks();
        let confirmation = is_verified.then(|| self.current_confirmation(&acks));
        let confirmed_at =
            confirmation.as_ref().and_then(|confirmation| confirmation.as_ref().ok()).map(|valid| &valid.confirmed_at);

        let (mut errors, mut drift, mut targets) = (Vec::new(), Vec::new(), BTreeMap::new());
        for (target, ack) in &acks {
            let ready = self.read_ready(target).and_then(|ready| match confirmed_at {
                _ if !is_verified => Ok(ready),
                Some(time) if *time == ready.saw_source_confirmed_at => Ok(ready),
                _ => Err("does not follow the current confirmation".to_owned()),
            });
            errors.extend(fault(&format!("{target}: ack.json"), ack).filter(|_| is_verified));
            errors.extend(fault(&format!("{target}: ready.json"), &ready));
            let (ack, ready) = (ack.as_ref().ok(), ready.ok());
            let latest = ready.as_ref().map(|ready| &ready.statement).or(ack.map(|ack| &ack.statement));
            let moves = latest.into_iter().flat_map(|statement| self.offer.git.drift(&statement.git));
            drift.extend(moves.map(|moved| format!("{target}: {moved}")));
            let markers = TargetMarkers {
                ack: ack.is_some(),
                ready: ready.is_some(),
                ack_at: ack.map(|ack| ack.acknowledged_at.clone()).unwrap_or_default(),
                ready_at: ready.map(|ready| ready.ready_at).unwrap_or_default(),
            };
            targets.insert((*target).to_owned(), markers);
        }
        errors.extend(confirmation.as_ref().and_then(|confirmation| fault("source-confirmed.json", confirmation)));
        let aborted = self.is_aborted();
        errors.extend(aborted.then(|| "the run was aborted".to_owned()));
        Validation {
            complete: errors.is_empty(),
            run_dir: self.dir.clone(),
            run_id: self.offer.run_id.clone(),
            handshake: self.offer.handshake,
            errors,
            source_confirmation_required: is_verified,
            source_confirmed: confirmed_at.is_some(),
            source_confirmed_at: confirmed_at.cloned().unwrap_or_default(),
            aborted,
            drift,
            targets,
        }
    }

    pub(crate) fn has_acknowledged(&self, target: &str) -> bool {
        self.read_ack(target).is_ok()
    }

    /// The target's summary and next action. After an ACK its READY need not repeat them.
    pub(crate) fn understanding(&self, target: &str) -> (String, String) {
        let (ready, ack) = (self.read_ready(target).ok(), self.read_ack(target).ok());
        let statements = [ready.map(|ready| ready.statement), ack.map(|ack| ack.statement)];
        let latest = |of: fn(&Statement) -> &String| {
            statements.iter().flatten().map(of).find(|text| !is_placeholder(text)).cloned().unwrap_or_default()
        };
        (latest(|it| &it.summary), latest(|it| &it.next_action))
    }

    /// The process that wrote the target's latest marker, if that could be learnt and means something here.
    pub(crate) fn answerer(&self, target: &str) -> Option<Answerer> {
        let ready = self.read_ready(target).map(|ready| ready.statement);
        let latest = ready.or_else(|_| self.read_ack(target).map(|ack| ack.statement));
        latest.ok()?.answered_by.filter(Answerer::is_in_this_table)
    }

    /// The session that said READY for the target, if its process could not be learnt.
    pub(crate) fn answering_session(&self, target: &str) -> Option<String> {
        self.read_ready(target).ok()?.statement.answered_in
    }

    /// Whether the target has done its part, even if another's new ACK awaits confirmation.
    pub(crate) fn has_answered(&self, target: &str) -> bool {
        self.read_ready(target).is_ok_and(|ready| {
            self.offer.handshake == Handshake::Fast
                || (self.read_ack(target).is_ok()
                    && self.read_confirmation().is_ok_and(|seen| seen.confirmed_at == ready.saw_source_confirmed_at))
        })
    }
}

pub(super) fn fault<T>(file: &str, marker: &Checked<T>) -> Option<String> {
    marker.as_ref().err().map(|fault| format!("{file} {fault}"))
}

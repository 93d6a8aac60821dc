//! What a transcript says of a session's limit.

use std::time::SystemTime;

use handover_sys::{Result, Vars};
use serde::{Deserialize, Serialize};

use super::Session;
use crate::Kind;
use crate::limit::is_notice;
use crate::transcript::{Event, TYPED};

/// How far a session has got. Two of them are only of use to see whether anything has happened in between.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Progress {
    /// How many prompts it was given, but for our notices.
    pub requests: u64,
    /// How often its model has spoken or used a tool.
    pub answers: u64,
}

impl Session {
    /// The session with exactly this id, of the agent that has this name.
    pub fn of_agent(agent: &str, id: &str, vars: &Vars) -> Option<Self> {
        Self::with_id(Kind::named(agent)?, vars, id)
    }

    /// When it met a usage limit, if its model has not answered since. Only the end of the transcript is read.
    pub fn stopped_at_limit(&self) -> Option<SystemTime> {
        self.store.stopped_at_limit(self)
    }

    /// Streams the whole transcript.
    pub fn progress(&self) -> Result<Progress> {
        let mut progress = Progress::default();
        self.store.read(self, &mut |event| match event {
            Event::Prompt(text) if !is_notice(text) => progress.requests += 1,
            Event::Command { id: TYPED, .. } => {}
            Event::Reply(_) | Event::Command { .. } | Event::Call { .. } => progress.answers += 1,
            _ => {}
        })?;
        Ok(progress)
    }
}

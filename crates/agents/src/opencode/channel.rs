//! Messages to the session that an opencode shows.

use std::time::Duration;

use async_trait::async_trait;
use handover_sys::{Error, ErrorKind, Result, Vars};

use super::fate;
use super::plugin::{Link, Request, Sending};
use super::records::{Session, View, now};
use crate::live::{Address, Channel, Fate, Habits, Message, Opened, Turns};

const PATIENCE: Duration = Duration::from_secs(5);

pub(super) struct Prompts {
    link: Link,
    address: Address,
    #[cfg_attr(not(feature = "sqlite"), expect(dead_code, reason = "they only say where the database is"))]
    vars: Vars,
}

impl Prompts {
    pub(super) fn new(address: &Address, vars: &Vars) -> Self {
        Self { link: Link::new(&address.home, &address.process), address: address.clone(), vars: vars.clone() }
    }

    async fn history(&mut self, mark: u64) -> Result<Session> {
        self.link.ask(Request::History { session: &self.address.session, mark }, PATIENCE).await
    }
}

#[async_trait]
impl Channel for Prompts {
    fn habits(&self) -> Habits {
        // The user's plugins see a message before it is stored.
        Habits { turns: Turns::Joined, keeps_queue: true, has_server: false, trace_time: Duration::from_secs(10) }
    }

    async fn open(&mut self) -> Result<Opened> {
        let view: View = self.link.ask(Request::Look, PATIENCE).await?;
        let session = view.session.filter(|session| session.id == self.address.session).ok_or_else(not_shown)?;
        if session.is_undone {
            return Err(undone());
        }
        let newest = session.messages.last().map_or(0, |entry| entry.info.time.created);
        Ok(Opened { mark: newest.min(now()), courier: None })
    }

    async fn send(&mut self, Message { key, text, .. }: Message<'_>) -> Result<()> {
        match self.link.ask(Request::Send { session: &self.address.session, key, text }, PATIENCE).await {
            Ok(Sending::Sent) => Ok(()),
            Ok(Sending::NotShown) => Err(not_shown()),
            Ok(Sending::Undone) => Err(undone()),
            Err(error) if matches!(error.kind(), ErrorKind::Gone | ErrorKind::Denied) => Err(error),
            Err(error) => Err(error.possibly_delivered()),
        }
    }

    async fn fate(&mut self, Message { key, mark, .. }: Message<'_>) -> Result<Fate> {
        let session = match self.history(mark).await {
            #[cfg(feature = "sqlite")]
            Err(error) if self.address.process.life() == handover_sys::process::Life::Ended => {
                let stored = super::transcript::history(&self.vars, &self.address.session, mark);
                // The agent may have used another database than the caller's variables name.
                stored.filter(|session| !session.messages.is_empty()).ok_or(error)?
            }
            asked => asked?,
        };
        Ok(fate::of(&session, key, now()))
    }

    async fn withdraw(&mut self, Message { key, mark, .. }: Message<'_>) -> Result<bool> {
        let session = match self.history(mark).await {
            Err(error) if error.kind() == ErrorKind::Gone => return Ok(false),
            asked => asked?,
        };
        let (Fate::Parked(_), Some([ours, ..])) = (fate::of(&session, key, now()), fate::from_ours(&session, key))
        else {
            return Ok(false);
        };
        self.link.ask(Request::Remove { session: &session.id, message: &ours.info.id, key }, PATIENCE).await
    }

    fn why_no_trace(&self) -> Error {
        Error::new(ErrorKind::Refused, "opencode accepted the message, and did not store it")
            .with_hint("look at its tab for an error of a plugin, or of the session's agent or model")
    }
}

fn not_shown() -> Error {
    Error::new(ErrorKind::Gone, "opencode's tab no longer shows that session, so nothing was sent")
        .with_hint("go back to it with /sessions, or send the message anew to the one that is shown")
}

fn undone() -> Error {
    Error::new(ErrorKind::Refused, "a message would delete what /undo has hidden in opencode, so nothing was sent")
        .with_hint("in its tab, use /redo or submit a prompt")
}

//! Messages to a demo receiver. Each is a file that holds one JSON string.

use std::fs::{self, OpenOptions};
use std::io::Write;
use std::os::unix::fs::OpenOptionsExt;
use std::time::Duration;

use async_trait::async_trait;
use handover_sys::files::{self, Owner, failed};
use handover_sys::process::ProcessId;
use handover_sys::{Error, ErrorKind, Result};

use super::folder::{Folder, LONGEST_FILE};
use crate::live::{Channel, Fate, Habits, Message, Opened, Turns};

pub(super) struct Inbox {
    pub(super) folder: Folder,
    pub(super) process: ProcessId,
}

impl Inbox {
    /// A bell that is full or has no listener needs no ringing.
    fn ring(&self) {
        let bell = OpenOptions::new().write(true).custom_flags(nix::libc::O_NONBLOCK).open(self.folder.bell());
        let _ = bell.and_then(|mut bell| bell.write(b"."));
    }
}

#[async_trait]
impl Channel for Inbox {
    fn habits(&self) -> Habits {
        Habits { turns: Turns::Own, keeps_queue: false, has_server: false, trace_time: Duration::ZERO }
    }

    async fn open(&mut self) -> Result<Opened> {
        if self.process.is_running() { Ok(Opened::default()) } else { Err(self.why_no_trace()) }
    }

    async fn send(&mut self, message: Message<'_>) -> Result<()> {
        let text = serde_json::json!(message.text).to_string();
        files::replace(&self.folder.inbox().join(message.key), text, Owner::Us).map(|()| self.ring())
    }

    async fn fate(&mut self, message: Message<'_>) -> Result<Fate> {
        // In the order in which a message moves, so that none slips between two looks.
        if self.folder.inbox().join(message.key).exists() {
            // Its sender may have been killed before it rang.
            self.ring();
            return Ok(Fate::Queued);
        }
        if !self.folder.taken().join(message.key).exists() {
            return Ok(Fate::NoTrace);
        }
        let path = self.folder.replies().join(message.key);
        let reply = files::read_regular(&path, LONGEST_FILE).and_then(|json| Ok(serde_json::from_str(&json)?));
        Ok(files::if_present(reply).map_err(failed("read", &path))?.map_or(Fate::Taken, Fate::Answered))
    }

    async fn withdraw(&mut self, message: Message<'_>) -> Result<bool> {
        let path = self.folder.inbox().join(message.key);
        Ok(files::if_present(fs::remove_file(&path)).map_err(failed("remove", &path))?.is_some())
    }

    fn why_no_trace(&self) -> Error {
        Error::new(ErrorKind::Gone, "the demo receiver has ended").with_hint("start another with `start --target demo`")
    }
}

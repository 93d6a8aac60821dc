//! The demo receiver's own side: keeping its state, and taking its messages.

use std::fs::{self, File, OpenOptions};
use std::io::Read;

use handover_sys::files::{self, Owner, failed};
use handover_sys::process::ProcessId;
use handover_sys::token::random_token;
use handover_sys::{Error, ErrorKind, Result, Vars};
use nix::sys::stat::Mode;

use super::folder::{Folder, LONGEST_FILE, Status};
use crate::live::State;

/// This process's records as a demo receiver.
#[derive(Debug)]
pub struct Desk {
    folder: Folder,
    session: String,
    bell: File,
}

/// A message that has been taken.
#[derive(Debug)]
pub struct Letter {
    key: String,
    /// What it says.
    pub text: String,
}

impl Desk {
    /// Makes this process known as a demo receiver that is working.
    pub fn open(vars: &Vars) -> Result<Self> {
        let own = ProcessId::of(std::process::id())
            .ok_or_else(|| Error::new(ErrorKind::Io, "this process is not in the process table"))?;
        let folder = Folder::of(&own, vars)?;
        for inner in [folder.inbox(), folder.taken(), folder.replies()] {
            files::make_folder(&inner, Owner::Us)?;
        }
        let path = folder.bell();
        nix::unistd::mkfifo(&path, Mode::S_IRUSR | Mode::S_IWUSR)
            .map_err(|errno| failed("make", &path)(errno.into()))?;
        // As a writer too, so that a read waits for the next ring and never meets the end.
        let bell = OpenOptions::new().read(true).write(true).open(&path).map_err(failed("open", &path))?;
        let desk = Self { folder, session: random_token()?, bell };
        desk.note(State::Working).map(|()| desk)
    }

    /// Rests until there is a message, and takes the oldest.
    pub fn next_letter(&mut self) -> Result<Letter> {
        let mut is_resting = false;
        loop {
            let mut waiting = files::entries(&self.folder.inbox())?;
            waiting.retain(|path| !files::name(path).starts_with('.'));
            let Some(path) = waiting.into_iter().min_by_key(|path| path.metadata().and_then(|it| it.modified()).ok())
            else {
                if !std::mem::replace(&mut is_resting, true) {
                    self.note(State::Idle)?;
                }
                self.bell.read(&mut [0; 64]).map(drop).map_err(failed("read", &self.folder.bell()))?;
                continue;
            };
            self.note(State::Working)?;
            is_resting = false;
            let (key, taken) = (files::name(&path).to_owned(), self.folder.taken().join(files::name(&path)));
            // Its sender may have withdrawn it.
            if files::if_present(fs::rename(&path, &taken)).map_err(failed("take", &path))?.is_some() {
                let json = files::read_regular(&taken, LONGEST_FILE).map_err(failed("read", &taken))?;
                let text = serde_json::from_str(&json).map_err(|error| failed("read", &taken)(error.into()))?;
                return Ok(Letter { key, text });
            }
        }
    }

    /// Ends the letter's turn.
    pub fn answer(&self, letter: &Letter, reply: &str) -> Result<()> {
        files::replace(&self.folder.replies().join(&letter.key), serde_json::json!(reply).to_string(), Owner::Us)
    }

    fn note(&self, state: State) -> Result<()> {
        let status = serde_json::json!(Status { session: self.session.clone(), state });
        files::replace(&self.folder.status(), status.to_string(), Owner::Us)
    }
}

//! Holding a command back until its pane is seen.
//!
//! zellij starts a command first and finds a place for it afterwards. Where that fails, the command runs on in a pane
//! that can be neither seen nor closed. So a pane starts with a script that waits for a file, and gives up without it.

use std::path::PathBuf;

use handover_display_core::{Context, Result, random_token};
use handover_sys::files::{self, Owner};

use crate::listing::Pane;

/// Takes the file, the number of looks, the title and the command. The title keeps this script off the pane's frame.
const SCRIPT: &str = r#"printf '\033]2;%s\007' "$2"; n=$1; shift 2
until [ -e "$0" ]; do [ $((n -= 1)) -gt 0 ] || exit 1; command -p sleep 0.05; done
command -p rm -f "$0"; exec "$@""#;
const LOOKS_IN_A_SECOND: u64 = 20;
/// The calls that can lie between a pane's start and its release.
const CALLS: u64 = 3;

pub(crate) struct Gate {
    nonce: String,
    file: PathBuf,
    looks: u64,
}

impl Gate {
    pub(crate) fn new(context: &Context) -> Result<Self> {
        let (folder, nonce) = (context.opening_dir()?, random_token()?);
        files::make_folder(&folder, Owner::Us)?;
        let seconds = context.call_timeout().as_secs().clamp(1, 3600);
        Ok(Self { file: folder.join(&nonce), nonce, looks: seconds * CALLS * LOOKS_IN_A_SECOND })
    }

    /// The arguments of the pane's `/bin/sh`. `title` has no control character.
    pub(crate) fn around(&self, title: &str, command: &[String]) -> Vec<String> {
        let (file, looks) = (self.file.to_string_lossy(), self.looks.to_string());
        let own = ["-c", SCRIPT, &file, &looks, title];
        own.into_iter().map(str::to_owned).chain(command.iter().cloned()).collect()
    }

    /// Whether this is the pane that waits here. That needs no reply to the call that made it.
    pub(crate) fn holds(&self, pane: &Pane) -> bool {
        pane.terminal_command.as_ref().is_some_and(|command| command.contains(&self.nonce))
    }

    /// Lets the command run.
    pub(crate) fn open(self) -> Result<()> {
        std::fs::write(&self.file, "").map_err(files::failed("write", &self.file))
    }
}

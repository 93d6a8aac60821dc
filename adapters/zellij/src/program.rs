//! The caller's `zellij`: its version, and the line that attaches with it.

use std::path::PathBuf;

use handover_display_core::{Context, Error, ErrorKind, Result, process, shell};
use handover_sys::checkup::Version;

use crate::NAME;
use crate::sockets::{FOLDER_VARIABLE, Sockets};

pub(crate) const SESSION_VARIABLE: &str = "ZELLIJ_SESSION_NAME";
pub(crate) const PANE_VARIABLE: &str = "ZELLIJ_PANE_ID";
/// The first that opens a tab without moving the user to it.
const OLDEST_VERSION: &str = "0.45";
const INSTALL: &str = "install zellij 0.45 or later, and start your sessions again with it";

/// The caller's `zellij`, bound to one folder of sockets.
pub(crate) struct Program {
    pub(crate) context: Context,
    pub(crate) sockets: Sockets,
    path: PathBuf,
}

impl Program {
    pub(crate) fn find(context: &Context, sockets: Sockets) -> Result<Self> {
        let missing = || Error::new(ErrorKind::Unavailable, "zellij is not on PATH");
        let path = context.which(NAME).ok_or_else(|| missing().with_hint("install zellij 0.45 or later"))?;
        Ok(Self { context: context.clone(), sockets, path })
    }

    pub(crate) async fn version(&self) -> Result<String> {
        let mut command = self.context.command(&self.path);
        let output = process::run(command.arg("--version"), b"", self.context.call_timeout()).await?;
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    }

    /// Fails if it is too old. A version without numbers is taken to be new.
    pub(crate) async fn check_version(&self) -> Result<()> {
        match Version::find(&self.version().await?) {
            Some(version) if Some(&version) < Version::find(OLDEST_VERSION).as_ref() => {
                Err(Error::new(ErrorKind::Unavailable, format!("zellij {version} is too old")).with_hint(INSTALL))
            }
            _ => Ok(()),
        }
    }

    /// The command that shows a session to a person.
    pub(crate) fn attach_command(&self, session: &str) -> String {
        let folder = format!("{FOLDER_VARIABLE}={}", self.sockets.folder().display());
        let choose_folder = if self.sockets.is_usual(&self.context) { &[][..] } else { &["env", &folder] };
        shell::join(choose_folder.iter().copied().chain([NAME, "attach", session]))
    }
}

//! Running the `zellij` command.

use std::path::PathBuf;
use std::process::Output;
use std::time::Duration;

use handover_display_core::{Context, Error, ErrorKind, Result, process, shell};

use crate::NAME;
use crate::handle::PaneId;
use crate::sockets::{FOLDER_VARIABLE, Sockets};

pub(crate) const SESSION_VARIABLE: &str = "ZELLIJ_SESSION_NAME";
pub(crate) const PANE_VARIABLE: &str = "ZELLIJ_PANE_ID";
/// The first that opens a tab without moving the user to it.
const OLDEST_VERSION: (u32, u32) = (0, 45);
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
        let version = self.version().await?;
        let mut numbers = version.split(|c: char| !c.is_ascii_digit()).filter_map(|number| number.parse().ok());
        match numbers.next().zip(numbers.next()) {
            Some((major, minor)) if (major, minor) < OLDEST_VERSION => {
                Err(Error::new(ErrorKind::Unavailable, format!("zellij {major}.{minor} is too old")).with_hint(INSTALL))
            }
            _ => Ok(()),
        }
    }

    /// Runs one action, as if from the pane `from`.
    pub(crate) async fn action(
        &self,
        session: &str,
        from: Option<PaneId>,
        words: &[&str],
        timeout: Duration,
    ) -> Result<Output> {
        let mut command = self.context.command(&self.path);
        command.env(FOLDER_VARIABLE, self.sockets.folder()).env_remove(SESSION_VARIABLE).env_remove(PANE_VARIABLE);
        command.envs(from.map(|pane| (PANE_VARIABLE, pane.0.to_string())));
        // Without the flag, zellij acts on the only session that there is, whatever its name.
        command.arg(format!("--session={session}")).arg("action").args(words);
        process::run(&mut command, b"", timeout).await
    }

    /// The command that shows a session to a person.
    pub(crate) fn attach_command(&self, session: &str) -> String {
        let folder = format!("{FOLDER_VARIABLE}={}", self.sockets.folder().display());
        let choose_folder = if self.sockets.is_usual(&self.context) { &[][..] } else { &["env", &folder] };
        shell::join(choose_folder.iter().copied().chain([NAME, "attach", session]))
    }
}

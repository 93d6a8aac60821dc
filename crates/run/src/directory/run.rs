//! A run directory, and the names in it.

use std::path::{Path, PathBuf};
use std::time::Duration;

use handover_agents::launch::Target;
use handover_sys::files::make_folder_below;
use handover_sys::{Error, ErrorKind, Held, Lock, Result, shell};

use super::Role;
use super::offer::{Handshake, Offer};

pub(crate) const DEFAULT_OUT_ROOT: &str = ".omx/artifacts";
/// The folder that holds one for each target.
pub(super) const TARGETS: &str = "targets";
/// The folder that holds the files of every round.
pub(super) const ROUNDS: &str = "rounds";
const COORDINATOR_LOCK: &str = ".coordinator.lock";
/// Whoever asks whether a run is held takes its lock for a moment.
const LOCK_PATIENCE: Duration = Duration::from_millis(300);

/// A run directory whose offer has been read and checked. Its steps touch files alone, and so work in a sandbox.
#[derive(Debug, Clone)]
pub struct Run {
    pub(crate) dir: PathBuf,
    pub(crate) offer: Offer,
}

impl Run {
    /// Reads the run in `dir`.
    pub fn load(dir: &Path) -> Result<Self> {
        let hint = "`status` lists this project's runs";
        let missing = |error| Error::invalid(format!("there is no run at {}: {error}", dir.display()), hint);
        let dir = dir.canonicalize().map_err(missing)?;
        let run = Self { offer: Offer::load(&dir.join("handoff.json"))?, dir };
        let folders = [TARGETS, ROUNDS].map(|name| run.dir.join(name)).into_iter();
        let folders: Vec<_> = folders.chain(run.target_names().map(|name| run.target_dir(name))).collect();
        if let Some(link) = folders.into_iter().find(|folder| folder.is_symlink()) {
            let hint = "remove it, or make a new run";
            return Err(Error::invalid(format!("{} is a symbolic link", link.display()), hint));
        }
        Ok(run)
    }

    /// The run as it is now: a target may have been dropped since it was read.
    pub(crate) fn reloaded(&self) -> Result<Self> {
        let now = Self::load(&self.dir)?;
        if now.offer.token == self.offer.token { Ok(now) } else { Err(replaced()) }
    }

    /// Its absolute path.
    pub fn dir(&self) -> &Path {
        &self.dir
    }

    /// Its handshake.
    pub fn handshake(&self) -> Handshake {
        self.offer.handshake
    }

    pub(crate) fn target_names(&self) -> impl Iterator<Item = &str> {
        self.offer.targets.iter().map(|target| target.name.as_str())
    }

    pub(crate) fn role_of(&self, target: &str) -> Option<Role> {
        self.offer.targets.iter().find(|offered| offered.name == target)?.role
    }

    /// The offered target that `written` names, by any of its spellings.
    pub(crate) fn target_named(&self, written: &str) -> Result<&str> {
        let parsed = Target::parse(written)?;
        self.target_names().find(|name| *name == parsed.name() || *name == written).ok_or_else(|| {
            let hint = format!("its targets are: {}", self.target_names().collect::<Vec<_>>().join(", "));
            Error::invalid(format!("{} is not a target of this run", parsed.name()), hint)
        })
    }

    pub(crate) fn target_dir(&self, target: &str) -> PathBuf {
        self.dir.join(TARGETS).join(target)
    }

    pub(crate) fn brief_path(&self) -> PathBuf {
        self.dir.join("handoff.md")
    }

    pub(crate) fn result_path(&self, target: &str) -> PathBuf {
        self.target_dir(target).join("result.md")
    }

    pub(crate) fn round_file(&self, name: &str) -> PathBuf {
        self.dir.join(ROUNDS).join(name)
    }

    pub(crate) fn make_rounds_folder(&self) -> Result<()> {
        make_folder_below(&self.dir, &[ROUNDS])
    }

    pub(super) fn abort_path(&self) -> PathBuf {
        self.dir.join("aborted.json")
    }

    pub(crate) fn is_aborted(&self) -> bool {
        self.abort_path().symlink_metadata().is_ok()
    }

    pub(crate) fn refuse_if_aborted(&self) -> Result<()> {
        if self.is_aborted() {
            return Err(Error::new(ErrorKind::Refused, "this run was aborted")
                .with_hint("do not continue its work; start a new handover if needed"));
        }
        Ok(())
    }

    /// Makes the caller the run's one coordinator, for as long as the file is open.
    pub(crate) async fn hold(&self, patience: Option<Duration>) -> Result<Held> {
        Lock::file(&self.dir.join(COORDINATOR_LOCK)).wait(patience.unwrap_or(LOCK_PATIENCE)).await?.ok_or_else(|| {
            let follow = shell::join(["status", "--watch", &self.dir.to_string_lossy()]);
            Error::new(ErrorKind::Conflict, "another coordinator is driving this run")
                .with_hint(format!("follow it with `{follow}`, or stop it and run this again"))
        })
    }

    /// Whether a coordinator is driving the run.
    pub fn is_held(&self) -> bool {
        is_held(&self.dir)
    }
}

pub(super) fn is_held(dir: &Path) -> bool {
    let path = dir.join(COORDINATOR_LOCK);
    path.is_file() && matches!(Lock::existing(&path).shared().try_take(), Ok(None))
}

pub(super) fn replaced() -> Error {
    Error::new(ErrorKind::Conflict, "this run was replaced by a new offer")
        .with_hint("stop: the work that you were given is withdrawn")
}

//! The run directory, in schema 1. Anyone who can write the project can write it, so nothing that
//! is executed or closed comes from here.

mod handshake;
pub(crate) mod markers;
mod offer;
mod package;
mod validation;
mod wait;
mod watcher;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use handover_brief::MAX_BYTES;
use handover_display_core::{Context, Error, ErrorKind, Result};
use handover_sys::files::{open_own, read_regular};
use handover_sys::{Held, Lock};
pub use handshake::{Answer, Marked};
pub use offer::Handshake;
pub(crate) use offer::{LaunchCommand, Offer, OfferFile, OfferedSource, OfferedTarget, SCHEMA_VERSION, check_slug};
pub(crate) use package::{Package, REPLACED_PREFIX, STAGING_PREFIX, holds_only_run_files};
use serde::Serialize;
pub use validation::{TargetMarkers, Validation};
pub use watcher::Watcher;

use crate::files;

const COORDINATOR_LOCK: &str = ".coordinator.lock";
/// Whoever asks whether a run is held takes its lock for a moment.
const LOCK_PATIENCE: Duration = Duration::from_millis(300);

/// A line of `state.jsonl`, less its time.
#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(tag = "event", rename_all = "snake_case")]
pub(crate) enum Logged<'a> {
    OfferCreated { targets: Vec<&'a str>, cwd: &'a Path },
    TargetAck { target: &'a str },
    TargetReady { target: &'a str },
    SourceConfirmed { targets: Vec<&'a str> },
    SourceConfirmFailed { errors: &'a [String] },
    WaitStarted { timeout: u64, interval: f64 },
    WaitComplete,
    WaitTimeout { errors: &'a [String] },
    SourceCloseRequested { workspace: &'a str, surface: &'a str },
    SourceCloseComplete { workspace: &'a str, surface: &'a str },
    SourceCloseFailed { workspace: &'a str, surface: &'a str, reason: &'a str },
    TargetLaunched { target: &'a str, backend: &'a str },
    PromptPasted { target: &'a str },
    TargetDropped { target: &'a str },
    Aborted,
    Replaced,
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub(crate) struct LogLine<'a> {
    at: String,
    #[serde(flatten)]
    event: Logged<'a>,
}

/// A run directory whose offer has been read and checked.
#[derive(Debug, Clone)]
#[doc(hidden)]
pub struct Run {
    pub(crate) dir: PathBuf,
    pub(crate) offer: Offer,
}

impl Run {
    /// Reads the run in `dir`.
    pub fn load(dir: &Path) -> Result<Self> {
        let dir = dir.canonicalize().map_err(|error| {
            Error::invalid(
                format!("there is no run at {}: {error}", dir.display()),
                "`status` lists this project's runs",
            )
        })?;
        let run = Self { offer: Offer::load(&dir.join("handoff.json"))?, dir };
        let folders =
            std::iter::once(run.dir.join("targets")).chain(run.target_names().map(|name| run.target_dir(name)));
        if let Some(link) = folders.into_iter().find(|folder| folder.is_symlink()) {
            return Err(Error::invalid(
                format!("{} is a symbolic link", link.display()),
                "remove it, or make a new run",
            ));
        }
        Ok(run)
    }

    /// As [`load`](Self::load), for a receiver whose project may have been renamed since its prompt was written.
    pub fn load_to_answer(dir: &Path, answer: &Answer, context: &Context) -> Result<Self> {
        let moved = || {
            let tails = dir.ancestors().filter_map(|above| dir.strip_prefix(above).ok()).skip(1).collect::<Vec<_>>();
            let places = context.cwd().ancestors().flat_map(|folder| tails.iter().map(move |tail| folder.join(tail)));
            places.filter_map(|place| Self::load(&place).ok()).find(|run| answer.offer == Some(run.offer.short_id()))
        };
        Self::load(&context.cwd().join(dir)).or_else(|error| moved().ok_or(error))
    }

    /// The run as it is now: a target may have been dropped since it was read.
    pub(crate) fn reloaded(&self) -> Result<Self> {
        let now = Self::load(&self.dir)?;
        if now.offer.token != self.offer.token {
            return Err(replaced());
        }
        Ok(now)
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

    /// The offered target that `written` names, by any of its spellings.
    pub(crate) fn target_named(&self, written: &str) -> Result<&str> {
        let parsed = crate::handover::parse_target(written)?;
        self.target_names().find(|name| *name == parsed.name() || *name == written).ok_or_else(|| {
            let offered = self.target_names().collect::<Vec<_>>().join(", ");
            Error::invalid(
                format!("{} is not a target of this run", parsed.name()),
                format!("its targets are: {offered}"),
            )
        })
    }

    pub(crate) fn target_dir(&self, target: &str) -> PathBuf {
        self.dir.join("targets").join(target)
    }

    pub(crate) fn brief_path(&self) -> PathBuf {
        self.dir.join("handoff.md")
    }

    pub(crate) fn result_path(&self, target: &str) -> PathBuf {
        self.target_dir(target).join("result.md")
    }

    fn abort_path(&self) -> PathBuf {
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

    /// The log decides no handshake, so a full disk does not fail the step that it records.
    pub(crate) fn log(&self, event: Logged<'_>) {
        let _ = files::sorted(&LogLine { at: files::now(), event })
            .and_then(|line| open_own(&self.dir.join("state.jsonl"))?.write_all(format!("{line}\n").as_bytes()));
    }

    fn logged(&self) -> String {
        read_regular(&self.dir.join("state.jsonl"), MAX_BYTES).map(|(log, _)| log).unwrap_or_default()
    }

    /// Whether the log says that a receiver was started for `target`, or given its prompt.
    pub(crate) fn was_launched(&self, target: &str) -> bool {
        let is_launch = |line: serde_json::Value| {
            line["target"] == target && (line["event"] == "target_launched" || line["event"] == "prompt_pasted")
        };
        self.logged().lines().filter_map(|line| serde_json::from_str(line).ok()).any(is_launch)
    }

    /// Makes the caller the run's one coordinator, for as long as the file is open.
    pub(crate) async fn hold(&self, patience: Option<Duration>) -> Result<Held> {
        Lock::file(&self.dir.join(COORDINATOR_LOCK)).wait(patience.unwrap_or(LOCK_PATIENCE)).await?.ok_or_else(|| {
            Error::new(ErrorKind::Conflict, "another coordinator is driving this run")
                .with_hint("follow it with `status --watch`, or stop it and run this again")
        })
    }

    /// Whether a coordinator is driving the run.
    pub fn is_held(&self) -> bool {
        is_held(&self.dir)
    }
}

fn is_held(dir: &Path) -> bool {
    let path = dir.join(COORDINATOR_LOCK);
    path.is_file() && matches!(Lock::existing(&path).shared().try_take(), Ok(None))
}

fn replaced() -> Error {
    Error::new(ErrorKind::Conflict, "this run was replaced by a new offer")
        .with_hint("stop: the work that you were given is withdrawn")
}

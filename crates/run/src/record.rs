//! What the user's state directory knows of a run. Unlike the run directory, it is trusted.
//!
//! `runs/<key>/` holds `record.json` and a `receiver-<target>.json` for each receiver. The key covers
//! the run's path and token, so a copied or replaced run directory has no record.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use handover_display_core::{Context, Error, ErrorKind, Poll, Result};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::directory::Run;
use crate::files::{self, failed};
use crate::receiver::ReceiverRecord;
use crate::source::Source;

pub(crate) const RECORD_VERSION: u32 = 1;
const LAUNCH_LOCK_TIMEOUT: std::time::Duration = std::time::Duration::from_secs(90);

/// `record.json`.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub(crate) struct Record {
    pub(crate) version: u32,
    pub(crate) run_dir: PathBuf,
    /// Where receivers start.
    pub(crate) cwd: PathBuf,
    /// The targets that may be launched, each as `NAME` or `NAME=PROFILE`.
    pub(crate) targets: Vec<String>,
    /// The backend that a tag or the first launch's flag named.
    pub(crate) backend: Option<String>,
    pub(crate) close_source: bool,
    pub(crate) source: Source,
    /// Set just before the source is closed, by a process that may not outlive it.
    #[serde(default)]
    pub(crate) source_close_sent: bool,
}

/// A run's folder in the state directory. It may not exist.
#[derive(Debug, Clone)]
pub(crate) struct RunState(PathBuf);

impl RunState {
    pub(crate) fn of(context: &Context, run: &Run) -> Result<Self> {
        let key = files::short_digest(format!("{}\0{}", run.dir.display(), run.offer.token), 24);
        Ok(Self(context.state_dir()?.join("runs").join(key)))
    }

    pub(crate) fn all(context: &Context) -> Result<Vec<Self>> {
        Ok(files::entries(&context.state_dir()?.join("runs"))?.into_iter().map(Self).collect())
    }

    pub(crate) fn key(&self) -> &str {
        self.0.file_name().and_then(|name| name.to_str()).unwrap_or_default()
    }

    /// The name under which a target's tab is opened, so that opening it again adopts it.
    pub(crate) fn tab_name(&self, target: &str) -> String {
        format!("handover:{}:{target}", self.key())
    }

    pub(crate) fn record(&self) -> Result<Option<Record>> {
        read(&self.0.join("record.json"))
    }

    pub(crate) fn save(&self, record: &Record) -> Result<()> {
        self.write("record.json", record)
    }

    pub(crate) fn receiver(&self, target: &str) -> Result<Option<ReceiverRecord>> {
        read(&self.0.join(format!("receiver-{target}.json")))
    }

    pub(crate) fn save_receiver(&self, target: &str, receiver: &ReceiverRecord) -> Result<()> {
        self.write(&format!("receiver-{target}.json"), receiver)
    }

    /// Held while a target's receiver is looked for and started, by a coordinator or by `--here`.
    pub(crate) async fn lock_target(&self, target: &str) -> Result<fs::File> {
        let _writing = self.make()?;
        let lock =
            files::lock(&self.0.join(format!("launch-{target}.lock")), Poll::within(LAUNCH_LOCK_TIMEOUT)).await?;
        lock.ok_or_else(|| {
            Error::new(ErrorKind::Conflict, format!("{target} is being launched elsewhere")).with_hint("try again")
        })
    }

    pub(crate) fn remove(&self) -> Result<()> {
        files::remove_folder(&self.0)
    }

    fn write(&self, name: &str, value: &impl Serialize) -> Result<()> {
        let _writing = self.make()?;
        files::write_json(&self.0.join(name), value)
    }

    /// Makes the folder, and keeps [`sweep`](Self::sweep) away until the result is dropped.
    fn make(&self) -> Result<Option<fs::File>> {
        let runs = self.0.parent().unwrap_or(&self.0);
        files::make_folder(runs)?;
        let writing = fs::File::open(runs).ok().filter(|runs| runs.lock_shared().is_ok());
        files::make_folder(&self.0).map(|()| writing)
    }

    /// Removes the folders in which a killed command left only drafts and locks.
    pub(crate) fn sweep(context: &Context) -> Result<()> {
        let lock = |path: &Path| fs::File::open(path).ok().filter(|file| file.try_lock().is_ok());
        let Some(_no_writer) = lock(&context.state_dir()?.join("runs")) else { return Ok(()) };
        let is_debris = |path: &PathBuf| path.extension().is_none_or(|kind| kind != "json") && lock(path).is_some();
        for state in Self::all(context)? {
            if files::entries(&state.0).is_ok_and(|entries| entries.iter().all(is_debris)) {
                state.remove()?;
            }
        }
        Ok(())
    }
}

fn read<T: DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    match fs::read(path) {
        Ok(bytes) => serde_json::from_slice(&bytes).map(Some).map_err(|error| {
            Error::invalid(
                format!("{} is damaged: {error}", path.display()),
                "remove that file, then name the targets with --target",
            )
        }),
        Err(error)
            if matches!(
                error.kind(),
                io::ErrorKind::NotFound | io::ErrorKind::NotADirectory | io::ErrorKind::PermissionDenied
            ) =>
        {
            Ok(None)
        }
        Err(error) => Err(failed("read", path)(error)),
    }
}

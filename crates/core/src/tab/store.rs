//! Launch records, in the user's state directory.
//!
//! `tabs/<nonce>/` holds one tab's script, gate, progress and record. `index/` holds links to those
//! folders, by handle and by name.

use std::fs::{self, DirBuilder, File, TryLockError};
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, symlink};
use std::path::{Path, PathBuf};
use std::time::Duration;

use handover_sys::files::{self, Owner};
use handover_sys::token::short_digest;

use super::TabRecord;
use super::launch::Launch;
use crate::{Context, Error, ErrorKind, Poll, Result, Surface, random_token};

pub(super) struct Store {
    tabs: PathBuf,
    index: PathBuf,
}

impl Store {
    pub(super) fn of(context: &Context) -> Result<Self> {
        let root = context.state_dir()?;
        Ok(Self { tabs: root.join("tabs"), index: root.join("index") })
    }

    /// Takes the locks that an open holds: its name's, and a shared one that keeps `sweep` away.
    pub(super) async fn begin(&self, name: Option<&str>, timeout: Duration) -> Result<Vec<File>> {
        make_private(&self.tabs)?;
        make_private(&self.index)?;
        let poll = Poll::within(timeout);
        let opening = File::open(&self.tabs).map_err(failed("open", &self.tabs))?;
        wait_for_lock(|| opening.try_lock_shared(), &poll, &self.tabs).await?;
        let Some(name) = name else { return Ok(vec![opening]) };
        let path = self.name_link(name).with_extension("lock");
        let naming = File::create(&path).map_err(failed("create", &path))?;
        wait_for_lock(|| naming.try_lock(), &poll, &path).await?;
        Ok(vec![opening, naming])
    }

    pub(super) fn new_launch(&self) -> Result<Launch> {
        let launch = Launch(self.tabs.join(random_token()?));
        make_private(&launch.0)?;
        Ok(launch)
    }

    /// Writes the links and then the record. A kill in between leaves only what `sweep` removes.
    pub(super) fn save(&self, launch: &Launch, record: &TabRecord) -> Result<()> {
        let write = || -> io::Result<Vec<u8>> {
            for link in self.links(record) {
                let draft = launch.0.join("link");
                symlink(Path::new("../tabs").join(launch.nonce()), &draft)?;
                fs::rename(draft, link)?;
            }
            Ok(serde_json::to_vec(record)?)
        };
        let path = launch.record_path();
        files::replace(&path, write().map_err(failed("write", &path))?, Owner::Us)
    }

    pub(super) fn by_surface(&self, surface: &Surface) -> Option<Launch> {
        self.follow(&self.surface_link(surface))
    }

    pub(super) fn by_name(&self, name: &str) -> Option<Launch> {
        self.follow(&self.name_link(name))
    }

    /// Failing to tidy up is no failure of the close that led here.
    pub(super) fn forget(&self, launch: &Launch) {
        let record = launch.record();
        // The reverse of `save`, so that no record is ever without its links.
        let _ = fs::remove_file(launch.record_path());
        for link in record.iter().flat_map(|record| self.links(record)) {
            if self.follow(&link).as_ref() == Some(launch) {
                let _ = fs::remove_file(link);
            }
        }
        let _ = fs::remove_dir_all(&launch.0);
    }

    pub(super) fn sweep(&self) -> Result<()> {
        // While any open is under way, its folder has no record yet and its lock file is in use.
        let Some(_alone) = File::open(&self.tabs).ok().filter(|tabs| tabs.try_lock().is_ok()) else { return Ok(()) };
        let is_debris = |launch: &&Launch| !launch.record_path().exists() && launch.unclaimed().is_none();
        for launch in self.launches()?.iter().filter(is_debris) {
            self.forget(launch);
        }
        for path in entries(&self.index)?.into_iter().filter(|path| !path.is_dir()) {
            fs::remove_file(&path).map_err(failed("remove", &path))?;
        }
        Ok(())
    }

    pub(super) fn launches(&self) -> Result<Vec<Launch>> {
        Ok(entries(&self.tabs)?.into_iter().map(Launch).collect())
    }

    fn links(&self, record: &TabRecord) -> Vec<PathBuf> {
        std::iter::once(self.surface_link(&record.surface))
            .chain(record.name.iter().map(|name| self.name_link(name)))
            .collect()
    }

    fn surface_link(&self, surface: &Surface) -> PathBuf {
        self.index.join(format!("surface-{}", short_digest(surface.to_string(), 32)))
    }

    fn name_link(&self, name: &str) -> PathBuf {
        self.index.join(format!("name-{}", short_digest(name, 32)))
    }

    fn follow(&self, link: &Path) -> Option<Launch> {
        Some(Launch(self.tabs.join(fs::read_link(link).ok()?.file_name()?)))
    }
}

pub(super) fn failed(action: &str, path: &Path) -> impl FnOnce(io::Error) -> Error {
    move |error| Error::io(format_args!("{action} {}", path.display()), &error)
}

fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    match fs::read_dir(folder) {
        Ok(entries) => Ok(entries.flatten().map(|entry| entry.path()).collect()),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Vec::new()),
        Err(error) => Err(failed("list", folder)(error)),
    }
}

/// Scripts are run from here, so nobody else may be able to write to it.
fn make_private(folder: &Path) -> Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(folder).map_err(failed("create", folder))?;
    let metadata = fs::metadata(folder).map_err(failed("inspect", folder))?;
    if metadata.uid() != nix::unistd::geteuid().as_raw() || metadata.mode() & 0o022 != 0 {
        return Err(Error::new(ErrorKind::Denied, format!("others can write to {}", folder.display()))
            .with_hint("make it yours with mode 700, or set XDG_STATE_HOME to a private directory"));
    }
    Ok(())
}

async fn wait_for_lock(try_lock: impl Fn() -> Result<(), TryLockError>, poll: &Poll, path: &Path) -> Result<()> {
    loop {
        match try_lock() {
            Ok(()) => return Ok(()),
            Err(TryLockError::Error(error)) => return Err(failed("lock", path)(error)),
            Err(TryLockError::WouldBlock) if poll.again().await => {}
            Err(TryLockError::WouldBlock) => {
                return Err(Error::new(ErrorKind::Conflict, "another process is still opening a tab with this name")
                    .with_hint("try again when it has finished")
                    .retryable());
            }
        }
    }
}

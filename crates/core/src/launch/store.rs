//! Launch records, in the user's state directory.
//!
//! `tabs/<nonce>/` holds one tab's script, gate, progress and record. `index/` holds links to those
//! folders, by handle and by name.

use std::fs;
use std::io;
use std::os::unix::fs::{MetadataExt, symlink};
use std::path::{Path, PathBuf};
use std::time::Duration;

use handover_sys::files::{self, Owner, entries, failed};
use handover_sys::process::{Life, Process};
use handover_sys::token::short_digest;
use handover_sys::{Held, Lock, Sweep};

use super::ending::Endings;
use super::folder::Launch;
use super::record::TabRecord;
use crate::{Context, Error, ErrorKind, Poll, Result, Surface, random_token};

pub(crate) struct Store {
    tabs: PathBuf,
    index: PathBuf,
    opening: PathBuf,
}

impl TabRecord {
    /// Every tab that this user opened and has not closed through a [`Tab`](crate::Tab), oldest
    /// first. Some may be gone.
    pub fn all(context: &Context) -> Result<Vec<Self>> {
        let mut records: Vec<_> = Store::of(context)?.launches()?.iter().filter_map(Launch::record).collect();
        records.sort_by_key(|record| record.opened_at_ms);
        Ok(records)
    }

    /// Whether this user opened the tab, and its record or its [`Ending`](crate::Ending) is still kept.
    pub fn is_known(context: &Context, surface: &Surface) -> Result<bool> {
        Ok(Store::of(context)?.by_surface(surface).is_some() || Endings::of(context)?.by_surface(surface).is_some())
    }

    /// The first process of a tab that this user opened, while its program is seen to run. No host is asked.
    pub fn running_root(context: &Context, surface: &Surface) -> Option<Process> {
        let launch = Store::of(context).ok()?.by_surface(surface)?;
        launch.root(&launch.progress()?).ok().filter(|_| launch.program_life() == Some(Life::Running))
    }

    /// The tab that was last opened with this name. It may be gone.
    pub fn named(context: &Context, name: &str) -> Result<Option<Self>> {
        Ok(Store::of(context)?.by_name(name).and_then(|launch| launch.record()))
    }
}

impl Store {
    pub(crate) fn of(context: &Context) -> Result<Self> {
        let root = context.state_dir()?;
        Ok(Self { tabs: root.join("tabs"), index: root.join("index"), opening: context.opening_dir()? })
    }

    /// Takes the locks that an open holds: its name's, and a shared one that keeps `sweep` away.
    pub(crate) async fn begin(&self, name: Option<&str>, timeout: Duration) -> Result<Vec<Held>> {
        make_private(&self.tabs)?;
        make_private(&self.index)?;
        let naming = name.map(|name| self.name_link(name).with_extension("lock"));
        let (poll, mut held) = (Poll::within(timeout), Vec::new());
        for lock in std::iter::once(Lock::existing(&self.tabs).shared()).chain(naming.as_deref().map(Lock::file)) {
            held.push(lock.wait(poll.remaining()).await?.ok_or_else(|| {
                Error::new(ErrorKind::Conflict, "another process is still opening a tab with this name")
                    .with_hint("try again when it has finished")
                    .retryable()
            })?);
        }
        Ok(held)
    }

    pub(crate) fn new_launch(&self) -> Result<Launch> {
        let launch = Launch(self.tabs.join(random_token()?));
        make_private(&launch.0)?;
        Ok(launch)
    }

    /// Writes the links and then the record. A kill in between leaves only what `sweep` removes.
    pub(crate) fn save(&self, launch: &Launch, record: &TabRecord) -> Result<()> {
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

    pub(crate) fn by_surface(&self, surface: &Surface) -> Option<Launch> {
        self.follow(&self.surface_link(surface))
    }

    pub(crate) fn by_name(&self, name: &str) -> Option<Launch> {
        self.follow(&self.name_link(name))
    }

    /// Failing to tidy up is no failure of the close that led here.
    pub(crate) fn forget(&self, launch: &Launch) {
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

    /// Removes the folders that have no record or a damaged one, the links and locks that lead nowhere, and the
    /// files of opens that never finished.
    pub(crate) fn sweep(&self, sweep: &mut Sweep) -> Result<()> {
        // While any open is under way, its folder has no record yet and its lock file is in use.
        let Ok(Some(_alone)) = Lock::existing(&self.tabs).try_take() else { return Ok(()) };
        for launch in self.launches()?.iter().filter(|it| it.record().is_none() && it.unclaimed().is_none()) {
            if launch.may_still_run() {
                sweep.keep(&launch.0, "its record is damaged, and its program may still run");
            } else {
                sweep.remove(&launch.0);
            }
        }
        for path in entries(&self.index)?.into_iter().filter(|path| !sweep.dry_run && !path.is_dir()) {
            files::remove_file(&path)?;
        }
        // Only old ones, since whoever calls a backend directly takes no lock.
        for path in entries(&self.opening)? {
            if sweep.is_old(&path) {
                sweep.remove(&path);
            }
        }
        Ok(())
    }

    pub(crate) fn launches(&self) -> Result<Vec<Launch>> {
        Ok(entries(&self.tabs)?.into_iter().map(Launch).collect())
    }

    fn links(&self, record: &TabRecord) -> Vec<PathBuf> {
        let by_name = record.name.as_ref().map(|name| self.name_link(name));
        std::iter::once(self.surface_link(&record.surface)).chain(by_name).collect()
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

/// Scripts are run from here, so nobody else may be able to write to it.
fn make_private(folder: &Path) -> Result<()> {
    files::make_folder(folder, Owner::Us)?;
    let metadata = fs::metadata(folder).map_err(failed("inspect", folder))?;
    if metadata.uid() != nix::unistd::geteuid().as_raw() || metadata.mode() & 0o022 != 0 {
        return Err(Error::new(ErrorKind::Denied, format!("others can write to {}", folder.display()))
            .with_hint("make it yours with mode 700, or set XDG_STATE_HOME to a private directory"));
    }
    Ok(())
}

pub(crate) fn forget_hint(name: &str) -> String {
    format!("`close --forget {}` ends what is left of that tab and frees its name", crate::shell::quote(name))
}

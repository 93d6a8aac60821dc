//! The ledger's folder: an append-only file for each run, and a pointer to the current one.
//!
//! Writers take a lock that the system releases when its holder dies. Readers take none and
//! write nothing.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::os::unix::fs::{FileExt, MetadataExt, fchown};
use std::path::{Path, PathBuf};
use std::time::Duration;

use handover_sys::files::{self, Owner, if_present};
use handover_sys::{Held, Lock};

use crate::entry::{CurrentRun, Entry, SCHEMA_VERSION};
use crate::run::RunId;
use crate::{Error, Result, State};

const LOCK_PATIENCE: Duration = Duration::from_secs(30);
/// Room for the longest text with an escape of six bytes for each of its own.
const LONGEST_LINE: usize = 25 << 20;
const PRIVATE: Owner = Owner::User { mode: 0o600 };

#[derive(Clone, Debug)]
pub(crate) struct Store {
    pub(crate) folder: PathBuf,
}

/// The right to write, for as long as this lives.
pub(crate) struct Writer<'a> {
    store: &'a Store,
    lock: Held,
}

impl Store {
    /// Every run that has a file, in order of name.
    pub(crate) fn runs(&self) -> Result<Vec<RunId>> {
        let files = if_present(fs::read_dir(&self.folder)).map_err(failure(&self.folder))?.into_iter().flatten();
        let mut runs: Vec<_> =
            files.filter_map(|file| RunId::from_file_name(file.ok()?.file_name().to_str()?)).collect();
        runs.sort();
        Ok(runs)
    }

    pub(crate) fn current_run(&self) -> Result<Option<RunId>> {
        let path = self.folder.join("current.json");
        let Some(file) = open_to_read(&path)? else { return Ok(None) };
        let current: Option<CurrentRun> = serde_json::from_reader(file.take(1 << 20)).ok();
        current.and_then(|current| RunId::parse(&current.run_id).ok()).map(Some).ok_or_else(|| {
            let detail = format!("{} names no run. Delete it, or name a run with --run.", path.display());
            State::StorageError.error(detail)
        })
    }

    /// Hands every entry of a run to `visit`, oldest first, and counts the lines that are not entries.
    pub(crate) fn read(&self, run: &RunId, mut visit: impl FnMut(Entry)) -> Result<usize> {
        let path = self.folder.join(run.file_name());
        let Some(mut file) = open_to_read(&path)? else { return Ok(0) };
        let (mut line, mut unreadable) = (Vec::new(), 0);
        while (&mut file).take(LONGEST_LINE as u64).read_until(b'\n', &mut line).map_err(failure(&path))? > 0 {
            match serde_json::from_slice(&line) {
                _ if line.len() == LONGEST_LINE && !line.ends_with(b"\n") => {
                    file.skip_until(b'\n').map_err(failure(&path))?;
                    unreadable += 1;
                }
                Ok(entry) => visit(entry),
                // A line with no end may be one that is being written right now.
                Err(_) if !line.ends_with(b"\n") => break,
                Err(_) => unreadable += usize::from(!line.trim_ascii().is_empty()),
            }
            line.clear();
        }
        Ok(unreadable)
    }

    /// Creates the folder if need be, hides it from git, and waits for other writers.
    pub(crate) fn writer(&self) -> Result<Writer<'_>> {
        files::make_folder(&self.folder, Owner::User { mode: 0o700 })?;
        // A repository can bring a link with it, and our `.gitignore` would then hide another folder.
        if self.folder.is_symlink() {
            return Err(failure(&self.folder)(io::Error::other("it is a symbolic link")));
        }
        let path = self.folder.join("lock");
        self.open_to_append(&path).map_err(failure(&path))?;
        let lock = Lock::file(&path).wait_blocking(LOCK_PATIENCE)?;
        let lock = lock.ok_or_else(|| failure(&path)(io::Error::other("another process keeps it locked")))?;
        files::hide_from_git(&self.folder, PRIVATE)?;
        Ok(Writer { store: self, lock })
    }

    /// A new file belongs to the folder's owner, so that a send as root does not lock them out.
    fn open_to_append(&self, path: &Path) -> io::Result<File> {
        let (file, folder) = (files::open_own(path)?, self.folder.metadata()?);
        let found = file.metadata()?;
        if found.len() == 0 && found.nlink() == 1 && found.uid() != folder.uid() {
            // Only root may.
            let _ = fchown(&file, Some(folder.uid()), Some(folder.gid()));
        }
        Ok(file)
    }
}

impl Writer<'_> {
    pub(crate) fn set_current_run(&self, run: &RunId) -> Result<()> {
        let current = CurrentRun { schema_version: SCHEMA_VERSION, run_id: run.as_str().into() };
        let path = self.store.folder.join("current.json");
        files::replace(&path, json_line(&current).map_err(failure(&path))?, PRIVATE)
    }

    pub(crate) fn append(self, run: &RunId, entries: &[Entry]) -> Result<()> {
        let path = self.store.folder.join(run.file_name());
        let append = || {
            let mut file = self.store.open_to_append(&path)?;
            let mut last_byte = [b'\n'];
            if let Some(last) = file.metadata()?.len().checked_sub(1) {
                file.read_exact_at(&mut last_byte, last)?;
            }
            // A writer that was killed left half a line, which must not swallow this one.
            if last_byte != [b'\n'] {
                file.write_all(b"\n")?;
            }
            entries.iter().try_for_each(|entry| file.write_all(&json_line(entry)?))?;
            // Others need not wait for the disk.
            drop(self.lock);
            file.sync_data()
        };
        append().map_err(failure(&path))
    }
}

fn json_line(value: &impl serde::Serialize) -> io::Result<Vec<u8>> {
    let mut line = serde_json::to_vec(value)?;
    line.push(b'\n');
    Ok(line)
}

fn open_to_read(path: &Path) -> Result<Option<BufReader<File>>> {
    Ok(if_present(files::open_regular(path)).map_err(failure(path))?.map(BufReader::new))
}

fn failure(path: &Path) -> impl Fn(io::Error) -> Error {
    files::failed("use", path)
}

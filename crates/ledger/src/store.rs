//! The ledger's folder: an append-only file for each run, and a pointer to the current one.
//!
//! Writers take a lock that the system releases when its holder dies. Readers take none and
//! write nothing.

use std::fs::{self, DirBuilder, File, OpenOptions, TryLockError};
use std::io::{self, BufRead, BufReader, ErrorKind, Write};
use std::os::unix::fs::{DirBuilderExt, FileExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use crate::entry::{CurrentRun, Entry, SCHEMA_VERSION};
use crate::run::RunId;
use crate::{Error, Result, State};

const LOCK_PATIENCE: Duration = Duration::from_secs(30);
const LOCK_RETRY: Duration = Duration::from_millis(2);

#[derive(Clone, Debug)]
pub(crate) struct Store {
    pub(crate) folder: PathBuf,
}

/// The right to write, for as long as this lives.
pub(crate) struct Writer<'a> {
    store: &'a Store,
    lock: File,
}

impl Store {
    /// Every run that has a file, in order of name.
    pub(crate) fn runs(&self) -> Result<Vec<RunId>> {
        let Some(files) = if_present(fs::read_dir(&self.folder)).map_err(failure(&self.folder))? else {
            return Ok(Vec::new());
        };
        let mut runs: Vec<_> =
            files.flatten().filter_map(|file| RunId::from_file_name(file.file_name().to_str()?)).collect();
        runs.sort();
        Ok(runs)
    }

    pub(crate) fn current_run(&self) -> Result<Option<RunId>> {
        let path = self.folder.join("current.json");
        let Some(file) = open_to_read(&path)? else { return Ok(None) };
        let current: Option<CurrentRun> = serde_json::from_reader(file).ok();
        current.and_then(|current| RunId::parse(&current.run_id).ok()).map(Some).ok_or_else(|| {
            let detail = format!("{} names no run. Delete it, or name a run with --run.", path.display());
            Error::new(State::StorageError, detail)
        })
    }

    /// Hands every entry of a run to `visit`, oldest first, and counts the lines that are not entries.
    pub(crate) fn read(&self, run: &RunId, mut visit: impl FnMut(Entry)) -> Result<usize> {
        let path = self.folder.join(run.file_name());
        let Some(mut file) = open_to_read(&path)? else { return Ok(0) };
        let (mut line, mut unreadable) = (Vec::new(), 0);
        while file.read_until(b'\n', &mut line).map_err(failure(&path))? > 0 {
            match serde_json::from_slice(&line) {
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
        DirBuilder::new().recursive(true).mode(0o700).create(&self.folder).map_err(failure(&self.folder))?;
        // A repository can bring a link with it, and our `.gitignore` would then hide another folder.
        if self.folder.is_symlink() {
            return Err(failure(&self.folder)(io::Error::other("it is a symbolic link")));
        }
        let path = self.folder.join("lock");
        let lock = open_to_append(&path).and_then(wait_for_lock).map_err(failure(&path))?;
        let writer = Writer { store: self, lock };
        if !self.folder.join(".gitignore").exists() {
            writer.replace(".gitignore", |file| file.write_all(b"*\n"))?;
        }
        Ok(writer)
    }
}

impl Writer<'_> {
    pub(crate) fn set_current_run(&self, run: &RunId) -> Result<()> {
        let current = CurrentRun { schema_version: SCHEMA_VERSION, run_id: run.as_str().into() };
        self.replace("current.json", |file| file.write_all(&json_line(&current)?))
    }

    pub(crate) fn append(self, run: &RunId, entry: &Entry) -> Result<()> {
        let path = self.store.folder.join(run.file_name());
        let append = || {
            let mut file = open_to_append(&path)?;
            let mut last_byte = [b'\n'];
            if let Some(last) = file.metadata()?.len().checked_sub(1) {
                file.read_exact_at(&mut last_byte, last)?;
            }
            // A writer that was killed left half a line, which must not swallow this one.
            if last_byte != [b'\n'] {
                file.write_all(b"\n")?;
            }
            file.write_all(&json_line(entry)?)?;
            // Others need not wait for the disk.
            self.lock.unlock()?;
            file.sync_data()
        };
        append().map_err(failure(&path))
    }

    fn replace(&self, name: &str, write: impl FnOnce(&mut File) -> io::Result<()>) -> Result<()> {
        let path = self.store.folder.join(name);
        let replace = || {
            let mut draft = tempfile::NamedTempFile::new_in(&self.store.folder)?;
            write(draft.as_file_mut())?;
            draft.as_file().sync_data()?;
            draft.persist(&path)?;
            Ok(())
        };
        replace().map_err(failure(&path))
    }
}

fn json_line(value: &impl serde::Serialize) -> io::Result<Vec<u8>> {
    let mut line = serde_json::to_vec(value)?;
    line.push(b'\n');
    Ok(line)
}

fn wait_for_lock(file: File) -> io::Result<File> {
    let deadline = Instant::now() + LOCK_PATIENCE;
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(file),
            Err(TryLockError::WouldBlock) if Instant::now() < deadline => std::thread::sleep(LOCK_RETRY),
            Err(TryLockError::WouldBlock) => return Err(io::Error::other("another process keeps it locked")),
            Err(TryLockError::Error(error)) => return Err(error),
        }
    }
}

fn open_to_read(path: &Path) -> Result<Option<BufReader<File>>> {
    let file = require_regular_file(path).and_then(|()| if_present(File::open(path)));
    Ok(file.map_err(failure(path))?.map(BufReader::new))
}

fn open_to_append(path: &Path) -> io::Result<File> {
    require_regular_file(path)?;
    OpenOptions::new().read(true).append(true).create(true).mode(0o600).open(path)
}

/// A link would send our writes elsewhere, and a FIFO would hang a reader.
fn require_regular_file(path: &Path) -> io::Result<()> {
    match if_present(path.symlink_metadata())? {
        Some(metadata) if !metadata.is_file() => Err(io::Error::other("it is not a regular file")),
        _ => Ok(()),
    }
}

fn if_present<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        other => other.map(Some),
    }
}

fn failure(path: &Path) -> impl Fn(io::Error) -> Error {
    move |error| {
        let detail = format!("Cannot use {}: {error}. Put that right, or use another --data-dir.", path.display());
        Error::new(State::StorageError, detail)
    }
}

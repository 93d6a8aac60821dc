//! Files that are whole or absent, and care with files that others may have written.

use std::fs::{self, DirBuilder, File, Metadata, OpenOptions, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, PermissionsExt, chown};
use std::path::{Path, PathBuf};
use std::time::Duration;

use nix::libc::{ELOOP, O_NOFOLLOW, O_NONBLOCK};
use nix::sys::signal::{SigSet, SigmaskHow, Signal};
use tempfile::NamedTempFile;

use crate::{Error, ErrorKind, Result};

/// Turns a failure to `action` the file at `path` into an [`Error`].
pub fn failed<'a>(action: &'a str, path: &'a Path) -> impl Fn(io::Error) -> Error + 'a {
    move |error| Error::io(format_args!("{action} {}", path.display()), &error)
}

/// Whose a file is, which decides how much care its writing gets.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Owner {
    /// We can make it again, or it ends with the tabs that it describes. It is private, and not synced.
    Us,
    /// The user cannot make it again, so it is synced before it replaces the old file, whose owner and mode it
    /// keeps. A new file belongs to the owner of its folder.
    User {
        /// The mode of a new file, before the umask.
        mode: u32,
    },
}

/// A file's new content, written beside it. Dropping it changes nothing.
#[derive(Debug)]
pub struct Draft {
    file: NamedTempFile,
    path: PathBuf,
    owner: Owner,
}

impl Draft {
    /// Does all that is likely to fail in replacing `path`. Its folder must exist.
    pub fn new(path: &Path, content: &[u8], owner: Owner) -> Result<Self> {
        let write = || -> io::Result<NamedTempFile> {
            let folder = folder_of(path);
            // Short, so that the longest name that a disk allows still has a draft.
            let prefix = format!(".{:.40}.tmp.", path.file_name().unwrap_or_default().to_string_lossy());
            let mut builder = tempfile::Builder::new();
            let old = fs::metadata(path).ok().filter(|_| owner != Owner::Us);
            if let (Owner::User { mode }, None) = (owner, &old) {
                builder.permissions(Permissions::from_mode(mode));
            }
            let mut file = builder.prefix(&prefix).tempfile_in(folder)?;
            file.as_file_mut().write_all(content)?;
            if owner != Owner::Us {
                take_owner(file.path(), &old.clone().map_or_else(|| fs::metadata(folder), Ok)?)?;
                old.map_or(Ok(()), |old| file.as_file().set_permissions(old.permissions()))?;
                file.as_file().sync_all()?;
            }
            Ok(file)
        };
        Ok(Self { file: write().map_err(failed("write", path))?, path: path.to_owned(), owner })
    }

    /// Puts it in the old file's place, in one step.
    pub fn commit(self) -> Result<()> {
        self.file.persist(&self.path).map_err(|error| failed("write", &self.path)(error.error))?;
        if self.owner != Owner::Us {
            // The content is safe already, and not every disk can sync a folder.
            let _ = File::open(folder_of(&self.path)).and_then(|folder| folder.sync_all());
        }
        Ok(())
    }
}

/// Replaces `path` in one step. Its folder must exist.
pub fn replace(path: &Path, content: impl AsRef<[u8]>, owner: Owner) -> Result<()> {
    uninterrupted(|| Draft::new(path, content.as_ref(), owner)?.commit())
}

/// Holds back Ctrl-C and its kin on this thread during a short write, so that no draft is left behind.
///
/// Any other thread would take the signal instead, unless it was started in here: it then holds them back for good.
pub fn uninterrupted<T>(write: impl FnOnce() -> T) -> T {
    let signals: SigSet = [Signal::SIGINT, Signal::SIGTERM, Signal::SIGHUP].into_iter().collect();
    let before = signals.thread_swap_mask(SigmaskHow::SIG_BLOCK);
    let result = write();
    let _ = before.and_then(|mask| mask.thread_set_mask());
    result
}

/// Makes a folder and those above it. For [`Owner::Us`] they are private. For [`Owner::User`] they get its mode,
/// and belong to the owner of the folder that holds them.
pub fn make_folder(path: &Path, owner: Owner) -> Result<()> {
    let make = || match owner {
        Owner::Us => DirBuilder::new().recursive(true).mode(0o700).create(path),
        Owner::User { mode } => {
            let missing: Vec<_> =
                path.ancestors().take_while(|folder| !folder.as_os_str().is_empty() && !folder.is_dir()).collect();
            missing.into_iter().rev().try_for_each(|folder| {
                DirBuilder::new().recursive(true).mode(mode).create(folder)?;
                take_owner(folder, &fs::metadata(folder_of(folder))?)
            })
        }
    };
    make().map_err(failed("create", path))
}

/// Makes a folder for sockets if need be, and refuses one that anybody else can enter.
pub fn make_private_folder(path: &Path) -> Result<()> {
    make_folder(path, Owner::Us)?;
    if is_private_folder(path) {
        return Ok(());
    }
    Err(Error::new(ErrorKind::Refused, format!("{} is a link, or is not private to this user", path.display()))
        .with_hint("if it is yours, run `chmod 700` on it; if not, set TMPDIR to a folder of your own"))
}

/// Whether `path` is no link, but a folder that only this user can enter.
pub fn is_private_folder(path: &Path) -> bool {
    let user = nix::unistd::geteuid().as_raw();
    path.symlink_metadata().is_ok_and(|it| it.is_dir() && it.uid() == user && it.mode() & 0o077 == 0)
}

/// Makes the private folders `names`, each in the one before, below `base`. A `base` that has gone is not made again.
pub fn make_folder_below(base: &Path, names: &[&str]) -> Result<()> {
    let mut path = base.to_owned();
    names.iter().try_for_each(|name| {
        path.push(name);
        let made = DirBuilder::new().mode(0o700).create(&path);
        made.or_else(|error| if path.is_dir() { Ok(()) } else { Err(error) }).map_err(failed("create", &path))
    })
}

/// Only root can give a file away. Anyone else can keep a group that they are in.
fn take_owner(path: &Path, from: &Metadata) -> io::Result<()> {
    if nix::unistd::geteuid().is_root() {
        return chown(path, Some(from.uid()), Some(from.gid()));
    }
    if from.is_file() {
        let _ = chown(path, None, Some(from.gid()));
    }
    Ok(())
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Opens a private file to append to, and creates it if need be. A link that a repository shipped is never followed.
pub fn open_own(path: &Path) -> io::Result<File> {
    let mut options = OpenOptions::new();
    options.read(true).append(true).create(true).mode(0o600).custom_flags(O_NOFOLLOW | O_NONBLOCK);
    regular(options.open(path))
}

/// Opens anything without waiting, as a FIFO would make us.
pub(crate) fn open_to_inspect(path: &Path) -> io::Result<File> {
    OpenOptions::new().read(true).custom_flags(O_NONBLOCK).open(path)
}

/// Opens a regular file to read. A link is never followed.
pub fn open_regular(path: &Path) -> io::Result<File> {
    regular(OpenOptions::new().read(true).custom_flags(O_NOFOLLOW | O_NONBLOCK).open(path))
}

fn regular(opened: io::Result<File>) -> io::Result<File> {
    match opened {
        Err(error) if error.raw_os_error() == Some(ELOOP) => Err(io::Error::other("it is a symbolic link")),
        Ok(file) if !file.metadata()?.is_file() => Err(io::Error::other("it is not a regular file")),
        other => other,
    }
}

/// [Reads](crate::text::read) a regular file of at most `limit` bytes.
pub fn read_regular(path: &Path, limit: usize) -> io::Result<String> {
    crate::text::read(open_regular(path)?, limit)
}

/// Has git ignore all of `folder`, in place of any rule that a repository shipped there.
pub fn hide_from_git(folder: &Path, owner: Owner) -> Result<()> {
    let rule = folder.join(".gitignore");
    if read_regular(&rule, 1 << 20).is_ok_and(|text| text == "*\n") { Ok(()) } else { replace(&rule, "*\n", owner) }
}

/// `None` in place of the error for a file that does not exist.
pub fn if_present<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        other => other.map(Some),
    }
}

/// What a folder holds, sorted. One that does not exist is empty.
pub fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    let listing = if_present(fs::read_dir(folder)).map_err(failed("list", folder))?;
    let mut entries: Vec<_> = listing.into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    entries.sort();
    Ok(entries)
}

/// Removes a file, if it is there.
pub fn remove_file(path: &Path) -> Result<()> {
    if_present(fs::remove_file(path)).map(drop).map_err(failed("remove", path))
}

/// Removes a folder and all that it holds, if it is there.
pub fn remove_folder(path: &Path) -> Result<()> {
    if_present(fs::remove_dir_all(path)).map(drop).map_err(failed("remove", path))
}

/// The last component of `path`; empty if it is not UTF-8.
pub fn name(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}

/// How long ago `path` itself was changed. In doubt it is new, so that nothing is cleared for its age.
pub fn age(path: &Path) -> Duration {
    let modified = path.symlink_metadata().and_then(|metadata| metadata.modified());
    modified.ok().and_then(|time| time.elapsed().ok()).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn folders_are_made_below_a_base_only_while_it_is_there() {
        let scratch = tempfile::tempdir().unwrap();
        let base = scratch.path().join("base");
        assert!(make_folder_below(&base, &["a", "b"]).is_err());
        assert!(!base.exists());
        fs::create_dir_all(base.join("a")).unwrap();
        make_folder_below(&base, &["a", "b"]).unwrap();
        assert_eq!(base.join("a/b").metadata().unwrap().mode() & 0o777, 0o700);
    }
}

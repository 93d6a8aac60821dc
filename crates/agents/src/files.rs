//! Variables, directories and writes that are never left half done.

use std::ffi::OsStr;
use std::fs::{self, DirBuilder};
use std::io::{self, Write};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use handover_brief::work_tree_top;
use handover_sys::Vars;
pub(crate) use handover_sys::files::failed;
use nix::sys::signal::{SigSet, SigmaskHow, Signal};

/// A variable that is set, and not to nothing.
pub(crate) fn var<'a>(vars: &'a Vars, name: &str) -> Option<&'a str> {
    vars.get(OsStr::new(name))?.to_str().filter(|value| !value.is_empty())
}

/// The directory that the variable `name` gives, or else `below_home`.
pub(crate) fn directory(vars: &Vars, name: &str, below_home: &str) -> Option<PathBuf> {
    var(vars, name).map(PathBuf::from).or_else(|| Some(Path::new(var(vars, "HOME")?).join(below_home)))
}

/// The top of the work tree that holds `directory`, or the directory itself, with links resolved.
pub(crate) fn project_root(directory: &Path) -> PathBuf {
    work_tree_top(directory).or_else(|| directory.canonicalize().ok()).unwrap_or_else(|| directory.to_owned())
}

/// What a folder holds; nothing if it cannot be read.
pub(crate) fn children(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

/// The last component of `path`; empty if it is not UTF-8.
pub(crate) fn name(path: &Path) -> &str {
    path.file_name().and_then(OsStr::to_str).unwrap_or_default()
}

pub(crate) fn create_private_directory(path: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(path)
}

/// Replaces a file by renaming. An existing file keeps its mode, and a new one is private.
pub(crate) fn replace(path: &Path, content: &[u8]) -> io::Result<()> {
    uninterrupted(|| {
        let mut draft = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(Path::new(".")))?;
        draft.write_all(content)?;
        if let Ok(old) = fs::metadata(path) {
            draft.as_file().set_permissions(old.permissions())?;
        }
        draft.persist(path)?;
        Ok(())
    })
}

/// Holds back Ctrl-C and its kin on this thread during a short write, so that no draft is left behind.
pub(crate) fn uninterrupted<T>(write: impl FnOnce() -> T) -> T {
    let signals: SigSet = [Signal::SIGINT, Signal::SIGTERM, Signal::SIGHUP].into_iter().collect();
    let before = signals.thread_swap_mask(SigmaskHow::SIG_BLOCK);
    let result = write();
    let _ = before.and_then(|mask| mask.thread_set_mask());
    result
}

/// FNV-1a in hexadecimal, which stays the same between releases. It guards against accidents only.
pub(crate) fn checksum(text: &str) -> String {
    let step = |hash: u64, byte: u8| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    format!("{:016x}", text.bytes().fold(0xcbf2_9ce4_8422_2325, step))
}

//! The private folder in which each opencode's plugin listens, under its process's id.

use std::io::ErrorKind::ConnectionRefused;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};

use handover_sys::process::Process;
use handover_sys::{Result, Vars, files, folders, var};

/// Names the folder to the plugin, and to whoever follows its process.
pub(super) const VARIABLE: &str = "HANDOVER_OPENCODE_SOCKETS";
/// macOS has 104 bytes for a socket's path and its NUL.
const LONGEST_PATH: usize = 103;

/// The folder of the opencode that has these variables, if it was given one.
pub(crate) fn folder_of(vars: &Vars) -> Option<PathBuf> {
    var(vars, VARIABLE).map(PathBuf::from)
}

pub(super) fn socket(folder: &Path, pid: u32) -> PathBuf {
    folder.join(format!("{pid}.sock"))
}

/// Makes the folder, and clears it of what killed agents have left.
pub(super) fn prepare(vars: &Vars) -> Result<PathBuf> {
    let own_name = format!("handover-opencode-{}", nix::unistd::geteuid());
    let temporary = var(vars, "TMPDIR").map(|temporary| Path::new(temporary).join(&own_name));
    let will_do = |folder: &PathBuf| folder.is_absolute() && socket(folder, u32::MAX).as_os_str().len() <= LONGEST_PATH;
    let mut places = [folders::state(vars)?.join("opencode")].into_iter().chain(temporary);
    let folder = places.find(will_do).unwrap_or_else(|| Path::new("/tmp").join(own_name));
    files::make_private_folder(&folder)?;
    files::entries(&folder)?.iter().filter(|path| is_left_over(path)).try_for_each(|path| files::remove_file(path))?;
    Ok(folder)
}

/// A sandbox hides processes, and a socket refuses for a moment before it listens, so neither sign is enough.
fn is_left_over(path: &Path) -> bool {
    let pid = files::name(path).strip_suffix(".sock").and_then(|pid| pid.parse().ok());
    pid.is_some_and(|pid| Process::of(pid).is_none())
        && UnixStream::connect(path).is_err_and(|error| error.kind() == ConnectionRefused)
}

//! What the system does with a terminal's input before its program gets it.

use std::fs::File;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use handover_sys::process::terminal_path;
use nix::libc::{O_NOCTTY, O_NONBLOCK};
use nix::sys::termios::{LocalFlags, tcgetattr};

use crate::Terminal;

pub(super) fn device(terminal: Terminal) -> Option<PathBuf> {
    match terminal {
        Terminal::Tty(path) => Some(path),
        other => other.device().and_then(terminal_path),
    }
}

pub(super) fn is_read_by_line(device: &Path) -> bool {
    flags(device).is_some_and(|flags| flags.contains(LocalFlags::ICANON))
}

/// Whether input is shown as it arrives. `None` where the program takes each key, and so may show it itself.
pub(super) fn echoes(device: &Path) -> Option<bool> {
    let flags = flags(device).filter(|flags| flags.intersects(LocalFlags::ICANON | LocalFlags::ECHO))?;
    Some(flags.contains(LocalFlags::ECHO))
}

fn flags(device: &Path) -> Option<LocalFlags> {
    let terminal = File::options().read(true).custom_flags(O_NOCTTY | O_NONBLOCK).open(device).ok()?;
    Some(tcgetattr(terminal).ok()?.local_flags)
}

//! A terminal that is read line by line drops the end of a long line, and hands on the rest as if it were whole.

use std::fs::File;
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;
use std::time::Duration;

use handover_sys::process::terminal_path;
use nix::libc::{O_NOCTTY, O_NONBLOCK};
use nix::sys::termios::{LocalFlags, tcgetattr};

use crate::{Error, ErrorKind, Poll, Result, Terminal};

/// The longest line that the system keeps, without its end.
const LINE_LIMIT: usize = if cfg!(target_os = "linux") { 4095 } else { 1023 };
/// A program that has just started, and a shell between two commands, are about to take whole lines.
const MODE_WAIT: Duration = Duration::from_secs(2);

pub(super) fn has_long_line(text: &str) -> bool {
    text.split('\n').any(|line| line.len() > LINE_LIMIT)
}

/// Waits until `terminal` is no longer seen to be read line by line.
pub(super) async fn wait_until_taken_whole(terminal: Terminal) -> Result<()> {
    let device = match terminal {
        Terminal::Tty(path) => Some(path),
        other => other.device().and_then(terminal_path),
    };
    let poll = Poll::within(MODE_WAIT);
    while device.as_deref().is_some_and(is_read_by_line) {
        if !poll.again().await {
            let cause = format!("the program reads line by line, so a line over {LINE_LIMIT} bytes would be cut");
            return Err(Error::new(ErrorKind::Refused, cause)
                .with_hint("nothing was sent; write the text to a file and send its path, or use --force"));
        }
    }
    Ok(())
}

fn is_read_by_line(device: &Path) -> bool {
    let opened = File::options().read(true).custom_flags(O_NOCTTY | O_NONBLOCK).open(device);
    opened.is_ok_and(|tty| tcgetattr(tty).is_ok_and(|modes| modes.local_flags.contains(LocalFlags::ICANON)))
}

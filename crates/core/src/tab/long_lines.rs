//! A terminal that is read line by line drops the end of a long line, and hands on the rest as if it were whole.

use std::time::Duration;

use super::line_discipline::{device, is_read_by_line};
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
    let device = device(terminal);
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

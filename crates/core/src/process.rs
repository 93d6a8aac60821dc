//! Running a host's programs, reading its replies, and telling processes apart.

use std::io;
use std::path::Path;

pub use handover_sys::process::{Life, ProcessId, run};
use tokio::io::{AsyncBufRead, AsyncBufReadExt, AsyncReadExt};

use crate::MAX_REPLY_BYTES;

/// Whether it is certain that nothing listens on `socket`. A sandbox's refusal must be reported, not passed over.
pub async fn has_no_listener(socket: &Path) -> bool {
    let unheard = [io::ErrorKind::NotFound, io::ErrorKind::ConnectionRefused];
    tokio::net::UnixStream::connect(socket).await.is_err_and(|error| unheard.contains(&error.kind()))
}

/// One line, which lacks its newline if the stream ended first. More than [`MAX_REPLY_BYTES`] are `FileTooLarge`.
pub async fn read_line(stream: &mut (impl AsyncBufRead + Unpin)) -> io::Result<Vec<u8>> {
    let mut line = Vec::new();
    stream.take(MAX_REPLY_BYTES as u64 + 1).read_until(b'\n', &mut line).await?;
    if line.len() > MAX_REPLY_BYTES { Err(io::ErrorKind::FileTooLarge.into()) } else { Ok(line) }
}

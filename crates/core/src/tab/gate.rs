//! The FIFO on which a new tab waits until its handle is saved.

use std::io;
use std::path::Path;

use nix::sys::stat::Mode;
use tokio::io::AsyncWriteExt;
use tokio::net::unix::pipe;

/// While this lives the script waits. If it is dropped unreleased, the script ends.
pub(super) struct Gate {
    writer: Option<pipe::Sender>,
    /// Lets the writer open, and keeps what was written until the script reads it.
    _reader: pipe::Receiver,
}

impl Gate {
    pub(super) fn create(path: &Path) -> io::Result<Self> {
        nix::unistd::mkfifo(path, Mode::S_IRUSR | Mode::S_IWUSR)?;
        let reader = pipe::OpenOptions::new().open_receiver(path)?;
        Ok(Self { writer: Some(pipe::OpenOptions::new().open_sender(path)?), _reader: reader })
    }

    /// The script acts at end-of-file. Long orders fill the FIFO, so this may wait for the script.
    pub(super) async fn release(&mut self, orders: &str) -> io::Result<()> {
        self.writer.take().ok_or(io::ErrorKind::BrokenPipe)?.write_all(orders.as_bytes()).await
    }
}

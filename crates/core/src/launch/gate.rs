//! The FIFO on which a new tab waits until its handle is saved.

use std::io;
use std::path::Path;

use nix::sys::stat::Mode;
use tokio::io::AsyncWriteExt;
use tokio::net::unix::pipe;

/// While this lives the script waits. If it is dropped unreleased, the script ends.
pub(crate) struct Gate {
    writer: Option<pipe::Sender>,
    /// Lets the writer open, and keeps what was written until the script reads it.
    _reader: pipe::Receiver,
}

impl Gate {
    pub(crate) fn create(path: &Path) -> io::Result<Self> {
        nix::unistd::mkfifo(path, Mode::S_IRUSR | Mode::S_IWUSR)?;
        let reader = pipe::OpenOptions::new().open_receiver(path)?;
        Ok(Self { writer: Some(pipe::OpenOptions::new().open_sender(path)?), _reader: reader })
    }

    /// The script acts at end-of-file. Long orders fill the FIFO, so this may wait for the script.
    pub(crate) async fn release(&mut self, orders: &str) -> io::Result<()> {
        self.writer.take().ok_or(io::ErrorKind::BrokenPipe)?.write_all(orders.as_bytes()).await
    }
}

#[cfg(test)]
mod tests {
    use handover_display_testkit::Sandbox;

    use super::*;

    #[tokio::test]
    async fn orders_run_only_if_the_folders_name_ends_them_on_a_line_of_its_own() {
        // More than a FIFO holds, so that the script has opened it by the time that all is written.
        let padding = format!("#{}\n", "x".repeat(100_000));
        for (end, code) in [("\nnonce\n", 7), (" # nonce", 0)] {
            let sandbox = Sandbox::new();
            let script = sandbox.write("nonce/launch.sh", include_str!("launch.sh"));
            let mut gate = Gate::create(&sandbox.path("nonce/gate")).unwrap();
            let mut shell = sandbox.command("/bin/sh").arg(script).spawn().unwrap();
            gate.release(&format!("{padding}exit 7{end}")).await.unwrap();
            assert_eq!(shell.wait().unwrap().code(), Some(code), "{end:?}");
        }
    }
}

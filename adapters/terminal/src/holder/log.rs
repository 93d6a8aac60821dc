//! Writing the output to a file, on a thread of its own, so that a slow disk holds up no caller and no viewer.

use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::mpsc;

use handover_display_core::Result;
use handover_sys::files::{failed, open_own};
use tokio::sync::{oneshot, watch};

/// Beyond this the program has to wait for the disk, as nothing may be left out.
const MAX_BACKLOG_BYTES: usize = 64 << 20;
/// The most reads of the terminal that go into one write.
const READS_IN_A_WRITE: usize = 64;

pub(super) struct Log {
    queue: mpsc::Sender<Vec<u8>>,
    /// How many bytes wait to be written.
    backlog: watch::Sender<usize>,
}

impl Log {
    pub(super) async fn open(path: PathBuf) -> Result<Self> {
        let ((queue, queued), (opened, is_open)) = (mpsc::channel::<Vec<u8>>(), oneshot::channel());
        let log = Self { queue, backlog: watch::Sender::new(0) };
        let (backlog, file) = (log.backlog.clone(), path.clone());
        let write = move || {
            let (mut file, outcome) = open_own(&file).map_or_else(|error| (None, Err(error)), |it| (Some(it), Ok(())));
            let _ = opened.send(outcome);
            while let Ok(mut output) = queued.recv() {
                queued.try_iter().take(READS_IN_A_WRITE).for_each(|more| output.extend(more));
                // After a failure nothing more is written, so that a log with a hole never looks whole.
                file.take_if(|file| file.write_all(&output).is_err());
                backlog.send_modify(|waiting| *waiting -= output.len());
            }
        };
        let start = async {
            std::thread::Builder::new().spawn(write)?;
            is_open.await.map_err(io::Error::other)?
        };
        start.await.map(|()| log).map_err(failed("write the log", &path))
    }

    pub(super) fn add(&self, output: &[u8]) {
        self.backlog.send_modify(|waiting| *waiting += output.len());
        let _ = self.queue.send(output.to_vec());
    }

    pub(super) async fn has_room(&self) {
        let _ = self.backlog.subscribe().wait_for(|waiting| *waiting < MAX_BACKLOG_BYTES).await;
    }

    pub(super) async fn is_written(&self) {
        let _ = self.backlog.subscribe().wait_for(|waiting| *waiting == 0).await;
    }
}

//! Taking turns, among tasks and among processes. purplemux queues nothing itself.

use std::collections::HashMap;
use std::fs::{self, DirBuilder, File, TryLockError};
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError, Weak};

use handover_display_core::{Context, Error, ErrorKind, Poll, Result};
use tokio::sync::{Mutex as Queue, OwnedMutexGuard};

use crate::NAME;

/// The holder may have many requests to make, and others may be ahead.
const CALL_TIMEOUTS_TO_WAIT: u32 = 3;

#[derive(Default)]
pub(crate) struct Locks {
    /// A file lock alone would serve tasks in any order.
    queues: Mutex<HashMap<String, Weak<Queue<()>>>>,
}

pub(crate) struct Turn {
    path: PathBuf,
    _file: File,
    _place: OwnedMutexGuard<()>,
}

impl Drop for Turn {
    fn drop(&mut self) {
        // While it is still locked, so that whoever has it open sees that it was removed.
        let _ = fs::remove_file(&self.path);
    }
}

impl Locks {
    /// Waits for everyone who asked for `name` before.
    pub(crate) async fn take(&self, context: &Context, name: &str) -> Result<Turn> {
        let path = state_folder(context)?.join(format!("{name}.lock"));
        let patience = context.call_timeout().saturating_mul(CALL_TIMEOUTS_TO_WAIT);
        let busy = || {
            Error::new(ErrorKind::Conflict, format!("other callers have been using {name} for {patience:?}"))
                .with_hint("nothing was done: try again when they have finished")
                .retryable()
        };
        let poll = Poll::within(patience);
        let place = tokio::time::timeout(patience, self.queue(name).lock_owned()).await.map_err(|_| busy())?;
        loop {
            match try_lock(&path).map_err(|error| Error::io(format_args!("lock {}", path.display()), &error))? {
                Some(file) => return Ok(Turn { path, _file: file, _place: place }),
                None if poll.again().await => {}
                None => return Err(busy()),
            }
        }
    }

    fn queue(&self, name: &str) -> Arc<Queue<()>> {
        let mut queues = self.queues.lock().unwrap_or_else(PoisonError::into_inner);
        queues.retain(|_, queue| queue.strong_count() > 0);
        let queue = queues.get(name).and_then(Weak::upgrade).unwrap_or_default();
        queues.insert(name.to_owned(), Arc::downgrade(&queue));
        queue
    }
}

fn try_lock(path: &Path) -> io::Result<Option<File>> {
    let file = File::create(path)?;
    match file.try_lock() {
        Ok(()) => Ok((file.metadata()?.nlink() > 0).then_some(file)),
        Err(TryLockError::WouldBlock) => Ok(None),
        Err(TryLockError::Error(error)) => Err(error),
    }
}

/// This backend's private folder in the user's state directory.
pub(crate) fn state_folder(context: &Context) -> Result<PathBuf> {
    let folder = context.state_dir()?.join(NAME);
    let made = DirBuilder::new().recursive(true).mode(0o700).create(&folder);
    made.map_err(|error| Error::io(format_args!("create {}", folder.display()), &error))?;
    Ok(folder)
}

//! Taking turns, among tasks and among processes. purplemux queues nothing itself.

use std::collections::HashMap;
use std::fs;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError, Weak};

use handover_display_core::{Context, Error, ErrorKind, Poll, Result};
use handover_sys::files::{self, Owner};
use handover_sys::{Held, Lock};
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
    _held: Held,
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
        let held = Lock::file(&path).wait(poll.remaining()).await?.ok_or_else(busy)?;
        Ok(Turn { path, _held: held, _place: place })
    }

    fn queue(&self, name: &str) -> Arc<Queue<()>> {
        let mut queues = self.queues.lock().unwrap_or_else(PoisonError::into_inner);
        queues.retain(|_, queue| queue.strong_count() > 0);
        let queue = queues.get(name).and_then(Weak::upgrade).unwrap_or_default();
        queues.insert(name.to_owned(), Arc::downgrade(&queue));
        queue
    }
}

/// This backend's private folder in the user's state directory.
pub(crate) fn state_folder(context: &Context) -> Result<PathBuf> {
    let folder = context.state_dir()?.join(NAME);
    files::make_folder(&folder, Owner::Us)?;
    Ok(folder)
}

//! Taking turns among processes. The system releases a lock when its holder dies.

use std::fs::{File, TryLockError};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::Duration;

use crate::files::{self, failed};
use crate::{Poll, Result};

/// A lock that can be asked for. It is exclusive unless made [`shared`](Self::shared).
#[derive(Debug, Clone, Copy)]
pub struct Lock<'a> {
    path: &'a Path,
    creates: bool,
    is_shared: bool,
}

/// A lock that is held until this is dropped.
#[derive(Debug)]
pub struct Held(File);

impl<'a> Lock<'a> {
    /// The lock on a file, which is created if need be. A link is never followed.
    pub fn file(path: &'a Path) -> Self {
        Self { path, creates: true, is_shared: false }
    }

    /// The lock on a folder or file that exists. Nothing is written.
    pub fn existing(path: &'a Path) -> Self {
        Self { path, creates: false, is_shared: false }
    }

    /// Keeps out exclusive holders alone.
    #[must_use]
    pub fn shared(self) -> Self {
        Self { is_shared: true, ..self }
    }

    /// Takes it now. `None` if somebody else holds it.
    pub fn try_take(self) -> Result<Option<Held>> {
        let take = || -> io::Result<Option<Held>> {
            loop {
                let file = if self.creates { files::open_own(self.path)? } else { files::open_to_inspect(self.path)? };
                match if self.is_shared { file.try_lock_shared() } else { file.try_lock() } {
                    // Its last holder removed it after we had opened it, so the path now names another file or none.
                    Ok(()) if file.metadata()?.nlink() == 0 && self.creates => {}
                    Ok(()) => return Ok(Some(Held(file))),
                    Err(TryLockError::WouldBlock) => return Ok(None),
                    Err(TryLockError::Error(error)) => return Err(error),
                }
            }
        };
        take().map_err(failed("lock", self.path))
    }

    /// Waits for it on this thread. `None` if it is still held after `timeout`.
    pub fn wait_blocking(self, timeout: Duration) -> Result<Option<Held>> {
        let poll = Poll::within(timeout);
        loop {
            match self.try_take()? {
                None if poll.again_blocking() => {}
                taken => return Ok(taken),
            }
        }
    }

    /// Waits for it. `None` if it is still held after `timeout`.
    #[cfg(feature = "async")]
    pub async fn wait(self, timeout: Duration) -> Result<Option<Held>> {
        let poll = Poll::within(timeout);
        loop {
            match self.try_take()? {
                None if poll.again().await => {}
                taken => return Ok(taken),
            }
        }
    }
}

impl Drop for Held {
    fn drop(&mut self) {
        // Closing alone would leave it held by a child that another thread has forked and not yet started.
        let _ = self.0.unlock();
    }
}

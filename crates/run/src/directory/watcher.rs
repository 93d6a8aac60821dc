//! Waking when a run's files change.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use handover_sys::Poll;
use notify::{Config, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher as _};
use tokio::sync::Notify;

/// A wait that ends this soon is only polled, since Linux takes some 10 ms to remove a watch.
const POLLED: Duration = Duration::from_millis(50);

/// How long the watches outlive their wait.
const LINGER: Duration = Duration::from_millis(100);

/// File events on a run directory, for a loop that looks and then waits.
pub(crate) struct Watcher<'a> {
    dir: &'a Path,
    changed: Arc<Notify>,
    start: Poll,
    /// Made after the polling. It fails where the system has no watches left, and the interval then does the work.
    events: Option<notify::Result<RecommendedWatcher>>,
}

impl<'a> Watcher<'a> {
    /// It costs nothing until there is something to wait for.
    pub(crate) fn new(dir: &'a Path) -> Self {
        Self { dir, changed: Arc::default(), start: Poll::within(POLLED), events: None }
    }

    /// Returns at the next change, or after `interval` as a safety net. It also returns when it starts to watch, since
    /// a change before that needs another look.
    pub(crate) async fn changed(&mut self, interval: Duration) {
        if self.events.is_some() {
            let _ = tokio::time::timeout(interval, self.changed.notified()).await;
            return;
        }
        if self.start.again().await {
            return;
        }
        let wake = self.changed.clone();
        let on_event = move |_: notify::Result<notify::Event>| wake.notify_one();
        // Our own reads would be events too.
        let changes_only = Config::default().with_event_kinds(EventKindMask::CORE);
        self.events = Some(RecommendedWatcher::new(on_event, changes_only).and_then(|mut events| {
            events.watch(self.dir, RecursiveMode::Recursive)?;
            Ok(events)
        }));
    }
}

impl Drop for Watcher<'_> {
    /// Linux removes the watches of a program that exits in one step, which takes half as long as one by one.
    fn drop(&mut self) {
        if let Some(Ok(events)) = self.events.take() {
            let _ = std::thread::Builder::new().spawn(move || {
                std::thread::sleep(LINGER);
                drop(events);
            });
        }
    }
}

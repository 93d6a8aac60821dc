//! Waking when a run's files change.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use notify::{Config, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher as _};
use tokio::sync::Notify;

/// File events on a run directory. Make it before the first look, so that no change is missed.
#[doc(hidden)]
pub struct Watcher {
    changed: Arc<Notify>,
    /// Absent where the system has no watches left. The interval then does the work.
    _events: Option<RecommendedWatcher>,
}

impl Watcher {
    /// Watches `dir` and everything below it.
    pub fn new(dir: &Path) -> Self {
        let changed = Arc::new(Notify::new());
        let wake = changed.clone();
        let on_event = move |_: notify::Result<notify::Event>| wake.notify_one();
        // Our own reads would be events too.
        let changes_only = Config::default().with_event_kinds(EventKindMask::CORE);
        let events = RecommendedWatcher::new(on_event, changes_only).and_then(|mut events| {
            events.watch(dir, RecursiveMode::Recursive)?;
            Ok(events)
        });
        Self { changed, _events: events.ok() }
    }

    /// Returns at the next change, or after `interval` as a safety net.
    pub async fn changed(&self, interval: Duration) {
        let _ = tokio::time::timeout(interval, self.changed.notified()).await;
    }
}

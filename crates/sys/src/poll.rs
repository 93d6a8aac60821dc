//! Waiting for a condition, with a deadline.

use std::time::{Duration, Instant};

const SHORTEST_PAUSE: Duration = Duration::from_millis(1);
const LONGEST_PAUSE: Duration = Duration::from_millis(250);

/// Paces a loop that checks a condition.
///
/// Each pause is an eighth of the time waited so far, so a quick answer is seen at once and a slow
/// one costs little.
///
/// ```
/// # use handover_sys::Poll;
/// # #[cfg(feature = "async")]
/// # async fn example(is_ready: impl Fn() -> bool) -> Result<(), &'static str> {
/// let poll = Poll::within(std::time::Duration::from_secs(5));
/// while !is_ready() {
///     if !poll.again().await {
///         return Err("not ready within 5 s");
///     }
/// }
/// # Ok(()) }
/// ```
#[derive(Debug, Clone, Copy)]
pub struct Poll {
    started: Instant,
    timeout: Duration,
}

impl Poll {
    /// Starts the clock.
    pub fn within(timeout: Duration) -> Self {
        Self { started: Instant::now(), timeout }
    }

    /// The time until the deadline.
    pub fn remaining(&self) -> Duration {
        self.timeout.saturating_sub(self.started.elapsed())
    }

    /// Pauses before the next check, or returns false at once if the deadline has passed.
    #[cfg(feature = "async")]
    pub async fn again(&self) -> bool {
        let Some(pause) = self.pause() else { return false };
        tokio::time::sleep(pause).await;
        true
    }

    /// Pauses this thread before the next check, or returns false at once if the deadline has passed.
    pub fn again_blocking(&self) -> bool {
        self.pause().map(std::thread::sleep).is_some()
    }

    fn pause(&self) -> Option<Duration> {
        let remaining = Some(self.remaining()).filter(|remaining| !remaining.is_zero())?;
        Some((self.started.elapsed() / 8).clamp(SHORTEST_PAUSE, LONGEST_PAUSE).min(remaining))
    }
}

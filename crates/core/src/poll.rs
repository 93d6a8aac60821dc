//! Waiting for a condition, with a deadline.

use std::time::Duration;

use tokio::time::Instant;

const SHORTEST_PAUSE: Duration = Duration::from_millis(1);
const LONGEST_PAUSE: Duration = Duration::from_millis(250);

/// Paces a loop that checks a condition.
///
/// Each pause is an eighth of the time waited so far, so a quick answer is seen at once and a slow
/// one costs little.
///
/// ```
/// # async fn example(is_ready: impl Fn() -> bool) -> Result<(), &'static str> {
/// let poll = handover_display_core::Poll::within(std::time::Duration::from_secs(5));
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
    pub async fn again(&self) -> bool {
        let remaining = self.remaining();
        if remaining.is_zero() {
            return false;
        }
        tokio::time::sleep((self.started.elapsed() / 8).clamp(SHORTEST_PAUSE, LONGEST_PAUSE).min(remaining)).await;
        true
    }
}

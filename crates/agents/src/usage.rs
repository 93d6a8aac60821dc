//! How full a session's context and the account's limits are.

use std::ops::ControlFlow;
use std::path::Path;

use memchr::memmem::Finder;
use serde_json::Value;

use crate::transcript::Lines;
use crate::transcript::records::parse;

/// How much of either end of a transcript a hook may read, in bytes.
pub(crate) const REACH: u64 = 512 << 10;

/// One window of a rate limit.
#[derive(Clone, Copy, Debug)]
pub struct Window {
    /// How much of it is spent.
    pub percent: f64,
    /// Seconds since the epoch.
    pub resets_at: i64,
}

impl Window {
    /// `None` also for a window that is over.
    pub(crate) fn read(window: &Value, percent_key: &str) -> Option<Self> {
        let resets_at = window["resets_at"].as_f64()? as i64;
        let percent = window[percent_key].as_f64()?;
        (resets_at > jiff::Timestamp::now().as_second()).then_some(Self { percent, resets_at })
    }
}

/// What is known of a session's usage.
#[derive(Debug, Default)]
pub struct Usage {
    /// How full its context is, in percent.
    pub context: Option<f64>,
    /// The five-hour limit.
    pub five_hour: Option<Window>,
    /// The weekly limit.
    pub seven_day: Option<Window>,
}

pub(crate) fn percent(tokens: Option<f64>, window: &Value) -> Option<f64> {
    Some(tokens? * 100.0 / window.as_f64().filter(|&size| size > 0.0)?)
}

/// Whether fewer than `count` records of a transcript both hold `word` and are `counted`. Of one that is missing, or too
/// long to count in, that is not so.
pub(crate) fn has_fewer(path: &Path, count: usize, word: &str, counted: fn(&Value) -> bool) -> bool {
    let Ok(lines) = Lines::open(path) else { return false };
    let (mention, mut seen) = (Finder::new(word), 0);
    let visit = &mut |line: &[u8], _| {
        seen += usize::from(mention.find(line).and_then(|_| parse(line)).is_some_and(|record| counted(&record)));
        if seen == count { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    lines.len <= REACH && matches!(lines.forward(0..REACH, visit), Ok(None))
}

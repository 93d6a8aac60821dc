//! How full a session's context and the account's limits are.

use std::ops::ControlFlow;
use std::path::Path;

use memchr::memmem;
use serde::{Deserialize, Serialize};
use serde_json::{Number, Value};

use super::cache::{self, Cache};
use crate::sessions::transcript::{lines::Lines, parse};

/// How much of either end of a transcript a hook may read, in bytes.
const REACH: u64 = 512 << 10;

/// The file `context-<session>.json`.
#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub(crate) struct ContextFile {
    pub(super) used_percentage: Number,
}

/// The file `rate-limits.json`, whose windows are kept as Claude Code gave them.
#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub(crate) struct RateLimitsFile {
    pub(super) rate_limits: Value,
}

/// One window of a rate limit.
#[derive(Clone, Copy)]
pub(super) struct Window {
    pub(super) percent: f64,
    /// Seconds since the epoch.
    pub(super) resets_at: i64,
}

impl Window {
    /// `None` also for a window that is over.
    pub(super) fn read(window: &Value, percent_key: &str) -> Option<Self> {
        let resets_at = window["resets_at"].as_f64()? as i64;
        let percent = window[percent_key].as_f64()?;
        (resets_at > jiff::Timestamp::now().as_second()).then_some(Self { percent, resets_at })
    }
}

#[derive(Default)]
pub(super) struct Usage {
    pub(super) context: Option<f64>,
    pub(super) five_hour: Option<Window>,
    pub(super) seven_day: Option<Window>,
}

impl Usage {
    /// Claude Code gives these figures to its status line alone.
    pub(super) fn cached(cache: &Cache, session: &str) -> Self {
        let context = cache.read_json::<ContextFile>(&cache::context_file(session));
        let limits = cache.read_json::<RateLimitsFile>(cache::RATE_LIMITS).map(|file| file.rate_limits);
        let window = |name| Window::read(&limits.as_ref()?[name], "used_percentage");
        let context = context.and_then(|file| file.used_percentage.as_f64());
        Self { context, five_hour: window("five_hour"), seven_day: window("seven_day") }
    }

    /// From the last `token_count` events of a Codex rollout.
    pub(super) fn in_rollout(path: &Path) -> Self {
        let (mut usage, mut has_limits) = (Self::default(), false);
        let Ok(lines) = Lines::open(path) else { return usage };
        let mention = memmem::Finder::new("\"token_count\"");
        let _ = lines.backward(lines.len.saturating_sub(REACH)..lines.len, |line, _| {
            let record = mention.find(line).and_then(|_| parse(line));
            let Some(record) = record.filter(|record| record["payload"]["type"] == "token_count") else {
                return ControlFlow::Continue(());
            };
            let (info, limits) = (&record["payload"]["info"], &record["payload"]["rate_limits"]);
            if !has_limits && limits.is_object() {
                has_limits = true;
                // Which of the two is the weekly window depends on the plan.
                for window in [&limits["secondary"], &limits["primary"]] {
                    match window["window_minutes"].as_u64() {
                        Some(240..=360) => usage.five_hour = Window::read(window, "used_percent"),
                        Some(9_000..=11_000) => usage.seven_day = Window::read(window, "used_percent"),
                        _ => {}
                    }
                }
            }
            usage.context = percent(info["last_token_usage"]["total_tokens"].as_f64(), &info["model_context_window"]);
            if usage.context.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        usage
    }
}

pub(super) fn percent(tokens: Option<f64>, window: &Value) -> Option<f64> {
    Some(tokens? * 100.0 / window.as_f64().filter(|&size| size > 0.0)?)
}

/// Whether a transcript has fewer than `count` replies. One that is missing, or too long to count in, has not.
pub(super) fn has_fewer_replies(path: &Path, count: usize) -> bool {
    let Ok(lines) = Lines::open(path) else { return false };
    // Claude Code's replies, and Codex's in words and in all: a reply that only calls a tool leaves just a count.
    let mut seen = [0; 3];
    let mentions = ["\"assistant\"", "\"token_count\""].map(memmem::Finder::new);
    let enough = lines.forward(0..REACH, |line, _| {
        if let Some(record) = mentions.iter().find_map(|mention| mention.find(line)).and_then(|_| parse(line)) {
            let payload = &record["payload"];
            seen[0] += usize::from(record["type"] == "assistant");
            seen[1] += usize::from(payload["role"] == "assistant");
            seen[2] += usize::from(payload["type"] == "token_count" && payload["info"].is_object());
        }
        if seen.contains(&count) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    lines.len <= REACH && matches!(enough, Ok(None))
}

//! The usage that a rollout records.

use std::ops::ControlFlow;
use std::path::Path;

use memchr::memmem;

use crate::transcript::Lines;
use crate::transcript::records::parse;
use crate::usage::{REACH, Usage, Window, has_fewer, percent};

/// From the last `token_count` events.
pub(super) fn in_rollout(path: &Path) -> Usage {
    let (mut usage, mut has_limits) = (Usage::default(), false);
    let Ok(lines) = Lines::open(path) else { return usage };
    let mention = memmem::Finder::new("\"token_count\"");
    let _ = lines.backward(lines.len.saturating_sub(REACH)..lines.len, &mut |line, _| {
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

/// Replies are counted in words and in all: one that only calls a tool leaves just a count.
pub(super) fn has_fewer_replies(path: &Path, count: usize) -> bool {
    has_fewer(path, count, "\"assistant\"", |record| record["payload"]["role"] == "assistant")
        && has_fewer(path, count, "\"token_count\"", |record| {
            record["payload"]["type"] == "token_count" && record["payload"]["info"].is_object()
        })
}

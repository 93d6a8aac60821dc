//! Passing the figures that Claude Code gives its status line on to the hook.

use handover_sys::text::printable_line;
use handover_sys::{Result, Vars};
use serde_json::{Number, Value, json};

use super::cache::{self, Cache};
use super::usage::{self, ContextFile, RateLimitsFile, Window};

/// What Claude Code writes to its status line's standard input.
#[derive(Debug)]
pub struct StatusLine(Value);

impl StatusLine {
    /// Input that is not JSON holds no figures.
    pub fn parse(input: &[u8]) -> Self {
        Self(serde_json::from_slice(input).unwrap_or_default())
    }

    /// Writes the figures that the input holds to the caches, and leaves the others as they were.
    pub fn write_caches(&self, vars: &Vars) -> Result<()> {
        let Some(cache) = Cache::of(vars) else { return Ok(()) };
        let session = self.0["session_id"].as_str().filter(|id| cache::is_safe_id(id));
        if let (Some(session), Some(used_percentage)) = (session, self.context()) {
            cache.write(&cache::context_file(session), &json!(ContextFile { used_percentage }).to_string())?;
        }
        if self.0["rate_limits"].as_object().is_some_and(|windows| !windows.is_empty()) {
            let file = RateLimitsFile { rate_limits: self.0["rate_limits"].clone() };
            cache.write(cache::RATE_LIMITS, &json!(file).to_string())?;
        }
        Ok(())
    }

    /// The line to show where the user has none of their own.
    pub fn text(&self) -> String {
        let model = ["display_name", "id"].into_iter().find_map(|key| self.0["model"][key].as_str());
        let limit = |key| Window::read(&self.0["rate_limits"][key], "used_percentage").map(|window| window.percent);
        let context = self.context().and_then(|number| number.as_f64());
        let figures = [("context", context), ("5h", limit("five_hour")), ("week", limit("seven_day"))];
        let figures = figures.into_iter().filter_map(|(name, percent)| Some(format!("{name} {}%", percent?.floor())));
        model.map(printable_line).into_iter().chain(figures).collect::<Vec<_>>().join(" · ")
    }

    fn context(&self) -> Option<Number> {
        let window = &self.0["context_window"];
        window["used_percentage"].as_number().cloned().or_else(|| {
            let parts = ["input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens"];
            let tokens = parts.into_iter().filter_map(|key| window["current_usage"][key].as_f64()).reduce(|a, b| a + b);
            Number::from_f64(usage::percent(tokens, &window["context_window_size"])?)
        })
    }
}

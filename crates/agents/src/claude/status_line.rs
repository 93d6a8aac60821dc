//! What Claude Code tells its status line.

use handover_sys::text::printable_line;
use serde_json::{Number, Value};

use crate::transcript::records;
use crate::usage::{Usage, Window, percent};

/// What Claude Code writes to its status line's standard input.
#[derive(Debug)]
pub struct StatusLine(Value);

impl StatusLine {
    /// Input that is not JSON holds no figures.
    pub fn parse(input: &[u8]) -> Self {
        Self(records::parse(input).unwrap_or_default())
    }

    /// The usage, from what [`context`](Self::context) and [`limits`](Self::limits) gave at any time before.
    pub fn usage(context: Option<Number>, limits: &Value) -> Usage {
        let [five_hour, seven_day] =
            ["five_hour", "seven_day"].map(|name| Window::read(&limits[name], "used_percentage"));
        Usage { context: context.and_then(|number| number.as_f64()), five_hour, seven_day }
    }

    /// The session's id.
    pub fn session(&self) -> Option<&str> {
        self.0["session_id"].as_str()
    }

    /// The account's limits as they were given, if any were.
    pub fn limits(&self) -> Option<&Value> {
        Some(&self.0["rate_limits"]).filter(|limits| limits.as_object().is_some_and(|windows| !windows.is_empty()))
    }

    /// The line to show where the user has none of their own.
    pub fn text(&self) -> String {
        let model = ["display_name", "id"].into_iter().find_map(|key| self.0["model"][key].as_str());
        let usage = Self::usage(self.context(), &self.0["rate_limits"]);
        let spent = |window: Option<Window>| window.map(|window| window.percent);
        let figures = [("context", usage.context), ("5h", spent(usage.five_hour)), ("week", spent(usage.seven_day))];
        let figures = figures.into_iter().filter_map(|(name, percent)| Some(format!("{name} {}%", percent?.floor())));
        model.map(printable_line).into_iter().chain(figures).collect::<Vec<_>>().join(" · ")
    }

    /// How full the context is, in percent.
    pub fn context(&self) -> Option<Number> {
        let window = &self.0["context_window"];
        window["used_percentage"].as_number().cloned().or_else(|| {
            let parts = ["input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens"];
            let tokens = parts.into_iter().filter_map(|key| window["current_usage"][key].as_f64()).reduce(|a, b| a + b);
            Number::from_f64(percent(tokens, &window["context_window_size"])?)
        })
    }
}

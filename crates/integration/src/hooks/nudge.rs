//! Telling the agent, once, to write a note while it still can.

use handover_sys::var;

use super::cache::{self, Cache};
use super::call::Hook;
use super::statusline::kept_usage;

/// Before this many replies there is nothing worth handing over.
const FEWEST_REPLIES: usize = 3;
/// A reset time that moves by fewer seconds belongs to the same window.
const SAME_WINDOW: u64 = 600;

/// A threshold that was crossed, and the file that will keep it from firing again.
struct Crossing {
    words: String,
    marker: String,
    content: String,
}

impl Hook<'_> {
    pub(super) fn nudge(&mut self) {
        let Some(cache) = Cache::of(self.vars) else { return };
        let mut crossings = self.crossings(&cache);
        let too_early = |path| (self.habits.has_fewer_replies)(path, FEWEST_REPLIES);
        if crossings.is_empty() || self.input.transcript_path.as_deref().is_some_and(too_early) {
            return;
        }
        // A nudge that cannot be recorded would come with every prompt.
        crossings.retain(|crossing| {
            let recorded = cache.write(&crossing.marker, &crossing.content);
            recorded.map_err(|error| self.warnings.push(error.to_string())).is_ok()
        });
        if crossings.is_empty() {
            return;
        }
        let reasons: Vec<_> = crossings.into_iter().map(|crossing| crossing.words).collect();
        self.tell(format!(
            "Usage notice from handover-display: {}. Leave a note now, so that another session can continue: run \
             `{} note session --task GOAL --completed DONE --remaining NEXT_STEP --verify CHECK`, with your own words \
             for the capitals and each flag as often as needed. Tell the user the path that it prints, then go on \
             with their request.",
            reasons.join(", and "),
            self.helper_word(),
        ));
    }

    /// After a compaction the cached figure is stale until the status line runs again.
    pub(super) fn forget_context_figure(&self) {
        if let Some(cache) = Cache::of(self.vars) {
            cache.remove(&cache::context_file(&self.input.session_id));
        }
    }

    fn crossings(&mut self, cache: &Cache) -> Vec<Crossing> {
        let usage = match self.habits.usage {
            Some(read) => self.input.transcript_path.as_deref().map(read).unwrap_or_default(),
            None => kept_usage(cache, &self.input.session_id),
        };
        let marker = cache::marker_file(&self.input.session_id);
        let mut crossings = Vec::new();
        if let (Some(threshold), Some(percent)) = (self.threshold("HANDOFF_USAGE_THRESHOLD", 90.0), usage.context) {
            if percent < threshold {
                cache.remove(&marker);
            } else if cache.read(&marker).is_none() {
                let words = format!("the context window is {}% full", percent.floor());
                crossings.push(Crossing { words, marker: marker.clone(), content: "notified".into() });
            }
        }
        let limits = [
            (usage.five_hour, "five_hour", "five-hour", self.threshold("HANDOFF_FIVE_HOUR_THRESHOLD", 90.0)),
            (usage.seven_day, "seven_day", "weekly", self.threshold("HANDOFF_WEEKLY_THRESHOLD", 95.0)),
        ];
        for (window, key, name, threshold) in limits {
            let Some(window) = window.filter(|window| threshold.is_some_and(|limit| window.percent >= limit)) else {
                continue;
            };
            let marker = format!("{marker}-{key}");
            let notified = cache.read(&marker).and_then(|text| text.trim().parse::<f64>().ok());
            if notified.is_none_or(|reset| window.resets_at.abs_diff(reset as i64) >= SAME_WINDOW) {
                let words = format!("{}% of the {name} usage limit is spent", window.percent.floor());
                crossings.push(Crossing { words, marker, content: window.resets_at.to_string() });
            }
        }
        crossings
    }

    /// `None` turns that trigger off.
    fn threshold(&mut self, name: &str, default: f64) -> Option<f64> {
        let Some(value) = var(self.vars, name) else { return Some(default) };
        let threshold = value.trim().parse().ok().filter(|number: &f64| number.is_finite());
        if threshold.is_none() {
            self.warnings.push(format!("{name} is {value:?}, not a number such as {default}, so that trigger is off"));
        }
        threshold
    }
}

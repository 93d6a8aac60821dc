//! What became of one message, by what the receivers printed as they heard it.

use handover_display_tests::hearing::{HEARD, texts_heard};
use serde_json::Value;

use crate::tally::Counter;

/// A message's text, which begins with a mark that no other has.
pub(super) struct Text {
    mark: String,
    pub(super) whole: String,
}

/// What the soak itself did, and so what a message may rightly have suffered.
#[derive(Clone, Copy)]
pub(super) struct Harm {
    /// Its receiver may have ended before it took what waited, or while it printed.
    pub(super) to_its_receiver: bool,
    /// Nothing may show any more that it was sent.
    pub(super) to_its_record: bool,
}

impl Text {
    pub(super) fn new(id: &str, words: &str) -> Self {
        let mark = format!("[{id}]");
        Self { whole: format!("{mark} {words}."), mark }
    }

    pub(super) fn is_in(&self, log: &str) -> bool {
        log.contains(&self.mark)
    }

    /// The breaches that its receiver's `log` shows, given what each of its calls printed.
    pub(super) fn breaches(&self, log: &str, reports: &[Value], harm: Harm) -> Vec<(Counter, &'static str)> {
        let heard: Vec<_> = texts_heard(log).filter(|heard| self.is_in(heard)).collect();
        let is_answered = reports.iter().any(|report| report["delivery"] == "answered");
        let is_given = reports.iter().any(|report| report["delivery"].is_string());
        let is_owed = is_answered || is_given && !harm.to_its_receiver;
        let is_whole = |heard: &&str| *heard == self.whole || !is_owed && self.whole.starts_with(heard);
        let mut replies = reports.iter().filter_map(|report| report["reply"].as_str());
        let checks = [
            (heard.is_empty() && is_owed, Counter::LostMessage, "it was reported as given, and never heard"),
            (heard.len() > 1 && !harm.to_its_record, Counter::DoubledMessage, "it was heard more than once"),
            (!heard.iter().all(is_whole), Counter::ChangedMessage, "it was heard with another text"),
            (
                replies.any(|reply| reply.strip_prefix(HEARD) != Some(&self.whole)),
                Counter::ChangedMessage,
                "its reply is not the receiver's",
            ),
        ];
        checks.into_iter().filter(|check| check.0).map(|(_, counter, what)| (counter, what)).collect()
    }
}

//! `state.jsonl`: what has happened in a run.

use std::io::Write;
use std::path::Path;

use handover_brief::MAX_BYTES;
use handover_sys::files::{open_own, read_regular};
use serde::Serialize;

use super::run::Run;
use crate::files;
use crate::verdicts::Verdict;

/// A line of `state.jsonl`, less its time.
#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(tag = "event", rename_all = "snake_case")]
pub(crate) enum Logged<'a> {
    OfferCreated { targets: Vec<&'a str>, cwd: &'a Path },
    TargetAck { target: &'a str },
    TargetReady { target: &'a str },
    SourceConfirmed { targets: Vec<&'a str> },
    SourceConfirmFailed { errors: &'a [String] },
    WaitStarted { timeout: u64, interval: f64 },
    WaitComplete,
    WaitTimeout { errors: &'a [String] },
    SourceCloseRequested { workspace: &'a str, surface: &'a str },
    SourceCloseComplete { workspace: &'a str, surface: &'a str },
    SourceCloseFailed { workspace: &'a str, surface: &'a str, reason: &'a str },
    TargetLaunched { target: &'a str, backend: &'a str },
    PromptPasted { target: &'a str },
    PromptSent { target: &'a str },
    TargetDone { target: &'a str, round: u32, verdict: Option<Verdict> },
    TargetDropped { target: &'a str },
    Aborted,
    Replaced,
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub(crate) struct LogLine<'a> {
    at: String,
    #[serde(flatten)]
    event: Logged<'a>,
}

impl Run {
    /// The log decides no handshake, so a full disk does not fail the step that it records.
    pub(crate) fn log(&self, event: Logged<'_>) {
        let _ = files::sorted(&LogLine { at: files::now(), event })
            .and_then(|line| open_own(&self.dir.join("state.jsonl"))?.write_all(format!("{line}\n").as_bytes()));
    }

    fn logged(&self) -> String {
        read_regular(&self.dir.join("state.jsonl"), MAX_BYTES).unwrap_or_default()
    }

    /// Whether the log says that a receiver was started for `target`, or given its prompt.
    pub(crate) fn was_launched(&self, target: &str) -> bool {
        let is_launch = |line: serde_json::Value| {
            let events = ["target_launched", "prompt_pasted", "prompt_sent"];
            line["target"] == target && events.iter().any(|event| line["event"] == *event)
        };
        self.logged().lines().filter_map(|line| serde_json::from_str(line).ok()).any(is_launch)
    }

    /// Whether a `wait` or a coordinator has seen the run to its end.
    pub(crate) fn was_seen_complete(&self) -> bool {
        self.logged().contains("\"wait_complete\"")
    }
}

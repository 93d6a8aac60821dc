//! The report on a run.

use std::path::Path;

use handover_brief::handed::Hop;
use handover_display_core::{Placement, Surface};
use handover_roster::State;
use handover_sys::text::printable_line;
use handover_sys::{Redactor, Result};
use serde::Serialize;

use crate::directory::{Done, Role, Run};
use crate::verdicts::{Ending, Reviewed};
use crate::{TargetMarkers, Validation, files};

/// Where a run stands, and what to do next.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Report {
    /// The handshake, and each target.
    #[serde(flatten)]
    pub validation: Validation<TargetReport>,
    /// The result in one word.
    pub outcome: Outcome,
    /// What its reviewers and verifiers have said.
    #[serde(flatten)]
    pub reviewed: Reviewed,
    /// The tab that this call has left the rounds to.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub board: Option<Surface>,
    /// The backend that the receivers are on, if any is known.
    pub backend: Option<String>,
    /// Whether the source's tab has been seen to be gone.
    pub source_closed: bool,
    /// Why it was closed or left open.
    pub source_close_reason: String,
    /// The brief's risks, and those of the handover itself.
    pub risks: Vec<String>,
    /// Every handover of this work, oldest first and this run's last.
    pub chain: Vec<Hop>,
    /// The command that continues an unfinished run.
    pub next: Option<String>,
}

/// How a run ended, or where it stopped.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Outcome {
    /// Every target is ready, and the source was closed if that was asked. With rounds, the work is approved.
    Complete,
    /// Every target is ready, and the rounds are not over.
    InReview,
    /// The rounds are over, and the present tree has no approval.
    NotApproved,
    /// Every receiver was launched, and the caller chose not to wait.
    Launched,
    /// A target failed or has not answered yet.
    Incomplete,
    /// Every target is ready, but the source could not be closed as asked.
    SourceLeftOpen,
    /// The package is written, and nothing was launched because no host shows tabs.
    ArtifactOnly,
    /// A receiver is waiting on a person, or has met its usage limit.
    Blocked,
    /// The run was aborted.
    Aborted,
}

/// One target in a [`Report`].
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct TargetReport {
    /// Its markers.
    #[serde(flatten)]
    pub markers: TargetMarkers,
    /// Where it stands.
    pub state: TargetState,
    /// What its agent is doing, if that is known.
    pub activity: Option<State>,
    /// Its role, if it has one.
    pub role: Option<Role>,
    /// The task and where it stands, in its own words from its READY or ACK, with credentials redacted.
    pub summary: Option<String>,
    /// The first step that it said it would take, likewise.
    pub next_action: Option<String>,
    /// The latest part that it has finished.
    pub done: Option<Done>,
    /// Why, if it needs attention.
    pub reason: Option<String>,
    /// Its tab.
    pub surface: Option<Surface>,
    /// Whether that is a tab of its own or a split, if we opened it.
    pub placement: Option<Placement>,
    /// Why it is a tab, if a split was asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub why_no_split: Option<String>,
    /// What was run, without the prompt and secrets. If nothing was, the line to run in another terminal.
    pub command: Option<String>,
    /// The command or URL that shows its tab, if nobody may be looking.
    pub attach: Option<String>,
    /// Why no window showed it, on a host that would have opened one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub why_unseen: Option<String>,
    /// Its program's exit status, if it has exited.
    pub exit_code: Option<i32>,
    /// Its last screen, if it failed or is blocked.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub screen: Option<String>,
}

/// Where a target stands.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum TargetState {
    /// No receiver has been started for it.
    #[default]
    NotLaunched,
    /// Its receiver runs, and has not answered.
    Running,
    /// It has acknowledged, and is not ready yet.
    Acknowledged,
    /// It has the work.
    Ready,
    /// It is waiting on a person, or has met its usage limit.
    Blocked,
    /// Its program ended before it was ready.
    Exited,
    /// Its tab vanished before it was ready.
    Gone,
    /// It could not be started, or its host could not be reached.
    Failed,
    /// It was launched, and nothing shows whether it still runs.
    Unknown,
}

impl TargetState {
    /// The state's name in JSON.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::NotLaunched => "not_launched",
            Self::Running => "running",
            Self::Acknowledged => "acknowledged",
            Self::Ready => "ready",
            Self::Blocked => "blocked",
            Self::Exited => "exited",
            Self::Gone => "gone",
            Self::Failed => "failed",
            Self::Unknown => "unknown",
        }
    }

    /// Whether it will not answer, or nothing shows that it still can.
    pub fn has_failed(self) -> bool {
        matches!(self, Self::Exited | Self::Gone | Self::Failed | Self::Unknown)
    }
}

impl Outcome {
    /// Its name in JSON.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Complete => "complete",
            Self::InReview => "in_review",
            Self::NotApproved => "not_approved",
            Self::Launched => "launched",
            Self::Incomplete => "incomplete",
            Self::SourceLeftOpen => "source_left_open",
            Self::ArtifactOnly => "artifact_only",
            Self::Blocked => "blocked",
            Self::Aborted => "aborted",
        }
    }

    /// That of a run whose targets are all ready. `ending` is that of its rounds, if it has any.
    pub(crate) fn once_ready(run: &Run, ending: Option<Ending>) -> Self {
        match ending {
            _ if run.offer.review.is_none() => Self::Complete,
            None => Self::InReview,
            Some(Ending::Approved) => Self::Complete,
            Some(_) => Self::NotApproved,
        }
    }
}

impl Report {
    pub(crate) fn save(&self) -> Result<()> {
        files::write_json(&self.validation.run_dir.join("report.json"), self)
    }
}

impl TargetReport {
    /// Takes its state from its markers, as far as they tell.
    pub(crate) fn follow(&mut self, markers: &TargetMarkers) {
        use TargetState::{Acknowledged, NotLaunched, Ready, Running};
        match self.state {
            _ if markers.ready => (self.state, self.reason, self.screen) = (Ready, None, None),
            Running | NotLaunched | Ready if markers.ack => self.state = Acknowledged,
            Ready => self.state = Running,
            _ => {}
        }
    }

    /// Takes what it said when it answered.
    pub(crate) fn quote(&mut self, (summary, next_action): (String, String), redactor: &Redactor) {
        let shown = |text: String| Some(printable_line(redactor.text(&text).trim())).filter(|text| !text.is_empty());
        (self.summary, self.next_action) = (shown(summary), shown(next_action));
    }

    /// The only way in for a reason or a screen, either of which may show a key.
    pub(crate) fn set(&mut self, state: TargetState, reason: Option<&str>, screen: Option<&str>, redactor: &Redactor) {
        let hide = |text: Option<&str>| text.filter(|text| !text.is_empty()).map(|text| redactor.text(text));
        (self.state, self.reason, self.screen) = (state, hide(reason), hide(screen));
    }
}

/// The brief's own risks, and those that the offer shows.
pub(crate) fn offer_risks(run: &Run) -> Vec<String> {
    briefs_risks(run).chain(warnings(run)).collect()
}

/// The risks of a stored checkpoint may point at quotes, and a report has none.
pub(crate) fn briefs_risks(run: &Run) -> impl Iterator<Item = String> {
    run.offer.risks.iter().map(|risk| risk.trim_end_matches("; its output is quoted below").to_owned())
}

/// What may be a mistake in a new offer.
pub(crate) fn warnings(run: &Run) -> Vec<String> {
    let offer = &run.offer;
    let is_missing_file = |artifact: &&String| {
        // An artifact may also be a link, a pattern or a description, and a path may end in `:line`.
        let path = artifact.split([':', '#']).next().unwrap_or_default();
        let is_path =
            !artifact.contains([' ', '*', '~', '`']) && !artifact.contains("://") && path.contains(['/', '.']);
        is_path && !offer.cwd.join(Path::new(path)).exists() && !offer.cwd.join(artifact).exists()
    };
    let missing = offer.artifacts.iter().filter(is_missing_file);
    let mut warnings: Vec<_> = missing.map(|artifact| format!("the artifact {artifact} does not exist")).collect();
    let executors = offer.targets.iter().filter(|target| target.executes());
    let executors: Vec<_> = executors.map(|target| target.name.as_str()).collect();
    if executors.len() > 1 {
        let names = executors.join(", ");
        warnings.push(format!("several executors share one checkout and may overwrite each other: {names}"));
    }
    warnings.extend(offer.git_warnings.iter().cloned());
    warnings.extend(offer.dropped_targets.iter().map(|target| format!("the target {target} was dropped")));
    warnings
}

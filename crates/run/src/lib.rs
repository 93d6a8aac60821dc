//! Verified handovers between coding agents.
//!
//! A [`Handover`] writes a brief, starts each receiver in a tab, waits for its READY, and only then
//! closes the source. It can be stopped at any point and continued with [`Handover::launch`].
//!
//! ```no_run
//! # use handover_display_core::{Context, Registry};
//! use handover_run::{Brief, Handover, LaunchOptions, Request};
//! # async fn example(context: Context, registry: Registry) -> handover_display_core::Result<()> {
//! let handover = Handover::new(context, registry, "/usr/local/bin/handover-display")?;
//! let mut request = Request::new(Brief::new("Fix the importer"));
//! request.targets.push("claude".into());
//! let report = handover.start(&request, &LaunchOptions::default()).await?;
//! assert!(report.validation.complete);
//! # Ok(()) }
//! ```

mod attention;
mod back;
mod directory;
mod files;
mod handover;
mod jobs;
mod launch;
mod limit;
mod machine;
mod maintenance;
mod next;
mod observer;
mod prepare;
mod report;
mod request;
mod review;
mod rounds;
mod site;
mod source;
mod state;
mod status;
mod verdicts;
mod voice;
mod waiting;

pub use back::Back;
pub use directory::{
    Answer, Assignment, Done, Finish, Handshake, Marked, Part, Prompt, Role, Run, TargetMarkers, Validation,
};
pub use handover::Handover;
pub use handover_agents::launch::Config;
pub use handover_agents::{Pattern, Profile};
pub use handover_brief::Brief;
pub use handover_brief::handed::{Hop, Lineage};
pub use handover_roster::State;
pub use limit::{Deed, DeedKind, Relief};
pub use maintenance::{Kept, Pruned, RunSummary};
pub use prepare::{Initialised, Plan};
pub use report::{Outcome, Report, TargetReport, TargetState};
pub use request::{Environment, LaunchOptions, Request};
pub use review::{Review, ReviewRequest};
pub use verdicts::{Ending, Reviewed, RoundReport, Verdict};
pub use voice::Event;
pub use waiting::{Awaited, Setback, WaitOptions};

/// The JSON Schemas of the files of a run.
#[cfg(feature = "schema")]
pub const SCHEMAS: handover_sys::Schemas = handover_sys::schemas![
    "stored/handoff" => directory::OfferFile,
    "stored/launch-commands" => std::collections::BTreeMap<String, directory::LaunchCommand>,
    "stored/ack" => directory::markers::Ack,
    "stored/ready" => directory::markers::Ready,
    "stored/source-confirmed" => directory::markers::Confirmation,
    "stored/aborted" => directory::markers::Abortion,
    "stored/done" => directory::DoneFile,
    "stored/round-events" => directory::JournalFile,
    "stored/state-line" => directory::LogLine,
];

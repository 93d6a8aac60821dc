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

mod coordinator;
mod directory;
mod files;
mod handover;
mod jobs;
mod maintenance;
mod observer;
mod prepare;
mod prompt;
mod receiver;
mod report;
mod request;
mod role;
#[cfg(feature = "schema")]
#[doc(hidden)]
pub mod schemas;
mod source;
mod state;
mod status;
mod waiting;

pub use directory::{Handshake, TargetMarkers, Validation};
pub use handover::{Event, Handover};
pub use handover_brief::Brief;
pub use report::{Outcome, Report, TargetReport, TargetState};
pub use request::{Environment, LaunchOptions, Request};
pub use role::{Assignment, Role};
pub use waiting::{Setback, WaitOptions};

/// What the command line needs beyond the kept API. It may change in any release.
#[doc(hidden)]
pub mod internal {
    pub use crate::directory::{Answer, Marked, Run, Watcher};
    pub use crate::maintenance::{Kept, Pruned, RunSummary};
    pub use crate::prepare::{Initialised, Plan};
    pub use crate::prompt::{NEXT_ACTION_PLACEHOLDER, RECEIPT_PLACEHOLDER, SUMMARY_PLACEHOLDER};
}

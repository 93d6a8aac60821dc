//! Notes between coding agents, and verdicts on them, kept in the project with no server.
//!
//! Every reply, and the [`Refusal`] for any error, serializes to the JSON of Mubit's `handoff` command.
//!
//! ```
//! use handover_ledger::{Ledger, NewFeedback, NewHandoff};
//!
//! # let project = tempfile::tempdir()?;
//! let ledger = Ledger::in_project(project.path(), &std::env::vars_os().collect());
//! let sent = ledger.send(&NewHandoff::new("claude-code", "codex", "Check the parser").action("review"))?;
//! assert_eq!(ledger.list_open()?.handoffs.len(), 1);
//! ledger.feedback(&NewFeedback::new("codex", &sent.handoff_id, "approve"))?;
//! assert!(ledger.list_open()?.handoffs.is_empty());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod aging;
mod entry;
mod filter;
mod ledger;
mod reply;
mod request;
mod run;
mod selection;
mod store;

pub use aging::News;
pub use filter::Filter;
use handover_sys::{Error, Result};
pub use ledger::Ledger;
pub use reply::{Answered, Feedback, Handoff, Listed, Refusal, Sent, State};
pub use request::{ACTIONS, NewFeedback, NewHandoff, VERDICTS};

/// The JSON Schemas of what this crate stores, prints or sends.
#[cfg(feature = "schema")]
pub const SCHEMAS: handover_sys::Schemas = handover_sys::schemas![
    "stored/ledger-line" => entry::Entry,
    "stored/ledger-current-run" => entry::CurrentRun,
    "output/ledger-send" => Sent,
    "output/ledger-list" => Listed,
    "output/ledger-feedback" => Answered,
    "output/ledger-error" => Refusal,
];

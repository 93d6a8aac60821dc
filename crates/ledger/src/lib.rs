//! Notes between coding agents, and verdicts on them, kept in the project with no server.
//!
//! Every reply, failures included, serializes to the JSON of Mubit's `handoff` command.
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
#[cfg(feature = "schema")]
#[doc(hidden)]
pub mod schemas;
mod store;

pub use aging::News;
pub use filter::Filter;
pub use ledger::Ledger;
pub use reply::{Answered, Error, Feedback, Handoff, Listed, Result, Sent, State};
pub use request::{ACTIONS, NewFeedback, NewHandoff, VERDICTS};

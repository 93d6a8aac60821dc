//! The conformance suite: one case for each numbered requirement of the backend contract.
//!
//! Cases open real tabs that run a recorder script, and compare what that process received. They
//! never take a backend's word for it.
//!
//! ```no_run
//! # use handover_display_core::{BackendFactory, Context};
//! # async fn example(factory: impl BackendFactory + 'static, context: Context) {
//! let report = handover_display_conformance::check(factory, &context).await;
//! assert!(report.passed(), "{report}");
//! # }
//! ```
//!
//! With the feature `memory`, the module of that name has a backend with injected faults, for
//! testing code that drives tabs.

mod bench;
mod cases;
#[cfg(feature = "memory")]
pub mod memory;
mod recorder;
mod report;
mod suite;

pub use cases::awkward_payloads;
pub use report::{CaseReport, Outcome, Report};
pub use suite::{Suite, check};

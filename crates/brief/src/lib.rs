//! What one coding agent tells the next.
//!
//! A [`Brief`] is the one model behind every kind of handoff, and a [`GitSnapshot`] records the
//! state of the repository that it describes. [`note`] reads and writes briefs as Markdown files.
//!
//! ```
//! let mut brief = handover_brief::Brief::new("Fix the parser");
//! brief.remaining_steps.push("Add a test for empty input".into());
//! brief.check()?;
//! assert!(brief.to_markdown().starts_with("## Task\n\nFix the parser\n"));
//! # Ok::<(), handover_sys::Error>(())
//! ```

mod brief;
#[cfg(feature = "fuzzing")]
#[doc(hidden)]
pub mod fuzzing;
mod git;
pub mod handed;
pub mod markdown;
pub mod note;

pub use brief::{Brief, MAX_BYTES, Quote, Section};
pub use git::{Changes, Drift, DriftKind, GitFacts, GitSnapshot, Tree};
use handover_sys::{Error, Result, Vars};

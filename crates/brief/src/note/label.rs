//! Labels on bullets, which carry the fields that a template has no heading for.

pub(super) const SUCCESS: &str = "Success criterion: ";
pub(super) const DECISION: &str = "Decision: ";
pub(super) const RISK: &str = "Risk: ";
pub(super) const NOTE: &str = "Note: ";
pub(super) const QUESTION: &str = "Open question: ";
pub(super) const FILE: &str = "File: ";
pub(super) const DO_NOT_REDO: &str = "Do not redo: ";
/// Before a step whose own words would have it read as finished, forbidden or empty.
pub(super) const AS_WRITTEN: &str = "To do, as written: ";
pub(super) const IN_PROGRESS: &str = "Git when saved: ";
pub(super) const QUOTES: &str = "Quoted output, kept out of git: ";
pub(super) const UNCOMMITTED: &str = "Uncommitted when saved: ";

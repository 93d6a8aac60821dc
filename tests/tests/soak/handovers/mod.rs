//! Handovers from a real tab to scripted receivers, each with at most one fault.

mod faults;
mod handover;
mod losses;
mod plan;
mod project;

pub(crate) use handover::Handover;
pub(crate) use plan::{Fault, HandoverPlan, Moment, Pruning, Sequel};

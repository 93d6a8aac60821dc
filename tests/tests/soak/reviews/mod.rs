//! Reviews between two `demo`s, with kills and with a user who changes the tree.

mod checkout;
mod plan;
mod review;

pub(crate) use plan::{Change, Cue, Manner, Mishap, Point, ReviewPlan};
pub(crate) use review::Review;

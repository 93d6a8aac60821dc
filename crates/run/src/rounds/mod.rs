//! The work after READY: rounds of changes and their review.
//!
//! The [machine](crate::machine) decides. These modules look at the members, and take its steps.

mod driver;
mod halting;
mod letters;
mod member;
mod narrator;
mod plan;
mod standing;
mod waiting;

pub(crate) use driver::{Driver, Manner, withdraw_message};
pub(crate) use halting::Halt;
pub(crate) use plan::{check_cast, check_channels};
pub(crate) use standing::Standing;
pub(crate) use waiting::{CHANGE_OF_HANDS, wait_for_done};

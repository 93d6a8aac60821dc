//! The rounds, as a state machine. Nothing here looks at the world.
//!
//! [`Rounds`] is a fold of stored [`Event`]s, and [`Rounds::next`] says what to do about what is seen. Each deed is an
//! event before it is done, so a coordinator that is killed anywhere leaves a state from which the next one goes on.

mod next;
mod state;
#[cfg(test)]
mod tests;

pub(crate) use next::{Condition, Facts, Seen, Step, Why, why_stuck};
pub(crate) use state::{Cast, Event, Letter, Post, Round, Rounds};

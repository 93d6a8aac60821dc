//! Work that goes on when an agent meets its usage limit.

mod attempt;
mod claim;
mod decision;
mod deed;
mod relief;
mod step;
mod substitutes;
#[cfg(test)]
mod tests;

pub use deed::{Deed, DeedKind};
pub use relief::Relief;

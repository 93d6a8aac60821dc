//! Reading an agent's screen, which is a guess at its state.

mod look;
mod pattern;
mod styles;

pub(crate) use look::Look;
pub use look::ScreenState;
pub use pattern::Pattern;
pub(crate) use pattern::flatten;
pub(crate) use styles::Unstyled;

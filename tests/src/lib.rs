//! Running the built command in a sandbox, for the end-to-end tests beside this folder.

// A broken set-up should fail the test that uses it.
#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

pub mod closing;
mod outcome;
mod world;

pub use handover_display_testkit::*;
pub use outcome::Ran;
pub use world::World;

/// A new [`World`] for the command that this test run has built.
#[macro_export]
macro_rules! world {
    () => {
        $crate::world!($crate::Sandbox::new())
    };
    ($sandbox:expr) => {
        $crate::World::new($sandbox, env!("CARGO_BIN_EXE_handover-display-under-test"))
    };
}

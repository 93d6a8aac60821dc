//! Running the built command in a sandbox, for the end-to-end tests beside this folder.

// A broken set-up should fail the test that uses it.
#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

pub mod closing;
pub mod hearing;
pub mod holders;
mod outcome;
mod world;

pub use handover_display_testkit::*;
pub use outcome::Ran;
pub use world::{World, runs_of};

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

/// Puts Claude Code's recorded session where it would be for the sandbox's project, and returns its path.
pub fn recorded_session(sandbox: &Sandbox) -> std::path::PathBuf {
    let recorded =
        std::fs::read_dir(repository().join("fixtures/transcripts/claude")).unwrap().next().unwrap().unwrap();
    let project = sandbox.project().to_str().unwrap().to_owned();
    let folder = std::path::Path::new("home/.claude/projects").join(project.replace('/', "-"));
    let transcript = std::fs::read_to_string(recorded.path()).unwrap().replace("/sandbox/project", &project);
    sandbox.write(folder.join(recorded.file_name()), transcript)
}

//! Throwaway homes, private tmux servers and tool lookup for this workspace's tests.

// A broken set-up should fail the test that uses it.
#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod sandbox;
mod tools;

use std::time::{Duration, Instant};

pub use sandbox::Sandbox;
pub use tools::{installed_tool, repository, skip, system_tool};

/// How long a test waits for something that should happen. Generous, for loaded machines.
pub const PATIENCE: Duration = Duration::from_secs(60);

/// Polls until `probe` succeeds. After `patience` it gives the last failure, such as the screen that did not match.
pub fn within<T, E>(patience: Duration, mut probe: impl FnMut() -> Result<T, E>) -> Result<T, E> {
    let started = Instant::now();
    loop {
        match probe() {
            Err(_) if started.elapsed() < patience => {}
            result => return result,
        }
        std::thread::sleep((started.elapsed() / 8).clamp(Duration::from_millis(2), Duration::from_millis(100)));
    }
}

/// Whether `condition` comes to hold within `patience`.
pub fn holds_within(patience: Duration, mut condition: impl FnMut() -> bool) -> bool {
    within(patience, || condition().then_some(()).ok_or(())).is_ok()
}

/// Polls until `probe` gives a value, and fails the test with `what` after [`PATIENCE`].
#[track_caller]
pub fn eventually<T>(what: &str, mut probe: impl FnMut() -> Option<T>) -> T {
    within(PATIENCE, || probe().ok_or(what)).expect("timed out waiting for")
}

/// Polls until `condition` holds, and fails the test with `what` after [`PATIENCE`].
#[track_caller]
pub fn wait_until(what: &str, condition: impl FnMut() -> bool) {
    assert!(holds_within(PATIENCE, condition), "timed out waiting for {what}");
}

/// Polls until the text that `screen` gives `matches`, and fails the test with the last one after [`PATIENCE`].
#[track_caller]
pub fn wait_for_screen(what: &str, screen: impl Fn() -> String, matches: impl Fn(&str) -> bool) {
    let look = || {
        let shown = screen();
        if matches(&shown) { Ok(()) } else { Err(shown) }
    };
    if let Err(last) = within(PATIENCE, look) {
        panic!("waited in vain for {what:?} on this screen:\n{last}");
    }
}

//! Each host, driven as its user would and not through the product.

mod cmux_tui;
mod stand_ins;
mod terminal;
mod tmux;
mod zellij;

pub(crate) use cmux_tui::CmuxTui;
use handover_display_tests::{Ran, World};
pub(crate) use stand_ins::{Cmux, Purplemux};
pub(crate) use terminal::Terminal;
pub(crate) use tmux::Tmux;
pub(crate) use zellij::Zellij;

/// How often the user repeats a command for a slow host.
pub(crate) const REPEATS: usize = 5;

/// Runs a command, and again while its host [was too slow](Host::was_too_slow).
pub(crate) fn with_repeats<H: Host>(run: impl Fn() -> Ran) -> Ran {
    (0..REPEATS).map(|_| run()).find(|ran| !H::was_too_slow(&ran.stderr)).unwrap_or_else(run)
}

pub(crate) trait Host: Sized + Send + Sync {
    const BACKEND: &str;
    /// What the table calls it.
    const NAME: &str = Self::BACKEND;
    /// How many tabs the user opens after a restart. Where ids start over, they take those of sources and receivers.
    const HEIRS: usize = 1;
    /// It is so slow that it gets half a batch at a time, and that its user repeats a command which it answers too late.
    const IS_SLOW: bool = false;
    /// Whether programs go on running while the server is down.
    const TABS_OUTLIVE_IT: bool;
    /// For a command outside any tab, where the host would otherwise add a workspace with a shell that stays.
    const WORKSPACE: Option<&str> = None;

    /// `None` means that the test was skipped.
    fn start(world: &World) -> Option<Self>;

    /// Whether a command with this standard error gave up before it began, as a slow host did not answer its probe.
    fn was_too_slow(stderr: &str) -> bool {
        Self::IS_SLOW && stderr.contains(r#""kind":"timeout""#) && stderr.contains(r#""operation":"probe""#)
    }

    /// Opens a tab that runs `/bin/sh SCRIPT`, and returns its id.
    fn open(&self, world: &World, script: &str) -> String;

    /// The id and title of every tab.
    fn tabs(&self, world: &World) -> Vec<(String, String)>;

    /// Closes a tab, which may be gone already.
    fn close(&self, world: &World, id: &str);

    /// Kills the server and starts it again. Returns the tabs that it brought back as new shells.
    fn crash(&mut self, world: &World) -> Vec<String>;

    /// As `crash`, but the user's next server is not where the product looks. Also returns the old one's process id.
    fn crash_and_move(&mut self, world: &World) -> (Vec<String>, Option<i32>) {
        (self.crash(world), None)
    }

    /// Leaves the server running without its socket, with or without another in its place. False if it cannot be done.
    fn take_socket_away(&mut self, _: &World, _is_replaced: bool) -> bool {
        false
    }

    /// Ends any server that took its place, and gives the socket back.
    fn give_socket_back(&mut self, _: &World) {}

    fn lacks_its_socket(&self) -> bool {
        false
    }

    /// Whether the server has ended though nobody killed it.
    fn has_stopped(&self) -> bool {
        false
    }

    /// Whether this line about a file or a process is about what the host keeps for the tab `id`.
    fn keeps_for(_line: &str, _id: &str) -> bool {
        false
    }

    /// The process of a server that the product can start, and whose command line then names a run.
    fn server_pid(&self, _: &World) -> Option<i32> {
        None
    }
}

//! Holders with no window.

use handover_display_tests::World;
use handover_display_tests::holders::{Holder, Holders, signal};
use nix::sys::signal::Signal;

use super::Host;
use crate::processes;

/// It has no server. What would hit one hits every holder.
pub(crate) struct Terminal(Holders);

impl Host for Terminal {
    const BACKEND: &str = "terminal";
    const TABS_OUTLIVE_IT: bool = false;

    fn start(world: &World) -> Option<Self> {
        world.write("home/.config/handover-display/config.toml", "backend = 'terminal'\n");
        Some(Self(Holders::of(world)))
    }

    fn open(&self, world: &World, script: &str) -> String {
        self.0.open(world, script)
    }

    fn tabs(&self, _: &World) -> Vec<(String, String)> {
        // A user would read it on the window. Here a holder that has lost its socket must first make it again.
        let title = |holder: &Holder| {
            if !holder.socket.exists() {
                signal(&holder.process, Signal::SIGURG);
                processes::soon(|| !holder.describe().is_null() || !holder.process.is_running());
            }
            holder.describe()["title"].as_str().unwrap_or_default().to_owned()
        };
        self.0.all().iter().map(|holder| (holder.id(), title(holder))).collect()
    }

    fn close(&self, _: &World, id: &str) {
        self.0.find(id).inspect(|holder| holder.end(Signal::SIGTERM));
    }

    fn crash(&mut self, world: &World) -> Vec<String> {
        self.crash_and_move(world).0
    }

    fn crash_and_move(&mut self, _: &World) -> (Vec<String>, Option<i32>) {
        let holders = self.0.all();
        for holder in &holders {
            let is_users = holder.describe()["title"] == "user";
            holder.end(Signal::SIGKILL);
            // The product has no record of these, and so nothing to clear them by.
            if is_users {
                let _ = std::fs::remove_file(&holder.socket);
            }
        }
        (Vec::new(), holders.last().map(|holder| holder.process.pid().try_into().unwrap()))
    }

    fn take_socket_away(&mut self, _: &World, _: bool) -> bool {
        self.0.all().iter().filter(|holder| std::fs::remove_file(&holder.socket).is_ok()).count() > 0
    }

    fn keeps_for(line: &str, id: &str) -> bool {
        line.ends_with(&format!("terminals/{id}"))
    }
}

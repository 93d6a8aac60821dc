//! A tab's output: its log, what a read has lost, and the reply to a send. Through the built command on real hosts.

#![allow(clippy::unwrap_used, clippy::panic)]

mod logs;
mod reading;
mod replies;

use std::ops::Deref;

use handover_display_tests::holders::Holders;
use handover_display_tests::{Ran, World, installed_tool, system_tool, world};

/// A sandbox in which tabs open on one host.
struct Scene {
    backend: &'static str,
    _holders: Holders,
    world: World,
}

impl Scene {
    fn on(backend: &'static str, mut world: World) -> Self {
        world.set("HANDOVER_BACKEND", backend);
        Self { backend, _holders: Holders::of(&world), world }
    }

    fn tmux(program: std::path::PathBuf) -> Self {
        let world = world!();
        world.link("tmux", program);
        world.tmux(&["new-session", "-d", "-s", "handover", "-x", "100", "-y", "20", "cat"]);
        Self::on("tmux", world)
    }

    /// Debian's tmux and a newer one.
    fn each_tmux() -> impl Iterator<Item = Self> {
        [system_tool("tmux"), installed_tool("newer-tmux")].into_iter().flatten().map(Self::tmux)
    }

    /// Those and `terminal`.
    fn each() -> impl Iterator<Item = Self> {
        std::iter::once(Self::on("terminal", world!())).chain(Self::each_tmux())
    }

    /// Runs `open` for a tab that runs this shell code.
    fn open(&self, name: &str, flags: &[&str], code: &str) -> Ran {
        self.cli(&[&["open", "--json", "--name", name], flags, &["--", "sh", "-c", code]].concat())
    }

    #[track_caller]
    fn expect(&self, name: &str, pattern: &str) {
        self.cli(&["expect", name, "--pattern", pattern, "--timeout", "60"]).ok();
    }
}

impl Deref for Scene {
    type Target = World;

    fn deref(&self) -> &World {
        &self.world
    }
}

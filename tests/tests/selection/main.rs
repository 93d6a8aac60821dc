//! Selection across hosts. tmux and cmux-tui are the real programs; the cmux app and purplemux are stand-ins.

#![allow(clippy::unwrap_used, clippy::panic)]

mod broken_hosts;
mod leaked_variables;
mod nesting;

use handover_display_core::Surface;
use handover_display_tests::{Ran, World, eventually};

/// What the command concludes in one place.
#[derive(Debug)]
struct Seen {
    detect: Ran,
    own_tab: Option<Surface>,
}

impl Seen {
    /// Has `run` give a line to a shell somewhere, and waits for what the command says there.
    fn by(world: &World, run: impl FnOnce(&str)) -> Self {
        let _ = std::fs::remove_dir_all(world.path("seen"));
        let script = world.write(
            "seen/look.sh",
            format!(
                "cd '{}'\n'{command}' resolve --self >own 2>/dev/null\n\
                 '{command}' detect --json >out 2>err\necho $? >code\n",
                world.path("seen").display(),
                command = world.binary().display()
            ),
        );
        run(&format!("/bin/sh {}", script.display()));
        let code = eventually("detect to end", || world.read("seen/code").strip_suffix('\n')?.parse().ok());
        let detect = Ran { code, stdout: world.read("seen/out"), stderr: world.read("seen/err") };
        Self { detect, own_tab: world.read("seen/own").parse().ok() }
    }

    /// In no terminal at all, with these assignments.
    fn outside(world: &World, variables: &str) -> Self {
        Self::by(world, |line| drop(world.sh(&format!("{variables} {line}"))))
    }

    /// In a pane of the sandbox's tmux server, with these assignments.
    fn in_tmux(world: &World, pane: &str, variables: &str) -> Self {
        Self::by(world, |line| type_in_tmux(world, pane, &format!("{variables} {line}")))
    }

    /// Asserts the winner, and that no tab is proven to be the caller's.
    #[track_caller]
    fn chose(self, backend: &str, tier: &str) -> Self {
        let found = self.detect.json();
        assert!(found["backend"] == backend && found["tier"] == tier && self.own_tab.is_none(), "{found:#}");
        self
    }

    /// Asserts that this tab is proven to be the caller's, and that its host won.
    #[track_caller]
    fn proves(self, backend: &str, id: &str) -> Self {
        let found = self.detect.json();
        assert!(found["backend"] == backend && found["tier"] == "attached", "{found:#}");
        let own = self.own_tab.as_ref().unwrap_or_else(|| panic!("no tab is proven: {found:#}"));
        assert!(own.backend() == backend && own.id().contains(id), "{own:?} is not {id}");
        self
    }

    /// Asserts part of the reason given for a backend.
    #[track_caller]
    fn says(self, backend: &str, words: &str) -> Self {
        let found = self.detect.json();
        let candidate = found["candidates"].as_array().unwrap().iter().find(|entry| entry["backend"] == backend);
        assert!(candidate.unwrap()["reason"].as_str().unwrap().contains(words), "{words:?} in {found:#}");
        self
    }
}

fn open_tmux_pane(world: &World) -> String {
    world.tmux(&["new-session", "-d", "-P", "-F", "#{pane_id}", "/bin/sh", "-i"])
}

fn type_in_tmux(world: &World, pane: &str, line: &str) {
    world.tmux(&["send-keys", "-t", pane, "-l", &format!("{line}\r")]);
}

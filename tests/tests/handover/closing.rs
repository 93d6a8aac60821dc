//! Closing the source on tmux.

use handover_display_tests::closing::Stage;
use handover_display_tests::{World, closing_tests, system_tool};

struct Tmux;

impl Stage for Tmux {
    fn start(world: &mut World) -> Option<Self> {
        system_tool("tmux")?;
        world.tmux(&["new-session", "-d", "-s", "handover", "cat"]);
        Some(Self)
    }

    fn open(&self, world: &World, script: &str) -> String {
        world.tmux(&["new-window", "-d", "-P", "-F", "#{pane_id}", "/bin/sh", script])
    }

    fn is_open(&self, world: &World, id: &str) -> bool {
        world.panes().iter().any(|pane| pane == id)
    }

    fn reuse_id(&self, world: &World, id: &str) -> bool {
        world.tmux(&["respawn-pane", "-k", "-t", id, "cat"]);
        true
    }

    fn variables_naming(&self, world: &World, id: &str) -> Vec<(String, String)> {
        let server = world.tmux(&["display-message", "-p", "-t", id, "#{socket_path},#{pid},0"]);
        vec![("TMUX".into(), server), ("TMUX_PANE".into(), id.into())]
    }
}

closing_tests!(Tmux);

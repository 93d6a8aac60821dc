//! Closing the source on purplemux.

use handover_display_purplemux_rig::{HostTab, Server, purple_tmux};
use handover_display_tests::closing::Stage;
use handover_display_tests::{World, closing_tests};

struct Purplemux {
    server: Server,
    workspace: String,
}

impl Purplemux {
    fn tab(&self, id: &str) -> Option<HostTab> {
        self.server.tabs().into_iter().find(|tab| tab.id == id)
    }
}

impl Stage for Purplemux {
    fn start(world: &mut World) -> Option<Self> {
        crate::server_with_shell(world).map(|(server, shell)| Self { server, workspace: shell.workspace })
    }

    fn open(&self, _: &World, script: &str) -> String {
        let tab = self.server.add_tab(&self.workspace);
        self.server.type_line(&tab, &format!("exec /bin/sh '{script}'"));
        tab.id
    }

    fn is_open(&self, _: &World, id: &str) -> bool {
        self.tab(id).is_some()
    }

    fn reuse_id(&self, world: &World, id: &str) -> bool {
        let tab = self.tab(id).unwrap();
        purple_tmux(world, &["kill-session", "-t", &tab.session]);
        self.server.revive(&tab);
        true
    }

    fn variables_naming(&self, world: &World, id: &str) -> Vec<(String, String)> {
        let session = self.tab(id).unwrap().session;
        let show = |format| purple_tmux(world, &["display-message", "-p", "-t", &session, format]);
        vec![("TMUX".into(), show("#{socket_path},#{pid},0")), ("TMUX_PANE".into(), show("#{pane_id}"))]
    }
}

closing_tests!(Purplemux);

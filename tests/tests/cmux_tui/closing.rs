//! Closing the source on a durable server, which kills a closed tab's processes a moment later.

use handover_display_cmux_tui_rig::{CmuxTui, Storage};
use handover_display_tests::closing::Stage;
use handover_display_tests::{World, closing_tests};

struct Durable(CmuxTui);

impl Stage for Durable {
    fn start(world: &mut World) -> Option<Self> {
        let host = CmuxTui::start(world, Storage::Durable)?;
        host.run("work", &["/bin/cat"]);
        Some(Self(host))
    }

    fn open(&self, _: &World, script: &str) -> String {
        self.0.run_in("work", &["/bin/sh", script])
    }

    fn is_open(&self, _: &World, id: &str) -> bool {
        self.0.list("terminal").iter().any(|terminal| terminal["id"] == id)
    }

    fn reuse_id(&self, _: &World, _: &str) -> bool {
        false
    }

    fn variables_naming(&self, _: &World, id: &str) -> Vec<(String, String)> {
        let socket = self.0.socket().to_str().unwrap();
        vec![("CMUX_TUI_SOCKET".into(), socket.into()), ("CMUX_TUI_TERMINAL_ID".into(), id.into())]
    }
}

closing_tests!(Durable);

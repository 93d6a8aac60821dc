//! The real cmux-tui, whose terminals outlive its server.

use handover_display_cmux_tui_rig::Storage;
use handover_display_tests::World;

use super::Host;

pub(crate) struct CmuxTui {
    server: handover_display_cmux_tui_rig::CmuxTui,
    workspace: String,
}

impl Host for CmuxTui {
    const BACKEND: &str = "cmux-tui";
    const TABS_OUTLIVE_IT: bool = true;

    fn start(world: &World) -> Option<Self> {
        let server = handover_display_cmux_tui_rig::CmuxTui::start(world, Storage::Durable)?;
        let created = server.cli(&["workspace", "create", "--empty", "--name", "user"]);
        Some(Self { workspace: created["value"]["workspace_id"].as_str().unwrap().to_owned(), server })
    }

    fn open(&self, _: &World, script: &str) -> String {
        let created = self.server.cli(&["workspace", &self.workspace, "run", "--", "/bin/sh", script]);
        created["value"]["terminal_id"].as_str().unwrap().to_owned()
    }

    fn tabs(&self, _: &World) -> Vec<(String, String)> {
        let text = |value: &serde_json::Value| value.as_str().unwrap_or_default().to_owned();
        self.server.list("tab").iter().map(|tab| (text(&tab["content_id"]), text(&tab["name"]))).collect()
    }

    fn close(&self, world: &World, id: &str) {
        world.command("cmux-tui").args(["terminal", id, "close"]).output().unwrap();
    }

    fn crash(&mut self, _: &World) -> Vec<String> {
        self.server.crash();
        self.server.resume();
        Vec::new()
    }

    fn has_stopped(&self) -> bool {
        !self.server.socket().exists()
    }
}

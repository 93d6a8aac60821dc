//! The stand-ins for the cmux app and for purplemux.

use handover_display_cmux_rig::StandIn;
use handover_display_purplemux_rig::Server;
use handover_display_tests::World;
use serde_json::{Value, json};

use super::Host;

pub(crate) struct Cmux(StandIn);

impl Host for Cmux {
    const BACKEND: &str = "cmux";
    const NAME: &str = "The cmux stand-in";
    const TABS_OUTLIVE_IT: bool = false;

    fn start(world: &World) -> Option<Self> {
        StandIn::start(world, "0.65.0").map(Self)
    }

    fn open(&self, _: &World, script: &str) -> String {
        let opened = self.0.rpc("surface.create", json!({ "initial_command": format!("/bin/sh '{script}'") }));
        opened["surface_id"].as_str().unwrap().to_owned()
    }

    fn tabs(&self, _: &World) -> Vec<(String, String)> {
        self.0.tabs().into_iter().map(|tab| (tab.id, tab.title)).collect()
    }

    fn close(&self, _: &World, id: &str) {
        let close = |method, params: Value| self.0.cli(&["rpc", method, &params.to_string()]).stderr;
        let refusal = close("surface.close", json!({ "surface_id": id, "force": true }));
        // The last tab of a workspace only goes with it.
        if let Some(tab) = String::from_utf8_lossy(&refusal).contains("last surface").then(|| self.0.tab(id)).flatten()
        {
            close("workspace.close", json!({ "workspace_id": tab.workspace, "force": true }));
        }
    }

    fn crash(&mut self, _: &World) -> Vec<String> {
        self.0.control("restart", json!({}));
        self.0.tabs().into_iter().map(|tab| tab.id).collect()
    }
}

pub(crate) struct Purplemux {
    server: Server,
    workspace: String,
}

impl Host for Purplemux {
    const BACKEND: &str = "purplemux";
    const NAME: &str = "The purplemux stand-in";
    const TABS_OUTLIVE_IT: bool = true;
    const WORKSPACE: Option<&str> = Some("project");

    fn start(world: &World) -> Option<Self> {
        let server = Server::start(world)?;
        Some(Self { workspace: server.add_workspace("project", world.project()).workspace, server })
    }

    fn open(&self, _: &World, script: &str) -> String {
        let tab = self.server.add_tab(&self.workspace);
        self.server.type_line(&tab, &format!("exec /bin/sh '{script}'"));
        tab.id
    }

    fn tabs(&self, _: &World) -> Vec<(String, String)> {
        self.server.tabs().into_iter().map(|tab| (tab.id, tab.name)).collect()
    }

    fn close(&self, _: &World, id: &str) {
        if let Some(tab) = self.server.tabs().into_iter().find(|tab| tab.id == id) {
            self.server.close(&tab);
        }
    }

    fn crash(&mut self, world: &World) -> Vec<String> {
        self.server.crash();
        self.server = Server::start(world).unwrap();
        Vec::new()
    }
}

//! Closing the source on the newest release, which asks before it closes a running tab.

use handover_display_cmux_rig::StandIn;
use handover_display_tests::closing::Stage;
use handover_display_tests::{World, closing_tests};
use serde_json::json;

struct App(StandIn);

impl Stage for App {
    fn start(world: &mut World) -> Option<Self> {
        StandIn::start(world, "0.65.0").map(Self)
    }

    fn open(&self, _: &World, script: &str) -> String {
        let opened = self.0.rpc("surface.create", json!({ "initial_command": format!("/bin/sh '{script}'") }));
        opened["surface_id"].as_str().unwrap().to_owned()
    }

    fn is_open(&self, _: &World, id: &str) -> bool {
        self.0.tab(id).is_some()
    }

    fn reuse_id(&self, _: &World, id: &str) -> bool {
        self.0.control("respawn", json!({ "surface_id": id }));
        true
    }

    fn variables_naming(&self, _: &World, id: &str) -> Vec<(String, String)> {
        vec![("CMUX_SURFACE_ID".into(), id.into()), ("CMUX_WORKSPACE_ID".into(), self.0.tab(id).unwrap().workspace)]
    }
}

closing_tests!(App);

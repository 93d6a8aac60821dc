//! The real zellij, with a client attached.

use handover_display_tests::World;
use handover_display_zellij_rig::Viewing;

use super::Host;

const PANE: &str = "terminal_";

pub(crate) struct Zellij(handover_display_zellij_rig::Zellij);

impl Host for Zellij {
    const BACKEND: &str = "zellij";
    const HEIRS: usize = 6;
    // The tests build it without optimisation.
    const IS_SLOW: bool = true;
    const TABS_OUTLIVE_IT: bool = false;

    fn start(world: &World) -> Option<Self> {
        handover_display_zellij_rig::Zellij::start(world, Viewing::Attached).map(Self)
    }

    fn open(&self, _: &World, script: &str) -> String {
        format!("{PANE}{}", self.0.run(&["/bin/sh", script]))
    }

    fn tabs(&self, _: &World) -> Vec<(String, String)> {
        let panes = if self.has_stopped() { Vec::new() } else { self.0.panes() };
        panes.iter().map(|pane| (format!("{PANE}{}", pane["id"]), pane["tab_name"].to_string())).collect()
    }

    fn close(&self, _: &World, id: &str) {
        self.0.close(id.trim_start_matches(PANE).parse().unwrap());
    }

    fn crash(&mut self, _: &World) -> Vec<String> {
        self.0.crash();
        self.0.resume(Viewing::Attached);
        vec![format!("{PANE}0")]
    }

    fn has_stopped(&self) -> bool {
        !self.0.is_running()
    }
}

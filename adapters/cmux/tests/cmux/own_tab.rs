//! Proof of the caller's tab, when the app's record of terminals is right, missing and wrong.

use handover_display_cmux::CmuxFactory;
use handover_display_cmux_rig::{TabState, VERSIONS};
use handover_display_core::{BackendFactory, Finding, Terminal};
use handover_display_testkit::{eventually, system_tool};
use serde_json::json;

use crate::{World, inside};

/// Whether a process whose variables name `tab` is proven to be in it.
async fn is_proven(world: &World, tab: &TabState, pid: u32) -> bool {
    let context = inside(&world.context, tab).with_pid(pid);
    let finding = Finding::new("cmux", CmuxFactory.probe(&context).await, &context);
    assert_eq!(finding.nominated().unwrap().id(), tab.id);
    finding.own_tab().is_some()
}

fn report_tty(world: &World, tab: &TabState, tty: &str) {
    world.app.rpc("surface.report_tty", json!({ "surface_id": tab.id, "tty_name": tty }));
}

#[tokio::test]
async fn a_process_is_proven_in_its_own_tab_and_in_no_other() {
    for version in VERSIONS {
        let Some(world) = World::new(version) else { return };
        let other = world.app.open_shell(Some(&world.home.workspace));
        assert!(is_proven(&world, &world.home, world.home.pid).await, "{version}");
        assert!(!is_proven(&world, &other, world.home.pid).await, "{version}");
        assert!(!is_proven(&world, &world.home, std::process::id()).await, "{version}");
    }
}

#[tokio::test]
async fn a_tab_whose_shell_reports_nothing_is_proven_where_the_app_can_look_up_a_device() {
    for (version, expected) in [("0.64.15", false), ("0.64.22", true)] {
        let Some(world) = World::new(version) else { return };
        let tab = world.app.tab(world.with_tab().await.1.id()).unwrap();
        assert_eq!(is_proven(&world, &tab, tab.pid).await, expected, "{version}");
    }
}

#[tokio::test]
async fn a_record_left_on_the_wrong_tab_does_not_prove_that_tab() {
    let Some(world) = World::new("0.64.22") else { return };
    let other = world.app.open_shell(None);
    report_tty(&world, &other, world.home.tty.as_ref().unwrap());
    report_tty(&world, &world.home, other.tty.as_ref().unwrap());
    assert!(!is_proven(&world, &other, world.home.pid).await);
    assert!(is_proven(&world, &world.home, world.home.pid).await);
    let cmux = CmuxFactory.connect(&world.context, None).await.unwrap();
    let terminal = cmux.terminal_of(&cmux.resolve(&other.id).await.unwrap()).await;
    assert_eq!(terminal, Ok(Terminal::Tty(other.tty.unwrap().into())));
}

#[tokio::test]
async fn no_tab_has_the_focus_while_the_user_is_in_another_app() {
    let Some(world) = World::new("0.65.0") else { return };
    let cmux = CmuxFactory.connect(&world.context, None).await.unwrap();
    let home = cmux.resolve(&world.home.id).await.unwrap();
    assert_eq!(cmux.has_focus(&home).await, Ok(true));
    world.app.control("set", json!({ "in_front": false }));
    assert_eq!(cmux.has_focus(&home).await, Ok(false));
}

#[tokio::test]
async fn a_tmux_pane_that_reports_its_device_as_the_tabs_is_not_in_that_tab() {
    let Some(_) = system_tool("tmux") else { return };
    for version in ["0.64.15", "0.64.22"] {
        let Some(world) = World::new(version) else { return };
        world.app.type_line(&world.home.id, "tmux new-session 'echo $$ $(tty) >pane; exec sleep 600'");
        let pane =
            eventually("the pane", || Some(world.sandbox.read("project/pane")).filter(|row| row.ends_with('\n')));
        let (pid, tty) = pane.trim().split_once(' ').unwrap();
        report_tty(&world, &world.home, tty);
        assert!(!is_proven(&world, &world.home, pid.parse().unwrap()).await, "{version}");
    }
}

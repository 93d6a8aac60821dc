//! Variables that name a closed tab, or a live tab that is not the caller's.

use handover_display_cmux_rig::StandIn;
use handover_display_cmux_tui_rig::{CmuxTui, Storage};
use handover_display_tests::{World, eventually, installed_tool, system_tool, world};

use crate::{Seen, open_tmux_pane};

/// Gives a shell a terminal of its own and the caller's variables, as an editor does.
const EDITOR: &str = "python3 -c 'import pty, sys; pty.spawn(sys.argv[1:])'";

#[test]
fn a_closed_cmux_tui_tab_attaches_to_nothing() {
    let world = world!();
    let (Some(mut host), Some(_)) = (CmuxTui::start(&world, Storage::Ephemeral), system_tool("tmux")) else { return };
    let [closed, _focused] = ["closed", "focused"].map(|name| host.run(name, &["/bin/cat"]));
    let variables = format!("CMUX_TUI_SOCKET={} CMUX_TUI_TERMINAL_ID={closed}", host.socket().display());
    Seen::outside(&world, &variables).chose("cmux-tui", "attached");

    host.cli(&["terminal", &closed, "close"]);
    Seen::outside(&world, &variables).chose("cmux-tui", "available").says("cmux-tui", "is gone");
    let pane = open_tmux_pane(&world);
    Seen::in_tmux(&world, &pane, &variables).proves("tmux", &pane);

    host.crash();
    Seen::outside(&world, &variables).chose("tmux", "available").says("cmux-tui", "no cmux-tui server answers");
}

#[test]
fn a_closed_tmux_pane_attaches_to_nothing() {
    let world = world!();
    let (Some(host), Some(_)) = (CmuxTui::start(&world, Storage::Ephemeral), system_tool("tmux")) else { return };
    let [closed, _current] = [(); 2].map(|()| open_tmux_pane(&world));
    let variables = world.tmux(&["display-message", "-p", "-t", &closed, "TMUX=#{socket_path},#{pid},0 TMUX_PANE=#D"]);
    Seen::outside(&world, &variables).chose("tmux", "attached");

    world.tmux(&["kill-pane", "-t", &closed]);
    Seen::outside(&world, &variables).chose("cmux-tui", "available");
    let tab = host.run("mine", &["/bin/sh", "-i"]);
    Seen::by(&world, |line| host.type_line(&tab, &format!("{variables} {line}"))).proves("cmux-tui", &tab);
}

#[test]
fn a_closed_tab_of_the_cmux_app_attaches_to_nothing() {
    let world = world!();
    let (Some(app), Some(_)) = (StandIn::start(&world, "0.64.22"), system_tool("tmux")) else { return };
    let closed = app.open_shell(None);
    app.open_shell(Some(&closed.workspace));
    let variables = format!("CMUX_WORKSPACE_ID={} CMUX_SURFACE_ID={}", closed.workspace, closed.id);
    Seen::outside(&world, &variables).chose("cmux", "attached");

    app.rpc("surface.close", serde_json::json!({"workspace_id": closed.workspace, "surface_id": closed.id}));
    Seen::outside(&world, &variables).chose("cmux", "available").says("cmux", "is closed");
    let pane = open_tmux_pane(&world);
    Seen::in_tmux(&world, &pane, &variables).proves("tmux", &pane);
}

/// The host still gets the new tab, and the tab that started the editor is never taken for the source.
fn hand_over_from_an_editor(world: &World, backend: &str, in_new_tab: impl Fn(&str)) {
    Seen::by(world, |line| in_new_tab(&format!("{EDITOR} {line}")))
        .chose(backend, "attached")
        .says(backend, "unproven");

    let flags = "--json --task 'Fix it' --target demo --close-current --delay 0";
    let start = format!("'{}' start {flags}", world.binary().display());
    let script =
        world.write("start.sh", format!("cd '{}'; {start} >../report; echo $? >../code", world.project().display()));
    in_new_tab(&format!("{EDITOR} /bin/sh {}", script.display()));
    let code = eventually("start to end", || Some(world.read("code")).filter(|code| code.ends_with('\n')));
    let report = world.json_file("report");
    assert!(code == "3\n" && report["backend"] == backend && report["source_closed"] == false, "{report:#}");
    assert!(report["source_close_reason"].as_str().unwrap().contains("unproven"), "{report:#}");
}

#[test]
fn an_editors_terminal_is_not_the_cmux_tab_that_started_the_editor() {
    let world = world!();
    let (Some(app), Some(python)) = (StandIn::start(&world, "0.64.22"), installed_tool("python3")) else { return };
    world.link("python3", python);
    let opened = std::cell::RefCell::new(Vec::new());
    hand_over_from_an_editor(&world, "cmux", |line| {
        let tab = app.open_shell(None).id;
        app.type_line(&tab, line);
        opened.borrow_mut().push(tab);
    });
    assert!(opened.take().iter().all(|tab| app.tab(tab).is_some()));
}

#[test]
fn an_editors_terminal_is_not_the_cmux_tui_tab_that_started_the_editor() {
    let world = world!();
    let Some(python) = installed_tool("python3") else { return };
    let Some(host) = CmuxTui::start(&world, Storage::Ephemeral) else { return };
    world.link("python3", python);
    hand_over_from_an_editor(&world, "cmux-tui", |line| host.type_line(&host.run("editor", &["/bin/sh", "-i"]), line));
    assert_eq!(host.list("tab").len(), 3, "two editors and the receiver");
}

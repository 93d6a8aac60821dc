//! One host started in a tab of another: the outer one's variables leak in, and the inner one wins.

use handover_display_cmux_rig::StandIn;
use handover_display_cmux_tui_rig::{CmuxTui, Storage};
use handover_display_purplemux_rig::Server;
use handover_display_tests::{World, eventually, system_tool, world};

use crate::{Seen, open_tmux_pane, type_in_tmux};

const START_TMUX: &str = "tmux -L default new-session /bin/sh -i";
const ELSEWHERE: &str = "unproven: this process runs in another terminal";

fn first_pane(world: &World) -> String {
    eventually("tmux to start", || world.panes().pop())
}

/// Opens a shell on a server that the test has just had a tab start.
fn first_terminal(host: &CmuxTui) -> String {
    host.wait_until_ready();
    host.run("inner", &["/bin/sh", "-i"])
}

#[test]
fn tmux_inside_cmux_tui_is_tmux() {
    let world = world!();
    let (Some(host), Some(_)) = (CmuxTui::start(&world, Storage::Durable), system_tool("tmux")) else { return };
    let outer = host.run("outer", &["/bin/sh", "-i"]);
    Seen::by(&world, |line| host.type_line(&outer, line)).proves("cmux-tui", &outer);

    host.type_line(&outer, START_TMUX);
    let pane = first_pane(&world);
    Seen::in_tmux(&world, &pane, "").proves("tmux", &pane).says("cmux-tui", ELSEWHERE);

    // The handover follows: it opens in tmux, and closes the pane and not the tab around it.
    let start = "handover-display start --task 'Fix it' --target demo --close-current --delay 0";
    type_in_tmux(&world, &pane, &format!("cd '{}'; {start}", world.project().display()));
    eventually("the source to close", || (!world.panes().contains(&pane)).then_some(()));
    assert_eq!((world.panes().len(), host.list("tab").len(), host.tab_of(&outer).is_some()), (1, 1, true));
}

#[test]
fn cmux_tui_inside_tmux_is_cmux_tui() {
    let world = world!();
    let (Some(host), Some(_)) = (CmuxTui::stopped(&world, Storage::Durable), system_tool("tmux")) else { return };
    let pane = open_tmux_pane(&world);
    Seen::in_tmux(&world, &pane, "").proves("tmux", &pane);

    type_in_tmux(&world, &pane, "cmux-tui server start");
    let inner = first_terminal(&host);
    Seen::by(&world, |line| host.type_line(&inner, line)).proves("cmux-tui", &inner).says("tmux", ELSEWHERE);

    // A pane beside it is still tmux, although a cmux-tui server now runs and comes first in a tie.
    let beside = open_tmux_pane(&world);
    Seen::in_tmux(&world, &beside, "").proves("tmux", &beside).says("cmux-tui", "server is running");
}

#[test]
fn tmux_inside_the_cmux_app_is_tmux() {
    let world = world!();
    let (Some(app), Some(_)) = (StandIn::start(&world, "0.64.22"), system_tool("tmux")) else { return };
    let outer = app.open_shell(None).id;
    Seen::by(&world, |line| app.type_line(&outer, line)).proves("cmux", &outer);

    app.type_line(&outer, START_TMUX);
    let pane = first_pane(&world);
    Seen::in_tmux(&world, &pane, "").proves("tmux", &pane).says("cmux", "unproven");
}

#[test]
fn cmux_tui_inside_the_cmux_app_is_cmux_tui() {
    let world = world!();
    let Some(app) = StandIn::start(&world, "0.64.22") else { return };
    let Some(host) = CmuxTui::stopped(&world, Storage::Ephemeral) else { return };
    let outer = app.open_shell(None).id;
    app.type_line(&outer, &format!("{} server start --ephemeral", world.path("bin/cmux-tui").display()));
    let inner = first_terminal(&host);
    Seen::by(&world, |line| host.type_line(&inner, line)).proves("cmux-tui", &inner).says("cmux", "unproven");
}

#[test]
fn purplemuxs_own_tmux_is_purplemux_and_a_tmux_inside_it_is_tmux() {
    let world = world!();
    let (Some(server), Some(_)) = (Server::start(&world), system_tool("tmux")) else { return };
    let tab = server.add_workspace("mine", world.project());
    // Its tabs get almost none of the server's variables.
    server.type_line(&tab, &format!("export {}", private_places(&world)));
    Seen::by(&world, |line| server.type_line(&tab, line)).proves("purplemux", &tab.id);

    server.type_line(&tab, &format!("TMUX= {START_TMUX}"));
    let pane = first_pane(&world);
    Seen::in_tmux(&world, &pane, "").proves("tmux", &pane).says("purplemux", "answers on port");
}

fn private_places(world: &World) -> String {
    let vars = world.vars();
    let assign = |name: &str| format!("{name}='{}'", vars[std::ffi::OsStr::new(name)].to_str().unwrap());
    ["CMUX_SOCKET_PATH", "TMPDIR", "TMUX_TMPDIR", "XDG_RUNTIME_DIR"].map(assign).join(" ")
}

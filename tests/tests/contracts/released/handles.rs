//! A handle of each backend, with the values of a tab that is open now in the places of the sample's own.

use handover_display_cmux_rig::StandIn;
use handover_display_cmux_tui_rig::{CmuxTui, Storage};
use handover_display_purplemux_rig::{Server, TOKEN_FILE, purple_tmux};
use handover_display_tests::{World, world};
use handover_display_zellij_rig::{Viewing, Zellij};
use handover_sys::process::ProcessId;
use serde_json::json;

use super::samples::{digest, parts_of, restore, spell};

const SEPARATORS: [char; 2] = [' ', '@'];

/// `part` with these fields in place of its own, of which it must have as many.
fn refilled(part: &str, fields: &[&str]) -> String {
    assert_eq!(part.split(SEPARATORS).count(), fields.len(), "{part}");
    let separators = part.matches(SEPARATORS).chain([""]);
    fields.iter().zip(separators).flat_map(|(field, separator)| [*field, separator]).collect()
}

#[track_caller]
fn assert_opens(world: &World, backend: &str, parts: [String; 3]) {
    assert_eq!(world.cli(&["health", &spell(backend, parts)]).ok().text(), "running");
}

fn start_time(pid: u32) -> String {
    ProcessId::of(pid).unwrap().started().to_owned()
}

pub(super) fn an_artifacts_handle_leads_to_its_record() -> Option<()> {
    let world = world!();
    restore(&world, "0.2.0/surfaces", "project/.omx/surfaces");
    let parts = parts_of(&world, "artifact");
    let file = format!("project/.omx/surfaces/{}.jsonl", parts[1]);
    let before = world.read(&file);
    world.cli(&["send", &spell("artifact", parts), "hello"]).ok();
    assert_eq!(world.read(file), format!("{before}{}\n", before.lines().last().unwrap()));
    Some(())
}

pub(super) fn a_zellij_handle_opens() -> Option<()> {
    let mut world = world!();
    let [folder, id, proof] = parts_of(&world, "zellij");
    world.set("ZELLIJ_SOCKET_DIR", &folder);
    let server = Zellij::start(&world, Viewing::Detached)?;
    let id = refilled(&id, &["terminal_0", &server.pid().to_string()]);
    assert_opens(&world, "zellij", [folder, id, refilled(&proof, &[&start_time(server.pid())])]);
    Some(())
}

pub(super) fn a_cmux_tui_handle_opens() -> Option<()> {
    let world = world!();
    let (server, [socket, id, proof]) = (CmuxTui::start(&world, Storage::Ephemeral)?, parts_of(&world, "cmux-tui"));
    let socket = socket.replace("cmux-tui-0", &format!("cmux-tui-{}", nix::unistd::getuid()));
    assert_opens(&world, "cmux-tui", [socket, refilled(&id, &[&server.run("user", &["cat"])]), proof]);
    Some(())
}

pub(super) fn a_cmux_handle_opens() -> Option<()> {
    let world = world!();
    let (app, [socket, id, proof]) = (StandIn::start(&world, "0.65.0")?, parts_of(&world, "cmux"));
    let (tab, table) = (app.open_shell(None).id, app.rpc("debug.terminals", json!({})));
    let row = table["terminals"].as_array().unwrap().iter().find(|row| row["surface_id"] == tab).unwrap();
    let proof = refilled(&proof, &[row["surface_created_at"].as_str().unwrap()]);
    assert_opens(&world, "cmux", [socket, refilled(&id, &[&tab]), proof]);
    Some(())
}

pub(super) fn a_purplemux_handle_opens() -> Option<()> {
    let world = world!();
    let (server, [fingerprint, id, proof]) = (Server::start(&world)?, parts_of(&world, "purplemux"));
    let tab = server.add_workspace("project", world.project());
    let ask = |format| purple_tmux(&world, &["display-message", "-p", "-t", &tab.session, format]);
    let (pid, created) = (ask("#{pane_pid}"), ask("#{session_created}"));
    let fields = [&tab.id, &tab.workspace, &tab.session, &pid, &created, &start_time(pid.parse().unwrap())];
    let fingerprint = digest(&format!("{}\0server", world.read(TOKEN_FILE)), fingerprint.len());
    let (id, proof) = (refilled(&id, &[&tab.id]), refilled(&proof, &fields.map(String::as_str)));
    assert_opens(&world, "purplemux", [fingerprint, id, proof]);
    Some(())
}

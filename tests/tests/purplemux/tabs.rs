//! The verbs for single tabs.

use handover_display_purplemux_rig::{Fault, Relay};
use handover_display_tests::{wait_until, world};

use crate::server_with_shell;

#[test]
fn a_read_is_one_request_and_no_request_goes_through_a_proxy() {
    let mut world = world!();
    let Some((server, _)) = server_with_shell(&world) else { return };
    let (relay, proxy) = (Relay::before(&server, &world), Relay::always(Fault::Reply(502, "a proxy".into())));
    for name in ["http_proxy", "HTTP_PROXY", "ALL_PROXY"] {
        world.set(name, format!("http://127.0.0.1:{}", proxy.port));
    }
    world.cli(&["open", "--name", "shell", "--", "bash", "--norc"]).ok();
    world.cli(&["expect", "shell", "--pattern", "bash-"]).ok();
    world.cli(&["send", "shell", "echo $((6 * 7))"]).ok();
    world.cli(&["expect", "shell", "--pattern", "(?m)^42$"]).ok();
    relay.take();
    assert!(world.cli(&["read", "shell"]).ok().text().contains("\n42"));
    assert_eq!((relay.count(""), relay.count("/result")), (1, 1));
    assert!(proxy.take().is_empty());
}

#[test]
fn sends_from_several_processes_are_not_mixed() {
    let world = world!();
    let Some(_server) = server_with_shell(&world) else { return };
    world.cli(&["open", "--name", "sink", "--", "sh", "-c", "stty raw -echo; echo ready; exec cat >input"]).ok();
    world.cli(&["expect", "sink", "--pattern", "ready"]).ok();
    let texts = ["a", "b", "c", "d"];
    for sender in texts.map(|text| world.spawn(&["send", "sink", text])) {
        assert!(sender.wait_with_output().unwrap().status.success());
    }
    handover_display_tests::wait_until("four Enters", || world.read("project/input").matches('\r').count() == 4);
    let mut sends: Vec<_> = world.read("project/input").split_terminator('\r').map(str::to_owned).collect();
    sends.sort();
    assert_eq!(sends, texts.map(|text| format!("\x1b[200~{text}\x1b[201~")));
}

#[test]
fn a_send_that_may_have_arrived_says_so() {
    let world = world!();
    let Some((server, shell)) = server_with_shell(&world) else { return };
    let relay = Relay::before(&server, &world);
    let handle = world.cli(&["resolve", "--backend", "purplemux", &shell.id]).ok();
    relay.inject("POST", Fault::ReplyAfter(500, "Internal Server Error".into()));
    world.cli(&["send", handle.text(), "text"]).refused("Internal Server Error); the input may have arrived");
    assert_eq!(relay.count("POST"), 1);
}

#[test]
fn prune_closes_the_entry_of_a_killed_opener_unless_its_user_has_revived_it() {
    let world = world!();
    let Some((server, shell)) = server_with_shell(&world) else { return };
    let relay = Relay::before(&server, &world);
    let [dead, revived] = ["dead", "revived"].map(|title| {
        // The opener asks this between making the tab and saving its handle.
        relay.take();
        relay.inject("/api/tmux/info", Fault::Hang);
        let mut opener = world.spawn(&["open", "--backend", "purplemux", "--title", title, "--", "cat"]);
        wait_until("the tab to be made", || relay.count("/api/tmux/info") > 0);
        opener.kill().unwrap();
        opener.wait().unwrap();
        let tab = server.tab_named(title);
        wait_until("its script to end", || !server.is_alive(&tab));
        tab
    });
    relay.heal();
    server.revive(&revived);
    assert_eq!(server.tabs(), [shell.clone(), dead, revived.clone()]);
    world.cli(&["prune"]).ok();
    assert_eq!(server.tabs(), [shell, revived]);
    assert_eq!(world.sh("find \"$HOME/.local/state\" ! -type d").ok().stdout, "");
}

#[test]
fn prune_closes_a_tab_that_the_server_made_and_never_named() {
    let world = world!();
    let Some((server, shell)) = server_with_shell(&world) else { return };
    let relay = Relay::before(&server, &world);
    for fault in [Fault::CutAfter, Fault::ReplyAfter(500, String::new())] {
        relay.inject("POST /api/layout", fault);
        assert_ne!(world.cli(&["open", "--backend", "purplemux", "--title", "lost", "--", "cat"]).code, 0);
        let tab = server.tab_named("lost");
        wait_until("its script to end", || !server.is_alive(&tab));
        relay.heal();
        world.cli(&["prune"]).ok();
        assert_eq!(server.tabs(), std::slice::from_ref(&shell));
        assert_eq!(world.sh("find \"$HOME/.local/state\" ! -type d").ok().stdout, "");
    }
}

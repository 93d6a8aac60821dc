//! The tabs of 0.2.0, open and closed.

use handover_display_tests::{system_tool, world};
use serde_json::json;

use super::samples::{STATE, digest, handle_of, link_tab, restore, text, value};

const LINE: &str = "echo 41 passed; exit 3";

pub(super) fn a_tab_keeps_its_command_its_place_and_its_log() -> Option<()> {
    system_tool("tmux")?;
    let world = world!();
    let (handle, progress) = (handle_of(&world, &["new-session"], &["cat"]), text(&world, "0.2.0/tab/progress"));
    let nonce = progress.lines().find_map(|line| line.strip_prefix("running ")).unwrap();
    let command_digest = |handle: &str| json!(digest(&format!("{handle}\0words\0sh\0-c\0{LINE}"), 32));
    let mut record = value(&world, "0.2.0/tab/tab.json");
    assert_eq!(record["command_digest"], command_digest(record["surface"].as_str().unwrap()));
    (record["surface"], record["command_digest"]) = (json!(handle), command_digest(&handle));
    world.write(format!("{STATE}/tabs/{nonce}/tab.json"), record.to_string());
    world.write(format!("{STATE}/tabs/{nonce}/progress"), &progress);
    link_tab(&world, nonce, "worker", &handle);

    let open = |log: &str, line: &str| {
        world.cli(&["open", "--json", "--name", "worker", "--keep-exited", "--log", log, "--", "sh", "-c", line])
    };
    restore(&world, "0.2.0/tab/tests.log", "tests.log");
    let kept = open("../tests.log", LINE).json();
    assert_eq!(json!([kept["surface"], kept["reused"], kept["placement"]]), json!([handle, true, "split"]));
    open("../tests.log", "exit 3").refused("another command");
    open("../other.log", LINE).refused("keeps its log in");
    assert_eq!(world.cli(&["wait", "--tab", "worker", "--json"]).exits(1).json()["tabs"][0]["exit_code"], 3);
    // Its writer has ended, so a log without its last line is known to be cut.
    assert!(!world.cli(&["wait", "--tab", "worker"]).stderr.contains("tests.log"));
    world.write("tests.log", "41 pa");
    assert!(world.cli(&["wait", "--tab", "worker"]).stderr.contains("tests.log"));
    Some(())
}

pub(super) fn a_closed_tab_keeps_its_status() -> Option<()> {
    let world = world!();
    let surface = value(&world, "0.2.0/ended.json")["surface"].take();
    for (kind, word) in [("name", "worker"), ("surface", surface.as_str().unwrap())] {
        restore(&world, "0.2.0/ended.json", &format!("{STATE}/ended/{kind}-{}.json", digest(word, 32)));
    }
    for word in ["worker", surface.as_str().unwrap()] {
        let tab = world.cli(&["wait", "--tab", word, "--json"]).exits(1).json()["tabs"][0].take();
        assert_eq!(json!([tab["surface"], tab["name"], tab["exit_code"]]), json!([surface, "worker", 3]));
    }
    Some(())
}

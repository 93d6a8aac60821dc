//! What a release stored still opens whole. The samples in `fixtures/released` are never rewritten.

use base64::Engine;
use handover_display_tests::{World, system_tool, world};
use serde_json::json;
use sha2::{Digest, Sha256};

use super::*;

pub(crate) const STATE: &str = "home/.local/state/handover-display";
const RUN: &str = "project/.omx/artifacts/sample";

fn sample_path(name: &str) -> PathBuf {
    repository().join("fixtures/released").join(name)
}

/// Copies a sample file or folder to `to`, with its made-up root replaced by the sandbox's.
pub(crate) fn restore(world: &World, name: &str, to: &str) {
    let (from, root) = (sample_path(name), world.path("").to_str().unwrap().to_owned());
    for file in if from.is_dir() { files_under(&from) } else { vec![from.clone()] } {
        let target: PathBuf = world.path(to).join(file.strip_prefix(&from).unwrap()).components().collect();
        world.write(target, std::fs::read_to_string(&file).unwrap().replace("/sample/root/", &root));
    }
}

pub(crate) fn digest(text: &str, digits: usize) -> String {
    Sha256::digest(text)
        .iter()
        .flat_map(|byte| format!("{byte:02x}").into_bytes())
        .take(digits)
        .map(char::from)
        .collect()
}

/// Opens a pane with the tmux command `open`, and spells its handle as the release did.
pub(crate) fn handle_of(world: &World, open: &[&str], program: &[&str]) -> String {
    let format = r##"["#{socket_path}","#{pane_id}","#{pid}.#{start_time}.#{pane_pid}"]"##;
    let parts = world.tmux(&[open, &["-d", "-P", "-F", format], program].concat());
    format!("hd1.tmux.{}", base64::engine::general_purpose::URL_SAFE_NO_PAD.encode(parts))
}

/// Enters a tab's folder in the index.
pub(crate) fn link_tab(world: &World, nonce: &str, name: &str, handle: &str) {
    std::fs::create_dir(world.path(format!("{STATE}/index"))).unwrap();
    for link in [format!("name-{}", digest(name, 32)), format!("surface-{}", digest(handle, 32))] {
        std::os::unix::fs::symlink(format!("../tabs/{nonce}"), world.path(format!("{STATE}/index/{link}"))).unwrap();
    }
}

#[test]
fn a_run_and_its_record_open() {
    let world = world!();
    restore(&world, "run", RUN);
    let (dir, token) = (world.path(RUN), world.json_file(format!("{RUN}/handoff.json"))["token"].take());
    let key = digest(&format!("{}\0{}", dir.display(), token.as_str().unwrap()), 24);
    restore(&world, "record", &format!("{STATE}/runs/{key}"));
    let verb = |verb: &str, flags: &[&str]| world.cli(&[&[verb, "--run-dir", dir.to_str().unwrap()], flags].concat());

    let (saved, now) = (world.json_file(format!("{RUN}/report.json")), verb("status", &["--json"]).ok().json());
    assert_eq!(now["complete"], true);
    for key in ["ack_at", "ready_at", "surface", "command"] {
        assert_eq!(now["targets"]["critic"][key], saved["targets"]["critic"][key], "{key}");
    }
    let source = world.json_file(sample_path("record/record.json"))["source"]["surface"].take();
    assert!(verb("close-current", &[]).ok().text().ends_with(source.as_str().unwrap()));
    assert!(verb("wait", &["--result", "critic"]).ok().stdout.contains("Import CSV files"));

    // The recorded profile and the brief's receipt still let a new receiver answer.
    std::fs::remove_file(dir.join("targets/critic/ready.json")).unwrap();
    let prompt = world.read(dir.join("target-prompts/critic.txt"));
    world.cli(&["demo-receiver", "--", &prompt]).ok();
    verb("validate", &[]).ok();
    restore(&world, "aborted.json", &format!("{RUN}/aborted.json"));
    assert_eq!(verb("validate", &[]).exits(1).json()["aborted"], true);
}

#[test]
fn a_tmux_handle_and_a_tabs_record_open() {
    let Some(_) = system_tool("tmux") else { return };
    let world = world!();
    let handle = handle_of(&world, &["new-session"], &["cat"]);
    world.cli(&["health", &handle]).ok();

    let nonce =
        std::fs::read_to_string(sample_path("tab/progress")).unwrap().split_whitespace().nth(3).unwrap().to_owned();
    let folder = format!("{STATE}/tabs/{nonce}");
    restore(&world, "tab", &folder);
    let mut record = world.json_file(format!("{folder}/tab.json"));
    record["surface"] = json!(handle);
    world.write(format!("{folder}/tab.json"), record.to_string());
    link_tab(&world, &nonce, "worker", &handle);
    assert_eq!(world.cli(&["health", "worker", "--json"]).exits(1).json(), json!({"state": "exited", "exit_code": 3}));
    assert_eq!(world.cli(&["list", "--json"]).ok().json()["tabs"][0]["title"], "Tests");
}

#[test]
fn notes_briefs_and_checkpoints_open() {
    let world = world!();
    for (name, task) in [
        ("HANDOFF.md", "Import CSV files"),
        ("handoff-session.md", "Import CSV files"),
        ("run/handoff.md", "Import CSV files"),
        ("checkpoint.md", "Make the importer accept quoted commas"),
    ] {
        restore(&world, name, "project/note.md");
        let run = world.cli(&["init", "--brief", "note.md"]).ok().json();
        let offer = world.json_file(run["handoff_json"].as_str().unwrap());
        assert!(offer["task"].as_str().unwrap().starts_with(task), "{name}: {offer:#}");
        assert!(
            name == "checkpoint.md" || offer["remaining_steps"] == json!(["Fix the last row", "한글 headers"]),
            "{name}: {offer:#}"
        );
    }
}

#[test]
fn a_ledger_opens() {
    let world = world!();
    restore(&world, "ledger", "project/.omx/ledger");
    let listed = world.cli(&["ledger", "list", "--json"]).ok().json();
    let [open, answered] = [&listed["handoffs"][0], &listed["handoffs"][1]];
    assert_eq!((&open["content"], &open["open"]), (&json!("Carry on"), &json!(true)));
    assert_eq!(
        [&answered["action"], &answered["feedback"][0]["verdict"], &answered["feedback"][0]["comments"]],
        ["review", "request_changes", "It drops a row"]
    );
}

#[test]
fn a_config_opens() {
    let world = world!();
    restore(&world, "config.toml", "home/.config/handover-display/config.toml");
    let plan = world.cli(&["start", "--task", "Fix", "--dry-run", "--json"]).ok().json();
    assert_eq!(
        (&plan["backend"], &plan["commands"]),
        (&json!("artifact"), &json!({"mine": "my-agent --interactive --fast"}))
    );
}

#[test]
fn an_installation_can_be_undone() {
    let world = world!();
    restore(&world, "claude", "home/.claude");
    world.cli(&["uninstall", "claude"]).ok();
    assert_eq!(world.sh("cd \"$HOME/.claude\"; find . ! -type d").ok().text(), "./settings.json");
    assert_eq!(world.json_file("home/.claude/settings.json"), json!({"model": "opus"}));
}

//! What 0.1.0 stored.

use handover_display_tests::{system_tool, world};
use serde_json::json;

use super::samples::{STATE, handle_of, link_tab, pruned, restore, restore_run, text};

const RUN: &str = "project/.omx/artifacts/sample";

pub(super) fn a_run_and_its_record_open() -> Option<()> {
    let world = world!();
    let (dir, state) = restore_run(&world, "");
    let verb = |verb: &str, flags: &[&str]| world.cli(&[&[verb, "--run-dir", dir.to_str().unwrap()], flags].concat());

    let (saved, now) = (world.json_file(format!("{RUN}/report.json")), verb("status", &["--json"]).ok().json());
    assert_eq!(now["complete"], true);
    for key in ["ack_at", "ready_at", "surface", "command"] {
        assert_eq!(now["targets"]["critic"][key], saved["targets"]["critic"][key], "{key}");
    }
    let source = world.json_file(state.join("record.json"))["source"]["surface"].take();
    assert!(verb("close-current", &[]).ok().text().ends_with(source.as_str().unwrap()));
    assert!(verb("wait", &["--result", "critic"]).ok().stdout.contains("Import CSV files"));

    // The recorded profile and the brief's receipt still let a new receiver answer.
    std::fs::remove_file(dir.join("targets/critic/ready.json")).unwrap();
    let prompt = world.read(dir.join("target-prompts/critic.txt"));
    world.cli(&["demo-receiver", "--", &prompt]).ok();
    verb("validate", &[]).ok();
    restore(&world, "aborted.json", &format!("{RUN}/aborted.json"));
    assert_eq!(verb("validate", &[]).exits(1).json()["aborted"], true);
    Some(())
}

pub(super) fn a_tmux_handle_and_a_tabs_record_open() -> Option<()> {
    system_tool("tmux")?;
    let world = world!();
    let handle = handle_of(&world, &["new-session"], &["cat"]);
    world.cli(&["health", &handle]).ok();

    let nonce = text(&world, "tab/progress").split_whitespace().nth(3).unwrap().to_owned();
    let folder = format!("{STATE}/tabs/{nonce}");
    restore(&world, "tab", &folder);
    let mut record = world.json_file(format!("{folder}/tab.json"));
    record["surface"] = json!(handle);
    world.write(format!("{folder}/tab.json"), record.to_string());
    link_tab(&world, &nonce, "worker", &handle);
    assert_eq!(world.cli(&["health", "worker", "--json"]).exits(1).json(), json!({"state": "exited", "exit_code": 3}));
    assert_eq!(world.cli(&["list", "--json"]).ok().json()["tabs"][0]["title"], "Tests");
    Some(())
}

pub(super) fn notes_briefs_and_checkpoints_open() -> Option<()> {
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
    Some(())
}

pub(super) fn a_checkpoint_is_known_to_be_unedited() -> Option<()> {
    let world = world!();
    restore(&world, "checkpoints", "project/.omx/checkpoints");
    assert_eq!(pruned(&world), ["project/.omx/checkpoints/ae5a7bf1c9c44baf"]);
    Some(())
}

pub(super) fn a_ledger_opens() -> Option<()> {
    let world = world!();
    restore(&world, "ledger", "project/.omx/ledger");
    let listed = world.cli(&["ledger", "list", "--json"]).ok().json();
    let [open, answered] = [&listed["handoffs"][0], &listed["handoffs"][1]];
    assert_eq!((&open["content"], &open["open"]), (&json!("Carry on"), &json!(true)));
    assert_eq!(
        [&answered["action"], &answered["feedback"][0]["verdict"], &answered["feedback"][0]["comments"]],
        ["review", "request_changes", "It drops a row"]
    );
    Some(())
}

pub(super) fn a_config_opens() -> Option<()> {
    let world = world!();
    restore(&world, "config.toml", "home/.config/handover-display/config.toml");
    let plan = world.cli(&["start", "--task", "Fix", "--dry-run", "--json"]).ok().json();
    assert_eq!(
        (&plan["backend"], &plan["commands"]),
        (&json!("artifact"), &json!({"mine": "my-agent --interactive --fast"}))
    );
    Some(())
}

pub(super) fn an_installation_can_be_undone() -> Option<()> {
    let world = world!();
    restore(&world, "claude", "home/.claude");
    world.cli(&["uninstall", "claude"]).ok();
    assert_eq!(world.sh("cd \"$HOME/.claude\"; find . ! -type d").ok().text(), "./settings.json");
    assert_eq!(world.json_file("home/.claude/settings.json"), json!({"model": "opus"}));
    Some(())
}

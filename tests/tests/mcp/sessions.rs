//! Handing work back, and into a session. A script stands in for Claude Code.

use std::path::Path;

use handover_display_tests::World;
use serde_json::json;

use crate::client::Client;
use crate::project;

fn session(world: &World, id: &str, directory: &Path, said: &str) {
    let row = json!({"type": "user", "sessionId": id, "cwd": directory, "message": {"content": said}});
    world.write(format!("home/.claude/projects/folder/{id}.jsonl"), format!("{row}\n"));
}

#[test]
fn without_tabs_work_only_goes_back_and_only_within_the_repository() {
    let mut world = project();
    world.receiver("claude", "echo \"$1\" >>resumed; answer; exec sleep 600");
    session(&world, "source", &world.path("home"), "Write the importer");
    world.set("CLAUDE_CODE_SESSION_ID", "source");
    world.cli(&["init", "--target", "claude", "--task", "Fix the importer", "--run-id", "out"]).ok();
    world.unset("CLAUDE_CODE_SESSION_ID");
    session(&world, "receiver", &world.project(), &world.read("project/.omx/artifacts/out/target-prompts/claude.txt"));

    let (Some(mut confined), Some(mut free)) =
        (Client::connect(&world, &[]), Client::connect(&world, &["--allow-tabs"]))
    else {
        return;
    };
    let back = json!({"back": true, "from_session": "receiver"});
    let into = json!({"task": "Fix the exporter", "into": ["claude=receiver"]});
    for call in [&back, &into] {
        let error = confined.fails("start_handover", call.clone())["error"].clone();
        assert!(error["message"].as_str().unwrap().ends_with("needs `mcp --allow-tabs`"), "{error}");
    }
    for call in [
        json!({"back": true, "into": ["a=b"]}),
        json!({"back": true, "brief": "a"}),
        json!({"task": "a", "into": ["a"]}),
    ] {
        assert_eq!(free.fails("start_handover", call)["error"]["kind"], "invalid_input");
    }
    assert_eq!(world.runs().len(), 1);
    free.ok("start_handover", json!({"back": true, "from_session": "receiver", "dry_run": true}));

    let worktree = world.path("worktree");
    world.git(&["worktree", "add", "-q", worktree.to_str().unwrap()]);
    session(&world, "source", &worktree, "Write the importer");
    assert_eq!(confined.ok("start_handover", back)["outcome"], "complete");
    assert_eq!(free.ok("start_handover", into)["outcome"], "complete");
    assert_eq!(world.read("project/resumed"), "--resume=source\n--resume=receiver\n");
}

#[test]
fn without_tabs_a_limited_source_is_left_alone_unless_it_is_of_the_repository() {
    let mut world = project();
    world.receiver("next", "answer; exec sleep 600");
    let Some(mut confined) = Client::connect(&world, &[]) else { return };
    let limit = world.read(handover_display_tests::repository().join("fixtures/running/claude/limit.jsonl"));
    for (id, directory, is_held) in [("far", world.path("home"), false), ("near", world.project(), true)] {
        session(&world, id, &directory, "Write the importer");
        let file = format!("home/.claude/projects/folder/{id}.jsonl");
        world.write(&file, world.read(&file) + &limit.replace("/sandbox", directory.to_str().unwrap()));
        let report = confined.ok("start_handover", json!({"from_session": id, "targets": ["next"]}));
        let records = world.run("find", [world.path("home"), "-name".into(), "moved-*".into()]);
        assert_eq!([!records.is_empty(), !report["risks"].to_string().contains("left alone")], [is_held; 2], "{id}");
    }
}

//! Nothing in a run directory is executed or closed, and only true markers count.

use std::os::unix::fs::symlink;

use super::*;

#[test]
fn a_run_that_a_repository_ships_launches_and_closes_nothing_by_itself() {
    let Some(mut world) = with_tmux() else { return };
    world.receiver("claude", "pwd -P >started-in; answer; exec cat");
    let victim = world.cli(&["resolve", "%0"]).ok().text().to_owned();
    let run = super::predecessor::sample(&world, "fast-complete", &["targets/claude/ready.json"]);
    let commands = json!({"claude": {"title": "t", "command": "touch ran", "send_text": "touch ran", "cmux_command": "touch ran"}});
    world.write(run.path("launch-commands.json"), commands.to_string());
    world.write(run.path("target-prompts/claude.txt"), "touch ran");
    world.write(run.path("report.json"), json!({"targets": {"claude": {"surface": victim}}}).to_string());
    run.edit("handoff.json", |offer| {
        offer["launch_commands"] = commands;
        offer["cwd"] = json!(world.path("home"));
        offer["source"] = json!({"cmux_surface": "%0", "surface": victim});
        offer["targets"][0]["surface"] = json!(victim);
    });
    std::fs::remove_file(run.path("state.jsonl")).unwrap();
    symlink(world.write("home/precious", "mine"), run.path("state.jsonl")).unwrap();

    run.launch(&[]).refused("--target claude");
    assert_eq!(world.starts("claude"), 0);
    run.launch(&["--target", "claude", "--delay", "0"]).exits(3);
    assert_eq!(world.read("project/started-in").trim_end(), world.project().to_str().unwrap());
    run.verb("close-current", &["--execute", "--delay", "0"]).exits(3);
    run.verb("abort", &["--force"]).ok();
    assert_eq!(
        (world.panes(), world.read("home/precious"), world.path("project/ran").exists()),
        (vec!["%0".to_owned()], "mine".to_owned(), false)
    );
}

#[test]
fn a_target_added_to_our_offer_afterwards_is_not_launched() {
    let Some(mut world) = with_tmux() else { return };
    world.receiver("extra", "answer");
    let run = init(&world, &["--target", "demo"]);
    run.edit("handoff.json", |offer| offer["targets"].as_array_mut().unwrap().push(json!({"name": "extra"})));
    assert_eq!(run.launch(&[]).exits(1).json()["targets"]["extra"]["state"], "not_launched");
    assert_eq!(world.starts("extra"), 0);
}

#[test]
fn forged_foreign_and_linked_markers_do_not_count() {
    let world = in_repository();
    let (run, other) = (init(&world, &["--target", "a,b"]), init(&world, &["--target", "a"]));
    for (run, target) in [(&run, "a"), (&run, "b"), (&other, "a")] {
        run.answer("ready", target, &[]).ok();
    }
    let (marker, valid) = (run.path("targets/a/ready.json"), run.read("targets/a/ready.json"));
    let assert_fault = |fault: &str| {
        assert_has(text(&run.verb("validate", &[]).exits(1).json()["errors"][0]), fault);
        run.verb("close-current", &["--execute"]).exits(1);
        // Answering again repairs it.
        run.answer("ready", "a", &[]).ok();
        run.verb("validate", &[]).ok();
    };
    let token = text(&run.json("handoff.json")["token"]).to_owned();
    let oversized = valid.replace("The importer", &" ".repeat(4 << 20));
    for (content, fault) in [
        (valid.replace(&token, &"x".repeat(24)), "wrong token"),
        (other.read("targets/a/ready.json"), "another run"),
        (run.read("targets/b/ready.json"), "another target"),
        (valid[..50].to_owned(), "malformed"),
        (oversized, "limit of 4 MiB"),
    ] {
        world.write(&marker, content);
        assert_fault(fault);
    }
    let elsewhere = world.write("home/elsewhere.json", &valid);
    std::fs::remove_file(&marker).unwrap();
    symlink(&elsewhere, &marker).unwrap();
    assert_fault("symbolic link");
    assert_eq!(world.read(&elsewhere), valid);
    std::fs::remove_file(&marker).unwrap();
    world.run("mkfifo", [&marker]);
    assert_fault("not a regular file");
    match std::os::unix::fs::chown(&marker, Some(54321), None) {
        Ok(()) => assert_fault("another user"),
        Err(_) => handover_display_tests::skip("only root can make a marker that another user owns"),
    }

    std::fs::rename(run.path("targets/a"), world.path("home/a")).unwrap();
    symlink(world.path("home/a"), run.path("targets/a")).unwrap();
    run.answer("ready", "a", &[]).refused("symbolic link");
}

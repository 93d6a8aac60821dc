//! Nothing in a run directory is executed or closed.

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

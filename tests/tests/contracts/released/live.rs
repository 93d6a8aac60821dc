//! A receiver that 0.1.0 started, and that still runs after an upgrade.

use std::io::Write;

use handover_display_tests::{Ran, World, system_tool, wait_until, world};
use serde_json::json;

use super::samples::{STATE, digest, handle_of, link_tab, restore, restore_run};

const RUN: &str = ".omx/artifacts/live";

/// Restores the run and its records, and has the release's launch script follow the release's orders in pane `%1`.
/// The source is `%0`.
fn started_by_the_release() -> Option<World> {
    system_tool("tmux").and(system_tool("bash"))?;
    let mut world = world!();
    world.write("home/.bashrc", "trap 'touch ~/hook; while [ -e ~/.bashrc ]; do sleep 0.1; done' EXIT");
    world.receiver("agent", "until [ -e go ]; do sleep 0.02; done; answer; until [ -e leave ]; do sleep 0.02; done");
    let (_, state) = restore_run(&world, "live/");
    restore(&world, "live/tab", "sample");
    let orders = world.read("sample/orders");
    let tab = world.path(STATE).join("tabs").join(orders.lines().last().unwrap());
    world.write(tab.join("launch.sh"), world.read("sample/launch.sh"));
    world.run("mkfifo", [tab.join("gate")]);
    let mut gate = std::fs::File::options().read(true).write(true).open(tab.join("gate")).unwrap();
    let source = handle_of(&world, &["new-session", "-s", "handover"], &["cat"]);
    let receiver = handle_of(&world, &["new-window"], &["/bin/sh", tab.join("launch.sh").to_str().unwrap()]);

    let (name, state) = (format!("handover:{}:agent", state.file_name().unwrap().display()), state.display());
    let edit = |path: &str, pointer: &str, value| {
        let mut file = world.json_file(path);
        *file.pointer_mut(pointer).unwrap() = value;
        world.write(path, file.to_string());
    };
    edit(&format!("{state}/record.json"), "/source/surface", json!(source));
    edit(&format!("{state}/receiver-agent.json"), "/place/surface", json!(receiver));
    let now = std::time::UNIX_EPOCH.elapsed().unwrap().as_millis() as u64;
    for (key, value) in [("/surface", json!(receiver)), ("/name", json!(name)), ("/opened_at_ms", json!(now))] {
        edit("sample/tab.json", key, value);
    }
    world.write(tab.join("tab.json"), world.read("sample/tab.json"));
    link_tab(&world, tab.file_name().unwrap().to_str().unwrap(), &name, &receiver);
    gate.write_all(orders.as_bytes()).unwrap();
    wait_until("the receiver", || world.starts("agent") == 1);
    Some(world)
}

fn verb(world: &World, project: &str, words: &[&str]) -> Ran {
    world.cli(&[words, &["--json", "--run-dir", world.path(project).join(RUN).to_str().unwrap()]].concat())
}

pub(super) fn a_live_receiver_is_adopted_and_its_source_closes_only_while_it_runs() -> Option<()> {
    for dies in [true, false] {
        let world = started_by_the_release()?;
        assert_eq!(
            verb(&world, "project", &["launch", "--no-wait"]).ok().json()["targets"]["agent"]["state"],
            "running"
        );
        world.write("project/go", "");
        verb(&world, "project", &["launch"]).ok();
        // The release's `ready` named no process.
        let marker = format!("project/{RUN}/targets/agent/ready.json");
        let mut ready = world.json_file(&marker);
        ready.as_object_mut().unwrap().remove("answered_by").unwrap();
        world.write(&marker, ready.to_string());
        if dies {
            world.write("project/leave", "");
            wait_until("the exit hook", || world.path("home/hook").exists());
        }
        verb(&world, "project", &["close-current", "--execute", "--delay", "0"]).exits(if dies { 3 } else { 0 });
        assert_eq!((world.panes().len(), world.starts("agent")), (if dies { 2 } else { 1 }, 1));
    }
    Some(())
}

pub(super) fn a_live_receiver_is_found_after_a_rename_and_not_from_a_copy() -> Option<()> {
    let world = started_by_the_release()?;
    // File times are coarser than the steps of this test.
    let changed = |path: &str| world.write(path, "").metadata().unwrap().modified().unwrap();
    let recorded = changed("tmp/before");
    wait_until("a later file time", || changed("tmp/after") > recorded);
    world.sh("cd .. && cp -R project copy && mv project renamed && mkdir project").ok();

    verb(&world, "copy", &["abort", "--force"]).ok();
    assert_eq!(verb(&world, "renamed", &["launch", "--no-wait"]).ok().json()["targets"]["agent"]["state"], "running");
    assert_eq!(world.panes(), ["%0", "%1"]);
    verb(&world, "renamed", &["abort"]).ok();
    assert_eq!(world.panes(), ["%0"]);
    Some(())
}

pub(super) fn the_same_start_goes_on_with_a_live_receiver() -> Option<()> {
    let world = started_by_the_release()?;
    let (dir, source) = (world.project().join(RUN), world.cli(&["resolve", "%0"]).ok().text().to_owned());
    let brief = concat!(
        r#"{"task":"Import CSV files","success_criteria":[],"completed_steps":[],"remaining_steps":[],"#,
        r#""decisions":[],"artifacts":[],"risks":[],"notes":[]}"#
    );
    let (targets, source) = (r#"["agent"],[{"name":"agent","status":"offered"}]"#, json!([source, "", false]));
    let place = json!([world.project(), dir.parent(), null]);
    let pointer = digest(&format!(r#"[{brief},{targets},"fast",{source},{place}]"#), 32);
    world.write(format!("{STATE}/briefs/{pointer}"), dir.to_str().unwrap());

    let start = ["start", "--task", "Import CSV files", "--target", "agent", "--source-surface", "%0"];
    let report = world.cli(&[&start[..], &["--no-wait", "--json"]].concat()).ok().json();
    assert_eq!((&report["run_dir"], world.panes().len()), (&json!(dir), 2));
    Some(())
}

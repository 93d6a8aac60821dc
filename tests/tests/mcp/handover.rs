//! Handovers on real tmux.

use handover_display_tests::{World, wait_until};
use serde_json::{Value, json};

use crate::client::Client;
use crate::project;

fn receipt(world: &World, run_dir: &str) -> String {
    let brief = world.read(format!("{run_dir}/handoff.md"));
    brief.lines().last().unwrap().strip_prefix("Receipt: ").unwrap().to_owned()
}

#[test]
fn a_handover_reports_its_progress_and_gives_the_report_of_the_verb() {
    let world = project();
    let Some(mut client) = Client::connect(&world, &[]) else { return };
    let mut start =
        json!({"task": "Fix the importer", "remaining": ["Test 빈 files"], "targets": ["demo"], "dry_run": true});
    assert_eq!(client.ok("start_handover", start.clone())["backend"], "tmux");
    assert!(world.runs().is_empty());

    start["dry_run"] = false.into();
    let call = client.begin("start_handover", start);
    assert_eq!(client.document(call, false)["outcome"], "complete");
    let run_dir = world.run_dir();
    assert_eq!(client.progress(call, "run: "), format!("run: {run_dir}"));
    client.progress(call, "starting demo");
    assert!(client.steps(call).is_sorted_by(|a, b| a < b));
    assert!(world.read(format!("{run_dir}/handoff.md")).contains("Test 빈 files"));

    let status = world.cli(&["status", "--json", "--run-dir", &run_dir]).ok().json();
    assert_eq!(client.ok("inspect_handover", json!({"run_dir": run_dir})), status);
    assert_eq!(client.ok("inspect_handover", json!({"run_dir": "last"})), status);
    let with_model = json!({"task": "Fix", "targets": ["claude"], "models": ["opus"], "dry_run": true});
    assert!(client.ok("start_handover", with_model)["commands"]["claude"].as_str().unwrap().ends_with("--model=opus"));
    assert_eq!(client.ok("inspect_handover", json!({}))["runs"][0]["run_dir"], run_dir);
}

#[test]
fn a_cancelled_handover_leaves_its_receiver_and_is_continued() {
    let mut world = project();
    world.receiver("slow", "await go; answer; exec sleep 600");
    let Some(mut client) = Client::connect(&world, &[]) else { return };
    let call = client.begin("start_handover", json!({"task": "Fix the importer", "targets": ["slow"]}));
    client.progress(call, "starting slow");
    wait_until("the receiver's start", || world.starts("slow") == 1);
    let run = json!({"run_dir": world.run_dir()});
    // Other calls go on meanwhile, and the first holds the run.
    assert_eq!(client.ok("inspect_handover", run.clone())["complete"], false);
    assert_eq!(client.fails("continue_handover", run.clone())["error"]["kind"], "conflict");

    client.cancel(call);
    let launch = ["launch", "--no-wait", "--run-dir", &world.run_dir()];
    wait_until("the run to be released", || world.cli(&launch).code == 0);
    world.write("project/go", "");
    let tail = json!({"run_dir": world.run_dir().rsplit('-').next()});
    assert_eq!(client.ok("continue_handover", tail)["outcome"], "complete");
    assert_eq!(world.starts("slow"), 1);
}

#[test]
fn a_client_that_dies_releases_the_run() {
    let mut world = project();
    world.receiver("slow", "exec sleep 600");
    let Some(mut client) = Client::connect(&world, &[]) else { return };
    client.begin("start_handover", json!({"task": "Fix the importer", "targets": ["slow"]}));
    wait_until("the receiver's start", || world.starts("slow") == 1);
    drop(client);
    let launch = ["launch", "--no-wait", "--run-dir", &world.run_dir()];
    wait_until("the run to be released", || world.cli(&launch).code == 0);
    assert_eq!(world.starts("slow"), 1);
}

#[test]
fn a_receiver_that_exits_is_an_error_with_its_screen() {
    let mut world = project();
    world.receiver("broken", "echo no licence; exit 7");
    let Some(mut client) = Client::connect(&world, &[]) else { return };
    let report = client.fails("start_handover", json!({"task": "Fix the importer", "targets": ["broken"]}));
    assert!(report["targets"]["broken"]["screen"].as_str().unwrap().contains("no licence"), "{report}");
}

#[test]
fn a_receiver_answers_either_handshake_with_one_call() {
    let mut world = project();
    world.receiver("mute", "exec sleep 600");
    let Some(mut client) = Client::connect(&world, &[]) else { return };
    for verified in [false, true] {
        let start = json!({"task": "Fix the importer", "targets": ["mute"], "verified": verified, "new": true});
        let call = client.begin("start_handover", start);
        let run_dir = client.progress(call, "run: ").replacen("run: ", "", 1);
        client.progress(call, "mute is ");
        let answer = |receipt: &str| -> Value {
            json!({"run_dir": run_dir, "target": "mute", "receipt": receipt, "summary": "It drops rows", "next_action": "Add a test"})
        };
        client.refused("answer_handover", answer("wrong"), "receipt");
        assert_eq!(client.ok("answer_handover", answer(&receipt(&world, &run_dir)))["ready"], true);
        let report = client.document(call, false);
        assert_eq!((&report["outcome"], &report["source_confirmed"]), (&json!("complete"), &json!(verified)));
    }
}

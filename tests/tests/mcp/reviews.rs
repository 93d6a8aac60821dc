//! The tools for reviews, on `demo` receivers.

use serde_json::json;

use crate::client::Client;
use crate::project;

#[test]
fn a_review_returns_its_findings_and_a_loop_goes_on_in_a_tab() {
    let world = project();
    let Some(mut client) = Client::connect(&world, &[]) else { return };
    let ask = json!({"by": "demo", "backend": "tmux"});
    client.refused("request_review", ask.clone(), "nothing to review");
    world.write("project/import.rs", "one");
    let review = client.ok("request_review", ask.clone());
    assert_eq!([&review["outcome"], &review["findings"]], ["not_approved", "The demo asks for changes once\n"]);

    let mut finish = json!({"run_dir": review["run_dir"], "target": "demo", "summary": "As I said"});
    client.refused("finish_part", finish.clone(), "must give a verdict");
    finish["verdict"] = json!("request_changes");
    assert_eq!(client.ok("finish_part", finish)["reused"], true);
    world.write("project/import.rs", "two");
    assert_eq!(client.ok("request_review", ask)["verdict"], "approve");

    let start = json!({"task": "Fix", "targets": ["a=demo", "b=demo"], "assign": ["b=reviewer"], "rounds": 2, "backend": "tmux"});
    let report = client.ok("start_handover", start);
    assert!(report["outcome"] == "in_review" && report["board"].is_string(), "{report}");
    assert_eq!(client.ok("wait_for_done", json!({"run_dir": report["run_dir"]}))["verdict"], "approve");
}

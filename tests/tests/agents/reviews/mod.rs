//! Claude Code and Codex review each other, under their default permissions and Codex's sandbox.

mod asked;
mod desk;
mod loops;
mod model;
mod setbacks;

use serde_json::{Value, json};

/// Asserts that `judges` asked for changes in the first round, and approved the present tree in the second.
#[track_caller]
fn assert_approved_in_the_second_round(report: &Value, judges: &[&str]) {
    let all = |verdict: &str| Value::from_iter(judges.iter().map(|judge| (*judge, verdict)));
    let verdicts: Vec<_> = report["rounds"].as_array().unwrap().iter().map(|round| round["verdicts"].clone()).collect();
    assert_eq!(verdicts, [all("request_changes"), all("approve")], "{report:#}");
    let ending = [&report["outcome"], &report["verdict"], &report["risks"]];
    assert_eq!(ending, [&json!("complete"), &json!("approve"), &json!([])], "{report:#}");
}

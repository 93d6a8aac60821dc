//! A test binary of its own, so that the peak memory is this test's.

use std::fs::File;
use std::io::{BufWriter, Write};

use handover_agents::checkpoint::{Checkpoint, CheckpointOptions};
use handover_agents::sessions::Session;
use handover_display_testkit::Sandbox;
use nix::sys::resource::{UsageWho, getrusage};
use serde_json::json;

/// In bytes. On Linux, `getrusage` starts from the peak of the process that ran this one.
fn peak_memory() -> Option<i64> {
    if cfg!(target_os = "macos") {
        return Some(getrusage(UsageWho::RUSAGE_SELF).ok()?.max_rss());
    }
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    Some(status.split_once("VmHWM:")?.1.split_whitespace().next()?.parse::<i64>().ok()? * 1024)
}

#[test]
fn five_hundred_megabytes_are_read_in_under_fifty() {
    let sandbox = Sandbox::new();
    let path = sandbox.path("large.jsonl");
    let mut file = BufWriter::new(File::create(&path).unwrap());
    let link = |id: usize, kind: &str| format!(r#"{{"uuid":"{id}","parentUuid":"{}","type":"{kind}""#, id - 1);

    // The goal shares a line of 100 MB with an image.
    write!(file, r#"{},"message":{{"content":[{{"type":"image","data":""#, link(1, "user")).unwrap();
    let pixels = "A".repeat(1_000_000);
    (0..100).for_each(|_| file.write_all(pixels.as_bytes()).unwrap());
    writeln!(file, r#""}},{{"type":"text","text":"Match this picture"}}]}}}}"#).unwrap();
    let output = json!("some words of output ".repeat(2_000)).to_string();
    for turn in 1..=10_000 {
        let call = json!({"type": "tool_use", "id": "x", "name": "Bash", "input": {"command": format!("step {turn}")}});
        writeln!(file, r#"{},"message":{{"content":[{call}]}}}}"#, link(2 * turn, "assistant")).unwrap();
        let result = format!(r#"{{"type":"tool_result","tool_use_id":"x","is_error":true,"content":{output}}}"#);
        writeln!(file, r#"{},"message":{{"content":[{result}]}}}}"#, link(2 * turn + 1, "user")).unwrap();
    }
    drop(file);
    assert!(path.metadata().unwrap().len() > 500_000_000);

    let session = Session::from_transcript(&path, &sandbox.project(), &sandbox.vars()).unwrap();
    let brief = Checkpoint::read(&session, &sandbox.vars(), &CheckpointOptions::default()).unwrap().brief;
    assert_eq!(brief.task, "Match this picture");
    assert_eq!(brief.current_state.last().unwrap(), "Ran `step 10000`, which failed");
    let peak = peak_memory().unwrap();
    assert!(peak < 50_000_000, "{peak} bytes");
}

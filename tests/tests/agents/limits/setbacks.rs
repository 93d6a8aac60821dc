//! Successors that cannot take the work, and watchers that are killed.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;
use std::time::Duration;

use serde_json::{Value, json};

use super::quota::{MOVED, SPENT_MODEL, Seat, heard, risk_of_source, runs, scene};
use super::watcher::{Watcher, says};
use crate::scene::Scene;

#[test]
fn work_stays_with_its_source_until_one_successor_has_it() {
    let Some(mut scene) = scene() else { return };
    scene.world.set("HANDOVER_CODEX_ARGS", format!("--model {SPENT_MODEL}"));
    scene.world.set("HANDOVER_BROKEN_COMMAND", "false");
    let project = scene.world.project();
    let [source] = Seat::open(&scene, [(&project, &["claude"])]);
    source.run_out("file", 3600);

    nobody_is_free(&scene, &source);
    killed_again_and_again(&scene, &source);
    over_mcp(&scene, &source);
    from_its_input_box(&scene, &source);
}

fn outcomes(scene: &Scene) -> Vec<Value> {
    runs(scene, &scene.world.project()).iter().map(|report| report["outcome"].clone()).collect()
}

/// One successor exits, and the other is limited from its first prompt on.
fn nobody_is_free(scene: &Scene, source: &Seat<'_>) {
    let watch = || [Watcher::start(scene, &scene.world.project(), "broken,codex,claude")];
    let first = watch();
    says(&first, source, "on_limit", "no_target");
    assert_eq!(first[0].deeds(source), ["handing_over", "given_up", "handing_over", "given_up", "no_target"]);
    says(&first, source, "detail", "codex is at its usage limit too");
    let flag = ["display", "-p", "-t", &source.pane, "#{window_bell_flag}"];
    scene.wait_until("the mark on its tab", || scene.world.tmux(&flag) == "1");
    drop(first);

    // That Codex is closed by now, and its reset has not come.
    scene.wait_until("Codex's end", || scene.report(0, &["agents", "--json"])["agents"].as_array().unwrap().len() == 1);
    scene.call(&["prune", "--older-than", "0", "--out-root", "elsewhere"]).ok();
    let second = watch();
    says(&second, source, "on_limit", "no_target");
    assert_eq!(second[0].deeds(source), ["no_target"]);
    assert_eq!(outcomes(scene), ["aborted", "aborted"]);
    assert_eq!((heard(scene, "file", MOVED).len(), is_held(scene, source)), (0, false));
}

/// Each pair of watchers gets a little further than the one before.
fn killed_again_and_again(scene: &Scene, source: &Seat<'_>) {
    let pair = || [(); 2].map(|()| Watcher::start(scene, &scene.world.project(), "demo"));
    let lifetimes = (0..80).map(|round| Duration::from_millis(20).mul_f64(1.07_f64.powi(round)));
    for lifetime in lifetimes.take_while(|_| heard(scene, "file", MOVED).is_empty()) {
        let _watchers = pair();
        std::thread::sleep(lifetime);
    }
    let _watchers = pair();
    let is_named = |report: &Value| report["risks"].to_string().contains("the source, ");
    scene.wait_until("the handover", || runs(scene, &scene.world.project()).iter().any(is_named));
    assert_eq!(outcomes(scene), ["aborted", "aborted", "complete"]);
    scene.pane_of("demo");
    scene.wait_until("the notice", || !heard(scene, "file", MOVED).is_empty());
    assert_eq!((heard(scene, "file", MOVED).len(), is_held(scene, source)), (1, true));
}

fn over_mcp(scene: &Scene, source: &Seat<'_>) {
    let mut command = scene.world.command(&scene.helper);
    let mut server = command.arg("mcp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut input, output) = (server.stdin.take().unwrap(), BufReader::new(server.stdout.take().unwrap()));
    let mut replies = output.lines().map(|line| serde_json::from_str::<Value>(&line.unwrap()).unwrap());
    let mut call = |id: u32, method: &str, params: Value| {
        writeln!(input, "{}", json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params})).unwrap();
        replies.find(|reply| reply["id"] == id).unwrap()["result"].take()
    };
    let client = json!({"name": "test", "version": "1"});
    call(1, "initialize", json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}));
    let arguments = json!({"from_session": source.session, "targets": ["second=demo"]});
    let result = call(2, "tools/call", json!({"name": "start_handover", "arguments": arguments}));
    drop(input);
    server.wait().unwrap();
    let report: Value = serde_json::from_str(result["content"][0]["text"].as_str().unwrap()).unwrap();
    assert!(risk_of_source(&report).contains("was told where the work went"));
    scene.wait_until("the notice", || heard(scene, "file", &format!("{MOVED}second")).len() == 1);

    // The work is the source's again once no run has it.
    let complete = runs(scene, &scene.world.project()).into_iter().filter(|report| report["outcome"] == "complete");
    let abort = |report: Value| {
        scene.call(&["abort", "--force", "--run-dir", report["run_dir"].as_str().unwrap()]).ok();
        is_held(scene, source)
    };
    assert_eq!(complete.map(abort).collect::<Vec<_>>(), [true, false]);
}

/// The command's output goes to the model too, and is no request.
fn from_its_input_box(scene: &Scene, source: &Seat<'_>) {
    scene.keys(&source.pane, &["-l", "!"]);
    source.prompt(&scene.command_line(&["start", "--from-session", "last", "--target", "third=demo"]));
    scene.wait_until("the notice", || !heard(scene, "file", &format!("{MOVED}third")).is_empty());
    scene.call(&["wait", "--agent", &source.session, "--until", "limited"]).ok();
    assert!(is_held(scene, source));
}

/// Whether our hook would stop Claude Code's own continuation.
fn is_held(scene: &Scene, source: &Seat<'_>) -> bool {
    let prompt =
        "Your claude.ai usage limit has reset. Continue the task you were working on when the limit was reached";
    scene.world.write("event", json!({"session_id": source.session, "prompt": prompt}).to_string());
    let hook = format!("{} <../event", scene.command_line(&["hook", "--agent=claude"]));
    scene.world.sh(&hook).ok().stdout.contains(r#""decision":"block""#)
}

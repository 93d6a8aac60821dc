//! A holder outlives an upgrade. Here its recorded answers are played back to the commands that got them.

use std::io::Write;
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::Path;
use std::process::{Child, Stdio};
use std::sync::mpsc::{Receiver, channel};

use handover_display_tests::holders::{frame, read_frame};
use handover_display_tests::{system_tool, wait_for_screen, world};
use handover_sys::process::ProcessId;
use serde_json::{Value, json};

use super::samples::{parts_of, spell, text};

pub(super) fn an_older_holder_is_understood() -> Option<()> {
    system_tool("tmux")?;
    let world = world!();
    // It stands for the holder's process, and ends with its input.
    let process = world.command("cat").stdin(Stdio::piped()).spawn().unwrap();
    let (holder, [folder, id, proof]) = (ProcessId::of(process.id()).unwrap(), parts_of(&world, "terminal"));
    let (pid, started) = proof.split_once('.').unwrap();
    let recorded = json!(ProcessId::new(pid.parse().unwrap(), started)).to_string();
    let steps = text(&world, "0.2.0/holder.jsonl").replace(&recorded, &json!(holder).to_string());

    std::fs::create_dir_all(&folder).unwrap();
    let (listener, (next_step, step)) = (UnixListener::bind(Path::new(&folder).join(&id)).unwrap(), channel());
    std::thread::spawn(move || play_back(&listener, &step, process));
    let tab = spell("terminal", [folder, id, format!("{}.{}", holder.pid(), holder.started())]);
    for step in steps.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()) {
        next_step.send(step["exchanges"].as_array().unwrap().clone()).unwrap();
        let words: Vec<_> = step["command"].as_array().unwrap().iter().map(|word| word.as_str().unwrap()).collect();
        if words == ["attach"] {
            world.tmux(&["new-session", "-d", &format!("handover-display attach {tab}; echo exit $?; cat")]);
            let screen = || world.tmux(&["capture-pane", "-p", "-S", "-"]);
            wait_for_screen("the snapshot and the end", screen, |it| it.contains("got one") && it.contains("exit 0"));
            continue;
        }
        let printed = world.cli(&[&[words[0], &tab, "--json"], &words[1..]].concat()).ok().json();
        step["printed"].as_object().unwrap().iter().for_each(|(key, it)| assert_eq!(&printed[key], it, "{words:?}"));
    }
    Some(())
}

/// Gives each call the answer that it got in the latest step. What that holder was never asked, it does not know.
fn play_back(listener: &UnixListener, steps: &Receiver<Vec<Value>>, mut process: Child) {
    let mut exchanges = Vec::new();
    for mut stream in listener.incoming().flatten() {
        exchanges = steps.try_iter().last().unwrap_or(exchanges);
        let Some((_, call)) = read_frame(&mut stream) else { continue };
        let call: Value = serde_json::from_slice(&call).unwrap();
        let like_it: Vec<_> = (0..exchanges.len()).filter(|at| is_like(&call, &exchanges[*at]["call"])).collect();
        let exchange = match like_it[..] {
            [] => json!({"frames": [{"error": {"kind": "unsupported", "message": format!("not recorded: {call}")}}]}),
            // The last answer stands for any further call.
            [only] => exchanges[only].clone(),
            [first, ..] => exchanges.remove(first),
        };
        exchange["frames"].as_array().unwrap().iter().for_each(|recorded| send(&mut stream, recorded));
        if call["request"]["do"] == "close" {
            process.wait().unwrap();
        }
    }
}

/// A viewer's values are its own, so only their keys are compared.
fn is_like(call: &Value, recorded: &Value) -> bool {
    let mut keys = recorded["request"].as_object().unwrap().iter();
    let is_viewer = recorded["request"]["do"] == "attach";
    ["protocol", "holder"].iter().all(|key| call[key] == recorded[key])
        && keys.all(|(key, value)| call["request"].get(key).is_some_and(|own| own == value || is_viewer && key != "do"))
}

fn send(stream: &mut UnixStream, recorded: &Value) {
    let json = || frame(b'J', recorded.to_string().as_bytes());
    let _ = stream.write_all(&recorded.as_str().map_or_else(json, |bytes| frame(b'B', bytes.as_bytes())));
}

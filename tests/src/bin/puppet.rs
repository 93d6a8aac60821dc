//! A stand-in for an agent, whose turns a test ends. It has the records and the channel of `demo`.
//!
//! `puppet NAME PROMPT` says READY. It adds each text that it is given to `~/NAME.heard`, as a line of JSON, and ends
//! its first N turns once `~/NAME.turns` holds N or more. After its READY it runs the shell script `~/NAME.runs`.

#![allow(clippy::unwrap_used)]

use std::fs::{self, OpenOptions};
use std::io::Write;
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use handover_agents::demo::Desk;
use handover_sys::Poll;

fn main() {
    let (name, prompt) = (std::env::args().nth(1).unwrap(), std::env::args().next_back().unwrap());
    let file = |kind: &str| PathBuf::from(std::env::var_os("HOME").unwrap()).join(format!("{name}.{kind}"));
    let mut desk = Desk::open(&std::env::vars_os().collect()).unwrap();
    let hear = |text: &str| {
        let mut heard = OpenOptions::new().append(true).create(true).open(file("heard")).unwrap();
        heard.write_all(format!("{}\n", serde_json::json!(text)).as_bytes()).unwrap();
    };
    let work = |turn: u32| {
        let may_end = || fs::read_to_string(file("turns")).is_ok_and(|it| it.parse().is_ok_and(|most| turn <= most));
        let poll = Poll::within(Duration::from_secs(600));
        while !may_end() && poll.again_blocking() {}
    };

    hear(&prompt);
    // Without the lines on its role, the demo is given no part to finish.
    let handshake: Vec<_> = prompt.lines().take_while(|line| !line.starts_with("Your role is")).collect();
    let answer = ["demo-receiver", "--", &handshake.join("\n")];
    assert!(Command::new("handover-display").args(answer).output().unwrap().status.success());
    if file("runs").exists() {
        Command::new("/bin/sh").arg(file("runs")).status().unwrap();
    }
    work(1);
    for turn in 2.. {
        let letter = desk.next_letter().unwrap();
        hear(&letter.text);
        work(turn);
        desk.answer(&letter, "That is all.").unwrap();
    }
}

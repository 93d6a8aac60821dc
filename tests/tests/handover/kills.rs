//! The coordinator can be killed at any moment.

use std::time::Instant;

use super::*;

const TARGETS: [&str; 2] = ["one", "two"];

/// Kills `launch` 50 times, at seeded moments spread over the time that a whole one takes.
fn survive_kills(seed: u64, handshake: &str) {
    let Some(mut world) = with_tmux() else { return };
    world.tmux(&["set-option", "-g", "remain-on-exit", "on"]);
    TARGETS.iter().for_each(|name| world.receiver(name, "answer; exec cat"));
    let new_run = || init(&world, &["--target", "one,two", "--handshake", handshake, "--require-receipt"]);
    let (mut random, mut killed, mut rounds) = (fastrand::Rng::with_seed(seed), 0, 0);
    let mut span = None;
    while killed < 50 {
        let run = new_run();
        let (begun, mut coordinator) = (Instant::now(), world.spawn(&["launch", "--run-dir", &run]));
        match span {
            None => span = Some((coordinator.wait().unwrap(), begun.elapsed()).1),
            Some(whole) => {
                // The pause is the experiment: it picks the moment of the kill.
                std::thread::sleep(whole.mul_f64(random.f64()));
                coordinator.kill().unwrap();
                match coordinator.wait().unwrap().code() {
                    None => killed += 1,
                    Some(_) => span = Some(whole.mul_f64(0.9)),
                }
            }
        }
        rounds += 1;
        let context = format!("seed {seed}, round {rounds}");
        let report = run.launch(&["--timeout", "60"]).ok().json();
        assert_eq!(TARGETS.map(|name| world.starts(name)), [rounds; 2], "{context}: {report:#}");
        for name in TARGETS {
            world.cli(&["health", text(&report["targets"][name]["surface"])]).ok();
        }
        wait_until(&format!("no stray tab ({context})"), || world.panes().len() == 1 + TARGETS.len());
        run.verb("abort", &["--force"]).ok();
    }
    world.cli(&["prune", "--older-than", "0"]).ok();
    assert_eq!((world.panes(), TARGETS.map(|name| world.starts(name))), (vec!["%0".to_owned()], [rounds; 2]));
    assert_eq!(world.sh("find .omx \"$HOME/.local/state\" ! -type d").ok().stdout, "");
}

#[test]
fn fast_handshake_first_seed() {
    survive_kills(1, "fast");
}

#[test]
fn fast_handshake_second_seed() {
    survive_kills(2, "fast");
}

#[test]
fn verified_handshake_first_seed() {
    survive_kills(3, "verified");
}

#[test]
fn verified_handshake_second_seed() {
    survive_kills(4, "verified");
}

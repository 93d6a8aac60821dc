//! The soak: handovers, reviews and messages side by side, with faults, judged from outside. See docs/testing.md.

#![allow(clippy::unwrap_used, clippy::panic, clippy::print_stdout)]

mod batch;
mod broken;
mod demos;
mod handovers;
mod hosts;
mod messages;
mod plan;
mod processes;
mod reviews;
mod tabs;
mod tally;
mod trial;

use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;

use batch::Batch;
use hosts::Host;
use plan::Plan;
use tally::Tally;

fn setting(name: &str, default: u64) -> u64 {
    let value = std::env::var(name).ok();
    value.map_or(default, |value| value.parse().unwrap_or_else(|_| panic!("{name} must be a whole number")))
}

/// Runs `short` batches on the host, or its share of `SOAK_BATCHES`: one in `share`.
fn soak<H: Host>(short: u64, share: u64) {
    let Some(has_small_disks) = processes::in_namespaces() else { return };
    let (seed, began) = (setting("SOAK_SEED", 1), Instant::now());
    let batches = setting("SOAK_BATCHES", short * share).div_ceil(share);
    let total = in_batches::<H>(seed, batches, has_small_disks);
    println!("\n{}, seed {seed}, {:.0?}\n{total}", H::NAME, began.elapsed());
    add_to_table(&total.table_row(H::NAME, began.elapsed().as_secs()));
    assert!(total.is_clean(), "every counter must be zero");
    // A product that gave up at any fault would break no rule. One batch alone may rightly come to nothing.
    for (begun, done) in [("handovers", "complete"), ("reviews", "approved"), ("messages", "heard")] {
        assert!(batches == 1 || total.seen(done) * 4 >= total.seen(begun), "too few {begun} were {done}");
    }
}

fn in_batches<H: Host>(first_seed: u64, batches: u64, has_small_disks: bool) -> Tally {
    let (next, total) = (AtomicU64::new(0), Mutex::new(Tally::default()));
    let lane = || {
        // Batch 1 of the seed 7 is batch 0 of the seed 8, so any one can be run again alone.
        while let Some(number) = Some(next.fetch_add(1, Ordering::Relaxed)).filter(|number| *number < batches) {
            let seed = first_seed.wrapping_add(number);
            let Some(batch) = Batch::<H>::new(seed, None) else { return };
            let tally = batch.run(&Plan::of::<H>(seed, has_small_disks));
            total.lock().unwrap().add(tally);
        }
    };
    let lanes = if H::IS_SLOW { 1 } else { setting("SOAK_SERVERS", 2) };
    std::thread::scope(|scope| (0..lanes).for_each(|_| drop(scope.spawn(lane))));
    total.into_inner().unwrap()
}

/// Each host's soak is a process of its own, so `scripts/soak` names a file in which their rows meet.
fn add_to_table(row: &str) {
    let Some(file) = std::env::var_os("SOAK_TABLE") else { return };
    let table = std::fs::read_to_string(&file).ok().filter(|table| !table.is_empty());
    std::fs::write(file, table.unwrap_or_else(Tally::table_head) + row).unwrap();
}

#[test]
fn on_tmux() {
    soak::<hosts::Tmux>(7, 1);
}

#[test]
fn on_terminal() {
    soak::<hosts::Terminal>(4, 1);
}

#[test]
fn on_zellij() {
    soak::<hosts::Zellij>(1, 25);
}

#[test]
fn on_cmux_tui() {
    soak::<hosts::CmuxTui>(2, 10);
}

#[test]
fn on_the_cmux_stand_in() {
    soak::<hosts::Cmux>(2, 25);
}

#[test]
fn on_the_purplemux_stand_in() {
    soak::<hosts::Purplemux>(2, 25);
}

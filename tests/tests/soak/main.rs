//! The soak: handovers and reviews, several at a time, with faults, judged from outside. See docs/testing.md.

#![allow(clippy::unwrap_used, clippy::panic, clippy::print_stdout)]

mod batch;
mod broken;
mod faults;
mod handover;
mod hosts;
mod losses;
mod plan;
mod processes;
mod project;
mod reviews;
mod tabs;
mod tally;
mod trial;

use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;

use batch::Batch;
use hosts::Host;
use plan::{AT_A_TIME, Plan};
use reviews::ReviewPlan;
use tally::Tally;

fn setting(name: &str, default: u64) -> u64 {
    let value = std::env::var(name).ok();
    value.map_or(default, |value| value.parse().unwrap_or_else(|_| panic!("{name} must be a whole number")))
}

/// Runs `short` handovers on the host and a quarter as many reviews, or its share of `SOAK_HANDOVERS` and
/// `SOAK_REVIEWS`: one in `share`.
fn soak<H: Host>(short: u64, share: u64) {
    let Some(has_small_disks) = processes::in_namespaces() else { return };
    let batches = |name, short: u64| setting(name, short * share).div_ceil(share * AT_A_TIME);
    let handovers =
        in_batches::<H>(batches("SOAK_HANDOVERS", short), |batch, seed| batch.run(&Plan::batch(seed, has_small_disks)));
    let reviews =
        in_batches::<H>(batches("SOAK_REVIEWS", short / 4), |batch, seed| batch.run_reviews(&ReviewPlan::batch(seed)));
    assert!(handovers.is_clean() && reviews.is_clean(), "every counter must be zero");
    // A product that gave up at any fault would break no rule.
    assert!(handovers.seen("complete") * 4 >= handovers.seen("handovers"), "too few handovers were completed");
    assert!(reviews.seen("approved") * 4 >= reviews.seen("reviews"), "too few reviews were approved");
}

fn in_batches<H: Host>(batches: u64, run: impl Fn(Batch<H>, u64) -> Tally + Sync) -> Tally {
    let (seed, began) = (setting("SOAK_SEED", 1), Instant::now());
    let (next, total) = (AtomicU64::new(0), Mutex::new(Tally::default()));
    let lane = || {
        // Batch 1 of the seed 7 is batch 0 of the seed 8, so any one can be run again alone.
        while let Some(number) = Some(next.fetch_add(1, Ordering::Relaxed)).filter(|number| *number < batches) {
            let seed = seed.wrapping_add(number);
            let Some(batch) = Batch::<H>::new(seed, None) else { return };
            let tally = run(batch, seed);
            total.lock().unwrap().add(tally);
        }
    };
    std::thread::scope(|scope| (0..setting("SOAK_SERVERS", 2)).for_each(|_| drop(scope.spawn(lane))));
    let total = total.into_inner().unwrap();
    if batches > 0 {
        println!("\n{}, seed {seed}, {:.0?}\n{total}", H::BACKEND, began.elapsed());
    }
    total
}

#[test]
fn on_tmux() {
    soak::<hosts::Tmux>(32, 1);
}

#[test]
fn on_terminal() {
    soak::<hosts::Terminal>(32, 1);
}

#[test]
fn on_cmux_tui() {
    soak::<hosts::CmuxTui>(8, 10);
}

#[test]
fn on_the_cmux_stand_in() {
    soak::<hosts::Cmux>(8, 25);
}

#[test]
fn on_the_purplemux_stand_in() {
    soak::<hosts::Purplemux>(8, 25);
}

//! What the release profile costs.

use std::process::Command;

use handover_display_testkit::{Sandbox, repository};

use crate::measure::timed;
use crate::table::Table;

/// Twice what the first release took.
const MOST_MEGABYTES: f64 = 20.0;

pub(super) fn release(table: &mut Table) {
    let scratch = Sandbox::new();
    // The one on PATH: past rustup, a dependency's own toolchain file would choose its compiler.
    let mut cargo = Command::new("cargo");
    cargo.args(["build", "--release", "--locked", "--quiet", "--target-dir"]).arg(scratch.path("target"));
    let elapsed = timed(|| assert!(cargo.current_dir(repository()).status().unwrap().success()));
    let bytes = scratch.path("target/release/handover-display").metadata().unwrap().len();
    table.cost("A release build from nothing", elapsed.as_secs_f64(), " s");
    table.resource("The program's size", bytes as f64 / 1e6, MOST_MEGABYTES, " MB");
}

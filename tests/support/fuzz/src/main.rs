//! Runs the target that `FUZZ_TARGET` names: under libFuzzer if `scripts/fuzz` built it, and else once on stdin.

#![cfg_attr(fuzzing, no_main)]
#![allow(clippy::expect_used)]

use std::sync::LazyLock;

use handover_display_fuzz::{TARGETS, Target};

static TARGET: LazyLock<Target> = LazyLock::new(|| {
    let name = std::env::var("FUZZ_TARGET").unwrap_or_default();
    TARGETS.iter().find(|(known, _)| *known == name).expect("FUZZ_TARGET names a folder of fixtures/fuzz").1
});

// libFuzzer's hook would abort at a panic that the product catches, as a holder does for its screen.
#[cfg(fuzzing)]
libfuzzer_sys::fuzz_target!(init: drop(std::panic::take_hook()), |input: &[u8]| TARGET(input));

#[cfg(not(fuzzing))]
fn main() -> std::io::Result<()> {
    let mut input = Vec::new();
    std::io::Read::read_to_end(&mut std::io::stdin(), &mut input)?;
    TARGET(&input);
    Ok(())
}

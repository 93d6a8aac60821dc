//! Every target takes its seeds, among which are the inputs that once broke it.

#![allow(clippy::unwrap_used)]

use std::fs;
use std::path::{Path, PathBuf};

use handover_display_fuzz::TARGETS;
use handover_display_testkit::repository;

fn files_under(path: &Path) -> Vec<PathBuf> {
    match fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| files_under(&entry.unwrap().path())).collect(),
        Err(_) => vec![path.to_owned()],
    }
}

#[test]
fn every_target_has_seeds_and_takes_them() {
    let seeds = repository().join("fixtures/fuzz");
    assert_eq!(fs::read_dir(&seeds).unwrap().count(), TARGETS.len(), "a folder of seeds has no target");
    for (name, target) in TARGETS {
        for seed in files_under(&seeds.join(name)) {
            let input = fs::read(&seed).unwrap();
            assert!(std::panic::catch_unwind(|| target(&input)).is_ok(), "{}", seed.display());
        }
    }
}

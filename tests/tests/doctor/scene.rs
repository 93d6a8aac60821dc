//! Running `doctor`, and following what it says.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use handover_display_tests::{Ran, World};
use serde_json::Value;

pub(crate) const CONFIG: &str = "home/.config/handover-display/config.toml";

/// What `doctor --json` said.
#[derive(Debug)]
pub(crate) struct Checks(Vec<Value>);

impl Checks {
    #[track_caller]
    pub(crate) fn of(world: &World) -> Self {
        let ran = world.cli(&["doctor", "--json"]);
        let checks = Self::printed(&ran.json());
        let has_failed = checks.0.iter().any(|check| check["outcome"] == "failed");
        assert_eq!(ran.exits(i32::from(has_failed)).stderr, "");
        checks
    }

    #[track_caller]
    pub(crate) fn printed(document: &Value) -> Self {
        let checks = document["checks"].as_array().unwrap().clone();
        for check in &checks {
            assert_eq!(check["outcome"] == "ok", check["hint"].is_null(), "{check}");
        }
        Self(checks)
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        self.0.iter().any(|check| check["name"] == name)
    }

    pub(crate) fn says(&self, name: &str, outcome: &str, words: &str) -> Option<&Value> {
        let has_words = |check: &&Value| check["detail"].as_str().unwrap().contains(words);
        self.0.iter().filter(has_words).find(|check| check["name"] == name && check["outcome"] == outcome)
    }

    /// Asserts this finding, and gives its remedy.
    #[track_caller]
    pub(crate) fn find(&self, name: &str, outcome: &str, words: &str) -> &str {
        let check = self.says(name, outcome, words).unwrap_or_else(|| panic!("{name} {outcome} {words:?}: {self:#?}"));
        check["hint"].as_str().unwrap_or_default()
    }

    /// Asserts that there are checks whose names begin so, and that all are ok.
    #[track_caller]
    pub(crate) fn are_ok(&self, start: &str) {
        let named: Vec<_> = self.0.iter().filter(|check| check["name"].as_str().unwrap().starts_with(start)).collect();
        assert!(!named.is_empty() && named.iter().all(|check| check["outcome"] == "ok"), "{start}: {named:#?}");
    }
}

/// Runs the command that a remedy gives.
#[track_caller]
pub(crate) fn follow(world: &World, hint: &str) -> Ran {
    world.sh(hint.split('`').find(|part| part.starts_with("handover-display ")).unwrap()).ok()
}

/// A stand-in for an agent, where a test needs a version or a fault that the real one does not have.
pub(crate) fn stand_in(world: &World, name: &str, version: &str) {
    world.script(name, &format!("echo '{version}'; [ \"$1\" = --version ] || echo '  queue  Queue a message'"));
}

pub(crate) fn tested(name: &str) -> &'static str {
    handover_agents::checkup::tested_versions().find(|(program, _)| *program == name).unwrap().1
}

/// Everything at and below `path`, with its time and its bytes.
pub(crate) fn snapshot(path: &Path) -> BTreeMap<PathBuf, (SystemTime, Vec<u8>)> {
    let own = (path.symlink_metadata().unwrap().modified().unwrap(), fs::read(path).unwrap_or_default());
    let below = fs::read_dir(path).into_iter().flatten().flat_map(|entry| snapshot(&entry.unwrap().path()));
    below.chain([(path.to_owned(), own)]).collect()
}

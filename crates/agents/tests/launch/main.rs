//! The config file, the commands that profiles give, screens, and the choice of targets.

#![allow(clippy::unwrap_used, clippy::panic)]

mod additions;
mod commands;
mod config;
mod models;
mod opencode;
mod screens;
mod targets;

use std::path::Path;

use handover_agents::launch::{Config, Launch, LaunchRequest, Target};
use handover_sys::{Error, Vars};

fn vars(pairs: &[(&str, &str)]) -> Vars {
    [("HOME", "/home/me")].iter().chain(pairs).map(|(name, value)| (name.into(), value.into())).collect()
}

fn load(text: impl AsRef<[u8]>) -> Result<Config, Error> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("config.toml");
    std::fs::write(&path, text).unwrap();
    Config::load(&path)
}

fn launch(config: &Config, target: &str, pairs: &[(&str, &str)]) -> Result<Launch, Error> {
    config.launch(&LaunchRequest {
        vars: &vars(pairs),
        target: &Target::parse(target)?,
        helper: Path::new("/bin/hd"),
        run_dir: Path::new("/repo/.omx/artifacts/run"),
        cwd: Path::new("/repo"),
        prompt: "Go on",
        model: None,
        writes_result: false,
        is_our_choice: false,
    })
}

//! Names, closing, listing and pruning of tabs, through the built command on real tmux.

#![allow(clippy::unwrap_used, clippy::panic)]

mod closing;
mod names;
mod orchestrator;
mod pruning;
mod records;
mod using;
mod waiting;

use std::path::PathBuf;

use handover_display_core::Context;
use handover_display_core::process::ProcessId;
use handover_display_tests::{PATIENCE, World, eventually, system_tool, wait_until, world};
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use serde_json::{Value, json};

const TABS: &str = "home/.local/state/handover-display/tabs";

/// A tmux server whose one pane, `%0`, stands for the user's own.
fn with_tmux() -> Option<World> {
    system_tool("tmux")?;
    let world = world!();
    start_server(&world);
    Some(world)
}

fn start_server(world: &World) {
    world.tmux(&["new-session", "-d", "-s", "handover", "-x", "100", "-y", "20", "cat"]);
}

/// A process of the test's, which is killed when the test ends.
struct Own(ProcessId);

impl Own {
    fn of(pid: &str) -> Self {
        Self(ProcessId::of(pid.trim().parse().unwrap()).unwrap())
    }

    /// The process that writes its id to `project/<file>`.
    fn noted_in(world: &World, file: &str) -> Self {
        Self::of(&eventually(file, || Some(world.read(format!("project/{file}"))).filter(|pid| pid.ends_with('\n'))))
    }

    fn server(world: &World) -> Self {
        Self::of(&world.tmux(&["display-message", "-p", "#{pid}"]))
    }

    fn runs(&self) -> bool {
        self.0.is_running()
    }

    fn signal(&self, signal: Signal) {
        if self.runs() {
            let _ = kill(Pid::from_raw(self.0.pid().cast_signed()), signal);
        }
    }
}

impl Drop for Own {
    fn drop(&mut self) {
        self.signal(Signal::SIGKILL);
    }
}

/// Opens a tab with a program that runs `setup` and then sleeps.
fn sleeper(world: &World, name: &str, setup: &str) -> Own {
    let script = format!("{setup}\necho $$ >\"$0\"; exec sleep 300");
    let _ = std::fs::remove_file(world.path(format!("project/{name}")));
    world.cli(&["open", "--name", name, "--", "sh", "-c", &script, name]).ok();
    Own::noted_in(world, name)
}

/// The folder of the tab with this name.
fn folder(world: &World, name: &str) -> PathBuf {
    let mut folders = std::fs::read_dir(world.path(TABS)).unwrap().flatten().map(|entry| entry.path());
    folders.find(|folder| world.read(folder.join("tab.json")).contains(&format!(r#""name":"{name}""#))).unwrap()
}

fn listed(world: &World) -> Vec<Value> {
    world.cli(&["list", "--json"]).ok().json()["tabs"].as_array().unwrap().clone()
}

fn context(world: &World) -> Context {
    Context::new(world.vars(), world.project())
}

fn registry() -> handover_display_core::Registry {
    handover_display_core::Registry::new().with(handover_display_tmux::TmuxFactory).unwrap()
}

fn block_on<T>(work: impl Future<Output = T>) -> T {
    tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(work)
}

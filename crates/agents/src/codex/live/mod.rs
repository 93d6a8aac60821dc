//! A running Codex: the thread that it shows, that thread's rollout, and its queue.
//!
//! A Codex either has its threads itself, or leaves them to the daemon that all those of one `CODEX_HOME` share.

mod daemon;
#[cfg(feature = "fuzzing")]
pub(crate) mod fuzzing;
mod home;
mod occupancy;
mod queue;
mod rollout;
mod running;
mod server;
mod shown;
#[cfg(test)]
mod tests;
mod threads;
mod trace;
mod tui;
mod turn;

use std::collections::HashMap;
use std::path::PathBuf;

use handover_sys::Vars;
use handover_sys::process::Process;

use self::home::Home;
pub(super) use self::occupancy::occupancy;
use self::tui::NAME;
use crate::live::{Address, Channel, Live, Source};

#[derive(Default)]
pub(crate) struct Records {
    homes: HashMap<PathBuf, Home>,
}

impl Source for Records {
    fn names(&self) -> (&'static str, &'static str) {
        (NAME, NAME)
    }

    /// An id starts with its time, and this much of it has the milliseconds.
    fn id_length(&self) -> usize {
        13
    }

    fn may_be(&self, process_name: &str) -> bool {
        tui::is_program(process_name)
    }

    fn follow(&mut self, process: &Process, vars: &Vars) -> Option<Box<dyn Live>> {
        let tui = tui::Tui::of(process)?;
        let home = self.homes.entry(home::folder_of(process, vars)?).or_insert_with_key(|it| Home::new(it.clone()));
        Some(Box::new(running::Running::new(tui, home.clone())))
    }

    fn channel(&self, address: &Address, vars: &Vars) -> Box<dyn Channel> {
        Box::new(queue::Queue::new(address.clone(), vars.clone()))
    }
}

//! A running Claude Code: its state from its status file and its transcript, and its inbox for messages.

mod follower;
mod inbox;
mod journal;
mod occupancy;
mod plugin;
mod program;
mod status;
mod tail;
#[cfg(test)]
mod tests;
mod trail;

use std::path::PathBuf;

use handover_sys::process::Process;
use handover_sys::{Vars, folders, var};
pub(super) use occupancy::occupancy;
pub(super) use plugin::equipment;
pub(super) use status::Status;

use super::transcript;
use super::words::NAME;
use crate::live::{Address, Channel, Live, Source};
use crate::transcript::records::children;

pub(crate) struct Records;

impl Source for Records {
    fn names(&self) -> (&'static str, &'static str) {
        (NAME, "claude")
    }

    fn id_length(&self) -> usize {
        8
    }

    fn may_be(&self, process_name: &str) -> bool {
        program::has_its_name(process_name)
    }

    fn recorded(&self, vars: &Vars) -> Vec<u32> {
        let files = transcript::home(vars).into_iter().flat_map(|home| children(&home.join(status::FOLDER)));
        files.filter_map(|path| path.file_name()?.to_str()?.strip_suffix(".json")?.parse().ok()).collect()
    }

    fn follow(&mut self, process: &Process, vars: &Vars) -> Option<Box<dyn Live>> {
        let with_status = |home: PathBuf| Some((Status::read(&home, &process.id).ok()??, home));
        let home = match transcript::home(vars).and_then(with_status).or_else(|| with_status(own_home(process, vars)?))
        {
            Some((status, home)) => status.is_interactive().then_some(home)?,
            None => own_home(process, vars).filter(|_| program::opens_a_session(process))?,
        };
        Some(Box::new(follower::Follower::new(process.id.clone(), home)))
    }

    fn channel(&self, address: &Address, _vars: &Vars) -> Box<dyn Channel> {
        Box::new(inbox::Inbox::new(address.clone()))
    }
}

/// The folder that its own variables give it, if it runs with the `HOME` of `vars`.
fn own_home(process: &Process, vars: &Vars) -> Option<PathBuf> {
    let own = program::has_its_name(&process.name).then(|| process.variables())?;
    folders::home(&own).filter(|home| folders::home(vars) == Some(home))?;
    match var(&own, transcript::HOME_VARIABLE).map(PathBuf::from) {
        Some(folder) if folder.is_relative() => Some(process.directory()?.join(folder)),
        _ => transcript::home(&own),
    }
}

//! The `demo` receiver's records and channel, which let the manual and the tests do without a real agent.

mod channel;
mod desk;
mod folder;

use std::path::PathBuf;

use async_trait::async_trait;
pub use desk::{Desk, Letter};
use folder::Folder;
use handover_sys::process::{Process, ProcessId};
use handover_sys::{Result, Vars, files};

use crate::live::files::Stamp;
use crate::live::{Activity, Address, Channel, Live, Reading, Source};

const NAME: &str = "demo";

pub(crate) struct Records;

impl Source for Records {
    fn names(&self) -> (&'static str, &'static str) {
        (NAME, NAME)
    }

    fn id_length(&self) -> usize {
        8
    }

    fn may_be(&self, _process_name: &str) -> bool {
        false
    }

    fn recorded(&self, vars: &Vars) -> Vec<u32> {
        let folders = folder::running(vars).and_then(|running| files::entries(&running)).unwrap_or_default();
        folders.iter().filter_map(|folder| Some(folder::owner(folder)?.pid())).collect()
    }

    fn follow(&mut self, process: &Process, vars: &Vars) -> Option<Box<dyn Live>> {
        let folder = Folder::of(&process.id, vars).ok().filter(|folder| folder.status().exists())?;
        Some(Box::new(Running { process: process.id.clone(), folder, stamp: None, reading: Reading::default() }))
    }

    fn channel(&self, address: &Address, _vars: &Vars) -> Box<dyn Channel> {
        Box::new(channel::Inbox { folder: Folder(address.home.clone()), process: address.process.clone() })
    }
}

struct Running {
    process: ProcessId,
    folder: Folder,
    stamp: Option<Stamp>,
    reading: Reading,
}

#[async_trait]
impl Live for Running {
    async fn look(&mut self) -> Reading {
        let stamp = Stamp::of(&self.folder.status());
        if stamp.is_err() || stamp.as_ref().ok() != self.stamp.as_ref() {
            self.stamp = stamp.as_ref().ok().copied();
            self.reading = match stamp.and_then(|stamp| Ok((self.folder.read_status()?, stamp.modified))) {
                Ok((status, since)) => Reading {
                    session: Some(status.session),
                    activity: Activity { since: Some(since), ..Activity::new(status.state) },
                    ..Reading::default()
                },
                Err(error) => Reading {
                    activity: Activity::unknown(format!("its status file cannot be read: {error}")),
                    ..Reading::default()
                },
            };
        }
        self.reading.clone()
    }

    fn address(&self) -> Result<Address> {
        let session = self.folder.read_status().map_err(files::failed("read", &self.folder.status()))?.session;
        Ok(Address { agent: NAME.into(), process: self.process.clone(), session, home: self.folder.0.clone() })
    }
}

/// The folders of demo receivers that have ended.
pub fn leftovers(vars: &Vars) -> Vec<PathBuf> {
    let mut folders = folder::running(vars).and_then(|running| files::entries(&running)).unwrap_or_default();
    folders
        .retain(|folder| folder::owner(folder).is_some_and(|owner| owner.life() == handover_sys::process::Life::Ended));
    folders
}

//! How a tab's program ended. It is kept after the tab is closed, until `prune`.

use std::fs;
use std::path::{Path, PathBuf};

use handover_sys::Sweep;
use handover_sys::files::{self, Owner, entries, failed};
use handover_sys::token::short_digest;
use serde::{Deserialize, Serialize};

use super::folder::Launch;
use crate::{Context, Result, Surface};

const ENDING_VERSION: u32 = 1;

/// What is left of a tab that was closed or replaced.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Ending {
    version: u32,
    /// Its handle.
    pub surface: Surface,
    /// The name that it was opened with.
    pub name: Option<String>,
    /// Its program's exit status, unless the program was cut off with its tab.
    pub exit_code: Option<i32>,
}

impl Ending {
    /// That of the last tab with this name to be closed.
    pub fn named(context: &Context, name: &str) -> Result<Option<Self>> {
        Ok(read(&Endings::of(context)?.path("name", name)))
    }

    pub(crate) fn of(launch: &Launch) -> Option<Self> {
        let (record, exit_code) = (launch.record()?, launch.progress()?.exit_code);
        Some(Self { version: ENDING_VERSION, surface: record.surface, name: record.name, exit_code })
    }
}

/// `ended/` has a file for each handle, and one for each name with the last tab that had it.
pub(crate) struct Endings(PathBuf);

impl Endings {
    pub(crate) fn of(context: &Context) -> Result<Self> {
        Ok(Self(context.state_dir()?.join("ended")))
    }

    pub(crate) fn keep(&self, ending: &Ending) -> Result<()> {
        files::make_folder(&self.0, Owner::Us)?;
        let json = serde_json::to_vec(ending).map_err(|error| failed("write", &self.0)(error.into()))?;
        self.paths(ending).try_for_each(|path| files::replace(&path, &json, Owner::Us))
    }

    pub(crate) fn by_surface(&self, surface: &Surface) -> Option<Ending> {
        read(&self.path("surface", &surface.to_string()))
    }

    /// A later tab of that name keeps its own.
    pub(crate) fn forget(&self, ending: &Ending) -> Result<()> {
        let is_its = |path: &PathBuf| read(path).is_some_and(|kept| kept.surface == ending.surface);
        self.paths(ending).filter(is_its).try_for_each(|path| files::remove_file(&path))
    }

    pub(crate) fn sweep(&self, sweep: &mut Sweep) -> Result<()> {
        if !entries(&self.0)?.is_empty() {
            sweep.remove(&self.0);
        }
        Ok(())
    }

    fn paths(&self, ending: &Ending) -> impl Iterator<Item = PathBuf> {
        let by_name = ending.name.as_ref().map(|name| self.path("name", name));
        std::iter::once(self.path("surface", &ending.surface.to_string())).chain(by_name)
    }

    fn path(&self, kind: &str, key: &str) -> PathBuf {
        self.0.join(format!("{kind}-{}.json", short_digest(key, 32)))
    }
}

fn read(path: &Path) -> Option<Ending> {
    serde_json::from_slice(&fs::read(path).ok()?).ok()
}

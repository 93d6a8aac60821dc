//! The receivers of handovers, which are listed under their targets' names even if they keep no records.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use handover_agents::Kind;
use handover_agents::launch::Target;
use handover_display_core::{Surface, Tab, TabRecord, Terminal};
use handover_sys::process::{Life, Process, ProcessId};
use handover_sys::token::short_digest;
use handover_sys::{Result, files};
use serde::{Deserialize, Serialize};

use crate::site::{self, Site};

/// What makes a receiver known to the roster. It lasts as long as that receiver.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Enrolment {
    pub(crate) target: String,
    /// The name of its kind, or else of its profile.
    pub(crate) agent: String,
    pub(crate) run_dir: PathBuf,
    pub(crate) cwd: PathBuf,
    /// Its tab. Without a `process`, it must be one that a `Host` opened for it.
    pub surface: Option<Surface>,
    /// Its own process, if we did not open its tab.
    pub process: Option<ProcessId>,
}

impl Enrolment {
    /// The receiver `target` of a run, which works in `cwd`. Set its `surface`, its `process` or both.
    pub fn new(target: &Target, kind: Option<Kind>, run_dir: &Path, cwd: &Path) -> Self {
        let agent = kind.map_or(target.profile(), |kind| kind.name()).to_owned();
        let (run_dir, cwd) = (run_dir.to_owned(), cwd.to_owned());
        Self { target: target.to_string(), agent, run_dir, cwd, surface: None, process: None }
    }

    /// A later one for the same process or tab takes its place.
    pub(crate) fn save(&self, site: &Site) -> Result<()> {
        site::write(&file_of(site, self.process.as_ref(), self.surface.as_ref())?, self)
    }
}

fn file_of(site: &Site, process: Option<&ProcessId>, surface: Option<&Surface>) -> Result<PathBuf> {
    let place = format!("{:?}", process.ok_or(surface.map(Surface::to_string)));
    Ok(folder(site)?.join(format!("{}.json", short_digest(place, 32))))
}

pub(crate) fn cancel(site: &Site, process: &ProcessId, run_dir: &Path) -> Result<()> {
    let file = file_of(site, Some(process), None)?;
    match site::read::<Enrolment>(&file)? {
        Some(saved) if saved.run_dir == run_dir => files::remove_file(&file),
        _ => Ok(()),
    }
}

fn folder(site: &Site) -> Result<PathBuf> {
    site.folder("receivers")
}

/// The file of every enrolment.
pub(crate) fn files_of_all(site: &Site) -> Vec<PathBuf> {
    let mut all = folder(site).and_then(|folder| files::entries(&folder)).unwrap_or_default();
    all.retain(|file| !files::name(file).starts_with('.'));
    all
}

/// The files of receivers that have ended or whose tabs are forgotten, and what a killed writer left.
pub(crate) fn leftovers(site: &Site) -> Result<Vec<PathBuf>> {
    let tabs: HashSet<_> = TabRecord::all(&site.context)?.into_iter().map(|tab| tab.surface).collect();
    let mut all = files::entries(&folder(site)?)?;
    all.retain(|file| match site::read(file) {
        Ok(Some(Enrolment { process: Some(process), .. })) => process.life() == Life::Ended,
        Ok(Some(saved)) => saved.surface.is_none_or(|surface| !tabs.contains(&surface)),
        Ok(None) => false,
        Err(_) => true,
    });
    Ok(all)
}

/// A receiver that runs.
#[derive(Debug)]
pub(crate) struct Enrolled {
    pub(crate) file: PathBuf,
    pub(crate) saved: Enrolment,
    pub(crate) target: Target,
    pub(crate) tab: Option<Tab>,
    /// Its own process, or else the first of its tab.
    pub(crate) anchor: Process,
}

impl Enrolled {
    /// `None` unless it is seen to run. One that has ended for good is forgotten, so that it costs no later look.
    pub(crate) async fn load(site: &Site, file: PathBuf) -> Option<Self> {
        let saved: Enrolment = site::read(&file).ok()??;
        let tab = match &saved.surface {
            Some(surface) => site.registry.tab(&site.context, surface).await.ok(),
            None => None,
        };
        let (anchor, is_over) = match (&saved.process, &tab) {
            (Some(process), _) => (process.process(), process.life() == Life::Ended),
            (None, Some(tab)) if tab.record().is_none() => (None, true),
            (None, Some(tab)) => match (tab.program_life()?, tab.terminal().await.ok()?) {
                (Life::Running, Terminal::RootProcess(pid)) => (Process::of(pid), false),
                (life, terminal) => (None, life == Life::Ended && terminal == Terminal::Unknown),
            },
            (None, None) => return None,
        };
        if is_over {
            // In a sandbox it stays, for a later look to remove.
            let _ = files::remove_file(&file);
        }
        Some(Self { file, target: Target::parse(&saved.target).ok()?, saved, tab, anchor: anchor? })
    }

    /// The same without its tab, for which a host may have to be started or called. No file changes.
    pub(crate) fn without_tab(site: &Site, file: PathBuf) -> Option<Self> {
        let saved: Enrolment = site::read(&file).ok()??;
        let anchor = match &saved.process {
            Some(process) => process.process(),
            None => TabRecord::running_root(&site.context, saved.surface.as_ref()?),
        };
        Some(Self { file, target: Target::parse(&saved.target).ok()?, saved, tab: None, anchor: anchor? })
    }

    pub(crate) fn has_ended(&self) -> bool {
        let by_tab = self.tab.as_ref().filter(|_| self.saved.process.is_none()).and_then(Tab::program_life);
        by_tab == Some(Life::Ended) || self.anchor.id.life() == Life::Ended
    }

    /// The process that stands for it, as long as no records name one.
    pub(crate) fn pid(&self) -> u32 {
        let foreground = || self.anchor.id.process()?.foreground;
        self.saved.process.as_ref().map(ProcessId::pid).or_else(foreground).unwrap_or(self.anchor.pid())
    }

    /// Whether the agent with this process is the receiver.
    pub(crate) fn is(&self, agent: &Process) -> bool {
        // Another agent may wait in the background of a terminal that is not ours.
        let is_below = || Process::lineage(agent.pid()).any(|above| above.id == self.anchor.id);
        agent.tty == self.anchor.tty && is_below()
    }
}

//! An agent's tab: finding it, and glancing at its screen. Both cost a call to a host, so both are remembered.

use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;
use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};

use handover_agents::launch::Target;
use handover_display_core::{Context, Finding, ReadOptions, Surface, Tab};
use handover_sys::Redactor;
use handover_sys::process::{Process, terminal_path};
use serde::{Deserialize, Serialize};

use crate::judge::Glance;
use crate::site::{self, Site};

/// A host that is slower than this holds up no other agent's state.
const READ_DEADLINE: Duration = Duration::from_millis(1500);
/// One follower reads a screen that keeps changing this often.
const GLANCE_INTERVAL: Duration = Duration::from_millis(900);
/// Linux moves a terminal's times on only once in 8 s, so output in the seconds after them leaves no mark.
const UNMARKED_SECONDS: u64 = 9;
/// A screen is read this often even so, in case a system does not keep those times.
const LONGEST_TRUST_SECONDS: u64 = 60;
/// The shortest pause before the hosts are asked again for a tab that none had. It doubles with the agent's age.
const FIRST_RETRY_SECONDS: u64 = 3;

/// `tab.json`, in an agent's folder. Any look may replace it, and none needs it. Times are seconds since 1970.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
struct Memory {
    surface: Option<Surface>,
    search_again_at: u64,
    terminal: Option<PathBuf>,
    quiet: Option<Quiet>,
}

/// A screen that stays as it is until its terminal is used again.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct Quiet {
    used_at: u64,
    read_at: u64,
    glance: Glance,
}

/// What is known of one agent's tab.
#[derive(Debug, Default)]
pub(crate) struct View {
    tab: Option<Tab>,
    memory: Option<Memory>,
    latest: Option<(Instant, Option<Glance>)>,
}

impl View {
    /// Takes a tab that is known to be the agent's.
    pub(crate) fn adopt(&mut self, tab: Tab) {
        self.tab = Some(tab);
    }

    pub(crate) fn known(&self) -> Option<&Tab> {
        self.tab.as_ref()
    }

    /// Has the next glance read the screen anew.
    pub(crate) fn forget_screen(&mut self) {
        self.latest = None;
    }

    pub(crate) async fn find(&mut self, site: &Site, process: &Process) -> Option<&Tab> {
        if self.tab.is_none() && process.tty.is_some() {
            let mut memory = self.memory(site, process).clone();
            if memory.surface.is_none() && now() >= memory.search_again_at {
                memory.surface = ask_hosts(site, process).await;
                memory.search_again_at = now() + process.age().unwrap_or_default().as_secs().max(FIRST_RETRY_SECONDS);
                self.remember(site, process, memory.clone());
            }
            self.tab = site.registry.tab(&site.context, &memory.surface?).await.ok();
        }
        self.tab.as_ref()
    }

    /// `None` if its screen cannot be read.
    pub(crate) async fn glance(&mut self, site: &Site, process: &Process, target: &Target) -> Option<Glance> {
        if let Some((_, glance)) = self.latest.as_ref().filter(|(at, _)| at.elapsed() < GLANCE_INTERVAL) {
            return glance.clone();
        }
        let tab = self.find(site, process).await?.clone();
        let mut memory = self.memory(site, process).clone();
        memory.terminal = memory.terminal.or_else(|| terminal_path(process.tty?));
        let times = memory.terminal.as_ref().and_then(|terminal| terminal.metadata().ok());
        let used_at = times.and_then(|times| u64::try_from(times.mtime().max(times.atime())).ok());
        let read_at = now();
        let stands =
            |quiet: &&Quiet| Some(quiet.used_at) == used_at && read_at.abs_diff(quiet.read_at) < LONGEST_TRUST_SECONDS;
        if let Some(quiet) = memory.quiet.as_ref().filter(stands) {
            return Some(quiet.glance.clone());
        }
        let glance = read_screen(site, &tab, target).await;
        let quiet = used_at.filter(|used_at| read_at >= used_at + UNMARKED_SECONDS).zip(glance.clone());
        memory.quiet = quiet.map(|(used_at, glance)| Quiet { used_at, read_at, glance });
        self.remember(site, process, memory);
        self.latest = Some((Instant::now(), glance.clone()));
        glance
    }

    fn memory(&mut self, site: &Site, process: &Process) -> &Memory {
        let stored = || site::read(&site.folder_of(&process.id).ok()?.join("tab.json")).ok()?;
        self.memory.get_or_insert_with(|| stored().unwrap_or_default())
    }

    fn remember(&mut self, site: &Site, process: &Process, memory: Memory) {
        if self.memory.as_ref() != Some(&memory) {
            // Without it, as in a sandbox, the next look only takes longer.
            let _ = site.folder_of(&process.id).and_then(|folder| site::write(&folder.join("tab.json"), &memory));
            self.memory = Some(memory);
        }
    }
}

/// Probes the hosts as the agent itself would. Its variables only nominate a tab, and core proves that it is its own.
async fn ask_hosts(site: &Site, process: &Process) -> Option<Surface> {
    let is_a_hosts = |name: &std::ffi::OsString| site.registry.variables().any(|own| name == own);
    let ours = site.context.vars().clone().into_iter().filter(|(name, _)| !is_a_hosts(name));
    let its = process.variables().into_iter().filter(|(name, _)| is_a_hosts(name));
    let context = Context::new(ours.chain(its), site.context.cwd()).with_pid(process.pid());
    site.registry.probe(&context).await.iter().find_map(Finding::own_tab).cloned()
}

async fn read_screen(site: &Site, tab: &Tab, target: &Target) -> Option<Glance> {
    let screen =
        tokio::time::timeout(READ_DEADLINE, tab.read(&ReadOptions::default().with_styles())).await.ok()?.ok()?;
    let state = site.config.screen_state(target, screen.styled.as_ref().unwrap_or(&screen.text));
    Some(match Glance::of(state, &screen.text) {
        // It may be stored.
        Glance::Dialog(question) => Glance::Dialog(question.map(|it| Redactor::new(site.context.vars()).text(&it))),
        other => other,
    })
}

fn now() -> u64 {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs()
}

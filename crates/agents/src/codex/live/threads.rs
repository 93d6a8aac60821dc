//! The threads that one Codex has open. They are listed anew only when a lock or a rollout has come or gone.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::{Duration, Instant, SystemTime};

use handover_sys::process::{Process, ProcessId};
use handover_sys::{Result, files};

use super::daemon::{self, Loaded, Question};
use super::home::{Home, TICK, Visits, is_rollout_of, locked_by};
use super::rollout::Rollout;
use super::server::Server;
use super::tui::Tui;
use super::turn::Turn;

/// For this long after a folder has changed, Codex may still be opening the thread that changed it.
const SETTLING_TIME: Duration = Duration::from_secs(2);
/// A list is made this often even so, in case a change leaves no sign.
const LONGEST_TRUST: Duration = Duration::from_secs(30);

pub(super) struct Thread {
    pub(super) id: String,
    pub(super) loaded_at: SystemTime,
    pub(super) rollout: Option<Rollout>,
    pub(super) directory: Option<PathBuf>,
    pub(super) is_hidden: bool,
}

impl Thread {
    /// The last turn, unless it is from before the thread was loaded: a Codex that was killed leaves one open.
    pub(super) fn current_turn(&self) -> Option<&Turn> {
        let turn = self.rollout.as_ref()?.turn.as_ref()?;
        let time = turn.began.or_else(|| turn.end.as_ref()?.since);
        time.is_none_or(|time| time + TICK >= self.loaded_at).then_some(turn)
    }

    /// A lock that a killed Codex left is taken over as it is, so there only the visit tells when it was loaded anew.
    /// But a turn from before the visit that still runs shows that the visitor was another Codex.
    fn note_visit(&mut self, visit: SystemTime, is_busy: bool) {
        let _ = self.rollout.as_mut().map(Rollout::update);
        if !is_busy || self.current_turn().and_then(|turn| turn.began).is_some_and(|began| began > visit) {
            self.loaded_at = visit;
        }
    }
}

#[derive(Default)]
pub(super) struct Threads {
    pub(super) own: Vec<Thread>,
    shared: Option<Shared>,
    ports: Vec<u16>,
    signs: Signs,
    trusted_until: Option<Instant>,
}

/// The daemon that has the threads.
struct Shared {
    process: Option<ProcessId>,
    last_visit_to_others: Option<SystemTime>,
}

/// What changes whenever the list does.
#[derive(Default, PartialEq)]
struct Signs {
    folders: Vec<Option<SystemTime>>,
    visits: Visits,
}

impl Threads {
    pub(super) async fn update(&mut self, tui: &Tui, home: &Home) -> Result<()> {
        let signs = Signs { folders: self.folder_times(home), visits: home.visits() };
        let daemon = self.shared.as_ref().and_then(|shared| shared.process.as_ref());
        let is_trusted = self.trusted_until.is_some_and(|until| Instant::now() < until);
        if is_trusted && signs == self.signs && daemon.is_none_or(ProcessId::is_running) {
            return Ok(());
        }
        (self.signs, self.trusted_until, self.shared) = (signs, None, None);
        let mut loaded = held_by(&tui.process)?;
        if loaded.is_empty() && !tui.launch.shuns_daemon {
            loaded = self.ask_daemon(&tui.process, home).await?;
        }
        self.adopt(loaded, home)?;
        let is_fresh = |time: &SystemTime| time.elapsed().is_ok_and(|age| age < SETTLING_TIME);
        // A thread's port is told a moment after its lock is made.
        let trust = if self.own.is_empty() && !self.ports.is_empty() { SETTLING_TIME } else { LONGEST_TRUST };
        self.trusted_until = (!self.signs.folders.iter().flatten().any(is_fresh)).then(|| Instant::now() + trust);
        Ok(())
    }

    pub(super) fn uses_daemon(&self) -> bool {
        self.shared.is_some()
    }

    /// Whether it has got as far as a server for its threads, and no daemon answers.
    pub(super) fn lacks_daemon(&self) -> bool {
        !self.ports.is_empty() && self.shared.is_none()
    }

    pub(super) fn has_hidden_ones(&self) -> bool {
        self.own.iter().any(|thread| thread.is_hidden)
    }

    /// When some Codex last turned to a thread of the daemon's that this one has not loaded.
    pub(super) fn last_visit_to_others(&self) -> Option<SystemTime> {
        self.shared.as_ref()?.last_visit_to_others
    }

    async fn ask_daemon(&mut self, process: &Process, home: &Home) -> Result<Vec<Loaded>> {
        let since = Instant::now();
        if self.own.is_empty() {
            self.ports = process.listening_ports()?;
        }
        // A daemon takes the name of its first client for its own, and Codex listens only once it has been that.
        let daemon = if self.ports.is_empty() { None } else { Server::daemon(home).await? };
        let Some(mut daemon) = daemon else { return Ok(Vec::new()) };
        let question = Question { ports: &self.ports, visits: &self.signs.visits, since };
        let (own, last_visit_to_others) = daemon::threads(&mut daemon, home, question).await?;
        self.shared = Some(Shared { process: daemon.process(), last_visit_to_others });
        Ok(own)
    }

    /// What has been read of a rollout is kept.
    fn adopt(&mut self, loaded: Vec<Loaded>, home: &Home) -> Result<()> {
        let mut earlier = std::mem::take(&mut self.own);
        for Loaded { id, rollout, directory, is_hidden, is_busy } in loaded {
            let lock = files::if_present(home.loaded_at(&id)).map_err(files::failed("read", &home.locks()))?;
            let Some(loaded_at) = lock else { continue };
            let rollout = rollout.map(|path| {
                let known = earlier.iter_mut().find_map(|thread| thread.rollout.take_if(|it| it.path == path));
                known.unwrap_or_else(|| Rollout::new(path))
            });
            let mut thread = Thread { id, loaded_at, rollout, directory, is_hidden };
            self.signs.visits.get(&thread.id).into_iter().for_each(|visit| thread.note_visit(*visit, is_busy));
            self.own.push(thread);
        }
        Ok(())
    }

    fn folder_times(&self, home: &Home) -> Vec<Option<SystemTime>> {
        // A first rollout is named after the thread's own start.
        let blank = self.own.iter().filter(|thread| thread.rollout.is_none()).map(|thread| thread.loaded_at);
        let days: BTreeSet<_> = blank.chain([SystemTime::now()]).flat_map(|time| home.days(time)).collect();
        days.into_iter().chain([home.locks()]).map(|folder| folder.metadata().ok()?.modified().ok()).collect()
    }
}

/// Codex keeps a thread's lock and its rollout open.
pub(super) fn held_by(process: &Process) -> Result<Vec<Loaded>> {
    let open = process.open_files()?;
    let ids: BTreeSet<_> = open.iter().filter_map(|file| locked_by(file)).collect();
    let rollout = |id| open.iter().filter(|file| is_rollout_of(file, id)).max().cloned();
    Ok(ids.into_iter().map(|id| Loaded { id: id.to_owned(), rollout: rollout(id), ..Loaded::default() }).collect())
}

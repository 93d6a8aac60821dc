//! The threads that one Codex has open. They are listed anew only when a lock or a rollout has come or gone.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::{Duration, Instant, SystemTime};

use handover_sys::process::Process;
use handover_sys::{Result, files};

use super::daemon::{self, Loaded};
use super::home::{Home, is_rollout_of, locked_by};
use super::rollout::Rollout;
use super::server::Server;
use super::tui::Tui;

/// For this long after a folder has changed, Codex may still be opening the thread that changed it.
const SETTLING_TIME: Duration = Duration::from_secs(2);
/// A list is made this often even so, as a daemon that is killed changes no folder.
const LONGEST_TRUST: Duration = Duration::from_secs(30);

pub(super) struct Thread {
    pub(super) id: String,
    pub(super) loaded_at: SystemTime,
    pub(super) rollout: Option<Rollout>,
    pub(super) directory: Option<PathBuf>,
    pub(super) is_hidden: bool,
}

#[derive(Default)]
pub(super) struct Threads {
    pub(super) own: Vec<Thread>,
    /// The ids of the daemon's other threads. `None` if this Codex does not use a daemon.
    pub(super) others: Option<Vec<String>>,
    ports: Vec<u16>,
    /// When the list was made, and the times of the folders then.
    listed: Option<(Instant, Vec<Option<SystemTime>>)>,
}

impl Threads {
    pub(super) async fn update(&mut self, tui: &Tui, home: &Home) -> Result<()> {
        let times = self.folder_times(home);
        if self.listed.as_ref().is_some_and(|(at, then)| *then == times && at.elapsed() < LONGEST_TRUST) {
            return Ok(());
        }
        let has_settled = !times.iter().flatten().any(|time| time.elapsed().is_ok_and(|age| age < SETTLING_TIME));
        self.listed = None;
        let (mut loaded, mut others) = (held_by(&tui.process)?, None);
        if loaded.is_empty() && !tui.launch.shuns_daemon && home.daemon_socket().exists() {
            (loaded, others) =
                self.ask_daemon(&tui.process, home).await?.map_or((loaded, None), |it| (it.0, Some(it.1)));
        }
        let mut earlier = std::mem::take(&mut self.own);
        self.others = others;
        for Loaded { id, rollout, directory, is_hidden } in loaded {
            let loaded_at = files::if_present(home.loaded_at(&id)).map_err(files::failed("read", &home.locks()))?;
            let rollout = rollout.map(|path| {
                let known = earlier.iter_mut().find_map(|thread| thread.rollout.take_if(|it| it.path == path));
                known.unwrap_or_else(|| Rollout::new(path))
            });
            self.own.extend(loaded_at.map(|loaded_at| Thread { id, loaded_at, rollout, directory, is_hidden }));
        }
        self.listed = has_settled.then(|| (Instant::now(), times));
        Ok(())
    }

    async fn ask_daemon(&mut self, process: &Process, home: &Home) -> Result<Option<(Vec<Loaded>, Vec<String>)>> {
        if self.own.is_empty() {
            self.ports = process.listening_ports()?;
        }
        // A daemon takes the name of its first client for its own, and Codex listens only once it has been that.
        if self.ports.is_empty() {
            return Ok(None);
        }
        let Some(mut daemon) = Server::daemon(home).await? else { return Ok(None) };
        daemon::threads(&mut daemon, home, &self.ports).await.map(Some)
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

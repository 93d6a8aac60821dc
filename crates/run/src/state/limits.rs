//! What is kept of usage limits: a folder for each session that has met one.
//!
//! `case.json` is the watchers', who take turns by the folder's lock. Each run that takes the session's work writes a
//! `moved-<run>.json`, whoever drives it.

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use handover_agents::Kind;
use handover_agents::limit::{self, Hold};
use handover_agents::sessions::Progress;
use handover_sys::files::{self, Owner, failed};
use handover_sys::process::{Life, ProcessId};
use handover_sys::token::short_digest;
use handover_sys::{Error, ErrorKind, Held, Lock, Result, Sweep, Vars};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::directory::{DEFAULT_OUT_ROOT, Run};

const VERSION: u32 = 1;
const CASE: &str = "case.json";
const MOVED: &str = "moved-";
const LONGEST_FILE: usize = 1 << 20;
/// A server's figure for one reset can differ from one refusal to the next.
const RESET_DRIFT: Duration = Duration::from_secs(600);
/// How long a limit is taken to last if its agent does not say: the shortest window that plans have.
const USUAL_LENGTH: Duration = Duration::from_secs(5 * 3600);
/// The server's clock may be behind ours.
pub(crate) const RESET_MARGIN: Duration = Duration::from_secs(5);

/// How long after a reset an agent of this kind is told to go on. One that may go on by itself gets the time for that,
/// or it would have a turn too many.
pub(crate) fn waking_delay(agent: &str) -> Duration {
    Kind::named(agent).and_then(Kind::goes_on_within).unwrap_or_default().max(RESET_MARGIN)
}

/// A usage limit, as one session met it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Limit {
    /// The agent's kind.
    pub(crate) agent: String,
    pub(crate) session: String,
    pub(crate) process: Option<ProcessId>,
    /// The latest refusal. Each further prompt brings one.
    pub(crate) met_at: SystemTime,
    pub(crate) resets_at: Option<SystemTime>,
    pub(crate) progress: Progress,
}

impl Limit {
    /// Whether `later`, of the same session, is this limit still.
    pub(crate) fn is_still(&self, later: &Self) -> bool {
        match (self.resets_at, later.resets_at) {
            (Some(then), Some(now)) => {
                let drift = now.duration_since(then).unwrap_or_else(|back| back.duration());
                then == now || later.met_at < then && drift <= RESET_DRIFT
            }
            (None, Some(_)) => self.progress == later.progress,
            (_, None) => self.progress.answers == later.progress.answers,
        }
    }

    /// Whether a handover at this limit has taken all that the session has at `later`.
    pub(crate) fn has_the_work_of(&self, later: &Self) -> bool {
        self.is_still(later) || self.progress == later.progress
    }

    pub(crate) fn ends_at(&self) -> SystemTime {
        self.resets_at.or(self.met_at.checked_add(USUAL_LENGTH)).unwrap_or(self.met_at)
    }

    /// The limits of every session. A damaged record is passed over.
    pub(crate) fn all(vars: &Vars) -> Vec<Self> {
        limit::folders(vars).unwrap_or_default().iter().flat_map(|folder| limits_in(folder)).collect()
    }
}

/// What the watchers have done about a session's latest limit.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Case {
    version: u32,
    pub(crate) limit: Limit,
    /// The agent's name in the roster, and the top of its work tree.
    pub(crate) name: String,
    pub(crate) project: PathBuf,
    /// It is recorded before its run is written.
    pub(crate) attempt: Option<Attempt>,
    /// The targets that did not take the work, and would not the next time either.
    pub(crate) failed: Vec<String>,
    /// The work has moved, or goes on where it was.
    pub(crate) is_over: bool,
}

/// A handover that was begun.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Attempt {
    pub(crate) target: String,
    pub(crate) run_id: String,
    /// Its run is to be aborted, or was by us.
    pub(crate) is_given_up: bool,
}

impl Attempt {
    pub(crate) fn run_dir(&self, project: &Path) -> PathBuf {
        project.join(DEFAULT_OUT_ROOT).join(&self.run_id)
    }
}

impl Case {
    pub(crate) fn new(limit: Limit, name: String, project: PathBuf) -> Self {
        Self { version: VERSION, limit, name, project, attempt: None, failed: Vec::new(), is_over: false }
    }

    /// The right to change that of `session`. `None` if another watcher has it.
    pub(crate) fn try_lock(session: &str, vars: &Vars) -> Result<Option<Held>> {
        let folder = limit::folder_of(session, vars)?;
        files::make_folder(&folder, Owner::Us)?;
        Lock::existing(&folder).try_take()
    }

    pub(crate) fn of(session: &str, vars: &Vars) -> Result<Option<Self>> {
        read(&limit::folder_of(session, vars)?.join(CASE))
    }

    /// Those of every session. A damaged record is passed over.
    pub(crate) fn all(vars: &Vars) -> Vec<Self> {
        limit::folders(vars).unwrap_or_default().iter().filter_map(|folder| read(&folder.join(CASE)).ok()?).collect()
    }

    pub(crate) fn save(&self, vars: &Vars) -> Result<()> {
        write(&limit::folder_of(&self.limit.session, vars)?.join(CASE), self)
    }

    pub(crate) fn save_as_over(&self, vars: &Vars) -> Result<()> {
        Self { attempt: None, is_over: true, ..self.clone() }.save(vars)
    }
}

/// That a run takes the work of a limited session.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Moved {
    version: u32,
    pub(crate) limit: Limit,
    /// What the run's report says of that session, once it has been told.
    pub(crate) risk: Option<String>,
}

impl Moved {
    pub(crate) fn new(limit: Limit) -> Self {
        Self { version: VERSION, limit, risk: None }
    }

    pub(crate) fn by(run: &Run, vars: &Vars) -> Option<Self> {
        read(&Self::path(run, run.offer.chain.last()?.session_id.as_ref()?, vars).ok()?).ok()?
    }

    /// The risk, for as long as that agent may be open.
    pub(crate) fn standing_risk(self) -> Option<String> {
        self.risk.filter(|_| self.limit.process.is_none_or(|process| process.life() != Life::Ended))
    }

    /// Whether any run has taken the work that a session has at `limit`.
    pub(crate) fn is_work_at(limit: &Limit, vars: &Vars) -> Result<bool> {
        let mut records = files::entries(&limit::folder_of(&limit.session, vars)?)?;
        records.retain(|path| files::name(path).starts_with(MOVED));
        let moves = records.iter().map(|path| read::<Self>(path)).collect::<Result<Vec<_>>>()?;
        Ok(moves.iter().flatten().any(|moved| moved.limit.has_the_work_of(limit)))
    }

    pub(crate) fn save(&self, run: &Run, vars: &Vars) -> Result<()> {
        write(&Self::path(run, &self.limit.session, vars)?, self)
    }

    /// Gives the work back to the session that `run` was taking it from, if there is one.
    pub(crate) fn undo(run: &Run, vars: &Vars) -> Result<()> {
        let Some(Self { limit, .. }) = Self::by(run, vars) else { return Ok(()) };
        files::remove_file(&Self::path(run, &limit.session, vars)?)?;
        if Self::is_work_at(&limit, vars)? { Ok(()) } else { Hold::lift(&limit.session, vars) }
    }

    fn path(run: &Run, session: &str, vars: &Vars) -> Result<PathBuf> {
        Ok(limit::folder_of(session, vars)?.join(format!("{MOVED}{}.json", short_digest(&run.offer.token, 16))))
    }
}

/// Clears the folders of limits that have ended, and whose agents have too.
pub(crate) fn prune(vars: &Vars, sweep: &mut Sweep) -> Result<()> {
    let is_past = |limit: &Limit| {
        limit.ends_at() <= SystemTime::now() && limit.process.as_ref().is_none_or(|it| it.life() == Life::Ended)
    };
    for folder in limit::folders(vars)? {
        if sweep.is_old(&folder)
            && let Ok(Some(_no_watcher)) = Lock::existing(&folder).try_take()
            && limits_in(&folder).iter().all(is_past)
        {
            sweep.remove(&folder);
        }
    }
    Ok(())
}

fn limits_in(folder: &Path) -> Vec<Limit> {
    #[derive(Deserialize)]
    struct Either {
        limit: Limit,
    }
    let records = files::entries(folder).unwrap_or_default();
    records.iter().filter_map(|path| Some(read::<Either>(path).ok()??.limit)).collect()
}

fn read<T: DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    let text = files::if_present(files::read_regular(path, LONGEST_FILE)).map_err(failed("read", path))?;
    text.map(|text| serde_json::from_str(&text)).transpose().map_err(|error| {
        Error::new(ErrorKind::Io, format!("{} is damaged: {error}", path.display()))
            .with_hint("remove that file, unless `status` shows that the work was handed over")
    })
}

fn write(path: &Path, record: &impl Serialize) -> Result<()> {
    path.parent().map_or(Ok(()), |folder| files::make_folder(folder, Owner::Us))?;
    crate::files::write_json(path, record)
}

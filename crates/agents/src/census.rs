//! Finding the user's running agents, of every kind.

use std::collections::{HashMap, HashSet, VecDeque};

use handover_sys::process::Process;
use handover_sys::{Error, ErrorKind, Result, Vars, folders};

use crate::live::{Address, Channel, Live, Source};
use crate::{claude, codex, demo, opencode};

fn sources() -> [Box<dyn Source>; 4] {
    [
        Box::new(claude::Records),
        Box::<codex::Records>::default(),
        Box::new(demo::Records),
        Box::new(opencode::Interfaces),
    ]
}

/// An agent that was found running.
#[derive(derive_more::Debug)]
#[non_exhaustive]
pub struct Found {
    /// Its kind's name in JSON.
    pub agent: &'static str,
    /// Its kind's name as a target.
    pub target: &'static str,
    /// How many characters at the start of its session's id are enough for a name.
    pub id_length: usize,
    /// Its own process.
    pub process: Process,
    /// Its records.
    #[debug(skip)]
    pub live: Box<dyn Live>,
}

/// Searches for agents again and again, and reports each once.
#[derive(derive_more::Debug, smart_default::SmartDefault)]
pub struct Census {
    #[debug(skip)]
    #[default(sources())]
    sources: [Box<dyn Source>; 4],
    /// The processes that need no second thought, and whether each was reported.
    judged: HashMap<(u32, String, String), bool>,
}

impl Census {
    /// The agents that no earlier call has reported. Only those with the `HOME` of `vars` count, so a throwaway home
    /// sees no agent but its own.
    pub fn newcomers(&mut self, vars: &Vars) -> Result<Vec<Found>> {
        let named = Process::named(|name| self.sources.iter().any(|source| source.may_be(name)))?;
        let (mut found, mut present) = (Vec::new(), HashSet::new());
        for source in &mut self.sources {
            let recorded = source.recorded(vars).into_iter().filter_map(Process::of).map(|process| (process, true));
            let by_name = named.iter().filter(|process| source.may_be(&process.name));
            let candidates: Vec<_> = recorded.chain(by_name.map(|process| (process.clone(), false))).collect();
            for (process, is_recorded) in candidates {
                // A program that another has replaced by `exec` is judged anew.
                let key = (process.pid(), process.id.started().to_owned(), process.name.clone());
                present.insert(key.clone());
                if self.judged.get(&key).is_some_and(|was_reported| *was_reported || !is_recorded) {
                    continue;
                }
                if let Some(agent) = judge(source.as_mut(), process, is_recorded, vars) {
                    self.judged.insert(key, agent.is_some());
                    found.extend(agent);
                }
            }
        }
        self.judged.retain(|key, _| present.contains(key));
        Ok(found)
    }
}

/// The outermost agent that is `process`, or that it has started in its own terminal. No other process is looked at.
pub fn at_or_below(process: Process, vars: &Vars) -> Option<Found> {
    let mut sources = sources();
    let recorded: Vec<_> = sources.iter().map(|source| source.recorded(vars)).collect();
    let mut family = VecDeque::from([process]);
    while let Some(process) = family.pop_front() {
        for (source, pids) in sources.iter_mut().zip(&recorded) {
            let by_records = pids.contains(&process.pid()).then_some(true);
            let by_name = source.may_be(&process.name).then_some(false);
            for is_recorded in by_records.into_iter().chain(by_name) {
                if let Some(Some(found)) = judge(source.as_mut(), process.clone(), is_recorded, vars) {
                    return Some(found);
                }
            }
        }
        family.extend(process.children().into_iter().filter(|child| child.tty == process.tty));
    }
    None
}

/// Whether `process` is an agent of `source`. The outer `None` means that it is too early to tell.
fn judge(source: &mut dyn Source, process: Process, is_recorded: bool, vars: &Vars) -> Option<Option<Found>> {
    let live = if is_recorded {
        source.follow(&process, vars)
    } else {
        // In the middle of an `exec` it has none.
        let own = Some(process.variables()).filter(|own| !own.is_empty())?;
        is_same_home(&own, vars).then(|| source.follow(&process, &own)).flatten()
    };
    let ((agent, target), id_length) = (source.names(), source.id_length());
    Some(live.map(|live| Found { agent, target, id_length, process, live }))
}

fn is_same_home(one: &Vars, other: &Vars) -> bool {
    folders::home(one).is_some_and(|home| folders::home(other) == Some(home))
}

/// Whether the agent that has this name in JSON keeps records while it runs.
pub fn keeps_records(agent: &str) -> bool {
    sources().iter().any(|source| source.names().0 == agent)
}

/// The channel to an address. `vars` are the caller's.
pub fn channel(address: &Address, vars: &Vars) -> Result<Box<dyn Channel>> {
    let source = sources().into_iter().find(|source| source.names().0 == address.agent).ok_or_else(|| {
        Error::new(ErrorKind::Unsupported, format!("there is no channel to {:.80?}", address.agent))
            .with_hint("use the version of this program that sent the message")
    })?;
    Ok(source.channel(address, vars))
}

//! Telling whether a process is that of a profile, and whether one would take messages.

use handover_sys::process::Process;

use super::command::agent_of;
use super::variables::setting;
use super::{Config, Target, Vars};
use crate::census::keeps_records;
use crate::programs::{file_name, runs};
use crate::running::is_agent;

impl Config {
    /// Whether `process` runs a built-in agent, or the program of a profile of the user's.
    pub fn is_any_agent(&self, process: &Process) -> bool {
        let programs = self.profiles.values().filter_map(|profile| profile.command.first());
        is_agent(process) || runs(process, &programs.map(|program| file_name(program)).collect::<Vec<_>>())
    }

    /// Whether a receiver that is started for `target` will take messages.
    pub fn has_channel(&self, target: &Target, vars: &Vars) -> bool {
        let Some(kind) = self.kind_of(target, vars) else { return keeps_records(target.profile()) };
        let is_equipped = matches!(setting(vars, target, "COMMAND"), Ok(None))
            && self.profiles.get(target.profile()).is_some_and(|profile| agent_of(&profile.command).is_some());
        keeps_records(kind.name()) && (is_equipped || !kind.about().needs_equipment)
    }

    /// Whether `process` runs the program that `target` is started with.
    pub fn is_program_of(&self, target: &Target, process: &Process, vars: &Vars) -> bool {
        let own_line = setting(vars, target, "COMMAND").ok().flatten().map(|setting| setting.words).unwrap_or_default();
        let command = self.profiles.get(target.profile()).and_then(|profile| profile.command.first());
        let programs = own_line.first().into_iter().chain(command).map(|program| file_name(program));
        runs(process, &programs.chain([target.profile()]).collect::<Vec<_>>())
    }
}

//! Telling whether a process is that of a profile.

use handover_sys::process::Process;

use super::variables::setting;
use super::{Config, Target, Vars};
use crate::programs::{file_name, runs};
use crate::running::is_agent;

impl Config {
    /// Whether `process` runs a built-in agent, or the program of a profile of the user's.
    pub fn is_any_agent(&self, process: &Process) -> bool {
        let programs = self.profiles.values().filter_map(|profile| profile.command.first());
        is_agent(process) || runs(process, &programs.map(|program| file_name(program)).collect::<Vec<_>>())
    }

    /// Whether `process` runs the program that `target` is started with.
    pub fn is_program_of(&self, target: &Target, process: &Process, vars: &Vars) -> bool {
        let own_line = setting(vars, target, "COMMAND").ok().flatten().map(|setting| setting.words).unwrap_or_default();
        let command = self.profiles.get(target.profile()).and_then(|profile| profile.command.first());
        let programs = own_line.first().into_iter().chain(command).map(|program| file_name(program));
        runs(process, &programs.chain([target.profile()]).collect::<Vec<_>>())
    }
}

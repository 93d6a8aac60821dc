//! Which targets can take up which sessions.

use super::command::expand_home;
use super::program::agent_of;
use super::variables::setting;
use super::{Config, Error, Result, Target, Vars};
use crate::Kind;

impl Config {
    /// The agent that `target` starts: by its program, or by the built-in profile that its own extends.
    pub fn kind_of(&self, target: &Target, vars: &Vars) -> Option<Kind> {
        let profile = self.profiles.get(target.profile());
        let own_line = setting(vars, target, "COMMAND").ok().flatten().map(|setting| setting.words);
        let by_program = own_line.as_ref().or(profile.map(|it| &it.command)).and_then(|words| agent_of(words));
        by_program.or_else(|| Kind::named(profile?.agent?))
    }

    /// `target` as it takes up a session of `agent`. A bare name that has no profile gets that agent's built-in one.
    pub fn target_for(&self, target: &Target, agent: Kind, vars: &Vars) -> Result<Target> {
        let (name, usual) = (target.name(), agent.target());
        let hint = format!("name the target {usual}, or give its profile extends = \"{usual}\"");
        let refusal = |what: String| Error::invalid(format!("the session is one of {agent}, and {name} {what}"), hint);
        match self.kind_of(target, vars) {
            Some(own) if own == agent => Ok(target.clone()),
            Some(other) => Err(refusal(format!("starts {other}"))),
            None if name == target.profile() && !self.knows(target, vars) => Target::parse(&format!("{name}={usual}")),
            None => Err(refusal("is not known to start that".to_owned())),
        }
    }

    /// `vars` with the changes of `target`'s profile, which may move the folder that holds its agent's sessions.
    pub fn variables_of(&self, target: &Target, vars: &Vars) -> Vars {
        let mut own = vars.clone();
        if let Some(profile) = self.profiles.get(target.profile()) {
            own.retain(|name, _| profile.unset.iter().all(|unset| name != unset.as_str()));
            own.extend(profile.env.iter().map(|(name, value)| (name.into(), expand_home(value, vars).into())));
        }
        own
    }
}

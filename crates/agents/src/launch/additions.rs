//! What a host, or we ourselves, add to an agent's command.

use handover_sys::{Result, Vars};

use super::{Command, Launch};
use crate::trial::Trial;

impl Launch {
    /// How to ask the agent about a host's arguments, or `None` if this command is to get none.
    ///
    /// Only a profile that runs the agent's own program gets any: a wrapper or the user's own line may take no flags.
    pub fn trial(&self) -> Option<Trial> {
        let Command::Argv(words) = &self.command else { return None };
        self.agent?.0.trial(words)
    }

    /// Sets the variables that let the agent be followed and sent messages, and returns the arguments that do. Those
    /// are to be [added](Self::add_arguments) once they have passed its [trial](Self::trial), if it has one.
    ///
    /// It may write to the state directory, so call it only for a launch that takes place.
    pub fn equip(&mut self, vars: &Vars) -> Result<Vec<String>> {
        let (Command::Argv(words), Some(agent)) = (&self.command, self.agent) else { return Ok(Vec::new()) };
        let mut vars = vars.clone();
        vars.extend(self.set.iter().map(|(name, value)| (name.into(), value.into())));
        let equipment = agent.0.equipment(words, self.bypasses_approvals, &vars)?;
        for (name, value) in equipment.vars {
            self.remove.retain(|removed| removed != name);
            self.set.insert(name.to_owned(), value);
        }
        Ok(equipment.args)
    }

    /// Puts a host's arguments first, where they can override none of the user's. [`Launch::shown`] stays the same.
    pub fn add_arguments(&mut self, added: Vec<String>) {
        if let Command::Argv(words) = &mut self.command {
            let after_program = words.len().min(1);
            words.splice(after_program..after_program, added);
        }
    }
}

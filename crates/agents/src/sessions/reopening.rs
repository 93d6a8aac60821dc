//! Whether a session may be taken up again.

use handover_sys::{Error, Result, Vars};

use super::Session;
use crate::resuming::{Occupancy, Resuming};
use crate::running::require_sight;

impl Session {
    /// Whether some process has it open. An error means that this is not known, so it must not be resumed.
    pub fn occupancy(&self, vars: &Vars) -> Result<Occupancy> {
        let resuming = self.resuming()?;
        require_sight(vars)?;
        (resuming.occupancy)(self, vars).map_err(|error| {
            let doubt = Error::new(error.kind(), format!("{} may be open: {}", self.name(), error.message()));
            error.hint().into_iter().fold(doubt, Error::with_hint)
        })
    }

    /// Whether it acts without asking once it is resumed, whatever the command is.
    pub fn regains_bypass(&self) -> bool {
        self.resuming().is_ok_and(|resuming| (resuming.regains_bypass)(self))
    }

    /// Its agent and its id, for a sentence.
    pub fn name(&self) -> String {
        format!("the {} session {}", self.agent, handover_sys::text::printable_line(&self.id))
    }

    fn resuming(&self) -> Result<&'static Resuming> {
        if self.of_subagent {
            return Err(Error::invalid(format!("{} is a subagent's", self.name()), "name the session that started it"));
        }
        self.agent.resuming()
    }
}

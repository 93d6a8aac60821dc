//! Whether a session may be taken up again.

use handover_sys::{Error, ErrorKind, Result, Vars};

use super::Session;
use crate::resuming::{Occupancy, Resuming};
use crate::running::is_walled_in;

impl Session {
    /// Whether some process has it open. An error means that this is not known, so it must not be resumed.
    pub fn occupancy(&self, vars: &Vars) -> Result<Occupancy> {
        let resuming = self.resuming()?;
        if is_walled_in(vars) {
            let error = Error::new(ErrorKind::Denied, "a sandbox hides the running agents from this command");
            return Err(error.with_hint("run it outside the sandbox"));
        }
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

//! Whose settings are edited, and for which program.

use std::path::{Path, PathBuf};

use handover_agents::Kind;
use handover_agents::settings::Settings;
use handover_sys::{Error, Result, Vars};

/// The command's name in the skills' texts, and the MCP server's name.
pub(super) const NAME: &str = "handover-display";

pub(super) struct Target<'a> {
    pub(super) agent: Kind,
    pub(super) settings: &'static Settings,
    pub(super) home: PathBuf,
    pub(super) vars: &'a Vars,
    pub(super) helper: &'a str,
}

impl<'a> Target<'a> {
    pub(super) fn new(agent: Kind, vars: &'a Vars, helper: &'a Path) -> Result<Self> {
        let helper = helper.to_str().filter(|path| !path.contains(char::is_control)).ok_or_else(|| {
            Error::invalid("this program's path cannot be written in settings", "move it to a plainer path")
        })?;
        let unknown = || Error::invalid(format!("there is no installer for {agent}"), "choose another agent");
        let unset =
            || Error::invalid("HOME is not an absolute path", "set it, so that the agent's settings can be found");
        let settings = agent.settings().ok_or_else(unknown)?;
        Ok(Self { agent, settings, home: agent.home(vars).ok_or_else(unset)?, vars, helper })
    }
}

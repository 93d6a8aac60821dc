//! The agent whose settings are checked.

use std::path::{Path, PathBuf};

use handover_agents::Kind;
use handover_agents::settings::Settings;
use handover_sys::{Vars, programs};

use crate::install::target::NAME;

pub(super) struct Place<'a> {
    pub(super) agent: Kind,
    pub(super) settings: &'static Settings,
    pub(super) home: PathBuf,
    pub(super) vars: &'a Vars,
    /// Our plugin gives it the skills and the hooks.
    pub(super) has_plugin: bool,
}

impl Place<'_> {
    /// The name of one of its checks.
    pub(super) fn name(&self, part: &str) -> String {
        format!("{}.{part}", self.agent.target())
    }

    /// The command that installs for it, in backquotes.
    pub(super) fn install(&self, flags: &str) -> String {
        format!("`{NAME} install {}{flags}`", self.agent.target())
    }

    /// What a shell would expand cannot be judged here.
    pub(super) fn is_gone(&self, program: &str) -> bool {
        !program.contains(['$', '~', '`']) && programs::find(program, self.vars, Path::new("/")).is_none()
    }
}

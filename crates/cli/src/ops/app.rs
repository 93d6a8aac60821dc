//! What every operation is given. Each part is made only when one asks, to keep start-up short.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use handover_agents::Kind;
use handover_agents::launch::Config;
use handover_agents::running::sandbox_remedy;
use handover_agents::sessions::Caller;
use handover_display_core::{BackendFactory, Context, Error, Preference, Registry, Result};
use handover_integration::install::is_throwaway;
use handover_roster::Roster;
use handover_run::{Event, Handover};

use super::values::Backend;
use crate::config::LazyConfig;
use crate::{backends, process};

/// What an operation tells its front on the way.
pub(crate) enum Notice {
    Note(String),
    Warning(String),
    /// What it is waiting for.
    Waiting(String),
    Handover(Event),
    /// Input goes to a tab next. Stopping between a paste and its Enter would leave the text half sent.
    Sending,
    /// It has been sent, and the wait for its reply may be given up.
    Sent,
    /// A tab is closed next, which may be the caller's own.
    Closing,
}

#[derive(Clone)]
pub(crate) struct App {
    pub(crate) context: Context,
    pub(crate) config: LazyConfig,
    pub(crate) added: Vec<Arc<dyn BackendFactory>>,
    /// The caller is an MCP client that may not reach the user's other agents and tabs.
    pub(crate) is_confined: bool,
    pub(crate) on_notice: Arc<dyn Fn(Notice) + Send + Sync>,
}

impl App {
    pub(crate) fn tell(&self, notice: Notice) {
        (self.on_notice)(notice);
    }

    /// Runs work that waits for files, locks or git, so that cancelling need not wait for it.
    pub(crate) async fn blocking<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Self) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let app = self.clone();
        let task = tokio::task::spawn_blocking(move || work(&app));
        task.await.map_err(|error| Error::io("finish the call", &error.into()))?
    }

    /// The directory that `--cwd` names, or else the caller's.
    pub(super) fn directory(&self, cwd: Option<&Path>) -> PathBuf {
        let here = self.context.cwd();
        cwd.map_or_else(|| here.to_owned(), |cwd| here.join(cwd))
    }

    pub(super) fn config(&self) -> Result<&Config> {
        self.config.get(&self.context)
    }

    pub(super) fn registry(&self) -> Result<Registry> {
        backends::registry(&self.added, &self.context, &self.config)
    }

    /// The chosen backend, and the context with the chosen workspace: as given, else by variables, else by the config.
    pub(super) fn choose(&self, given: &Backend, workspace: Option<&str>) -> Result<(Preference, Context)> {
        let (config, context) = (self.config()?, &self.context);
        let by_variable = Preference::of(context).backend;
        let backend =
            given.backend.as_deref().or(by_variable.as_deref()).or(config.backend()).filter(|name| !name.is_empty());
        let workspace = workspace.or(context.workspace()).or(config.workspace());
        Ok((Preference::backend(backend), workspace.into_iter().fold(context.clone(), Context::with_workspace)))
    }

    /// The path of this program, through which receivers answer.
    pub(crate) fn helper(&self) -> Result<PathBuf> {
        process::own_path(&self.context)
    }

    /// What to do about a denial of `verb`, if the caller is a tool call in an agent's sandbox.
    pub(crate) fn sandbox_remedy(&self, verb: &str) -> Option<String> {
        let (vars, helper) = (self.context.vars(), self.helper().ok()?);
        let mut remedy = sandbox_remedy(vars, &helper, verb)?;
        if remedy.contains(helper.to_str()?) && is_throwaway(&helper, vars) {
            remedy += " That path is in a cache or a temporary folder, and will not last. Have the user run `install` \
                for this agent first: it keeps a copy of the program, and the rule should name that.";
        }
        Some(remedy)
    }

    pub(crate) fn handover(&self) -> Result<Handover> {
        let tell = self.on_notice.clone();
        let handover = Handover::new(self.context.clone(), self.registry()?, self.helper()?)?;
        Ok(handover.on_event(move |event| tell(Notice::Handover(event))))
    }

    pub(crate) fn roster(&self) -> Result<Roster> {
        Roster::new(self.context.clone(), self.registry()?)
    }

    /// The agent that runs this command. Variables alone would mistake a nested agent for the outer one.
    pub(super) fn calling_agent(&self) -> Option<&'static str> {
        Caller::detect(self.context.vars(), self.context.cwd()).agent.map(Kind::name)
    }
}

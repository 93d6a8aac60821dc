//! What every verb is given. Each part is made only when a verb asks, to keep start-up short.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use handover_agents::install::lasting_path;
use handover_agents::launch::Config;
use handover_display_artifact::ArtifactFactory;
use handover_display_cmux::CmuxFactory;
use handover_display_cmux_tui::CmuxTuiFactory;
use handover_display_core::{BackendFactory, Context, Error, Registry, Result};
use handover_display_plugin::PluginFactory;
use handover_display_purplemux::PurplemuxFactory;
use handover_display_tmux::TmuxFactory;
use handover_run::Handover;
use nix::unistd::{Pid, setpgid};
use serde::Serialize;
use tokio::signal::unix::{SignalKind, signal};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt::format::FmtSpan;
use tracing_subscriber::prelude::*;

use crate::output::{self, Exit};
use crate::progress::Progress;

#[derive(Clone)]
pub(crate) struct App {
    pub(crate) context: Context,
    pub(crate) json: bool,
    pub(crate) progress: Progress,
    added: Vec<Arc<dyn BackendFactory>>,
}

impl App {
    pub(crate) fn new(context: Context, json: bool, added: Vec<Arc<dyn BackendFactory>>) -> Self {
        Self { context, json, progress: Progress::default(), added }
    }

    /// purplemux comes before tmux, so that its own tmux counts as purplemux.
    pub(crate) fn registry(&self) -> Result<Registry> {
        let added = self.added.iter().cloned().try_fold(Registry::new(), Registry::with)?;
        let built_in = added.with(CmuxFactory)?.with(PurplemuxFactory)?.with(CmuxTuiFactory)?.with(TmuxFactory)?;
        let context = self.context.clone();
        Ok(built_in.with(ArtifactFactory)?.with_lookup(move |name| PluginFactory::find(&context, name)))
    }

    /// The context with the chosen backend and workspace: from flags, else variables, else the config.
    pub(crate) fn context_for(&self, backend: Option<&str>, workspace: Option<&str>) -> Result<Context> {
        let config = Config::from_vars(self.context.vars())?;
        let settings =
            [("HANDOVER_BACKEND", backend, config.backend()), ("HANDOVER_WORKSPACE", workspace, config.workspace())];
        Ok(settings.into_iter().fold(self.context.clone(), |context, (name, flag, configured)| {
            match flag.or(self.context.var(name)).or(configured) {
                Some(value) => context.with_var(name, value),
                None => context,
            }
        }))
    }

    /// The absolute path of this program that outlasts an upgrade, through which receivers answer.
    ///
    /// The first answer is kept, since after an upgrade no link leads to the file that is running.
    pub(crate) fn helper(&self) -> Result<PathBuf> {
        static FOUND: OnceLock<PathBuf> = OnceLock::new();
        if let Some(path) = FOUND.get() {
            return Ok(path.clone());
        }
        let path = lasting_path(self.context.vars())?;
        Ok(FOUND.get_or_init(|| path).clone())
    }

    /// A handover that reports its progress on stderr.
    pub(crate) fn handover(&self) -> Result<Handover> {
        let progress = self.progress.clone();
        Ok(Handover::new(self.context.clone(), self.registry()?, self.helper()?)?
            .on_event(move |event| progress.show(event)))
    }

    /// Prints `value` as JSON if that was asked for, and otherwise `text`.
    pub(crate) fn print(&self, value: &impl Serialize, text: impl FnOnce() -> String) -> Result<Exit> {
        self.progress.finish();
        if self.json { output::json(value) } else { output::line(&text()) }
    }

    pub(crate) fn runtime(&self) -> Result<tokio::runtime::Runtime> {
        if self.context.var("HANDOVER_LOG").is_some() {
            log_host_calls();
        }
        tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(|error| Error::io("start", &error))
    }

    /// Runs an async verb. Ctrl-C drops it, which ends any child process, and says how to continue.
    pub(crate) fn block_on(&self, verb: impl Future<Output = Result<Exit>>) -> Result<Exit> {
        let runtime = self.runtime()?;
        let result = runtime.block_on(async {
            let mut interrupt =
                signal(SignalKind::interrupt()).map_err(|error| Error::io("watch for Ctrl-C", &error))?;
            tokio::select! {
                result = verb => result,
                _ = interrupt.recv() => Ok(self.progress.interrupted(self.helper().ok().as_deref())),
            }
        });
        self.progress.finish();
        // Work on another thread, such as a read of stdin, must not hold up the exit.
        runtime.shutdown_background();
        result
    }
}

/// Lets this process live on when its own tab is closed. Hosts send either signal.
pub(crate) fn outlive_the_tab() {
    for kind in [SignalKind::hangup(), SignalKind::terminate()] {
        // The handler stays for the life of the process, and nobody listens to it.
        let _ = signal(kind);
    }
    // cmux-tui goes on to kill the group of the tab's first process. This fails only for that process itself.
    let _ = setpgid(Pid::from_raw(0), Pid::from_raw(0));
}

/// Our own spans alone: a library's may hold a token.
fn log_host_calls() {
    let format = tracing_subscriber::fmt::layer().with_span_events(FmtSpan::CLOSE).with_writer(std::io::stderr);
    let ours = Targets::new().with_target("handover", tracing::Level::DEBUG);
    let _ = tracing::subscriber::set_global_default(tracing_subscriber::registry().with(format).with(ours));
}

//! [`Handover`]: what every step shares, and the two that embedders call.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use handover_agents::launch::{Command, Config, Launch, LaunchRequest, Target, is_under_shared_daemon};
use handover_display_core::{Context, Error, ErrorKind, Finding, Preference, Registry, Result, TabSpec, shell};

use handover_sys::Redactor;

use crate::coordinator::Coordinator;
use crate::directory::Run;
use crate::observer::{Observation, Observer};
use crate::prepare::Verb;
use crate::state::{Record, RunState};
use crate::{Environment, LaunchOptions, Report, Request, TargetState, files, prompt};

/// Progress, as it happens.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Event {
    /// The run exists. [`Handover::launch`] continues it from here, whatever happens next.
    #[non_exhaustive]
    Run {
        /// The run directory.
        dir: PathBuf,
        /// Whether it is an unfinished run that was found again.
        continued: bool,
    },
    /// A command is about to run.
    #[non_exhaustive]
    Launching {
        /// Whose it is.
        target: String,
        /// The command, without its prompt and secrets.
        command: String,
        /// Whether the agent will act without asking.
        bypasses_approvals: bool,
    },
    /// A target's state has changed.
    #[non_exhaustive]
    Target {
        /// Its name.
        target: String,
        /// Its new state.
        state: TargetState,
        /// The reason, or else how to see its tab.
        detail: Option<String>,
    },
    /// Something that the user should know.
    Warning(String),
    /// The source will be checked once more after this pause, and then closed.
    SourceCloseScheduled(Duration),
    /// The source is closed next. If it is the caller's own tab, a process that wants to outlive it
    /// must ignore SIGHUP and SIGTERM from now on.
    ClosingSource,
}

/// Starts and continues handovers for one caller.
#[derive(Clone)]
pub struct Handover {
    pub(crate) context: Context,
    pub(crate) registry: Registry,
    pub(crate) config: Config,
    pub(crate) helper: String,
    on_event: Arc<dyn Fn(Event) + Send + Sync>,
}

impl Handover {
    /// Reads the user's config. `helper` is the absolute path of the `handover-display` program,
    /// through which receivers answer.
    pub fn new(context: Context, registry: Registry, helper: impl AsRef<Path>) -> Result<Self> {
        let helper = helper.as_ref();
        if !helper.is_absolute() {
            return Err(Error::invalid(
                format!("the helper {} is not an absolute path", helper.display()),
                "pass its full path",
            ));
        }
        let config = Config::from_vars(context.vars())?;
        Ok(Self { context, registry, config, helper: files::path_text(helper)?.to_owned(), on_event: Arc::new(drop) })
    }

    /// Calls `on_event` with each step's progress. It must not block.
    #[must_use]
    pub fn on_event(mut self, on_event: impl Fn(Event) + Send + Sync + 'static) -> Self {
        self.on_event = Arc::new(on_event);
        self
    }

    /// Writes a run and drives it to its end. An unfinished run with the same brief, targets and
    /// source is continued instead.
    ///
    /// An error means that nothing was launched. Whatever goes wrong later is in the report.
    pub async fn start(&self, request: &Request, options: &LaunchOptions) -> Result<Report> {
        let draft = self.draft(request, Verb::Start).await?;
        let destinations = self.destinations(options, &draft.record, &draft.run).await?;
        let to_open = draft.record.without(&destinations);
        let chosen = self.choose_host(&draft.findings, options, &to_open, &draft.run).await?;
        let is_live = chosen.host.info().capabilities.shows_tabs || !destinations.is_empty();
        let (run, record) = self.find_or_publish(draft, options, is_live).await?;
        Coordinator::new(self, run, Some(record), options).await?.drive(Some((chosen, destinations))).await
    }

    /// Drives an existing run to its end. It adopts receivers that are running, retries those that
    /// have ended, and never starts a second agent for a target.
    pub async fn launch(&self, run_dir: impl AsRef<Path>, options: &LaunchOptions) -> Result<Report> {
        Coordinator::new(self, self.load(run_dir.as_ref())?, None, options).await?.drive(None).await
    }

    pub(crate) fn load(&self, run_dir: &Path) -> Result<Run> {
        Run::load(&self.context.cwd().join(run_dir))
    }

    /// Probes every host that the caller may be in, a plugin that the user has chosen included.
    pub(crate) async fn probe(&self) -> Vec<Finding> {
        let chosen = Preference::backend(self.context.var("HANDOVER_BACKEND").or(self.config.backend()));
        self.registry.probe_for(&self.context, &chosen).await
    }

    pub(crate) fn observer<'a>(&'a self, state: Option<&'a RunState>, run: Option<&'a Run>) -> Observer<'a> {
        Observer { context: &self.context, registry: &self.registry, config: &self.config, state, run }
    }

    pub(crate) fn redactor(&self) -> Redactor {
        self.config.redactor(self.context.vars())
    }

    /// Clears away a receiver that has ended, so that its successor has its place and must answer for itself.
    pub(crate) async fn make_room(&self, run: &Run, target: &str, seen: &Observation) -> Result<()> {
        if seen.leaves_tab_in_use().await {
            return Err(Error::new(ErrorKind::Conflict, "its agent has ended, but its tab is still in use")
                .with_hint("close that tab, then run `launch` again"));
        }
        if let Some(receiver) = &seen.receiver {
            receiver.close().await?;
        }
        if seen.standing.presence == crate::observer::Presence::Ended {
            run.clear_markers(target).await?;
        }
        Ok(())
    }

    /// Whose variables receivers really get.
    pub(crate) fn environment(&self, options: &LaunchOptions) -> Environment {
        match options.environment {
            Environment::Callers if is_under_shared_daemon(self.context.vars(), self.context.pid()) => {
                Environment::Hidden
            }
            asked => asked,
        }
    }

    pub(crate) fn environment_risk(&self, options: &LaunchOptions) -> Option<String> {
        let risk = "Codex's shared daemon or MCP server hides the caller's variables, so receivers get the host's, \
            and may work on another account";
        (self.environment(options) == Environment::Hidden).then(|| risk.to_owned())
    }

    pub(crate) fn tell(&self, event: Event) {
        (self.on_event)(event);
    }

    /// One of our own commands on a run, as a shell line.
    pub(crate) fn command_line(&self, verb: &str, run: &Run, rest: &[&str]) -> String {
        shell::join([&self.helper, verb, "--run-dir", &run.dir.to_string_lossy()].iter().chain(rest))
    }

    pub(crate) fn plan_launch(&self, run: &Run, target: &Target, record: &Record) -> Result<Launch> {
        files::path_text(&run.dir)?;
        let prompt = prompt::prompt(run, target.name(), &self.helper);
        let request = LaunchRequest {
            vars: self.context.vars(),
            target,
            helper: Path::new(&self.helper),
            run_dir: &run.dir,
            cwd: &record.cwd,
            prompt: &prompt,
            writes_result: run
                .offer
                .targets
                .iter()
                .any(|offered| offered.name == target.name() && offered.role.is_some()),
            // The offer tells it of a run that has no record, and can only make us more careful.
            is_our_choice: record.is_our_choice
                || run.offer.target_source == "default" && !self.config.is_default_target(target),
        };
        self.config.launch(&request)
    }

    /// Shows the command, and turns it into a tab's spec.
    pub(crate) fn announce(&self, target: &Target, launch: &Launch, cwd: &Path, options: &LaunchOptions) -> TabSpec {
        let (target, command) = (target.name().to_owned(), launch.shown.clone());
        self.tell(Event::Launching { target, command, bypasses_approvals: launch.bypasses_approvals });
        let spec = match &launch.command {
            Command::Argv(words) => TabSpec::command(words),
            Command::Line { line, args } => TabSpec::shell_line(line, args),
        };
        let spec = match self.environment(options) {
            Environment::Callers => spec.inherit_env(&launch.not_inherited),
            _ => spec,
        };
        let spec = launch.remove.iter().fold(spec, TabSpec::env_remove);
        launch
            .set
            .iter()
            .fold(spec, |spec, (name, value)| spec.env(name, value))
            .cwd(cwd)
            .through_shell(!options.no_shell)
    }
}

impl fmt::Debug for Handover {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Handover").field("context", &self.context).field("helper", &self.helper).finish_non_exhaustive()
    }
}

pub(crate) fn parse_target(text: &str) -> Result<Target> {
    Target::parse(text)
}

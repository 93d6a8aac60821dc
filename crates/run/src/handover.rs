//! [`Handover`]: the front on everything below it.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use std::time::Duration;

use handover_agents::launch::Config;
use handover_display_core::{Context, Error, Registry, Result, Sweep};

use crate::launch::{self, Coordinator};
use crate::prepare::{Draft, Verb};
use crate::site::Site;
use crate::state::Record;
use crate::voice::Voice;
use crate::{
    Awaited, Back, Event, Initialised, LaunchOptions, Plan, Pruned, Report, Request, Review, ReviewRequest, Run,
    RunSummary, Setback, Validation, WaitOptions,
};
use crate::{back, files, maintenance, review, rounds, source, status, waiting};

/// Starts, continues and tidies handovers for one caller. A relative path is from the context's directory.
#[derive(Clone, derive_more::Debug)]
#[debug("Handover {{ context: {:?}, helper: {:?}, .. }}", site.context, site.voice.helper)]
pub struct Handover {
    site: Site,
}

impl Handover {
    /// Reads the user's config. `helper` is the absolute path of the `handover-display` program,
    /// through which receivers answer.
    pub fn new(context: Context, registry: Registry, helper: impl AsRef<Path>) -> Result<Self> {
        let config = Config::from_vars(context.vars())?;
        Self::with_config(context, registry, helper, config)
    }

    /// As [`new`](Self::new), with these profiles and settings. The user's config is not read.
    pub fn with_config(context: Context, registry: Registry, helper: impl AsRef<Path>, config: Config) -> Result<Self> {
        let helper = helper.as_ref();
        if !helper.is_absolute() {
            let message = format!("the helper {} is not an absolute path", helper.display());
            return Err(Error::invalid(message, "pass its full path"));
        }
        let voice = Voice { helper: files::path_text(helper)?.to_owned(), on_event: Arc::new(drop) };
        Ok(Self { site: Site { context, registry, config, voice } })
    }

    /// Calls `on_event` with each step's progress. It must not block.
    #[must_use]
    pub fn on_event(mut self, on_event: impl Fn(Event) + Send + Sync + 'static) -> Self {
        self.site.voice.on_event = Arc::new(on_event);
        self
    }

    /// Writes a run and drives it to its end. An unfinished run with the same brief, targets and
    /// source is continued instead.
    ///
    /// An error means that nothing was launched. Whatever goes wrong later is in the report.
    pub async fn start(&self, request: &Request, options: &LaunchOptions) -> Result<Report> {
        let mut draft = self.draft(request, Verb::Start).await?;
        let placement = draft.place(options).await?;
        let (run, record) = draft.find_or_publish(placement.is_live()).await?;
        match self.if_detached(&run, options).await? {
            Some(report) => Ok(report),
            None => Coordinator::new(&self.site, run, Some(record), options).await?.drive(Some(placement)).await,
        }
    }

    /// Has another agent review the caller's checkout in a tab, and waits for its verdict.
    ///
    /// Called again on that branch, it asks the same reviewer about what has changed since. On an unchanged tree it goes
    /// on waiting, or returns the verdict that stands, so dropping the future loses nothing.
    pub async fn review(&self, request: &ReviewRequest, options: &LaunchOptions) -> Result<Review> {
        review::review(&self.site, request, options).await
    }

    /// The request that hands work back to the session that it came from, for [`start`](Self::start) or
    /// [`plan`](Self::plan). Its brief keeps the task, and says what has happened since the work was taken over.
    ///
    /// It blocks while it reads transcripts and asks git. It is an error if no agent's session handed the work over.
    pub fn request_back(&self, back: &Back) -> Result<Request> {
        back::request(&self.site, back)
    }

    /// Works out what [`start`](Self::start) would do, and changes nothing.
    pub async fn plan(&self, request: &Request, options: &LaunchOptions) -> Result<Plan> {
        self.draft(request, Verb::Start).await?.plan(options).await
    }

    /// Writes a run as `handover.py` does, for receivers in the caller's own directory, and launches nothing.
    pub async fn init(&self, request: &Request, require_receipt: bool) -> Result<Initialised> {
        self.draft(request, Verb::Init { require_receipt }).await?.write_unlaunched()
    }

    /// Writes the run that [`start`](Self::start) would, and launches nothing.
    pub async fn init_to_start(&self, request: &Request) -> Result<Initialised> {
        self.draft(request, Verb::Start).await?.write_unlaunched()
    }

    /// Drives an existing run to its end. It adopts receivers that are running, retries those that
    /// have ended, and never starts a second agent for a target.
    pub async fn launch(&self, run_dir: impl AsRef<Path>, options: &LaunchOptions) -> Result<Report> {
        let run = self.site.load(run_dir)?;
        match self.if_detached(&run, options).await? {
            Some(report) => Ok(report),
            None => Coordinator::new(&self.site, run, None, options).await?.drive(None).await,
        }
    }

    /// Drives a run's rounds for nobody, as the tab of a [detached](LaunchOptions::detach) coordinator does. It waits
    /// until the run is free, and for a target that is blocked. It closes no source.
    pub async fn coordinate(&self, run_dir: impl AsRef<Path>, options: &LaunchOptions) -> Result<Report> {
        Coordinator::next_in_line(&self.site, self.site.load(run_dir)?, options, true).await?.drive(None).await
    }

    /// The report on a run that is to be detached, and is already.
    async fn if_detached(&self, run: &Run, options: &LaunchOptions) -> Result<Option<Report>> {
        let changes_nothing = options.drop.is_empty() && options.resend.is_empty() && !options.close_source;
        if !(options.detach && changes_nothing && run.is_in_review() && run.validate().complete) {
            return Ok(None);
        }
        let Some(board) = launch::running_board(&self.site, run).await else { return Ok(None) };
        Ok(Some(Report { board: Some(board.surface().clone()), ..status::inspect(&self.site, run).await? }))
    }

    /// Records this process as the target's receiver, and returns the command that it must become by `exec`.
    pub async fn receive_here(&self, run: impl AsRef<Path>, target: &str, options: &LaunchOptions) -> Result<Command> {
        launch::receive_here(&self.site, &self.site.load(run)?, target, options).await
    }

    /// Where a run stands now. It changes nothing.
    pub async fn status(&self, run_dir: impl AsRef<Path>) -> Result<Report> {
        status::inspect(&self.site, &self.site.load(run_dir)?).await
    }

    /// Gives `on_report` the run's status again and again, until it is over, has failed or stands still in review, and
    /// nobody drives it. It changes nothing, and has no deadline.
    pub async fn watch(&self, run_dir: impl AsRef<Path>, on_report: impl FnMut(&Report)) -> Result<Report> {
        status::watch(&self.site, run_dir.as_ref(), on_report).await
    }

    /// Waits until the run is complete or aborted, confirming ACKs on the way. It stops early, with the setback,
    /// when a receiver that has not answered ends or stays blocked.
    pub async fn wait(&self, run: impl AsRef<Path>, options: &WaitOptions) -> Result<(Validation, Option<Setback>)> {
        waiting::wait(&self.site, &self.site.load(run)?, options).await
    }

    /// Waits for the answer that a target with a role leaves, and returns its path and text.
    pub async fn wait_for_result(&self, run: impl AsRef<Path>, target: &str, options: &WaitOptions) -> Result<Awaited> {
        waiting::wait_for_result(&self.site, &self.site.load(run)?, target, options).await
    }

    /// Waits until every target with a role has said `done`, or the rounds are over. It moves nothing itself, and stops
    /// early when a target ends or stays blocked, or nobody drives the rounds. Without a `timeout` it has no deadline.
    ///
    /// `blocked_timeout` is by default that of the run's latest launch.
    pub async fn wait_for_done(
        &self,
        run_dir: impl AsRef<Path>,
        timeout: Option<Duration>,
        blocked_timeout: Option<Duration>,
    ) -> Result<Report> {
        let run = self.site.load(run_dir)?;
        let halt = rounds::wait_for_done(&self.site, &run, timeout, blocked_timeout).await?;
        Ok(status::after_work(&self.site, &run, &Record::of(&self.site.context, &run), halt).await)
    }

    /// Closes the source of a complete run after `delay`, if the evidence allows it. `named` is the tab that the caller
    /// takes for the source.
    pub async fn close_source(&self, run: impl AsRef<Path>, delay: Duration, named: Option<&str>) -> Result<Report> {
        source::close(&self.site, &self.site.load(run)?, delay, named).await
    }

    /// The shell line that would close the source, if it is known which tab that is. The ids are those of cmux.
    pub fn close_command(
        &self,
        run_dir: impl AsRef<Path>,
        workspace: Option<&str>,
        surface: Option<&str>,
    ) -> Result<Option<String>> {
        Ok(source::close_command(&self.site, &self.site.load(run_dir)?, workspace, surface))
    }

    /// Gives a run up: a late answer is refused, the tabs that we opened for it are closed, and a prompt that still
    /// waits in an agent's queue is withdrawn if the agent allows that.
    ///
    /// It is refused while a receiver that has taken the work is still at it, or may be.
    pub async fn abort(&self, run_dir: impl AsRef<Path>) -> Result<Report> {
        maintenance::refuse_if_at_work(&self.site, &self.site.load(&run_dir)?).await?;
        self.abort_by_force(run_dir).await
    }

    /// As [`abort`](Self::abort), even if that ends an agent in the middle of its work.
    pub async fn abort_by_force(&self, run_dir: impl AsRef<Path>) -> Result<Report> {
        let run = self.site.load(run_dir)?;
        let _lock = maintenance::abort(&self.site, &run).await?;
        status::inspect(&self.site, &run).await
    }

    /// The runs in `out_root`, by default the project's, oldest first. Those that cannot be read come before all others.
    pub fn runs(&self, out_root: Option<&Path>) -> Result<Vec<RunSummary>> {
        maintenance::runs(&self.site, out_root)
    }

    /// The directory of the run that `named` means: a directory, or among the [runs](Self::runs) in `out_root` an id,
    /// its start, its random tail, or `last` for the newest. If several fit, the error lists them.
    pub fn find_run(&self, named: impl AsRef<Path>, out_root: Option<&Path>) -> Result<PathBuf> {
        maintenance::find_run(&self.site, named.as_ref(), out_root)
    }

    /// The directory of every run that the state directory knows, in any project or folder of runs.
    pub fn known_runs(&self) -> Vec<PathBuf> {
        maintenance::known_runs(&self.site)
    }

    /// Removes the finished runs in `out_root`, by default the project's, that are as old as `sweep` asks. What it
    /// clears of runs, tabs and agents in the state directory goes into `sweep`.
    pub async fn prune(&self, out_root: Option<&Path>, sweep: &mut Sweep) -> Result<Pruned> {
        maintenance::prune(&self.site, out_root, sweep).await
    }

    pub(crate) fn site(&self) -> &Site {
        &self.site
    }

    async fn draft<'a>(&'a self, request: &'a Request, verb: Verb) -> Result<Draft<'a>> {
        Draft::new(&self.site, request, verb).await
    }
}

//! The flags that several handover verbs share.

use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, ValueEnum};
use handover_display_core::{Error, Result};
use handover_run::{Answer, LaunchOptions, Request};

use crate::ops::App;
use crate::ops::handover::{self, Attempt, Launch, Offer};
use crate::ops::values::{target_and_session, time_span};
use crate::verbs::output::warn_unused;

#[derive(Args)]
pub(crate) struct RunDir {
    /// The run directory that `init` or `start` printed
    #[arg(long, value_name = "D")]
    pub(super) run_dir: PathBuf,
}

// How a person names a run. Agents' steps take the directory alone, as `last` may not be the run that they were given.
#[derive(Args)]
pub(crate) struct WhichRun {
    /// The run: its directory, the start or the last part of its id, or `last` for the newest
    #[arg(value_name = "RUN", conflicts_with = "run_dir")]
    run: Option<PathBuf>,
    /// The run's directory, in place of RUN
    #[arg(long, value_name = "D")]
    run_dir: Option<PathBuf>,
    /// The folder that holds runs [default: .omx/artifacts]
    #[arg(long, value_name = "D")]
    pub(super) out_root: Option<PathBuf>,
}

#[derive(Args)]
#[command(mut_arg("run", |run| run.required_unless_present("run_dir")))]
pub(crate) struct OneRun {
    #[command(flatten)]
    pub(super) which: WhichRun,
}

impl WhichRun {
    /// The absolute path of the run, if one was named.
    pub(super) fn find(&self, app: &App) -> Result<Option<PathBuf>> {
        if let Some(run_dir) = &self.run_dir {
            warn_unused("with --run-dir", &[("--out-root", self.out_root.is_some())]);
            return Ok(Some(app.context.cwd().join(run_dir)));
        }
        self.run.as_ref().map(|run| app.handover()?.find_run(run, self.out_root.as_deref())).transpose()
    }

    /// The same where the parser has asked for one.
    pub(super) fn required(&self, app: &App) -> Result<PathBuf> {
        self.find(app)?.ok_or_else(|| Error::invalid("no run is named", "`status` lists this project's runs"))
    }
}

#[derive(Clone, Copy, ValueEnum)]
enum HandshakeFlag {
    Fast,
    Verified,
}

// What `init` and `start` share.
#[derive(Args)]
pub(crate) struct OfferFlags {
    #[command(flatten)]
    offer: Offer,
    /// How receivers prove that they have the work: by READY, or when verified by ACK, CONFIRM and READY
    #[arg(long, value_enum, default_value = "fast")]
    handshake: HandshakeFlag,
    /// The folder that holds runs [default: .omx/artifacts]
    #[arg(long, value_name = "D")]
    out_root: Option<PathBuf>,
    /// The run's name
    #[arg(long, value_name = "ID")]
    run_id: Option<String>,
    /// Set aside a run that has this name already
    #[arg(long)]
    force: bool,
    /// Close this tab once every target is ready
    #[arg(long)]
    close_current: bool,
    /// The source agent's session id
    #[arg(long, value_name = "ID")]
    current_session: Option<String>,
    /// The source's cmux workspace
    #[arg(long, value_name = "ID")]
    source_workspace: Option<String>,
    /// The source tab, by its handle or full id, if it is not this one
    #[arg(long, value_name = "ID")]
    source_surface: Option<String>,
}

impl OfferFlags {
    pub(super) fn into_request(mut self, app: &App, attempt: &Attempt) -> Result<Request> {
        self.offer.verified = matches!(self.handshake, HandshakeFlag::Verified);
        let mut request = handover::request(app, self.offer, attempt)?;
        (request.out_root, request.run_id, request.force) = (self.out_root, self.run_id, self.force);
        (request.close_source, request.source_session) = (self.close_current, self.current_session);
        (request.source_workspace, request.source_surface) = (self.source_workspace, self.source_surface);
        Ok(request)
    }
}

// What `launch` and `start` share.
#[derive(Args)]
pub(crate) struct LaunchFlags {
    #[command(flatten)]
    launch: Launch,
    /// Seconds to pause before the source is checked again and closed
    #[arg(long, value_name = "S", default_value = "2", value_parser = time_span)]
    delay: Duration,
    /// Start agents directly, not through your shell
    #[arg(long)]
    no_shell: bool,
    /// Make this terminal the receiver of the one target
    #[arg(long, conflicts_with_all = ["into", "no_wait"])]
    pub(super) here: bool,
    /// Go on in a session that exists, named by its tab, as for `tell`, or by its id. An open one gets a message, and a
    /// closed one is resumed in a new tab (repeatable)
    #[arg(long, value_name = "T=SESSION", value_parser = target_and_session)]
    into: Vec<(String, String)>,
}

impl LaunchFlags {
    pub(super) fn into_options(self) -> Result<LaunchOptions> {
        let mut options = self.launch.into_options()?;
        (options.delay, options.no_shell, options.into) = (self.delay, self.no_shell, self.into);
        Ok(options)
    }
}

#[derive(Args)]
pub(crate) struct CmuxFlags {
    /// The cmux workspace
    #[arg(long, value_name = "ID")]
    pub(super) workspace: Option<String>,
    /// The tab's id
    #[arg(long, value_name = "ID")]
    pub(super) surface: Option<String>,
}

// What `ack` and `ready` share.
#[derive(Args)]
pub(crate) struct AnswerFlags {
    #[command(flatten)]
    pub(super) run: RunDir,
    /// The target that is answering
    #[arg(long, value_name = "T")]
    target: String,
    /// The task and where it stands, in one line
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    summary: Option<String>,
    /// The first step that you will take, in one line
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    next_action: Option<String>,
    /// The code on the last line of handoff.md
    #[arg(long, value_name = "CODE")]
    receipt: Option<String>,
    /// The offer that the prompt came from; refused if the run was replaced since
    #[arg(long, value_name = "ID")]
    offer: Option<String>,
    #[command(flatten)]
    cmux: CmuxFlags,
}

#[derive(Args)]
#[command(mut_arg("summary", |arg| arg.required(true)), mut_arg("next_action", |arg| arg.required(true)))]
pub(crate) struct AckFlags {
    #[command(flatten)]
    pub(super) answer: AnswerFlags,
}

impl AnswerFlags {
    pub(super) fn answer(&self) -> Answer {
        let [summary, next_action] = [&self.summary, &self.next_action].map(|text| text.clone().unwrap_or_default());
        let mut answer = Answer::new(&self.target, summary, next_action);
        (answer.receipt, answer.offer) = (self.receipt.clone(), self.offer.clone());
        (answer.workspace, answer.surface) = (self.cmux.workspace.clone(), self.cmux.surface.clone());
        answer
    }
}

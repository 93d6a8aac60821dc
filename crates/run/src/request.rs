//! What a caller asks for.

use std::path::PathBuf;
use std::time::Duration;

use handover_agents::launch::Config;
use handover_brief::Brief;
use handover_brief::handed::Lineage;
use handover_display_core::{Context, Split};

use crate::state::{DEFAULT_BLOCKED_TIMEOUT, Record};
use crate::{Assignment, Handshake};

/// A new handover. Start from [`Request::new`], and set what differs.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Request {
    /// What the receivers are told.
    pub brief: Brief,
    /// The whole note that the brief was read from, if any. It is copied into the run, for receivers to read first.
    pub note: Option<String>,
    /// A branch, tag or commit: the brief names the commits and files changed since. With a reviewer or a verifier
    /// the default is the default branch.
    pub base: Option<String>,
    /// Where the work comes from, for the report's chain.
    pub lineage: Lineage,
    /// Who receives it, each as `NAME` or `NAME=PROFILE`.
    pub targets: Vec<String>,
    /// The user's own words, which may name targets by a tag or in plain language.
    pub target_words: String,
    /// Models, each as `TARGET=MODEL`, or as `MODEL` for every other target. Each later launch keeps them.
    pub models: Vec<String>,
    /// Roles. A name that is not a target yet becomes one.
    pub assignments: Vec<Assignment>,
    /// Has the executors' work reviewed and mended, for at most this many rounds.
    pub rounds: Option<u32>,
    /// Which handshake to use. The default is the fast one.
    pub handshake: Handshake,
    /// Where the receivers start. The default is the top of the git work tree.
    pub cwd: Option<PathBuf>,
    /// The folder that holds runs, relative to `cwd`. The default is `.omx/artifacts`.
    pub out_root: Option<PathBuf>,
    /// The run's name. The default is made from the time.
    pub run_id: Option<String>,
    /// Sets aside a run that has this name already.
    pub force: bool,
    /// Makes a new run even when an unfinished one has the same brief, targets and source.
    pub always_new: bool,
    /// Closes the source once the handover is complete.
    pub close_source: bool,
    /// The source, as a handle or the host's full id. The default is the caller's own tab.
    pub source_surface: Option<String>,
    /// The source's cmux workspace, for `handoff.json`.
    pub source_workspace: Option<String>,
    /// The source agent's session id, for `handoff.json`.
    pub source_session: Option<String>,
    /// The session whose transcript the brief was made from. A source that holds any other stays open.
    pub briefed_session: Option<String>,
    /// The id of the session in which the first target goes on, as if [`LaunchOptions::into`] named it.
    /// [`Handover::request_back`](crate::Handover::request_back) sets it.
    pub back_to: Option<String>,
    /// The items of a brief that goes back which the call itself changes, as it joins its session's transcript.
    pub(crate) incidental: Vec<String>,
}

/// The lists of a brief that hold a request's incidental items.
pub(crate) fn incidental_lists(brief: &mut Brief) -> [&mut Vec<String>; 4] {
    [&mut brief.current_state, &mut brief.artifacts, &mut brief.risks, &mut brief.notes]
}

impl Request {
    /// A fast handover of `brief` to the user's default target.
    pub fn new(brief: Brief) -> Self {
        Self { brief, ..Self::default() }
    }
}

/// How a run is driven to its end.
#[derive(Debug, Clone, smart_default::SmartDefault)]
#[non_exhaustive]
pub struct LaunchOptions {
    /// The backend to use, ahead of a tag, `HANDOVER_BACKEND` and the user's config.
    pub backend: Option<String>,
    /// The workspace to open tabs in.
    pub workspace: Option<String>,
    /// Opens each receiver on this side of the caller's tab, where that can be done. The default is the config's,
    /// unless this or the context names a workspace.
    pub split: Option<Split>,
    /// Opens tabs, whatever `split` and the config say.
    pub no_split: bool,
    /// How long to wait for every READY. The default is 900 s.
    #[default(Duration::from_secs(900))]
    pub timeout: Duration,
    /// How long a receiver may wait on a person before the run is reported as blocked; 30 s by default.
    #[default(DEFAULT_BLOCKED_TIMEOUT)]
    pub blocked_timeout: Duration,
    /// The pause before the source is checked once more and closed. The default is 2 s.
    #[default(Duration::from_secs(2))]
    pub delay: Duration,
    /// Returns once every receiver is launched.
    pub no_wait: bool,
    /// Moves the coordinator of a run with rounds into a tab of its own, and returns at READY. `no_wait` and closing
    /// the source do so too. That tab runs the helper, which knows the user's config and the built-in backends alone.
    pub detach: bool,
    /// Starts agents directly, not through the user's shell.
    pub no_shell: bool,
    /// Whose variables receivers get. The default is the caller's.
    #[default(Environment::Callers)]
    pub environment: Environment,
    /// Launches these targets alone, each as `NAME` or `NAME=PROFILE`. A run that the state
    /// directory does not know is launched for no others.
    pub targets: Vec<String>,
    /// Other models for targets that are yet to start, written as [`Request::models`] are.
    pub models: Vec<String>,
    /// Targets to give up.
    pub drop: Vec<String>,
    /// Targets that get their prompt again, once their agent's turn is over.
    pub resend: Vec<String>,
    /// Targets that go on in a session that exists, each with its tab's handle, name or full id, a word that names its
    /// agent in the [roster](handover_roster::Roster), or its id or the start of that. One that is open gets the prompt
    /// as a message. One that is named by its id and is seen to be closed is resumed in a new tab.
    pub into: Vec<(String, String)>,
    /// Leaves a source that is at its usage limit alone, unless its session is of the caller's repository. It is for a
    /// caller that may not reach the user's other agents, since anyone who writes a run can name any session in it.
    pub is_confined: bool,
    /// Closes the source even if the run did not ask for it.
    pub close_source: bool,
}

/// Whose variables a receiver gets.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Environment {
    /// The caller's, so that it works on the same account.
    Callers,
    /// The host's, with the caller's `PATH`.
    Hosts,
    /// The same, because the context does not hold the caller's, as in an MCP server that Codex started.
    /// The report names that as a risk.
    Hidden,
}

impl LaunchOptions {
    /// The side on which tabs open as splits: the one given, or else the config's. A workspace that was chosen for this
    /// call or this shell outranks the config's, as a split cannot leave the caller's.
    pub fn side(&self, config: &Config, context: &Context) -> Option<Split> {
        let usual = config.split().filter(|_| self.workspace.is_none() && context.workspace().is_none());
        self.split.or_else(|| usual?.parse().ok()).filter(|_| !self.no_split)
    }

    /// Keeps what later commands go by.
    pub(crate) fn note_in(&self, record: &mut Record) {
        record.launch_flags = self.flags();
        record.blocked_timeout_ms = self.blocked_timeout.as_millis().try_into().ok();
    }

    /// The flags of `launch` that start a receiver where and how these options do.
    pub fn flags(&self) -> Vec<String> {
        let split = self.split.filter(|_| !self.no_split).map(|side| side.to_string());
        let valued = [("--backend", &self.backend), ("--in-workspace", &self.workspace), ("--split", &split)];
        let valued = valued.into_iter().filter_map(|(flag, value)| Some([flag, value.as_ref()?])).flatten();
        let switches = [
            ("--no-split", self.no_split),
            ("--no-shell", self.no_shell),
            ("--clean-env", self.environment == Environment::Hosts),
        ];
        let switches = switches.into_iter().filter_map(|(flag, is_on)| is_on.then_some(flag));
        valued.chain(switches).map(str::to_owned).collect()
    }
}

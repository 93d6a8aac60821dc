//! The running agents: listing them, telling one something, waiting for one, and keeping typed text from a dialog.

use std::path::PathBuf;

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use handover_display_core::{Error, ErrorKind, Result, Tab};
use handover_roster::{Agent, Config, Message, Roster, Scope, State, Told, WaitOptions, Waited};
use handover_run::{LaunchOptions, Relief};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::values::{duration, seconds};
use super::{App, Notice};

#[derive(Args, Deserialize, JsonSchema)]
pub(crate) struct Whose {
    /// All of the user's agents, and not only those of this repository and its worktrees
    #[arg(long)]
    #[serde(default)]
    all: bool,
}

impl Whose {
    pub(crate) fn scope(&self) -> Scope {
        if self.all { Scope::All } else { Scope::Repository }
    }
}

#[derive(Args, Deserialize, JsonSchema)]
pub(crate) struct Tell {
    /// A name that `agents` shows, a kind such as codex, the start of a session's id, or a tab
    #[schemars(description = "A name that list_agents shows, a kind such as codex, or the start of a session's id")]
    agent: String,
    /// The message
    #[arg(required_unless_present = "file")]
    #[schemars(required)]
    pub(crate) text: Option<String>,
    /// Send this file's text; - is stdin
    #[arg(long, value_name = "F", conflicts_with = "text")]
    #[serde(skip)]
    pub(crate) file: Option<PathBuf>,
    /// Wait for the reply
    #[arg(long)]
    #[serde(default)]
    wait: bool,
    /// Name the message; the same id again sends nothing, and goes on waiting
    #[arg(long, value_name = "ID")]
    pub(crate) id: Option<String>,
    /// Seconds that the call may take; a message that still waits then is withdrawn, where the agent allows it
    #[arg(long, value_name = "S", default_value = "600", value_parser = seconds)]
    #[schemars(description = "Seconds that the call may take. Default: 600")]
    timeout: Option<f64>,
    /// Seconds that the agent may wait on a person before exit 5
    #[arg(long, value_name = "S", default_value = "30", value_parser = seconds)]
    #[schemars(description = "Seconds that the agent may wait on a person. Default: 30")]
    blocked_timeout: Option<f64>,
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct WaitFor {
    /// A name that list_agents shows, a kind such as codex, or the start of a session's id
    pub(crate) agent: String,
    /// Any of starting, working, waiting, idle, limited, failed, unknown and exited. Default: the end of its turn
    #[serde(default)]
    #[schemars(with = "Vec<String>")]
    pub(crate) until: Vec<State>,
    /// Seconds to wait. Default: 600
    pub(crate) timeout: Option<f64>,
    /// Seconds that the agent may wait on a person. Default: 30, and with `until` no limit
    pub(crate) blocked_timeout: Option<f64>,
}

/// Reads a flag's state.
pub(crate) fn state_parser() -> impl TypedValueParser<Value = State> {
    let named = |name: String| State::ALL.into_iter().find(|state| state.as_str().eq_ignore_ascii_case(&name));
    PossibleValuesParser::new(State::ALL.map(State::as_str)).map(move |name| named(name).unwrap_or_default())
}

/// What `agents` prints.
#[derive(Serialize, JsonSchema)]
pub(crate) struct Agents {
    pub(crate) agents: Vec<Agent>,
}

pub(crate) async fn list(app: &App, whose: &Whose) -> Result<Agents> {
    Ok(Agents { agents: app.roster()?.agents(whose.scope()).await? })
}

/// What acts on usage limits, once its targets are checked. Its handovers report no progress, as a watch has the screen.
pub(crate) async fn relief(app: &App, substitutes: &[String]) -> Result<(Relief, Vec<String>)> {
    let relief = Relief::new(app.handover()?.on_event(drop), substitutes, LaunchOptions::default())?;
    relief.risks().await.map(|risks| (relief, risks))
}

pub(crate) async fn tell(app: &App, input: Tell) -> Result<Told> {
    let mut message = Message::new(input.text.unwrap_or_default());
    (message.id, message.wait) = (input.id, input.wait);
    message.timeout = input.timeout.map_or(Ok(message.timeout), |it| duration("timeout", it))?;
    message.blocked_timeout =
        input.blocked_timeout.map_or(Ok(message.blocked_timeout), |it| duration("blocked_timeout", it))?;
    if input.wait {
        app.tell(Notice::Waiting(format!("waiting for the reply of {}", input.agent)));
    }
    app.roster()?.tell(&input.agent, &message).await
}

/// The agent as the wait left it, and unless it got there, the reason.
pub(crate) async fn wait(app: &App, input: WaitFor) -> Result<(Agent, Waited, Option<Error>)> {
    let mut options = WaitOptions::default();
    options.until = input.until;
    options.timeout = input.timeout.map_or(Ok(options.timeout), |it| duration("timeout", it))?;
    options.blocked_timeout = input.blocked_timeout.map(|it| duration("blocked_timeout", it)).transpose()?;
    let mut follower = app.roster()?.follow(&input.agent).await?;
    app.tell(Notice::Waiting(format!("waiting for {}", input.agent)));
    let (agent, waited) = follower.wait(&options).await;
    let said = |kind, cause: String, hint| Some(Error::new(kind, format!("{} {cause}", agent.name)).with_hint(hint));
    let condition = agent.condition();
    let error = match (waited, agent.state) {
        (Waited::Reached, _) => None,
        (_, State::Exited) => said(ErrorKind::Gone, "has exited".into(), "`agents` lists those that run"),
        (Waited::Blocked, State::Waiting) => {
            said(ErrorKind::Refused, format!("is {condition}"), "answer it in its tab")
        }
        (Waited::Blocked, _) => said(
            ErrorKind::Refused,
            "has a message that waits on a person".into(),
            "`tell` with that message's id says what to do",
        ),
        (Waited::Stopped, _) => said(ErrorKind::Refused, format!("ended its turn {condition}"), "look at its tab"),
        _ => said(ErrorKind::Timeout, format!("is still {condition} after {:?}", options.timeout), "wait again"),
    };
    Ok((agent, waited, error))
}

/// A mistake in the config must not stop a verb that needs none of it.
pub(super) fn roster_for_tabs(app: &App) -> Result<Roster> {
    let config = Config::from_vars(app.context.vars()).unwrap_or_default();
    Ok(Roster::with_config(app.context.clone(), app.registry()?, config))
}

/// Refuses text for an agent at a dialog, which would take the text or its Enter as the answer.
pub(super) async fn guard_typing(app: &App, tab: &Tab) -> Result<()> {
    let Ok(Some(mut follower)) = roster_for_tabs(app)?.follow_tab(tab).await else { return Ok(()) };
    let is_at_a_dialog = follower.is_at_a_dialog().await;
    let agent = follower.last_seen();
    if is_at_a_dialog {
        let question = agent.detail.as_ref().map(|detail| format!(" ({detail})")).unwrap_or_default();
        let cause = format!("{} is at a dialog{question}, which would take the text as its answer", agent.name);
        let hint = "nothing was sent; `tell` gives it a message, --key answers the dialog, and --force types anyway";
        return Err(Error::new(ErrorKind::Refused, cause).with_hint(hint));
    }
    if agent.state == State::Working {
        let risk = "so a dialog may open and take this text; `tell` gives it a message without typing";
        app.tell(Notice::Warning(format!("{} is working, {risk}", agent.name)));
    }
    Ok(())
}

//! The ledger. It checks its values itself, and an error is given as its [`Refusal`](handover_ledger::Refusal).

use std::path::PathBuf;

use handover_agents::Kind;
use handover_display_core::Result;
use handover_ledger::{Answered, Filter, Ledger, Listed, NewFeedback, NewHandoff, Sent};
use schemars::JsonSchema;
use serde::Deserialize;

use super::App;

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Place {
    /// The ledger's run. Default: the project's current one
    #[serde(default)]
    pub(crate) run: String,
    #[serde(skip)]
    pub(crate) data_dir: Option<PathBuf>,
}

impl Place {
    fn open(&self, app: &App) -> Ledger {
        let ledger = match &self.data_dir {
            Some(folder) => Ledger::in_data_dir(&app.context.cwd().join(folder)),
            None => Ledger::in_project(app.context.cwd(), app.context.vars()),
        };
        ledger.with_run(&self.run)
    }
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Message {
    /// The recipient
    pub(crate) to: String,
    /// The message
    pub(crate) text: String,
    /// review, continue, approve or execute. Default: continue
    #[serde(default)]
    pub(crate) action: String,
    /// Your own id for the task
    #[serde(default)]
    pub(crate) task: String,
    /// Who is speaking. Default: the client, if it is known
    pub(crate) from: Option<String>,
    #[serde(flatten)]
    pub(crate) place: Place,
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct List {
    /// Only messages that have no feedback
    #[serde(default)]
    pub(crate) open: bool,
    /// Only messages for this agent
    #[serde(default)]
    pub(crate) to: String,
    /// Only messages from this agent
    #[serde(default)]
    pub(crate) from: String,
    /// Only messages that ask for this: review, continue, approve or execute
    #[serde(default)]
    pub(crate) action: String,
    /// Only messages with this id of a task
    #[serde(default)]
    pub(crate) task: String,
    #[serde(flatten)]
    pub(crate) place: Place,
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Feedback {
    /// The id of the message
    pub(crate) id: String,
    /// approve, request_changes, block or acknowledge
    pub(crate) verdict: String,
    /// The reasons for the verdict
    #[serde(default)]
    pub(crate) comments: String,
    /// Who is speaking. Default: the client, if it is known
    pub(crate) from: Option<String>,
    #[serde(flatten)]
    pub(crate) place: Place,
}

pub(crate) fn send(app: &App, message: Message) -> Result<Sent> {
    let handoff = NewHandoff::new(speaker(app, message.from.as_deref()), &message.to, &message.text);
    message.place.open(app).send(&handoff.action(&message.action).task(&message.task))
}

pub(crate) fn list(app: &App, List { open, to, from, action, task, place }: List) -> Result<Listed> {
    let synonyms = Kind::all().map(|agent| (agent.target(), agent.name())).collect();
    place.open(app).list_matching(&Filter { open, to, from, action, task, synonyms })
}

pub(crate) fn feedback(app: &App, given: Feedback) -> Result<Answered> {
    let feedback = NewFeedback::new(speaker(app, given.from.as_deref()), &given.id, &given.verdict);
    given.place.open(app).feedback(&feedback.comments(&given.comments))
}

/// Whoever was named, else the agent that runs this, else the user.
fn speaker<'a>(app: &App, named: Option<&'a str>) -> &'a str {
    named.filter(|name| !name.trim().is_empty()).or_else(|| app.calling_agent()).unwrap_or("user")
}

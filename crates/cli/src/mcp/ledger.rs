//! The tools of the ledger. It checks their values itself, and a refusal has its own form.

use handover_display_core::Result;
use handover_ledger::{Filter, Ledger, NewFeedback, NewHandoff};
use rmcp::model::CallToolResult;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::call::Call;
use super::tool::{Effect, Tool, reply};
use crate::app::App;
use crate::notes::speaker;

pub(super) fn tools() -> Vec<Tool> {
    vec![
        Tool::new(
            "ledger_send",
            Effect::Records,
            "Leave a message for another agent in the project's ledger. It stays open until it gets feedback. \
             Nobody is started or woken.",
            send,
        ),
        Tool::new("ledger_list", Effect::Reads, "List the messages in the project's ledger, and their feedback.", list),
        Tool::new("ledger_feedback", Effect::Records, "Answer a message in the ledger with a verdict.", feedback),
    ]
}

#[derive(Deserialize, JsonSchema)]
struct Message {
    /// The recipient
    to: String,
    /// The message
    text: String,
    /// review, continue, approve or execute. Default: continue
    #[serde(default)]
    action: String,
    /// Your own id for the task
    #[serde(default)]
    task: String,
    /// Who is speaking. Default: the client, if it is known
    from: Option<String>,
    /// The ledger's run. Default: the project's current one
    #[serde(default)]
    run: String,
}

async fn send(call: Call, input: Message) -> Result<CallToolResult> {
    call.blocking(move |app| {
        let handoff = NewHandoff::new(speaker(app, input.from.as_deref()), &input.to, &input.text);
        conclude(ledger(app, &input.run).send(&handoff.action(&input.action).task(&input.task)))
    })
    .await
}

#[derive(Deserialize, JsonSchema)]
struct List {
    /// Only messages that have no feedback
    #[serde(default)]
    open: bool,
    /// Only messages for this agent
    #[serde(default)]
    to: String,
    /// Only messages from this agent
    #[serde(default)]
    from: String,
    /// Only messages that ask for this: review, continue, approve or execute
    #[serde(default)]
    action: String,
    /// Only messages with this id of a task
    #[serde(default)]
    task: String,
    /// The ledger's run. Default: the project's current one
    #[serde(default)]
    run: String,
}

async fn list(call: Call, input: List) -> Result<CallToolResult> {
    let List { open, to, from, action, task, run } = input;
    call.blocking(move |app| conclude(ledger(app, &run).list_matching(&Filter { open, to, from, action, task }))).await
}

#[derive(Deserialize, JsonSchema)]
struct Feedback {
    /// The id of the message
    id: String,
    /// approve, request_changes, block or acknowledge
    verdict: String,
    /// The reasons for the verdict
    #[serde(default)]
    comments: String,
    /// Who is speaking. Default: the client, if it is known
    from: Option<String>,
    /// The ledger's run. Default: the project's current one
    #[serde(default)]
    run: String,
}

async fn feedback(call: Call, input: Feedback) -> Result<CallToolResult> {
    call.blocking(move |app| {
        let feedback = NewFeedback::new(speaker(app, input.from.as_deref()), &input.id, &input.verdict);
        conclude(ledger(app, &input.run).feedback(&feedback.comments(&input.comments)))
    })
    .await
}

fn ledger(app: &App, run: &str) -> Ledger {
    Ledger::in_project(app.context.cwd(), app.context.vars()).with_run(run)
}

fn conclude(result: handover_ledger::Result<impl Serialize>) -> Result<CallToolResult> {
    match result {
        Ok(done) => reply(&done, true),
        Err(refusal) => reply(&refusal, false),
    }
}

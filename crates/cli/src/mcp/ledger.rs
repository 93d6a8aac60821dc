//! The tools of the ledger. It checks their values itself, and a refusal has its own form.

use handover_display_core::Result;
use handover_ledger::Refusal;
use rmcp::model::CallToolResult;
use serde::Serialize;

use super::call::Call;
use super::tool::{Effect, Tool, reply};
use crate::ops::{App, ledger};

pub(super) fn tools() -> Vec<Tool> {
    vec![
        Tool::new(
            "ledger_send",
            Effect::Records,
            "Leave a message for another agent in the project's ledger. It stays open until it gets feedback. \
             Nobody is started or woken.",
            |call, input| run(call, input, ledger::send),
        ),
        Tool::new(
            "ledger_list",
            Effect::Reads,
            "List the messages in the project's ledger, and their feedback.",
            |call, input| run(call, input, ledger::list),
        ),
        Tool::new(
            "ledger_feedback",
            Effect::Records,
            "Answer a message in the ledger with a verdict.",
            |call, input| run(call, input, ledger::feedback),
        ),
    ]
}

async fn run<I: Send + 'static, T: Serialize + 'static>(
    call: Call,
    input: I,
    operation: fn(&App, I) -> Result<T>,
) -> Result<CallToolResult> {
    call.blocking(move |app| match operation(app, input) {
        Ok(done) => reply(&done, true),
        Err(error) => reply(&Refusal::of(&error), false),
    })
    .await
}

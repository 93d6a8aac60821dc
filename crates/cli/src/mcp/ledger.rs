//! The tools of the ledger. It checks their values itself, and a refusal has its own form.

use handover_display_core::Result;
use handover_ledger::Refusal;
use rmcp::model::CallToolResult;
use serde::Serialize;

use super::tool::{reply, tools};
use crate::ops::{App, ledger};

tools! {
    /// Leave a message for another agent in the project's ledger. It stays open until it gets feedback. Nobody is
    /// started or woken.
    ledger_send: Records => async |app, input| run(app, input, ledger::send).await;
    /// List the messages in the project's ledger, and their feedback.
    ledger_list: Reads => async |app, input| run(app, input, ledger::list).await;
    /// Answer a message in the ledger with a verdict.
    ledger_feedback: Records => async |app, input| run(app, input, ledger::feedback).await;
}

async fn run<I: Send + 'static, T: Serialize + 'static>(
    app: &App,
    input: I,
    op: fn(&App, I) -> Result<T>,
) -> Result<CallToolResult> {
    app.blocking(move |app| {
        op(app, input).map_or_else(|error| reply(&Refusal::of(&error), false), |done| reply(&done, true))
    })
    .await
}

//! The tools of `--allow-tabs`. They act only on tabs that this program opened.

use std::time::Duration;

use handover_display_core::Result;
use rmcp::model::CallToolResult;
use schemars::JsonSchema;
use serde::Deserialize;

use super::call::Call;
use super::tool::{Effect, Tool, reply, seconds};
use crate::ops;
use crate::ops::tabs::{self, Close, Open, Read, Typed, Which};

const EXPECT_TIMEOUT: Duration = Duration::from_secs(30);

pub(super) fn tools() -> Vec<Tool> {
    vec![
        Tool::new(
            "open_tab",
            Effect::Acts,
            "Run a program in a new visible terminal tab, check that it started, and return the tab's `surface`.",
            open,
        ),
        Tool::new(
            "send_to_tab",
            Effect::Acts,
            "Paste `text` into a tab and press Enter, or press one `key`. Read the tab first: Enter answers a dialog.",
            send,
        ),
        Tool::new("read_tab", Effect::Reads, "Read a tab's screen as text.", read),
        Tool::new("expect_in_tab", Effect::Reads, "Wait until a tab's screen or scrollback matches a pattern.", expect),
        Tool::new("close_tab", Effect::Acts, "Close a tab, which ends its program.", close),
        Tool::new("list_tabs", Effect::Reads, "List the tabs that these tools can act on, with their states.", list),
    ]
}

async fn open(call: Call, input: Open) -> Result<CallToolResult> {
    reply(&tabs::open(&call.app, input).await?, true)
}

async fn send(call: Call, input: Typed) -> Result<CallToolResult> {
    reply(&tabs::send(&call.app, input).await?, true)
}

async fn read(call: Call, input: Read) -> Result<CallToolResult> {
    reply(&tabs::read(&call.app, input).await?, true)
}

async fn close(call: Call, input: Close) -> Result<CallToolResult> {
    reply(&tabs::close(&call.app, input).await?, true)
}

#[derive(Deserialize, JsonSchema)]
struct Expect {
    #[serde(flatten)]
    tab: Which,
    /// A regular expression; ^ and $ match at each line
    pattern: String,
    /// Seconds to wait. Default: 30
    timeout: Option<f64>,
}

async fn expect(call: Call, input: Expect) -> Result<CallToolResult> {
    let timeout = seconds("timeout", input.timeout, EXPECT_TIMEOUT)?;
    reply(&tabs::expect(&call.app, &input.tab, &input.pattern, timeout).await??, true)
}

#[derive(Deserialize, JsonSchema)]
struct Nothing {}

async fn list(call: Call, _: Nothing) -> Result<CallToolResult> {
    reply(&ops::list::list(&call.app).await?, true)
}

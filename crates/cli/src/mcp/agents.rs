//! The tools that look at running agents. The one that tells them something is among those of `--allow-tabs`.

use handover_display_core::Result;
use rmcp::model::CallToolResult;

use super::tool::{reply, tools};
use crate::ops::App;
use crate::ops::agents::{self, WaitFor};

tools! {
    /// List the coding agents that are running in this repository, each with its state by its own records. Those that
    /// need a person come first, with their question in `detail`.
    list_agents: Reads => async |app, whose| reply(&agents::list(app, &whose).await?, true);
    /// Wait until a running agent has ended its turn, or is in one of the states `until`, and return it as it is then.
    wait_for_agent: Reads => wait;
}

async fn wait(app: &App, input: WaitFor) -> Result<CallToolResult> {
    let (agent, _, error) = agents::wait(app, input).await?;
    reply(&agent, error.is_none())
}

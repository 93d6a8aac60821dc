//! `mcp`: handovers, agents, notes, the ledger and tabs as tools, over stdin and stdout.
//!
//! Stdout carries the protocol, so this front calls the operations alone, and no verb.

mod agents;
mod doctor;
mod handover;
mod ledger;
mod notes;
mod reach;
mod reviews;
mod runner;
mod stdio;
mod tabs;
mod tool;

use std::sync::Arc;

use handover_display_core::{Error, ErrorKind, Result};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, Implementation, ListToolsResult, PaginatedRequestParams,
    ServerCapabilities, ServerConfig,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::RwLock;
use tool::{Effect, Tool};

use crate::ops::App;
use crate::process::runtime;

const INSTRUCTIONS: &str = "\
Hands work from one coding agent to another. start_handover starts the receivers in visible terminal tabs and waits \
until they have the work; use it only when the user asks for a handover. If a call is cut off, the receivers keep \
running: inspect_handover finds the run, and continue_handover finishes it. save_note and resume_note keep a note \
for a later session, and the ledger holds messages between agents; neither launches anything. list_agents shows \
which agents are running, and which of them need a person.";

/// Why the server stopped.
pub(crate) enum Ended {
    /// The client has gone, or the system has asked.
    Left,
    Interrupted,
}

struct Server {
    app: App,
    tools: Vec<Tool>,
    /// Each call holds this for reading, so that the exit can wait for them all.
    calls: Arc<RwLock<()>>,
}

pub(crate) fn run(app: &App, allow_tabs: bool) -> Result<Ended> {
    // The path is learnt now, before an upgrade can take the file away.
    app.helper()?;
    let mut tools: Vec<_> =
        [handover::tools(), reviews::tools(), agents::tools(), notes::tools(), ledger::tools(), doctor::tools()]
            .into_iter()
            .flatten()
            .collect();
    if allow_tabs {
        tools.extend(tabs::tools());
    }
    let calls = Arc::new(RwLock::new(()));
    let server = Server { app: App { is_confined: !allow_tabs, ..app.clone() }, tools, calls: calls.clone() };
    let runtime = runtime(&app.context)?;
    let result = runtime.block_on(async {
        let result = serve(server).await;
        // Closing the source ends our client too, and the outcome must still be recorded.
        drop(calls.write().await);
        result
    });
    // The read of stdin must not hold up the exit.
    runtime.shutdown_background();
    result
}

/// Serves until the client leaves or a signal comes. Either cancels the calls under way.
async fn serve(server: Server) -> Result<Ended> {
    let watch = |kind| signal(kind).map_err(|error| Error::io("watch for signals", &error));
    let (mut interrupt, mut hangup, mut terminate) =
        (watch(SignalKind::interrupt())?, watch(SignalKind::hangup())?, watch(SignalKind::terminate())?);
    let (transport, relay) = stdio::connect();
    let session = async {
        match server.serve(transport).await {
            Ok(running) => running.waiting().await.map(drop).map_err(protocol_error),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => Err(protocol_error(error)),
        }
    };
    tokio::select! {
        (result, ()) = async { tokio::join!(session, relay) } => result.map(|()| Ended::Left),
        _ = interrupt.recv() => Ok(Ended::Interrupted),
        _ = hangup.recv() => Ok(Ended::Left),
        _ = terminate.recv() => Ok(Ended::Left),
    }
}

fn protocol_error(error: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Protocol, format!("the MCP session failed: {error}"))
        .with_hint("this verb is for an MCP client to start; `install --mcp` registers it with your agents")
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("handover-display", env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _page: Option<PaginatedRequestParams>,
        _request: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(self.tools.iter().map(|tool| tool.listing.clone()).collect()))
    }

    async fn call_tool(
        &self,
        params: CallToolRequestParams,
        request: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let Some(tool) = self.tools.iter().find(|tool| tool.listing.name == params.name) else {
            let needs_flag = tabs::tools().iter().any(|tool| tool.listing.name == params.name);
            let remedy = if needs_flag { "it needs `mcp --allow-tabs`" } else { "tools/list names them" };
            return Err(ErrorData::invalid_params(format!("there is no tool {:.80?}; {remedy}", params.name), None));
        };
        let under_way = self.calls.clone().read_owned().await;
        let work = runner::run(tool.clone(), params.arguments.unwrap_or_default(), self.app.clone(), request);
        // A task of its own, because the library drops its handlers when the client leaves.
        let task = tokio::spawn(async move {
            let _under_way = under_way;
            work.await
        });
        task.await.map(Into::into).map_err(|error| ErrorData::internal_error(error.to_string(), None))
    }
}

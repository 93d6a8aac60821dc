//! Finding the app, and the caller's tab in it.

use std::sync::Arc;

use handover_display_core::{
    BackendFactory, Context, Customs, DisplayBackend, Error, ErrorKind, Here, Probe, Result, ServerId, async_trait,
    shell,
};

use crate::backend::Cmux;
use crate::client::Client;
use crate::tabs::{callers_tab, callers_workspace};
use crate::{NAME, customs, devices, locate, tabs};

/// Finds the cmux macOS app: the one that `CMUX_SOCKET_PATH` names, or else the user's own.
#[derive(Debug, Clone, Copy, Default)]
pub struct CmuxFactory;

#[async_trait]
impl BackendFactory for CmuxFactory {
    fn name(&self) -> &str {
        NAME
    }

    fn variables(&self) -> &[&str] {
        &[
            "CMUX_SOCKET",
            "CMUX_SOCKET_PATH",
            "CMUX_SOCKET_PASSWORD",
            "CMUX_SOCKET_CAPABILITY",
            "CMUX_SURFACE_ID",
            "CMUX_WORKSPACE_ID",
            "CMUX_BUNDLED_CLI_PATH",
        ]
    }

    fn customs(&self) -> Customs {
        customs::customs()
    }

    async fn probe(&self, context: &Context) -> Probe {
        let is_named = callers_tab(context).or(callers_workspace(context)).is_some();
        examine(context).await.unwrap_or_else(|error| Probe::failed(error, is_named))
    }

    async fn version(&self, context: &Context) -> Option<String> {
        locate::find_cli(context).await.ok().map(|(_, version)| version)
    }

    async fn connect(&self, context: &Context, server: Option<&ServerId>) -> Result<Arc<dyn DisplayBackend>> {
        // The command sends its token and saved password to any socket that it is given, so a
        // handle is only compared with the caller's own app.
        let client = Client::connect(context).await?;
        match server.filter(|server| **server != client.server()) {
            Some(other) => Err(Error::new(ErrorKind::Unavailable, "the handle belongs to another cmux")
                .with_hint(format!("if that one is yours, set CMUX_SOCKET_PATH={}", shell::quote(other.as_str())))),
            None => Ok(Arc::new(Cmux::new(client))),
        }
    }
}

async fn examine(context: &Context) -> Result<Probe> {
    let client = Client::connect(context).await?;
    let available = |reason: &str| Probe::Available { reason: reason.to_owned() };
    Ok(match (devices::nominee(&client).await, callers_workspace(context)) {
        (Some(id), _) => match tabs::find(&client, &id).await? {
            Some(tab) => {
                Probe::Attached { here: Some(Here::new(tab.handle(&client), devices::callers(&client, &tab).await)) }
            }
            None => available("cmux is running, and the tab in CMUX_SURFACE_ID is closed"),
        },
        (None, workspace @ Some(_)) if tabs::list(&client).await?.iter().any(|tab| tab.workspace_id == workspace) => {
            Probe::Attached { here: None }
        }
        (None, _) => available("cmux is running"),
    })
}

//! Finding purplemux, and the caller's tab in it.

use std::sync::Arc;

use handover_display_core::{
    BackendFactory, Context, Customs, DisplayBackend, Error, ErrorKind, Here, Probe, Result, ServerId, Terminal,
    async_trait,
};

use crate::api::Routes;
use crate::backend::Purplemux;
use crate::caller::{callers_tab, nominee};
use crate::client::Client;
use crate::identity::{Identity, routes_of, server_id};
use crate::{NAME, settings};

/// Finds purplemux through `PMUX_PORT` and `PMUX_TOKEN`, each falling back to its file under `~/.purplemux`.
#[derive(Debug, Clone, Copy, Default)]
pub struct PurplemuxFactory;

#[async_trait]
impl BackendFactory for PurplemuxFactory {
    fn name(&self) -> &str {
        NAME
    }

    fn variables(&self) -> &[&str] {
        &["PMUX_PORT", "PMUX_TOKEN", "PMUX_PASSWORD", "TMUX", "TMUX_PANE"]
    }

    fn customs(&self) -> Customs {
        let mut customs = Customs::default();
        // An ended tab stays listed.
        customs.identify = Some(r##"s=$(tmux display -pt "$TMUX_PANE" "#S") && echo "purplemux tab-${s##*-tab-}""##);
        customs.finds_agents = true;
        customs
    }

    async fn probe(&self, context: &Context) -> Probe {
        let is_named = nominee(context).is_some() || settings::are_in_variables(context);
        examine(context).await.unwrap_or_else(|error| Probe::failed(error, is_named))
    }

    async fn connect(&self, context: &Context, server: Option<&ServerId>) -> Result<Arc<dyn DisplayBackend>> {
        let client = Client::new(context)?;
        let routes = match server {
            None => client.routes().await?,
            Some(server) => match routes_of(&client, server) {
                Some(routes) => routes,
                None => return Err(another_server(&client).await),
            },
        };
        Ok(Arc::new(Purplemux::new(client, routes)))
    }
}

async fn examine(context: &Context) -> Result<Probe> {
    // Where purplemux is absent this fails, at the cost of one missing file.
    let client = Client::new(context)?;
    let port = client.identify().await?;
    let routes = client.routes().await?;
    if let Some(caller) = callers_tab(&client).await? {
        let identity = Identity::observe(&client, routes, caller.tab).await?;
        // In a session that was split, the tab's handle may be that of a pane beside the caller's.
        let is_callers = routes == Routes::Documented || identity.root_pid() == Some(caller.pane_pid);
        let here = Here::new(identity.surface(server_id(&client, routes)), Terminal::Tty(caller.tty));
        return Ok(Probe::Attached { here: is_callers.then_some(here) });
    }
    let cannot_ask_tmux = nominee(context).is_some() && context.which("tmux").is_none();
    if cannot_ask_tmux || (settings::are_in_variables(context) && context.workspace().is_some()) {
        return Ok(Probe::Attached { here: None });
    }
    let limit = if routes == Routes::All { "" } else { ", without the routes that sending needs" };
    Ok(Probe::Available { reason: format!("purplemux answers on port {port}{limit}") })
}

/// A wrong token also makes a handle look foreign, and is the likelier cause.
async fn another_server(client: &Client) -> Error {
    client.workspaces().await.err().unwrap_or_else(|| {
        Error::new(ErrorKind::Unavailable, "the handle belongs to another purplemux, or to an earlier token")
            .with_hint("set PMUX_PORT and PMUX_TOKEN for that server, or get a new handle with `resolve`")
    })
}

//! Finding tmux, and the caller's pane in it.

use std::sync::Arc;

use handover_display_core::{
    BackendFactory, Context, DisplayBackend, Error, ErrorKind, Here, Probe, Result, ServerId, Terminal, async_trait,
};

use crate::NAME;
use crate::backend::Tmux;
use crate::client::Client;
use crate::sessions::{callers_pane, rows_if_any};

const OLDEST_VERSION: (u32, u32) = (3, 3);

/// Finds tmux: the server that `TMUX` names, or else the user's default one.
#[derive(Debug, Clone, Copy, Default)]
pub struct TmuxFactory;

#[async_trait]
impl BackendFactory for TmuxFactory {
    fn name(&self) -> &str {
        NAME
    }

    fn variables(&self) -> &[&str] {
        &["TMUX", "TMUX_PANE", "TMUX_TMPDIR"]
    }

    async fn probe(&self, context: &Context) -> Probe {
        match Client::new(context, None).await {
            Ok(client) => {
                examine(&client).await.unwrap_or_else(|error| Probe::failed(error, client.nominee().is_some()))
            }
            Err(error) => Probe::Unavailable { error },
        }
    }

    async fn version(&self, context: &Context) -> Option<String> {
        let client = Client::new(context, None).await.ok()?;
        // A server outlives an upgrade of its program.
        match rows_if_any(&client).await.ok()?.first() {
            Some(pane) => Some(pane.version.clone()),
            None => client.version().await.ok(),
        }
    }

    async fn connect(&self, context: &Context, server: Option<&ServerId>) -> Result<Arc<dyn DisplayBackend>> {
        Ok(Arc::new(Tmux::new(Client::new(context, server).await?)))
    }
}

async fn examine(client: &Client) -> Result<Probe> {
    let panes = rows_if_any(client).await?;
    let Some(any) = panes.first() else {
        check_version(&client.version().await?)?;
        return Ok(Probe::Startable { reason: "tmux is installed, and would start a detached session".to_owned() });
    };
    check_version(&any.version)?;
    Ok(match callers_pane(client, &panes) {
        Some(pane) => {
            let here = Here::new(pane.identity.surface(client.server()), Terminal::Tty(pane.tty.clone().into()));
            Probe::Attached { here: Some(here) }
        }
        None if panes.iter().any(|pane| pane.is_watched) => {
            Probe::Available { reason: format!("a tmux {} server is running", any.version) }
        }
        None => Probe::Unwatched { reason: format!("a tmux {} server is running, with no client", any.version) },
    })
}

/// A version without numbers, such as `master`, is taken to be new.
fn check_version(version: &str) -> Result<()> {
    let mut numbers = version.split(|c: char| !c.is_ascii_digit()).filter_map(|number| number.parse().ok());
    match numbers.next().zip(numbers.next()) {
        Some(found) if found < OLDEST_VERSION => Err(Error::new(ErrorKind::Unavailable, "this tmux is too old")
            .with_host_words(version)
            .with_hint("install tmux 3.3a or later")),
        _ => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn versions_before_3_3_are_refused() {
        for (version, is_usable) in
            [("tmux 3.2a", false), ("2.9", false), ("3.3a", true), ("next-3.10", true), ("master", true)]
        {
            assert_eq!(super::check_version(version).is_ok(), is_usable, "{version}");
        }
    }
}

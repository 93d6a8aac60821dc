//! Finding cmux-tui, and the caller's tab in it.

use std::sync::Arc;

use handover_display_core::{
    BackendFactory, Context, Customs, DisplayBackend, ErrorKind, Health, Here, Probe, Result, ServerId, Terminal,
    async_trait,
};
use serde::de::IgnoredAny;
use serde_json::json;

use crate::backend::CmuxTui;
use crate::server::Server;
use crate::terminal::{root_process, shown_health};
use crate::{NAME, stray};

/// Finds cmux-tui: the server that `CMUX_TUI_SOCKET` names, or else the user's default session.
///
/// It never starts a server. Where none runs, a probe is one failed connection.
#[derive(Debug, Clone, Copy, Default)]
pub struct CmuxTuiFactory;

#[async_trait]
impl BackendFactory for CmuxTuiFactory {
    fn name(&self) -> &str {
        NAME
    }

    fn variables(&self) -> &[&str] {
        &["CMUX_TUI_SOCKET", "CMUX_TUI_TERMINAL_ID", "XDG_RUNTIME_DIR"]
    }

    fn customs(&self) -> Customs {
        let mut customs = Customs::default();
        customs.identify = Some(stray::IDENTIFY);
        customs
    }

    async fn probe(&self, context: &Context) -> Probe {
        match Server::locate(context, None).await {
            Ok(server) => examine(&server).await.unwrap_or_else(|error| Probe::failed(error, server.is_named())),
            Err(error) => Probe::Unavailable { error },
        }
    }

    async fn version(&self, context: &Context) -> Option<String> {
        Server::locate(context, None).await.ok()?.connect().await.ok()?.version().await
    }

    async fn connect(&self, context: &Context, server: Option<&ServerId>) -> Result<Arc<dyn DisplayBackend>> {
        Ok(Arc::new(CmuxTui::new(Server::locate(context, server).await?)))
    }
}

async fn examine(server: &Server) -> Result<Probe> {
    let mut connection = server.connect().await?;
    let reason = format!("a cmux-tui server is running on {}", server.id());
    let Some(id) = server.nominee() else {
        connection.read::<IgnoredAny>("session.ping", json!({})).await?;
        return Ok(Probe::Available { reason });
    };
    match shown_health(&mut connection, &id).await {
        Ok(Health::Running | Health::Starting) => {
            let terminal = root_process(&mut connection, &id).await?.map_or(Terminal::Unknown, Terminal::RootProcess);
            Ok(Probe::Attached { here: Some(Here::new(server.surface(&id), terminal)) })
        }
        Err(error) if error.kind() != ErrorKind::Gone => Err(error),
        _ => Ok(Probe::Available {
            reason: format!("{reason}, but the tab that this terminal's variables name is gone"),
        }),
    }
}

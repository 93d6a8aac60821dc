//! Calls on a terminal that a handle names.

use handover_display_core::{
    BackendInfo, Capabilities, Closed, Created, Delivery, DisplayBackend, Error, Health, Input, Listing, ReadOptions,
    Result, Screen, Split, Surface, SurfaceSpec, Terminal, async_trait, unless_gone,
};
use handover_sys::text::printable_line;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::json;
use tokio::sync::Mutex;

use crate::connection::Connection;
use crate::server::Server;
use crate::snapshot::Snapshot;
use crate::terminal::{TerminalId, health_of, is_id, root_process, shown_health};
use crate::{NAME, close, create, screen, send, split, stray};

pub(crate) struct CmuxTui {
    server: Server,
    info: BackendInfo,
    /// A split has several steps, and the next one must find the room and the zoom that it leaves.
    splitting: Mutex<()>,
}

#[derive(Deserialize)]
struct TabContent {
    content_id: String,
}

impl CmuxTui {
    pub(crate) fn new(server: Server) -> Self {
        // No `focus`: the host's own marks a tab as focused, and moves no viewer to it.
        let mut capabilities = Capabilities::default();
        (capabilities.scrollback, capabilities.resolve) = (true, true);
        (capabilities.terminals, capabilities.styles) = (true, true);
        (capabilities.split, capabilities.notify) = (true, true);
        Self { server, info: BackendInfo::new(NAME, capabilities), splitting: Mutex::default() }
    }

    fn identify(&self, surface: &Surface) -> Result<TerminalId> {
        surface.require_server(NAME, &self.server.id())?;
        TerminalId::parse(surface.id()).filter(|_| surface.proof().is_empty()).ok_or_else(|| {
            Error::invalid("the handle names no cmux-tui terminal", "pass a handle that `open` or `resolve` printed")
        })
    }

    async fn reach(&self, surface: &Surface) -> Result<(Connection, TerminalId)> {
        let id = self.identify(surface)?;
        Ok((self.server.connect().await?, id))
    }
}

#[async_trait]
impl DisplayBackend for CmuxTui {
    fn info(&self) -> &BackendInfo {
        &self.info
    }

    async fn create_surface(&self, spec: &SurfaceSpec) -> Result<Created> {
        create::create(&self.server, spec).await
    }

    async fn create_split(&self, beside: &Surface, side: Split, spec: &SurfaceSpec) -> Result<Created> {
        let _turn = self.splitting.lock().await;
        let (mut connection, beside) = self.reach(beside).await?;
        split::split(&self.server, &mut connection, &beside, side, spec).await
    }

    async fn notify(&self, surface: &Surface, text: &str) -> Result<()> {
        let (mut connection, id) = self.reach(surface).await?;
        shown_health(&mut connection, &id).await?;
        // The host keeps the text as it is given, and prints it so.
        let params = json!({"terminal_id": id, "title": printable_line(text), "body": ""});
        Ok(connection.change("notification.create", params).await.map(|IgnoredAny| ())?)
    }

    async fn send(&self, surface: &Surface, input: &Input) -> Result<Delivery> {
        let (mut connection, id) = self.reach(surface).await?;
        send::send(&self.server, &mut connection, &id, input).await
    }

    async fn read_screen(&self, surface: &Surface, options: &ReadOptions) -> Result<Screen> {
        let (mut connection, id) = self.reach(surface).await?;
        screen::read(&mut connection, &id, options).await
    }

    async fn health(&self, surface: &Surface) -> Result<Health> {
        let (mut connection, id) = self.reach(surface).await?;
        Ok(unless_gone(shown_health(&mut connection, &id).await)?.unwrap_or(Health::Gone))
    }

    async fn survey(&self, surfaces: &[&Surface]) -> Result<Vec<Listing>> {
        let snapshot = Snapshot::take(&mut self.server.connect().await?).await?;
        let health = |surface: &Surface| {
            let state = snapshot.state_of(&self.identify(surface)?).ok_or_else(Error::gone);
            Ok::<_, Error>(unless_gone(state.and_then(health_of))?.unwrap_or(Health::Gone))
        };
        Ok(surfaces.iter().map(|surface| health(surface).map_or(Listing::Unclear, Listing::Known)).collect())
    }

    async fn close(&self, surface: &Surface) -> Result<Closed> {
        let (mut connection, id) = self.reach(surface).await?;
        Ok(unless_gone(close::close(&self.server, &mut connection, &id).await)?.unwrap_or(Closed::AlreadyGone))
    }

    async fn resolve(&self, host_id: &str) -> Result<Surface> {
        let mut connection = self.server.connect().await?;
        if let Some(script) = stray::script_in(host_id) {
            return Ok(self.server.surface(&stray::find(&mut connection, script).await?));
        }
        let terminal = match is_id("tab_", host_id) {
            true => connection.read::<TabContent>("tab.get", json!({"tab": host_id})).await?.content_id,
            false => host_id.to_owned(),
        };
        let hint = "pass a whole id that starts with term_ or tab_, from `cmux terminal list`";
        let unknown = || Error::invalid(format!("{host_id:?} is not the id of a terminal or of its tab"), hint);
        let id = TerminalId::parse(&terminal).ok_or_else(unknown)?;
        shown_health(&mut connection, &id).await?;
        Ok(self.server.surface(&id))
    }

    async fn terminal_of(&self, surface: &Surface) -> Result<Terminal> {
        let (mut connection, id) = self.reach(surface).await?;
        if shown_health(&mut connection, &id).await?.has_ended() {
            return Ok(Terminal::Unknown);
        }
        Ok(root_process(&mut connection, &id).await?.map_or(Terminal::Unknown, Terminal::RootProcess))
    }
}

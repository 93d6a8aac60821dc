//! Calls on the holders in one folder.

use std::path::Path;

use handover_display_core::process::ProcessId;
use handover_display_core::{
    BackendInfo, Capabilities, Closed, Context, Created, Delivery, DisplayBackend, Error, ErrorKind, Health, Input,
    Position, ReadOptions, Result, Screen, ServerId, Surface, SurfaceSpec, Terminal, async_trait, unless_gone,
};
use serde::de::DeserializeOwned;

use crate::address::{Address, Socket};
use crate::create::Opener;
use crate::wire::{Description, Request};
use crate::{NAME, client};

pub(crate) struct Holders {
    context: Context,
    folder: ServerId,
    opener: Opener,
    info: BackendInfo,
}

impl Holders {
    pub(crate) fn new(context: &Context, folder: ServerId, opener: Opener) -> Self {
        let mut claims = Capabilities::default();
        (claims.scrollback, claims.resolve, claims.styles, claims.terminals) = (true, true, true, true);
        (claims.sessions, claims.linked_tabs, claims.notify, claims.takes_focus) = (true, true, true, true);
        claims.log = true;
        Self { context: context.clone(), folder, opener, info: BackendInfo::new(NAME, claims) }
    }

    fn address(&self, surface: &Surface) -> Result<Address> {
        surface.require_server(NAME, &self.folder)?;
        Address::of(surface)
    }

    async fn call<T: DeserializeOwned>(&self, surface: &Surface, request: Request) -> Result<T> {
        client::call(&self.address(surface)?, &request, self.context.call_timeout()).await
    }

    async fn describe(&self, surface: &Surface) -> Result<Description> {
        self.call(surface, Request::Describe).await
    }
}

#[async_trait]
impl DisplayBackend for Holders {
    fn info(&self) -> &BackendInfo {
        &self.info
    }

    async fn create_surface(&self, spec: &SurfaceSpec) -> Result<Created> {
        self.opener.open(&self.context, &self.folder, spec).await
    }

    async fn send(&self, surface: &Surface, input: &Input) -> Result<Delivery> {
        self.call(surface, Request::Send { input: input.clone() }).await
    }

    async fn read_screen(&self, surface: &Surface, options: &ReadOptions) -> Result<Screen> {
        let text: String = self.call(surface, Request::Read { lines: options.lines, styles: options.styles }).await?;
        let screen = if options.styles { Screen::from_styled(&text, options) } else { Screen::new(&text, options) };
        // An older holder does not say.
        let has_dropped =
            if screen.is_short_of(options) { self.call(surface, Request::HasDropped).await.ok() } else { None };
        Ok(screen.of_a_host_that_dropped(has_dropped, options))
    }

    async fn position(&self, surface: &Surface) -> Result<Position> {
        self.call(surface, Request::Position).await
    }

    async fn read_rows(&self, surface: &Surface, above: usize) -> Result<Screen> {
        Ok(Screen::new(&self.call::<String>(surface, Request::Rows { above }).await?, &ReadOptions::default()))
    }

    async fn health(&self, surface: &Surface) -> Result<Health> {
        // A holder ends with its program.
        Ok(unless_gone(self.describe(surface).await)?.map_or(Health::Gone, |_| Health::Running))
    }

    async fn close(&self, surface: &Surface) -> Result<Closed> {
        let address = self.address(surface)?;
        if unless_gone(self.call::<()>(surface, Request::Close { viewer: None }).await)?.is_none() {
            // A holder that was killed has left its socket.
            if handover_display_core::process::has_no_listener(&address.socket.path()).await {
                address.socket.remove();
            }
            return Ok(Closed::AlreadyGone);
        }
        let lingers = || Error::new(ErrorKind::Timeout, "the holder agreed to close, but was not seen to end");
        client::ends(&address.holder).await.then_some(Closed::Closed).ok_or_else(|| lingers().retryable())
    }

    async fn resolve(&self, host_id: &str) -> Result<Surface> {
        let socket = Socket::named(self.folder.as_str(), host_id)?;
        Ok(client::describe(&socket, self.context.call_timeout()).await?.0.surface())
    }

    /// What the user can switch between is the tabs that have a viewer.
    async fn session_of(&self, surface: &Surface) -> Result<String> {
        Ok(if self.describe(surface).await?.has_viewer { "viewed" } else { "detached" }.to_owned())
    }

    /// Whoever does not see the first tab loses nothing by not seeing the other.
    async fn shares_session(&self, surface: &Surface, other: &Surface) -> Result<bool> {
        let (one, other) = (self.describe(surface).await?, self.describe(other).await?);
        Ok(other.has_viewer || !one.has_viewer)
    }

    async fn terminal_of(&self, surface: &Surface) -> Result<Terminal> {
        Ok(self.describe(surface).await?.program.map_or(Terminal::Unknown, Terminal::RootProcess))
    }

    async fn start_log(&self, surface: &Surface, file: &Path) -> Result<ProcessId> {
        self.call::<()>(surface, Request::Log { file: file.to_owned() }).await?;
        Ok(self.address(surface)?.holder)
    }

    async fn notify(&self, surface: &Surface, text: &str) -> Result<()> {
        self.call(surface, Request::Notify { text: text.to_owned() }).await
    }
}

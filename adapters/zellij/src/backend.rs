//! Calls on a pane that a handle names. zellij accepts any action on a pane that does not exist, so each call lists.

use handover_display_core::{
    BackendInfo, Capabilities, Closed, Created, Delivery, DisplayBackend, Error, ErrorKind, Health, Input, Listing,
    Poll, ReadOptions, Result, Screen, Split, Surface, SurfaceSpec, Terminal, async_trait, unless_gone,
};

use crate::handle::{Identity, PaneId};
use crate::program::Program;
use crate::requests::Request;
use crate::session::{self, Session};
use crate::{NAME, create, terminal};

/// The id that the next client is given, where none is attached.
const FIRST_CLIENT: u32 = 1;

pub(crate) struct Zellij {
    program: Program,
    info: BackendInfo,
}

impl Zellij {
    pub(crate) fn new(program: Program) -> Self {
        let mut capabilities = Capabilities::default();
        (capabilities.scrollback, capabilities.resolve, capabilities.styles) = (true, true, true);
        (capabilities.focus, capabilities.has_focus) = (true, true);
        (capabilities.sessions, capabilities.split) = (true, true);
        (capabilities.terminals, capabilities.notify) = (terminal::KNOWN_FOR_ANY_PANE, terminal::KNOWN_FOR_ANY_PANE);
        Self { program, info: BackendInfo::new(NAME, capabilities) }
    }

    fn identify(&self, surface: &Surface) -> Result<(Session<'_>, PaneId)> {
        surface.require_server(NAME, &self.program.sockets.id())?;
        let Identity { server, pane } = Identity::of(surface)?;
        Ok((Session { program: &self.program, server }, pane))
    }
}

#[async_trait]
impl DisplayBackend for Zellij {
    fn info(&self) -> &BackendInfo {
        &self.info
    }

    async fn create_surface(&self, spec: &SurfaceSpec) -> Result<Created> {
        create::tab(&self.program, spec).await
    }

    async fn send(&self, surface: &Surface, input: &Input) -> Result<Delivery> {
        let (session, id) = self.identify(surface)?;
        if session.pane(id).await?.health() != Health::Running {
            return Err(Error::new(
                ErrorKind::Refused,
                "no program runs in the pane, and Enter would start its command",
            )
            .with_hint("read its last screen, then close the tab"));
        }
        let (text, key) = input.parts();
        let paste = matches!(input, Input::Text { .. }).then(|| Request::paste(id, text));
        let requests: Vec<_> = paste.into_iter().chain(key.map(|key| Request::write(id, &key.bytes()))).collect();
        session.perform(&requests).await?.map(|()| Delivery::Accepted).map_err(Error::possibly_delivered)
    }

    async fn read_screen(&self, surface: &Surface, options: &ReadOptions) -> Result<Screen> {
        let (session, id) = self.identify(surface)?;
        let dump = Request::dump(id, options.lines.is_some(), options.styles);
        let drawn = session.ask(dump, |text| Some(text.to_owned())).await?;
        // A pane that does not exist reads as a blank one.
        if drawn.trim().is_empty() {
            session.pane(id).await?;
        }
        Ok(if options.styles { Screen::from_styled(&drawn, options) } else { Screen::new(&drawn, options) })
    }

    async fn health(&self, surface: &Surface) -> Result<Health> {
        let (session, id) = self.identify(surface)?;
        Ok(unless_gone(session.pane(id).await)?.map_or(Health::Gone, |pane| pane.health()))
    }

    async fn survey(&self, surfaces: &[&Surface]) -> Result<Vec<Listing>> {
        let mut listings = vec![Listing::Unclear; surfaces.len()];
        let identified = surfaces.iter().enumerate().filter_map(|(at, it)| Some((at, self.identify(it).ok()?)));
        let mut unasked: Vec<_> = identified.collect();
        // Each session has a server of its own.
        while let Some((_, (session, _))) = unasked.first().cloned() {
            let panes = unless_gone(session.panes().await);
            for (at, (_, id)) in unasked.extract_if(.., |(_, (other, _))| other.server == session.server) {
                let Ok(panes) = &panes else { continue };
                let pane = panes.iter().flatten().find(|pane| pane.id == id);
                listings[at] = Listing::Known(pane.map_or(Health::Gone, |pane| pane.health()));
            }
        }
        Ok(listings)
    }

    async fn close(&self, surface: &Surface) -> Result<Closed> {
        let (session, id) = self.identify(surface)?;
        if unless_gone(session.pane(id).await)?.is_none() {
            return Ok(Closed::AlreadyGone);
        }
        let poll = Poll::within(self.program.context.call_timeout());
        loop {
            // Closing the last pane ends the server, so only the list or that end tells whether it worked.
            let asked = session.perform(&[Request::close(id)]).await.flatten();
            let failure = match unless_gone(session.pane(id).await) {
                Ok(None) => return Ok(Closed::Closed),
                Ok(Some(_)) => asked.err().unwrap_or_else(|| {
                    Error::new(ErrorKind::Timeout, "zellij did not close the pane").with_hint("close it by hand")
                }),
                Err(error) => error,
            };
            if !poll.again().await {
                return Err(failure);
            }
        }
    }

    async fn resolve(&self, host_id: &str) -> Result<Surface> {
        let hint = "pass an id such as terminal_3, from `zellij action list-panes`";
        let (id, server) = PaneId::parse_with_server(host_id)
            .ok_or_else(|| Error::invalid(format!("{host_id:.80?} is not the id of a terminal pane"), hint))?;
        let missing = || Error::new(ErrorKind::Gone, format!("there is no pane {host_id}")).with_hint(hint);
        let (sessions, workspace) = (session::running(&self.program).await?, self.program.context.workspace());
        let named = match server {
            Some(pid) => sessions.iter().find(|named| named.session.server.pid() == pid).ok_or_else(missing)?,
            None if sessions.len() > 1 && workspace.is_none() && session::callers(&sessions).is_none() => {
                let message = format!("several zellij sessions run, and each may have a pane {host_id}");
                return Err(Error::invalid(message, "name the session in HANDOVER_WORKSPACE"));
            }
            None => create::choose(&sessions, workspace).await?,
        };
        unless_gone(named.session.pane(id).await)?.map(|_| named.session.surface(id)).ok_or_else(missing)
    }

    async fn focus(&self, surface: &Surface) -> Result<()> {
        let (session, id) = self.identify(surface)?;
        let (_, viewers) = tokio::try_join!(session.pane(id), session.viewers())?;
        let client = viewers.first().map_or(FIRST_CLIENT, |viewer| viewer.id);
        session.perform(&[Request::focus(id, Some(client))]).await?
    }

    async fn session_of(&self, surface: &Surface) -> Result<String> {
        let (session, id) = self.identify(surface)?;
        session.pane(id).await?;
        Ok(session.reach().await?.0)
    }

    async fn has_focus(&self, surface: &Surface) -> Result<bool> {
        let (session, id) = self.identify(surface)?;
        let (pane, viewers) = tokio::try_join!(session.pane(id), session.viewers())?;
        let is_next = viewers.is_empty() && pane.is_focused && !pane.is_floating;
        Ok(is_next || viewers.iter().any(|viewer| viewer.pane == Some(id)))
    }

    async fn terminal_of(&self, surface: &Surface) -> Result<Terminal> {
        if !self.info.capabilities.terminals {
            return Err(Error::unsupported("naming a tab's terminal"));
        }
        let (session, id) = self.identify(surface)?;
        terminal::of_pane(&session.server, &session.pane(id).await?).await
    }

    async fn create_split(&self, beside: &Surface, side: Split, spec: &SurfaceSpec) -> Result<Created> {
        let (session, id) = self.identify(beside)?;
        create::split(&session, id, side, spec).await
    }

    async fn notify(&self, surface: &Surface, text: &str) -> Result<()> {
        if !self.info.capabilities.notify {
            return Err(Error::unsupported("notifications"));
        }
        terminal::ring(&self.terminal_of(surface).await?, text)
    }
}

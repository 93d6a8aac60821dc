//! Calls on a tab that a handle names.

use std::sync::Arc;

use handover_display_core::{
    BackendInfo, Capabilities, Closed, Created, Delivery, DisplayBackend, Error, ErrorKind, Health, Input, Listing,
    PasteMarkers, ReadOptions, Result, Screen, ServerId, Surface, SurfaceSpec, Terminal, async_trait, unless_gone,
};

use crate::agents::Agent;
use crate::api::{Id, Routes};
use crate::client::Client;
use crate::events::Events;
use crate::identity::{Identity, State, server_id};
use crate::locks::Locks;
use crate::{NAME, create, send};

pub(crate) struct Purplemux {
    client: Arc<Client>,
    routes: Routes,
    server: ServerId,
    info: BackendInfo,
    locks: Locks,
    events: Events,
}

impl Purplemux {
    pub(crate) fn new(client: Client, routes: Routes) -> Self {
        let mut capabilities = Capabilities::default();
        capabilities.text = routes == Routes::All;
        capabilities.keys = routes == Routes::All;
        capabilities.max_paste_bytes = Some(send::MAX_PASTE_BYTES);
        capabilities.paste_markers = PasteMarkers::Always;
        capabilities.resolve = true;
        capabilities.terminals = routes == Routes::All;
        capabilities.changed = client.settings.password().is_some();
        let (server, info) = (server_id(&client, routes), BackendInfo::new(NAME, capabilities));
        Self { client: Arc::new(client), routes, server, info, locks: Locks::default(), events: Events::default() }
    }

    fn identify(&self, surface: &Surface) -> Result<Identity> {
        surface.require_server(NAME, &self.server)?;
        Identity::of(surface)
    }

    /// The tab and its state, or `None` if it is gone.
    async fn find(&self, surface: &Surface) -> Result<Option<(Identity, State)>> {
        let Some(identity) = unless_gone(self.identify(surface))? else { return Ok(None) };
        let state = identity.state(&self.client, self.routes).await?;
        Ok((state != State::Gone).then_some((identity, state)))
    }
}

#[async_trait]
impl DisplayBackend for Purplemux {
    fn info(&self) -> &BackendInfo {
        &self.info
    }

    async fn create_surface(&self, spec: &SurfaceSpec) -> Result<Created> {
        create::create(&self.client, self.routes, &self.locks, spec).await
    }

    async fn send(&self, surface: &Surface, input: &Input) -> Result<Delivery> {
        if self.routes == Routes::Documented {
            let hint = "this purplemux offers only its documented route, which presses Enter twice; type in the tab";
            return Err(Error::unsupported("sending to this server").with_hint(hint));
        }
        let identity = self.identify(surface)?;
        let pieces = send::pieces(input);
        let _turn = self.locks.take(self.client.context(), identity.tab.id.as_str()).await?;
        match identity.state(&self.client, self.routes).await? {
            State::Running => send::deliver(&self.client, &identity.tab, &pieces).await.map(|()| Delivery::Accepted),
            State::Covered => {
                let message = "the tab was split with tmux, and input would reach another of its panes";
                Err(Error::new(ErrorKind::Refused, message).with_hint("select the first pane, or close the others"))
            }
            State::Ended => Err(ended()),
            State::Gone => Err(Error::gone()),
        }
    }

    async fn read_screen(&self, surface: &Surface, options: &ReadOptions) -> Result<Screen> {
        let identity = self.identify(surface)?;
        let screen = self.client.screen(&identity.tab).await?.ok_or_else(ended)?;
        // Checked after the read, so that it holds for what was read.
        if self.routes == Routes::All && identity.root_is_unchanged() != Some(true) {
            match identity.state(&self.client, self.routes).await? {
                State::Running | State::Covered => {}
                State::Ended => return Err(ended()),
                State::Gone => return Err(Error::gone()),
            }
        }
        Ok(Screen::new(&screen, options))
    }

    async fn health(&self, surface: &Surface) -> Result<Health> {
        Ok(match self.find(surface).await? {
            Some((_, State::Ended)) => Health::Exited { code: None },
            Some(_) => Health::Running,
            None => Health::Gone,
        })
    }

    async fn survey(&self, surfaces: &[&Surface]) -> Result<Vec<Listing>> {
        let tabs = self.client.tabs().await?;
        // A tab that is not listed may have a terminal still, and one that is may have been given a new shell.
        let runs = |identity: Identity| {
            tabs.iter().any(|tab| tab.id == identity.tab.id) && identity.root_is_unchanged() == Some(true)
        };
        let listing = |surface: &&Surface| match self.identify(surface).is_ok_and(runs) {
            true => Listing::Known(Health::Running),
            false => Listing::Unclear,
        };
        Ok(surfaces.iter().map(listing).collect())
    }

    async fn close(&self, surface: &Surface) -> Result<Closed> {
        Ok(match self.find(surface).await? {
            Some((identity, _)) if self.client.remove_tab(&identity.tab).await? => Closed::Closed,
            _ => Closed::AlreadyGone,
        })
    }

    async fn resolve(&self, host_id: &str) -> Result<Surface> {
        const WHERE_IDS_ARE: &str = "pass a tabId such as tab-a1B2c3, from `purplemux tab list`";
        let id = Id::parse(host_id).filter(|id| id.as_str().starts_with("tab-"));
        let id = id.ok_or_else(|| Error::invalid(format!("{host_id:?} is not a tab's id"), WHERE_IDS_ARE))?;
        let Some(tab) = self.client.tabs().await?.into_iter().find(|tab| tab.id == id) else {
            return Err(Error::new(ErrorKind::Gone, format!("there is no tab {id}")).with_hint(WHERE_IDS_ARE));
        };
        Ok(Identity::observe(&self.client, self.routes, tab).await?.surface(self.server.clone()))
    }

    async fn terminal_of(&self, surface: &Surface) -> Result<Terminal> {
        if !self.info.capabilities.terminals {
            return Err(Error::unsupported("naming a tab's terminal on this server"));
        }
        let (identity, state) = self.find(surface).await?.ok_or_else(Error::gone)?;
        Ok(identity.root_pid().filter(|_| state != State::Ended).map_or(Terminal::Unknown, Terminal::RootProcess))
    }

    async fn agent_arguments(&self, agent: &str) -> Result<Vec<String>> {
        let Some(agent) = Agent::named(agent) else { return Ok(Vec::new()) };
        agent.hook_arguments(&self.client).await
    }

    async fn changed(&self, surface: &Surface) -> Result<()> {
        if !self.info.capabilities.changed {
            return Err(Error::unsupported("change events without a login").with_hint("set PMUX_PASSWORD"));
        }
        self.events.changed(&self.client, &self.identify(surface)?.tab).await
    }
}

fn ended() -> Error {
    Error::new(ErrorKind::Refused, "the tab's terminal has ended, and purplemux keeps no last screen")
        .with_hint("close the tab")
}

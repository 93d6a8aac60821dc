//! Calls on a tab that a handle names.

use handover_display_core::{
    BackendInfo, Capabilities, Closed, Created, Delivery, DisplayBackend, Error, ErrorKind, Health, Input, Key,
    Listing, Poll, ReadOptions, Result, Screen, Split, Surface, SurfaceSpec, Terminal, async_trait,
};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::{Mutex, watch};

use crate::client::{Client, Done};
use crate::departure::Departure;
use crate::failure::{Failure, not_understood};
use crate::input::{self, PASTE, Request};
use crate::tabs::{self, Tab};
use crate::uuid::Uuid;
use crate::{NAME, create, devices, sidebar};

/// Text travels in one argument, which Linux limits to 128 KiB, and JSON can double its size.
const MAX_TEXT_BYTES: usize = 60 << 10;
const NOTIFY: &str = "notification.create_for_surface";
/// What Ghostty prints last in a tab that it keeps after the process has ended.
const EXIT_NOTICES: [&str; 2] =
    ["Press any key to close the window.", "Process exited. Press any key to close the terminal."];

pub(crate) struct Cmux {
    client: Client,
    info: BackendInfo,
    /// Keeps a paste and its Enter together.
    sending: Mutex<()>,
    /// Keeps tabs that are opened in a named workspace from each making it, and from joining it as it closes.
    workspaces: Mutex<()>,
    departure: Departure,
}

#[derive(Deserialize)]
struct PromptState {
    #[serde(default)]
    state: String,
    #[serde(default)]
    blocks_typing: bool,
}

#[derive(Deserialize)]
struct Sent {
    #[serde(default)]
    queued: bool,
    delivery: Option<String>,
}

impl Cmux {
    pub(crate) fn new(client: Client) -> Self {
        let mut capabilities = Capabilities::default();
        capabilities.max_text_bytes = MAX_TEXT_BYTES;
        (capabilities.scrollback, capabilities.resolve) = (true, true);
        (capabilities.focus, capabilities.has_focus) = (true, true);
        capabilities.terminals = client.looks_up_devices();
        capabilities.split = client.has("surface.split") && client.has("pane.list");
        capabilities.notify = client.has(NOTIFY);
        // Otherwise an entry could not be removed after this process has died.
        capabilities.progress = client.admits_orphans();
        Self {
            client,
            info: BackendInfo::new(NAME, capabilities),
            sending: Mutex::new(()),
            workspaces: Mutex::new(()),
            departure: Departure::default(),
        }
    }

    async fn find(&self, surface: &Surface) -> Result<Option<Tab>> {
        match tabs::named_by(&self.client, surface).await {
            Err(error) if error.kind() == ErrorKind::Denied && self.departure.has_closed(surface).await => Ok(None),
            found => found,
        }
    }

    async fn open_tab(&self, surface: &Surface) -> Result<Tab> {
        self.find(surface).await?.ok_or_else(Error::gone)
    }

    /// The app also says `not_found` of tabs that a method cannot reach, so `Gone` is confirmed.
    async fn explain(&self, surface: &Surface, failure: Failure) -> Error {
        if failure.error.kind() != ErrorKind::Gone {
            return failure.error;
        }
        match self.find(surface).await {
            Ok(None) => failure.error,
            Ok(Some(_)) => Error::new(ErrorKind::Refused, "the tab is open, but cmux cannot reach it there")
                .with_host_words(failure.error.host_words().unwrap_or_default())
                .with_hint("move the tab into a workspace"),
            Err(error) => error,
        }
    }

    /// The app's draft guard, which its `send` verb applies and `rpc` does not.
    async fn check_prompt(&self, id: &Uuid, is_text: bool) -> Result<(), Failure> {
        if !self.client.has("surface.input_state") {
            return Ok(());
        }
        let prompt: PromptState = self.client.ask_about(id, "surface.input_state", json!({})).await?;
        let (message, hint) = match prompt.state.as_str() {
            _ if !prompt.blocks_typing => return Ok(()),
            "draft" if !is_text => return Ok(()),
            "draft" => ("the agent's prompt holds unsent text", "submit or clear that text first"),
            _ => ("the agent is waiting for an answer", "answer it in cmux first"),
        };
        Err(Error::new(ErrorKind::Refused, message).with_host_words(prompt.state).with_hint(hint).retryable().into())
    }

    /// One paste or key, sent once and only if the tab is still the handle's and can take it.
    async fn deliver(&self, surface: &Surface, (method, params): Request) -> Result<Delivery> {
        let id = tabs::id_in(&self.client, surface)?;
        let (tab, prompt) = tokio::join!(self.open_tab(surface), self.check_prompt(&id, method == PASTE));
        let tab = tab?;
        // Input would wake it, and reach the shell that comes before the agent.
        if tab.is_hibernated() {
            return Err(Error::new(ErrorKind::Refused, "cmux has suspended the tab's agent")
                .with_hint("`focus` resumes it; send again once it is back"));
        }
        if let Err(failure) = prompt {
            return Err(self.explain(surface, failure).await);
        }
        match self.client.act_on::<Sent>(&id, method, params).await {
            Ok(sent) if sent.queued || sent.delivery.as_deref() == Some("queued") || !tab.has_terminal => {
                Ok(Delivery::Queued)
            }
            Ok(_) => Ok(Delivery::Accepted),
            Err(failure) if failure.may_have_acted => Err(failure.error.possibly_delivered()),
            Err(failure) => Err(self.explain(surface, failure).await),
        }
    }

    /// The tab as it was last seen, and its text. A terminal that is being made or freed fails a read for a moment.
    async fn read(&self, surface: &Surface, params: Value) -> Result<(Tab, String)> {
        #[derive(Deserialize)]
        struct Read {
            text: String,
        }
        let poll = Poll::within(self.client.context.call_timeout());
        loop {
            let tab = self.open_tab(surface).await?;
            // Reading neither starts a terminal nor succeeds without one.
            if !tab.has_terminal {
                return Ok((tab, String::new()));
            }
            match self.client.ask_about(&tab.surface_id, "surface.read_text", params.clone()).await {
                Ok(Read { text }) => return Ok((tab, text)),
                Err(failure) if failure.code == "internal_error" && poll.again().await => {}
                Err(failure) => return Err(self.explain(surface, failure).await),
            }
        }
    }

    /// A request about a tab that sends it no input.
    async fn tell(&self, surface: &Surface, method: &str, params: Value) -> Result<()> {
        let tab = self.open_tab(surface).await?;
        match self.client.act_on::<Done>(&tab.surface_id, method, params).await {
            Ok(_) => Ok(()),
            Err(failure) => Err(self.explain(surface, failure).await),
        }
    }

    /// The app will not close a workspace's last surface, so the workspace goes in its place.
    async fn close_workspace_of(&self, surface: &Surface, id: &Uuid) -> Result<Closed> {
        #[derive(Deserialize)]
        struct Workspace {
            workspace_id: Uuid,
        }
        let _turn = self.workspaces.lock().await;
        let Some(siblings) = tabs::siblings(&self.client, id).await? else { return Ok(Closed::AlreadyGone) };
        if siblings.surfaces.len() > 1 {
            // Another tab has just been opened beside it.
            return self.close_surface(id).await.map(|_| Closed::Closed).map_err(Error::from);
        }
        let params = json!({ "workspace_id": siblings.workspace_id, "force": true });
        let Workspace { workspace_id } = self.client.act("workspace.close", &params).await?;
        if workspace_id != siblings.workspace_id {
            return Err(not_understood(format!("cmux answered for another workspace, {workspace_id}")));
        }
        // Through 0.64.17 the app answers OK for a window's last workspace, and keeps it.
        match self.find(surface).await? {
            None => Ok(Closed::Closed),
            Some(_) => Err(Error::new(ErrorKind::Refused, "this cmux keeps the last tab of a window open")
                .with_hint("close it in cmux, or update cmux to 0.64.18 or later")),
        }
    }

    async fn close_surface(&self, id: &Uuid) -> Result<Done, Failure> {
        // From 0.65 the app asks first if anything is running, even an idle agent.
        self.client.act_on(id, "surface.close", json!({ "force": true })).await
    }
}

#[async_trait]
impl DisplayBackend for Cmux {
    fn info(&self) -> &BackendInfo {
        &self.info
    }

    async fn create_surface(&self, spec: &SurfaceSpec) -> Result<Created> {
        let _turn = if spec.workspace.is_some() { Some(self.workspaces.lock().await) } else { None };
        create::create(&self.client, spec).await
    }

    async fn send(&self, surface: &Surface, input: &Input) -> Result<Delivery> {
        self.info.capabilities.require_for(input)?;
        let _turn = self.sending.lock().await;
        match input {
            Input::Key { key } => self.deliver(surface, input::press(*key)?).await,
            Input::Text { text, submit } => {
                let pasted = self.deliver(surface, input::paste(text.as_str())).await?;
                if *submit {
                    self.deliver(surface, input::press(Key::Enter)?).await.map_err(Error::possibly_delivered)?;
                }
                Ok(pasted)
            }
        }
    }

    async fn read_screen(&self, surface: &Surface, options: &ReadOptions) -> Result<Screen> {
        // The app may count the blank rows under the cursor as lines.
        const BLANK_ROWS: usize = 500;
        let lines = options.lines.map(|lines| lines.saturating_add(BLANK_ROWS).min(i32::MAX as usize));
        let params = lines.map_or(json!({}), |lines| json!({ "scrollback": true, "lines": lines }));
        Ok(Screen::new(&self.read(surface, params).await?.1, options))
    }

    async fn health(&self, surface: &Surface) -> Result<Health> {
        // Nothing but its screen tells a dead tab from a live one.
        match self.read(surface, json!({})).await {
            Ok((tab, _)) if let Some(health) = tab.health_without_a_terminal() => Ok(health),
            Ok((_, text)) if EXIT_NOTICES.iter().any(|notice| text.trim_end().ends_with(notice)) => {
                Ok(Health::Exited { code: None })
            }
            Ok(_) => Ok(Health::Running),
            Err(error) if error.kind() == ErrorKind::Gone => Ok(Health::Gone),
            Err(error) => Err(error),
        }
    }

    async fn survey(&self, surfaces: &[&Surface]) -> Result<Vec<Listing>> {
        let rows = tabs::list(&self.client).await?;
        Ok(surfaces.iter().map(|surface| tabs::listing(&self.client, &rows, surface)).collect())
    }

    async fn close(&self, surface: &Surface) -> Result<Closed> {
        let Some(tab) = self.find(surface).await? else { return Ok(Closed::AlreadyGone) };
        self.departure.before_closing(&self.client, &tab).await;
        let closed = match self.close_surface(&tab.surface_id).await {
            Ok(_) => Ok(Closed::Closed),
            Err(failure) if failure.code == "invalid_state" => self.close_workspace_of(surface, &tab.surface_id).await,
            Err(failure) => Err(failure.error),
        };
        match closed {
            Err(error) if error.kind() == ErrorKind::Gone => match self.explain(surface, error.into()).await {
                error if error.kind() == ErrorKind::Gone => Ok(Closed::AlreadyGone),
                error => Err(error),
            },
            closed => closed,
        }
    }

    async fn resolve(&self, host_id: &str) -> Result<Surface> {
        const LIST: &str = "`cmux --id-format uuids tree --all` shows the UUIDs of the open tabs";
        let id = Uuid::parse(host_id).ok_or_else(|| Error::invalid(format!("{host_id:?} is not a UUID"), LIST))?;
        let tab = tabs::find(&self.client, &id).await?;
        tab.map(|tab| tab.handle(&self.client))
            .ok_or_else(|| Error::new(ErrorKind::Gone, format!("cmux has no terminal {id}")).with_hint(LIST))
    }

    async fn has_focus(&self, surface: &Surface) -> Result<bool> {
        Ok(self.open_tab(surface).await?.has_focus())
    }

    async fn terminal_of(&self, surface: &Surface) -> Result<Terminal> {
        if !self.info.capabilities.terminals {
            return Err(Error::unsupported("naming a tab's terminal").with_hint("update cmux to 0.64.21 or later"));
        }
        devices::of(&self.client, &self.open_tab(surface).await?).await
    }

    async fn focus(&self, surface: &Surface) -> Result<()> {
        self.tell(surface, "surface.focus", json!({})).await
    }

    async fn create_split(&self, beside: &Surface, side: Split, spec: &SurfaceSpec) -> Result<Created> {
        if !self.info.capabilities.split {
            return Err(Error::unsupported("splits"));
        }
        create::split(&self.client, &self.open_tab(beside).await?, side, spec).await
    }

    async fn notify(&self, surface: &Surface, text: &str) -> Result<()> {
        if !self.info.capabilities.notify {
            return Err(Error::unsupported("notifications"));
        }
        self.tell(surface, NOTIFY, json!({ "title": "handover-display", "body": text })).await
    }

    async fn show_progress(&self, surface: &Surface, lines: watch::Receiver<String>) -> Result<()> {
        if !self.info.capabilities.progress {
            return Err(Error::unsupported("showing progress"));
        }
        let docked = || Error::new(ErrorKind::Refused, "a tab in the Dock has no row in the sidebar");
        sidebar::show(&self.client, &self.open_tab(surface).await?.workspace_id.ok_or_else(docked)?, lines).await
    }
}

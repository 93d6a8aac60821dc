//! Calls on a tab that a handle names.

use handover_display_core::{
    BackendInfo, Capabilities, Closed, Created, Delivery, DisplayBackend, Error, ErrorKind, Health, Input, Key,
    ReadOptions, Result, Screen, Surface, SurfaceSpec, Terminal, async_trait,
};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::Mutex;

use crate::client::{Client, Done};
use crate::failure::{Failure, not_understood};
use crate::tabs::{self, Tab};
use crate::uuid::Uuid;
use crate::{NAME, create, devices};

/// Text travels in one argument, which Linux limits to 128 KiB, and JSON can double its size.
const MAX_TEXT_BYTES: usize = 60 << 10;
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
        Self { client, info: BackendInfo::new(NAME, capabilities), sending: Mutex::new(()), workspaces: Mutex::new(()) }
    }

    async fn open_tab(&self, surface: &Surface) -> Result<Tab> {
        tabs::named_by(&self.client, surface).await?.ok_or_else(Error::gone)
    }

    /// The app also says `not_found` of tabs that a method cannot reach, so `Gone` is confirmed.
    async fn explain(&self, surface: &Surface, failure: Failure) -> Error {
        if failure.error.kind() != ErrorKind::Gone {
            return failure.error;
        }
        match tabs::named_by(&self.client, surface).await {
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
    async fn deliver(&self, surface: &Surface, method: &str, params: Value) -> Result<Delivery> {
        let id = tabs::id_in(&self.client, surface)?;
        let (tab, prompt) = tokio::join!(self.open_tab(surface), self.check_prompt(&id, params.get("text").is_some()));
        let tab = tab?;
        if let Err(failure) = prompt {
            return Err(self.explain(surface, failure).await);
        }
        match self.client.act_on::<Sent>(&id, method, params).await {
            Ok(sent) if sent.queued || sent.delivery.as_deref() == Some("queued") || !tab.has_started => {
                Ok(Delivery::Queued)
            }
            Ok(_) => Ok(Delivery::Accepted),
            Err(failure) if failure.may_have_acted => Err(failure.error.possibly_delivered()),
            Err(failure) => Err(self.explain(surface, failure).await),
        }
    }

    async fn press(&self, surface: &Surface, key: Key) -> Result<Delivery> {
        self.deliver(surface, "surface.send_key", json!({ "key": key })).await
    }

    async fn text_of(&self, surface: &Surface, tab: &Tab, params: Value) -> Result<String> {
        #[derive(Deserialize)]
        struct Read {
            text: String,
        }
        // Reading neither starts such a terminal nor succeeds.
        if !tab.has_started {
            return Ok(String::new());
        }
        match self.client.ask_about(&tab.surface_id, "surface.read_text", params).await {
            Ok(Read { text }) => Ok(text),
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
        match tabs::named_by(&self.client, surface).await? {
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
        let _turn = self.sending.lock().await;
        match input {
            Input::Key { key } => self.press(surface, *key).await,
            Input::Text { text, .. } if text.as_str().len() > MAX_TEXT_BYTES => Err(Error::invalid(
                format!("the text is over this backend's limit of {MAX_TEXT_BYTES} bytes"),
                "write it to a file and send the file's path",
            )),
            Input::Text { text, submit } => {
                // Left to submit by itself, the app may press Ctrl+Enter, and reports a failed key as success.
                let params = json!({ "text": text.as_str(), "submit_key": "none" });
                let pasted = self.deliver(surface, "terminal.paste", params).await?;
                if *submit {
                    self.press(surface, Key::Enter).await.map_err(Error::possibly_delivered)?;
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
        let tab = self.open_tab(surface).await?;
        Ok(Screen::new(&self.text_of(surface, &tab, params).await?, options))
    }

    async fn health(&self, surface: &Surface) -> Result<Health> {
        let Some(tab) = tabs::named_by(&self.client, surface).await? else { return Ok(Health::Gone) };
        // Nothing but its screen tells a dead tab from a live one.
        match self.text_of(surface, &tab, json!({})).await {
            Ok(_) if !tab.has_started => Ok(Health::Starting),
            Ok(text) if EXIT_NOTICES.iter().any(|notice| text.trim_end().ends_with(notice)) => {
                Ok(Health::Exited { code: None })
            }
            Ok(_) => Ok(Health::Running),
            Err(error) if error.kind() == ErrorKind::Gone => Ok(Health::Gone),
            Err(error) => Err(error),
        }
    }

    async fn close(&self, surface: &Surface) -> Result<Closed> {
        let Some(tab) = tabs::named_by(&self.client, surface).await? else { return Ok(Closed::AlreadyGone) };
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
        let tab = self.open_tab(surface).await?;
        match self.client.act_on::<Done>(&tab.surface_id, "surface.focus", json!({})).await {
            Ok(_) => Ok(()),
            Err(failure) => Err(self.explain(surface, failure).await),
        }
    }
}

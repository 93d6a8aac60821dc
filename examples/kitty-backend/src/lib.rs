//! A backend for kitty, written against the public API alone. A tab is a kitty tab with one window.

mod remote;

use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use handover_display_core::{
    BackendFactory, BackendInfo, Capabilities, Closed, Context, Created, Delivery, DisplayBackend, Error, ErrorKind,
    Health, Here, Input, PasteMarkers, Poll, Probe, ReadOptions, Result, Screen, ServerId, Surface, SurfaceSpec,
    Terminal, async_trait,
};
use serde::Deserialize;
use serde_json::{Value, json};

use remote::{Remote, SET_UP, parse};

const NAME: &str = "kitty";
/// kitty drops a request of 64 KiB, and text grows by a third as base64.
const MAX_TEXT_BYTES: usize = 45_000;

/// Finds the kitty that `KITTY_LISTEN_ON` names.
#[derive(Debug, Clone, Copy, Default)]
pub struct KittyFactory;

#[async_trait]
impl BackendFactory for KittyFactory {
    fn name(&self) -> &str {
        NAME
    }

    fn variables(&self) -> &[&str] {
        &["KITTY_LISTEN_ON", "KITTY_WINDOW_ID"]
    }

    async fn probe(&self, context: &Context) -> Probe {
        match async { Kitty::new(context, None)?.callers_window().await }.await {
            Ok(Some(own)) => {
                Probe::Attached { here: Some(Here::new(own.surface, Terminal::RootProcess(own.root_pid))) }
            }
            Ok(None) => Probe::Available { reason: "kitty answers at KITTY_LISTEN_ON".to_owned() },
            Err(error) if error.kind() == ErrorKind::Denied => Probe::Denied { error },
            Err(error) => Probe::Unavailable { error },
        }
    }

    async fn connect(&self, context: &Context, server: Option<&ServerId>) -> Result<Arc<dyn DisplayBackend>> {
        Ok(Arc::new(Kitty::new(context, server)?))
    }
}

struct Kitty {
    info: BackendInfo,
    socket: ServerId,
    context: Context,
}

/// An entry of `ls`: a system window holds tabs, and a tab holds windows.
#[derive(Deserialize)]
struct Node {
    id: u64,
    pid: Option<u32>,
    #[serde(default)]
    is_focused: bool,
    #[serde(default, rename = "tabs", alias = "windows")]
    children: Vec<Node>,
}

struct Window {
    surface: Surface,
    root_pid: u32,
    has_focus: bool,
}

impl Kitty {
    fn new(context: &Context, server: Option<&ServerId>) -> Result<Self> {
        let socket = server.cloned().or_else(|| named_socket(context)).ok_or_else(|| {
            Error::new(ErrorKind::Unavailable, "KITTY_LISTEN_ON names no socket file").with_hint(SET_UP)
        })?;
        let mut claims = Capabilities::default();
        (claims.scrollback, claims.resolve, claims.focus) = (true, true, true);
        (claims.has_focus, claims.terminals, claims.styles) = (true, true, true);
        claims.max_text_bytes = MAX_TEXT_BYTES;
        // kitty 0.26 neither adds the markers nor says whether the program wants them.
        claims.paste_markers = PasteMarkers::Always;
        Ok(Self { info: BackendInfo::new(NAME, claims), socket, context: context.clone() })
    }

    async fn remote(&self) -> Result<Remote> {
        Remote::connect(&self.socket, self.context.call_timeout()).await
    }

    async fn window(&self, id: &str) -> Result<Option<Window>> {
        let remote = self.remote().await?;
        let surface = Surface::new(NAME, self.socket.clone(), id, &remote.instance);
        let all: Vec<Node> = parse(&remote.request("ls", json!({})).await?)?;
        let tabs = all.iter().flat_map(|top| top.children.iter().map(|tab| (tab, top.is_focused && tab.is_focused)));
        let mut windows = tabs.flat_map(|(tab, is_shown)| tab.children.iter().map(move |window| (window, is_shown)));
        Ok(windows.find(|(window, _)| window.id.to_string() == id).and_then(|(window, is_shown)| {
            Some(Window { surface, root_pid: window.pid?, has_focus: is_shown && window.is_focused })
        }))
    }

    /// The very window that a handle names, if it is open.
    async fn named_by(&self, surface: &Surface) -> Result<Option<Window>> {
        Ok(self.window(surface.id()).await?.filter(|window| window.surface == *surface))
    }

    async fn callers_window(&self) -> Result<Option<Window>> {
        let is_callers_kitty = named_socket(&self.context).as_ref() == Some(&self.socket);
        self.window(self.context.var("KITTY_WINDOW_ID").filter(|_| is_callers_kitty).unwrap_or_default()).await
    }

    /// A request about one window. It goes out on the very connection that showed the proof to hold.
    async fn act(&self, surface: &Surface, command: &str, mut payload: Value) -> Result<String> {
        let remote = self.remote().await?;
        // Anyone can write a handle, and kitty would read `1 or id:2` or `-1` as other windows.
        let id: u64 = surface.id().parse().map_err(|_| Error::gone())?;
        if remote.instance != surface.proof() {
            return Err(Error::gone());
        }
        payload["match"] = format!("id:{id}").into();
        remote.request(command, payload).await.map_err(|error| match (command, error.kind()) {
            ("send-text", ErrorKind::Timeout | ErrorKind::Io | ErrorKind::Protocol) => error.possibly_delivered(),
            _ => error,
        })
    }
}

fn named_socket(context: &Context) -> Option<ServerId> {
    context.var("KITTY_LISTEN_ON")?.strip_prefix("unix:").filter(|path| path.starts_with('/')).map(ServerId::new)
}

#[async_trait]
impl DisplayBackend for Kitty {
    fn info(&self) -> &BackendInfo {
        &self.info
    }

    async fn create_surface(&self, spec: &SurfaceSpec) -> Result<Created> {
        if spec.workspace.is_some() {
            return Err(Error::unsupported("workspaces").with_hint("name none, and unset HANDOVER_WORKSPACE"));
        }
        let beside = self.callers_window().await?.map(|caller| format!("window_id:{}", caller.surface.id()));
        let payload = json!({
            "type": "tab", "keep_focus": true, "match": beside,
            "tab_title": spec.title, "cwd": spec.cwd.to_string_lossy(), "args": spec.command,
        });
        let remote = self.remote().await?;
        let proof = remote.instance.clone();
        let id: std::num::NonZeroU64 = parse(&remote.request("launch", payload).await?)?;
        Ok(Created::new(Surface::new(NAME, self.socket.clone(), id.to_string(), proof), None))
    }

    async fn send(&self, surface: &Surface, input: &Input) -> Result<Delivery> {
        // kitty's manual does not promise an error from `send-text` when no window matches.
        if self.health(surface).await? == Health::Gone {
            return Err(Error::gone());
        }
        let data = format!("base64:{}", BASE64_STANDARD.encode(input.bytes(true)));
        self.act(surface, "send-text", json!({"data": data})).await.map(|_| Delivery::Accepted)
    }

    async fn read_screen(&self, surface: &Surface, options: &ReadOptions) -> Result<Screen> {
        let extent = if options.lines.is_some() { "all" } else { "screen" };
        let drawn = self.act(surface, "get-text", json!({"extent": extent, "ansi": options.styles})).await?;
        Ok(Screen::from_styled(&drawn, options))
    }

    async fn health(&self, surface: &Surface) -> Result<Health> {
        Ok(if self.named_by(surface).await?.is_some() { Health::Running } else { Health::Gone })
    }

    async fn close(&self, surface: &Surface) -> Result<Closed> {
        match self.act(surface, "close-window", json!({})).await {
            Err(error) if error.kind() == ErrorKind::Gone => return Ok(Closed::AlreadyGone),
            marked => marked?,
        };
        // kitty has only marked the window. If it was the last one, kitty itself ends.
        let poll = Poll::within(self.context.call_timeout());
        while self.health(surface).await == Ok(Health::Running) {
            if !poll.again().await {
                return Err(Error::new(ErrorKind::Timeout, "kitty has not closed the window").retryable());
            }
        }
        Ok(Closed::Closed)
    }

    async fn resolve(&self, host_id: &str) -> Result<Surface> {
        self.window(host_id).await?.map(|window| window.surface).ok_or_else(Error::gone)
    }

    async fn focus(&self, surface: &Surface) -> Result<()> {
        self.act(surface, "focus-window", json!({})).await.map(drop)
    }

    async fn has_focus(&self, surface: &Surface) -> Result<bool> {
        Ok(self.named_by(surface).await?.ok_or_else(Error::gone)?.has_focus)
    }

    async fn terminal_of(&self, surface: &Surface) -> Result<Terminal> {
        Ok(Terminal::RootProcess(self.named_by(surface).await?.ok_or_else(Error::gone)?.root_pid))
    }
}

//! The two traits that an adapter implements.

use std::path::Path;
use std::sync::Arc;

use async_trait::async_trait;
use serde::{Deserialize, Serialize};
use smart_default::SmartDefault;
use tokio::sync::watch;

use crate::process::ProcessId;
use crate::{
    Closed, Context, Created, Customs, Delivery, Error, Health, Input, Listing, MAX_TEXT_BYTES, Position, Probe,
    ReadOptions, Result, Screen, ServerId, Split, Surface, SurfaceSpec, Terminal,
};

/// One server of a terminal host.
///
/// A backend displays and does not decide: it never waits for a program and never resends input.
/// It acts only on the terminal that a handle names, and never on the focused one in its place.
/// Every request to the host ends within [`Context::call_timeout`], and a dropped future leaves no
/// child process. What [`Capabilities`] claims works, and the rest returns `Unsupported`.
///
/// The conformance suite checks each numbered requirement of the backend contract.
#[async_trait]
pub trait DisplayBackend: Send + Sync {
    /// The backend's name and abilities.
    fn info(&self) -> &BackendInfo;

    /// Opens a tab that runs the spec's command, without moving the user's focus unless it claims `takes_focus`.
    async fn create_surface(&self, spec: &SurfaceSpec) -> Result<Created>;

    /// Delivers a key, or text byte for byte as one paste and at most one Enter.
    ///
    /// A tab that is gone gives `Gone`. A failure after which input may have arrived is marked with
    /// [`Error::possibly_delivered`].
    async fn send(&self, surface: &Surface, input: &Input) -> Result<Delivery>;

    /// Reads the tab's text. A tab that is gone gives `Gone`.
    async fn read_screen(&self, surface: &Surface, options: &ReadOptions) -> Result<Screen>;

    /// The state of the tab's first process. A host that cannot be reached is an error.
    async fn health(&self, surface: &Surface) -> Result<Health>;

    /// Closes the tab and hangs up on its program. Closing twice is no error.
    async fn close(&self, surface: &Surface) -> Result<Closed>;

    /// What one request to the host says of each of these tabs, in their order. It saves a `health` for each.
    async fn survey(&self, surfaces: &[&Surface]) -> Result<Vec<Listing>> {
        Ok(vec![Listing::Unclear; surfaces.len()])
    }

    /// The handle for the host's full id of any tab, equal to the one that created it.
    async fn resolve(&self, _host_id: &str) -> Result<Surface> {
        Err(Error::unsupported("resolving ids"))
    }

    /// Shows the tab to the user.
    async fn focus(&self, _surface: &Surface) -> Result<()> {
        Err(Error::unsupported("focusing tabs"))
    }

    /// Returns when the tab may have changed. It shortens a poll and proves nothing.
    ///
    /// It has no deadline: the caller drops it when the poll is due.
    async fn changed(&self, _surface: &Surface) -> Result<()> {
        Err(Error::unsupported("change events"))
    }

    /// The session that holds the tab, on a host where a viewer sees one session and no other.
    async fn session_of(&self, _surface: &Surface) -> Result<String> {
        Err(Error::unsupported("sessions"))
    }

    /// Whether some session shows both tabs. Only a host that can show one tab in several sessions needs its own.
    async fn shares_session(&self, surface: &Surface, other: &Surface) -> Result<bool> {
        Ok(self.session_of(surface).await? == self.session_of(other).await?)
    }

    /// Whether the user's keys go to this tab now, or would once they look at its session.
    async fn has_focus(&self, _surface: &Surface) -> Result<bool> {
        Err(Error::unsupported("telling where the focus is"))
    }

    /// The tab's terminal, from which core learns what runs in it.
    async fn terminal_of(&self, _surface: &Surface) -> Result<Terminal> {
        Err(Error::unsupported("naming a tab's terminal"))
    }

    /// As [`create_surface`](Self::create_surface), on one side of `beside`. The user's focus and zoom stay.
    ///
    /// With no room it gives `Refused`, and for a tab that is gone `Gone`. Neither opens or runs anything.
    async fn create_split(&self, _beside: &Surface, _side: Split, _spec: &SurfaceSpec) -> Result<Created> {
        Err(Error::unsupported("splits"))
    }

    /// Marks the tab as wanting attention, in the host's own way. It neither types nor moves the focus.
    ///
    /// The text is one short line, and is data whatever it holds. A tab that is gone gives `Gone`.
    async fn notify(&self, _surface: &Surface, _text: &str) -> Result<()> {
        Err(Error::unsupported("notifications"))
    }

    /// Shows the latest of `lines` near the tab, as data and in a place of its own, until their sender is dropped.
    ///
    /// It has no deadline. The line also goes when the future is dropped or the process dies, and what removes it
    /// may outlive both by one request.
    async fn show_progress(&self, _surface: &Surface, _lines: watch::Receiver<String>) -> Result<()> {
        Err(Error::unsupported("showing progress"))
    }

    /// How far the tab has scrolled. Without it, a reply that only repeats all of a full scrollback cannot be seen.
    async fn position(&self, _surface: &Surface) -> Result<Position> {
        Err(Error::unsupported("positions"))
    }

    /// The main screen, even while the alternate one covers it, and up to `above` rows above it. Wrapped lines are
    /// joined. It is needed only with [`position`](Self::position).
    async fn read_rows(&self, _surface: &Surface, _above: usize) -> Result<Screen> {
        Err(Error::unsupported("positions"))
    }

    /// Appends all that the tab prints from now on to `file`, byte for byte, and returns the process that does so.
    ///
    /// The path is absolute, names a private file, and is data whatever it holds. The process ends after the tab,
    /// once all is written. Where that would displace a log of the user's own, it gives `Conflict`.
    async fn start_log(&self, _surface: &Surface, _file: &Path) -> Result<ProcessId> {
        Err(Error::unsupported("logs"))
    }

    /// The arguments with which a coding agent reports to this host. It is named as in [`SurfaceSpec::agent`].
    ///
    /// They only add to the user's own settings, and grant no permission. Most hosts need none.
    async fn agent_arguments(&self, _agent: &str) -> Result<Vec<String>> {
        Ok(Vec::new())
    }
}

/// Finds a host and connects to it.
#[async_trait]
pub trait BackendFactory: Send + Sync {
    /// The name in flags and handles: lower-case letters, digits, `-` and `_`.
    fn name(&self) -> &str;

    /// The variables that it or its host's program reads, for callers that must list what they pass on.
    fn variables(&self) -> &[&str] {
        &[]
    }

    /// How its host treats the programs in its tabs.
    fn customs(&self) -> Customs {
        Customs::default()
    }

    /// Says whether the host can be used, and whether the caller is in one of its tabs.
    /// It changes nothing, and is dropped after 3 s.
    async fn probe(&self, context: &Context) -> Probe;

    /// What the host says its version is, for a bug report. It changes nothing, and is dropped after 3 s.
    async fn version(&self, _context: &Context) -> Option<String> {
        None
    }

    /// Connects to the server that a handle names or, given none, the one that `probe` found.
    /// No secret is ever sent to an address that only a handle names.
    async fn connect(&self, context: &Context, server: Option<&ServerId>) -> Result<Arc<dyn DisplayBackend>>;
}

#[async_trait]
impl<F: BackendFactory + ?Sized> BackendFactory for Arc<F> {
    fn name(&self) -> &str {
        (**self).name()
    }

    fn variables(&self) -> &[&str] {
        (**self).variables()
    }

    fn customs(&self) -> Customs {
        (**self).customs()
    }

    async fn probe(&self, context: &Context) -> Probe {
        (**self).probe(context).await
    }

    async fn version(&self, context: &Context) -> Option<String> {
        (**self).version(context).await
    }

    async fn connect(&self, context: &Context, server: Option<&ServerId>) -> Result<Arc<dyn DisplayBackend>> {
        (**self).connect(context, server).await
    }
}

/// A backend's name and abilities.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct BackendInfo {
    /// The name of its factory.
    pub name: String,
    /// What it claims.
    pub capabilities: Capabilities,
}

impl BackendInfo {
    /// Describes a backend.
    pub fn new(name: impl Into<String>, capabilities: Capabilities) -> Self {
        Self { name: name.into(), capabilities }
    }
}

/// What a backend claims. Start from the default, which is a host with the required calls alone.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, SmartDefault)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
#[non_exhaustive]
pub struct Capabilities {
    /// Surfaces are real terminals that run programs. True by default.
    #[default(true)]
    pub shows_tabs: bool,
    /// Text can be sent exactly, with one Enter or none. True by default.
    #[default(true)]
    pub text: bool,
    /// Keys can be sent. True by default.
    #[default(true)]
    pub keys: bool,
    /// The most text that one send carries.
    #[default(MAX_TEXT_BYTES)]
    pub max_text_bytes: usize,
    /// The size above which text arrives as several pastes, still with one Enter.
    pub max_paste_bytes: Option<usize>,
    /// When a paste is wrapped in bracketed-paste markers.
    #[default(PasteMarkers::WhenRequested)]
    pub paste_markers: PasteMarkers,
    /// Reading reaches lines that have left the screen.
    pub scrollback: bool,
    /// [`DisplayBackend::resolve`] works.
    pub resolve: bool,
    /// [`DisplayBackend::focus`] works.
    pub focus: bool,
    /// [`DisplayBackend::changed`] works.
    pub changed: bool,
    /// [`DisplayBackend::session_of`] works.
    pub sessions: bool,
    /// A tab can be in several sessions, so [`DisplayBackend::shares_session`] is the backend's own.
    pub linked_tabs: bool,
    /// [`DisplayBackend::has_focus`] works.
    pub has_focus: bool,
    /// [`DisplayBackend::terminal_of`] works.
    pub terminals: bool,
    /// A read with [`ReadOptions::styles`] fills [`Screen::styled`].
    pub styles: bool,
    /// [`DisplayBackend::create_split`] works.
    pub split: bool,
    /// [`DisplayBackend::notify`] works.
    pub notify: bool,
    /// A new tab takes the user's keyboard, as a new window does.
    pub takes_focus: bool,
    /// [`DisplayBackend::show_progress`] works. A plugin cannot claim it.
    pub progress: bool,
    /// [`DisplayBackend::start_log`] works. A plugin cannot claim it.
    pub log: bool,
}

impl Capabilities {
    /// Refuses input of a kind that is not claimed, and text that is over the claimed limit.
    pub fn require_for(&self, input: &Input) -> Result<()> {
        match input {
            Input::Key { .. } if !self.keys => Err(Error::unsupported("sending keys")),
            Input::Text { .. } if !self.text => Err(Error::unsupported("sending exact text")),
            Input::Text { text, .. } if text.as_str().len() > self.max_text_bytes => Err(Error::invalid(
                format!("the text is over this backend's limit of {} bytes", self.max_text_bytes),
                "write it to a file and send the file's path",
            )),
            _ => Ok(()),
        }
    }
}

/// When a paste is wrapped in `ESC[200~` and `ESC[201~`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum PasteMarkers {
    /// Only when the program has turned bracketed paste on.
    WhenRequested,
    /// Whether or not the program asked.
    Always,
}

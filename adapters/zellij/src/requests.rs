//! What we ask of a server, in zellij's `contract_version_1`: protobuf messages, each after its length.

use std::path::Path;

use handover_display_core::Split;
use prost::{Message, Oneof};

use crate::handle::PaneId;

/// One action, ready to be sent.
#[derive(Clone)]
pub(crate) struct Request(pub(crate) Vec<u8>);

/// Where a new pane goes.
#[derive(Clone, Copy)]
pub(crate) enum Place {
    NewTab,
    Beside(PaneId, Split),
    /// Wherever zellij chooses, in the tab of this id.
    InTab(u32),
}

impl Request {
    /// Hidden panes too, as JSON.
    pub(crate) fn panes() -> Self {
        Self::of(Action::ListPanes(List { all: true, as_json: true }))
    }

    pub(crate) fn tabs() -> Self {
        Self::of(Action::ListTabs(List { all: false, as_json: true }))
    }

    pub(crate) fn clients() -> Self {
        Self::of(Action::ListClients(()))
    }

    pub(crate) fn dump(pane: PaneId, scrollback: bool, styles: bool) -> Self {
        Self::of(Action::Dump(Dump { scrollback, pane: target(pane), as_reply: true, styles }))
    }

    /// The server adapts a key's usual bytes to the program's modes.
    pub(crate) fn write(pane: PaneId, bytes: &[u8]) -> Self {
        Self::of(Action::Write(Write { pane: target(pane), bytes: bytes.iter().copied().map(u32::from).collect() }))
    }

    /// The server adds the markers if the program asked for them.
    pub(crate) fn paste(pane: PaneId, text: &str) -> Self {
        Self::of(Action::Paste(Paste { text: text.to_owned(), pane: target(pane) }))
    }

    pub(crate) fn close(pane: PaneId) -> Self {
        Self::of(Action::Close(OnPane { pane: target(pane) }))
    }

    /// Moves the client that pressed a key last, or else `client`.
    pub(crate) fn focus(pane: PaneId, client: Option<u32>) -> Self {
        Self::framed(Action::Focus(OnPane { pane: target(pane) }), None, client)
    }

    /// The focus stays, and the pane closes when `/bin/sh` ends.
    pub(crate) fn open(place: Place, title: &str, cwd: &Path, shell_arguments: Vec<String>) -> Self {
        let (name, cwd) = (title.to_owned(), cwd.to_string_lossy().into_owned());
        let command = Some(Command { program: "/bin/sh".to_owned(), arguments: shell_arguments, cwd: cwd.clone() });
        let (beside, direction, tab) = match place {
            Place::NewTab => return Self::of(Action::NewTab(NewTab { name, cwd, pane: Some(FirstPane { command }) })),
            Place::Beside(pane, Split::Right) => (Some(pane), Some(RIGHT), None),
            Place::Beside(pane, Split::Down) => (Some(pane), Some(DOWN), None),
            Place::InTab(tab) => (None, None, Some(tab)),
        };
        Self::framed(Action::NewPane(NewPane { direction, command, name, tab, keeps_focus: true }), beside, None)
    }

    fn of(action: Action) -> Self {
        Self::framed(action, None, None)
    }

    fn framed(action: Action, from: Option<PaneId>, client: Option<u32>) -> Self {
        let action = Some(OneAction { action: Some(action) });
        let call = Call { action, from_pane: from.map(|pane| pane.0), client, is_cli_client: true };
        let message = ToServer { call: Some(call) }.encode_to_vec();
        // Text is at most 1 MiB.
        Self([&(message.len() as u32).to_le_bytes(), message.as_slice()].concat())
    }
}

fn target(pane: PaneId) -> Option<Target> {
    Some(Target { terminal: Some(pane.0) })
}

const RIGHT: i32 = 2;
const DOWN: i32 = 4;

#[derive(Message)]
struct ToServer {
    #[prost(message, tag = "9")]
    call: Option<Call>,
}

#[derive(Message)]
struct Call {
    #[prost(message, tag = "1")]
    action: Option<OneAction>,
    #[prost(uint32, optional, tag = "2")]
    from_pane: Option<u32>,
    #[prost(uint32, optional, tag = "3")]
    client: Option<u32>,
    #[prost(bool, tag = "4")]
    is_cli_client: bool,
}

#[derive(Message)]
struct OneAction {
    #[prost(oneof = "Action", tags = "15, 34, 42, 86, 98, 100, 104, 109, 125, 135")]
    action: Option<Action>,
}

#[derive(Oneof)]
enum Action {
    #[prost(message, tag = "15")]
    Dump(Dump),
    #[prost(message, tag = "34")]
    NewPane(NewPane),
    #[prost(message, tag = "42")]
    NewTab(NewTab),
    #[prost(message, tag = "86")]
    ListClients(()),
    #[prost(message, tag = "98")]
    ListPanes(List),
    #[prost(message, tag = "100")]
    Write(Write),
    #[prost(message, tag = "104")]
    ListTabs(List),
    #[prost(message, tag = "109")]
    Paste(Paste),
    #[prost(message, tag = "125")]
    Close(OnPane),
    #[prost(message, tag = "135")]
    Focus(OnPane),
}

#[derive(Message)]
struct Dump {
    #[prost(bool, tag = "2")]
    scrollback: bool,
    #[prost(message, tag = "3")]
    pane: Option<Target>,
    #[prost(bool, tag = "4")]
    as_reply: bool,
    #[prost(bool, tag = "5")]
    styles: bool,
}

#[derive(Message)]
struct NewPane {
    #[prost(int32, optional, tag = "1")]
    direction: Option<i32>,
    #[prost(message, tag = "2")]
    command: Option<Command>,
    #[prost(string, required, tag = "3")]
    name: String,
    #[prost(uint32, optional, tag = "9")]
    tab: Option<u32>,
    #[prost(bool, tag = "10")]
    keeps_focus: bool,
}

#[derive(Message)]
struct NewTab {
    #[prost(string, required, tag = "5")]
    name: String,
    #[prost(string, tag = "7")]
    cwd: String,
    #[prost(message, tag = "8")]
    pane: Option<FirstPane>,
}

#[derive(Message)]
struct FirstPane {
    #[prost(message, tag = "1")]
    command: Option<Command>,
}

#[derive(Message)]
struct Command {
    #[prost(string, tag = "1")]
    program: String,
    #[prost(string, repeated, tag = "2")]
    arguments: Vec<String>,
    #[prost(string, tag = "3")]
    cwd: String,
}

#[derive(Message)]
struct List {
    #[prost(bool, tag = "5")]
    all: bool,
    #[prost(bool, tag = "6")]
    as_json: bool,
}

#[derive(Message)]
struct Write {
    #[prost(message, tag = "1")]
    pane: Option<Target>,
    #[prost(uint32, repeated, tag = "2")]
    bytes: Vec<u32>,
}

#[derive(Message)]
struct Paste {
    #[prost(string, tag = "1")]
    text: String,
    #[prost(message, tag = "2")]
    pane: Option<Target>,
}

#[derive(Message)]
struct OnPane {
    #[prost(message, tag = "1")]
    pane: Option<Target>,
}

#[derive(Message)]
struct Target {
    #[prost(uint32, optional, tag = "1")]
    terminal: Option<u32>,
}

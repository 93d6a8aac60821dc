//! What the backends for tmux and for hosts that are built on it both need.

use std::path::Path;

use crate::{Context, Key};

/// The pane that the caller's `TMUX` and `TMUX_PANE` name. They may have outlived it, and may hold anything.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Nominee<'a> {
    /// Its server's socket.
    pub socket: &'a Path,
    /// The id of its server's process.
    pub server_pid: &'a str,
    /// Its id, or nothing if only the server is named.
    pub pane_id: &'a str,
    /// The number of the session in which it was started.
    pub session: &'a str,
}

impl<'a> Nominee<'a> {
    /// `None` outside tmux.
    pub fn of(context: &'a Context) -> Option<Self> {
        // The socket's path comes first, and may itself hold commas.
        let mut fields = context.var("TMUX")?.rsplitn(3, ',');
        let (session, server_pid, socket) = (fields.next()?, fields.next()?, Path::new(fields.next()?));
        Some(Self { socket, server_pid, session, pane_id: context.var("TMUX_PANE").unwrap_or_default() })
    }

    /// Whether the server is the one on which purplemux keeps its tabs. Windows opened there are never shown.
    pub fn is_of_purplemux(&self) -> bool {
        self.socket.ends_with("purple")
    }
}

/// Whether `text` is a pane's whole id. As a target, anything shorter matches by prefix or means the current pane.
pub fn is_pane_id(text: &str) -> bool {
    text.strip_prefix('%').is_some_and(|number| !number.is_empty() && number.bytes().all(|byte| byte.is_ascii_digit()))
}

/// The word for `send-keys`. Keys go by name, because only tmux knows which bytes the program's modes ask for.
pub fn key_name(key: Key) -> String {
    match key {
        Key::ShiftTab => "BTab".to_owned(),
        Key::Backspace => "BSpace".to_owned(),
        Key::Ctrl(letter) => format!("C-{}", letter.as_char()),
        // tmux has the same names for these, in any case.
        Key::Enter | Key::Escape | Key::Tab | Key::Up | Key::Down | Key::Left | Key::Right => key.to_string(),
    }
}

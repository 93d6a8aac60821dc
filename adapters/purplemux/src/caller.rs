//! Finding the tab that the caller's variables name.
//!
//! purplemux sets no variable of its own in a tab. What gives it away is the socket in `TMUX`.

use std::path::PathBuf;

use handover_display_core::tmux::{Nominee, is_pane_id};
use handover_display_core::{Context, Result, process};

use crate::api::HostTab;
use crate::client::Client;

const PANE_FORMAT: &str = "#{pid} #{pane_id} #{pane_pid} #{pane_tty} #{session_name}";

pub(crate) struct CallersTab {
    pub(crate) tab: HostTab,
    pub(crate) pane_pid: u32,
    pub(crate) tty: PathBuf,
}

/// The pane that the caller's variables name on purplemux's tmux server.
pub(crate) fn nominee(context: &Context) -> Option<Nominee<'_>> {
    Nominee::of(context).filter(|nominee| nominee.is_of_purplemux() && is_pane_id(nominee.pane_id))
}

/// `None` if the variables name no tab of this server, as when they have outlived theirs.
pub(crate) async fn callers_tab(client: &Client) -> Result<Option<CallersTab>> {
    let context = client.context();
    let (Some(nominee), Some(tmux)) = (nominee(context), context.which("tmux")) else { return Ok(None) };
    let mut command = context.command(tmux);
    command.arg("-S").arg(nominee.socket).args(["display-message", "-p", "-t", nominee.pane_id, PANE_FORMAT]);
    let output = process::run(&mut command, b"", context.call_timeout()).await?;
    let line = String::from_utf8_lossy(&output.stdout);
    let fields: Vec<_> = line.trim_end().splitn(5, ' ').collect();
    let &[server_pid, pane_id, pane_pid, tty, session] = fields.as_slice() else { return Ok(None) };
    // A later server numbers its panes from the start again.
    let is_nominee = (server_pid, pane_id) == (nominee.server_pid, nominee.pane_id);
    let Some(pane_pid) = pane_pid.parse().ok().filter(|_| is_nominee) else { return Ok(None) };
    // Ids may hold dashes, so the session's name cannot be split into them.
    let tab = client.tabs().await?.into_iter().find(|tab| tab.session.as_str() == session);
    Ok(tab.map(|tab| CallersTab { tab, pane_pid, tty: tty.into() }))
}

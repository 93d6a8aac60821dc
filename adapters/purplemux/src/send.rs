//! Input as pastes and keys.
//!
//! The input route hands its text to `tmux send-keys`, which reads `enter` as a key, drops a final
//! `;` and takes a leading `-` for an option. Text between paste markers meets none of that.

use handover_display_core::{Error, Input, Result, tmux};

use crate::api::HostTab;
use crate::client::Client;

/// tmux takes about 16,350 bytes for a whole command, with the markers and the session's name.
pub(crate) const MAX_PASTE_BYTES: usize = 16_000;

/// What to send, one request each.
pub(crate) fn pieces(input: &Input) -> Vec<String> {
    let (mut rest, key) = input.parts();
    let mut pieces = Vec::new();
    while !rest.is_empty() {
        let (paste, later) = rest.split_at(rest.floor_char_boundary(MAX_PASTE_BYTES));
        pieces.push(format!("\x1b[200~{paste}\x1b[201~"));
        rest = later;
    }
    pieces.extend(key.map(tmux::key_name));
    pieces
}

/// Stops at the first failure, so that no Enter follows a paste that is in doubt.
pub(crate) async fn deliver(client: &Client, tab: &HostTab, pieces: &[String]) -> Result<()> {
    for (sent, piece) in pieces.iter().enumerate() {
        client.send_input(tab, piece).await.map_err(|failure| match sent > 0 || failure.may_have_acted {
            true => Error::from(failure).possibly_delivered(),
            false => failure.into(),
        })?;
    }
    Ok(())
}

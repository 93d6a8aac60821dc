//! Reading a terminal's text, its styles and its modes.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use handover_display_core::{ReadOptions, Result, Screen};
use serde::Deserialize;
use serde_json::json;

use crate::connection::{Connection, Refusal, not_understood};
use crate::terminal::{TerminalId, is_id, shown_health};

const READ: &str = "terminal.screen.read";
const PASTE_MODE_ON: &str = "\x1b[?2004h";

#[derive(Deserialize)]
struct Lines {
    text: String,
}

#[derive(Deserialize)]
struct Replay {
    state_base64: String,
}

pub(crate) async fn read(connection: &mut Connection, id: &TerminalId, options: &ReadOptions) -> Result<Screen> {
    let mut lines = shown_screen(connection, id).await?;
    let on_screen = lines.text.trim_end().lines().count();
    if options.styles {
        // Only the replay has styles. It runs on from the history, and does not say where the screen begins.
        let wanted = ReadOptions::last(options.lines.unwrap_or(on_screen)).with_styles();
        return Ok(Screen::from_styled(&replay(connection, id).await?, &wanted));
    }
    // The history comes whole or not at all, so it is fetched only when the screen is too short.
    if options.lines.is_some_and(|wanted| wanted > on_screen) {
        lines = connection.read("terminal.copy", json!({"terminal": id, "mode": "scrollback"})).await?;
    }
    Ok(Screen::new(&lines.text, options))
}

/// The screen of a terminal that is in a tab. Any other is the error `Gone`.
///
/// Asking for its state costs the host several times as much as the read. But a read that names a workspace is
/// refused unless the terminal has a tab there, and the refusal says where it has one.
async fn shown_screen(connection: &mut Connection, id: &TerminalId) -> Result<Lines> {
    let mut workspace = "current".to_owned();
    for _ in 0..2 {
        let error = match connection.read(READ, json!({"terminal": id, "workspace": workspace})).await {
            Ok(lines) => return Ok(lines),
            Err(error) => error,
        };
        match error.detail() {
            Some(Refusal { actual_parent: Some(own) }) if is_id("ws_", own) => own.clone_into(&mut workspace),
            Some(_) => break,
            None => return Err(error),
        }
    }
    shown_health(connection, id).await?;
    connection.read(READ, json!({"terminal": id})).await
}

/// The protocol has no paste. The mode is found in the sequences that would replay the terminal,
/// where the screen's own text cannot imitate it, as that holds no escape.
pub(crate) async fn wants_paste_markers(connection: &mut Connection, id: &TerminalId) -> Result<bool> {
    Ok(replay(connection, id).await?.contains(PASTE_MODE_ON))
}

/// The terminal's modes, history and screen, as text with escape sequences.
async fn replay(connection: &mut Connection, id: &TerminalId) -> Result<String> {
    let replay: Replay = connection.read("terminal.state.read", json!({"terminal": id})).await?;
    let sequences = STANDARD.decode(replay.state_base64).map_err(|error| not_understood(error.to_string()))?;
    Ok(String::from_utf8_lossy(&sequences).into_owned())
}

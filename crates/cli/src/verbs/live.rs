//! The live table of a `--watch`.

use std::io::{IsTerminal, stdout};
use std::time::{Duration, Instant};

use console::Term;
use handover_display_core::{Error, Result};
use tokio::signal::unix::{Signal, SignalKind, signal};

use super::console::Console;
use super::output::{self, cut};

/// A table that has not changed is drawn this often, over whatever was typed on it.
const REDRAW: Duration = Duration::from_secs(5);
/// How many of the latest notes are shown.
const SHOWN_NOTES: usize = 6;

/// Whether there is a terminal to draw on, and no lines were asked for.
pub(super) fn is_drawn(console: &Console) -> bool {
    !console.json && stdout().is_terminal() && console.app.context.var("TERM") != Some("dumb")
}

/// SIGTERM, on which a board must be dropped to give the screen back.
pub(super) fn termination() -> Result<Signal> {
    signal(SignalKind::terminate()).map_err(|error| Error::io("watch for signals", &error))
}

/// The terminal's alternate screen, until this is dropped.
pub(super) struct Board {
    frame: String,
    drawn: Instant,
    notes: Vec<String>,
}

impl Board {
    pub(super) fn open() -> Self {
        let _ = output::stream("\x1b[?1049h");
        Self { frame: String::new(), drawn: Instant::now(), notes: Vec::new() }
    }

    /// Adds a line to those below the table.
    pub(super) fn note(&mut self, line: String) {
        self.notes.push(line);
    }

    /// Draws as many of `count` items as fit. `lines_of` gives the lines for so many of the first.
    /// Tells whether the terminal is still there.
    pub(super) fn draw(&mut self, count: usize, lines_of: impl Fn(usize) -> Vec<String>) -> Result<bool> {
        let (height, width) = Term::stdout().size();
        let (height, width) = (usize::from(height).max(2), usize::from(width));
        let notes = &self.notes[self.notes.len().saturating_sub(SHOWN_NOTES.min((height - 2) / 2))..];
        let room = height - notes.len() - usize::from(!notes.is_empty());
        let (mut lines, mut shown) = (lines_of(count), count);
        while lines.len() > room && shown > 0 {
            shown = shown.min(room) - 1;
            lines = lines_of(shown);
            lines.push(format!("and {} more", count - shown));
        }
        lines.extend((!notes.is_empty()).then(String::new));
        let lines: Vec<_> = lines.iter().chain(notes).map(|line| cut(line, width)).collect();
        // Each line is cleared first: clearing after a full one would take its last character.
        let frame = format!("\x1b[H\x1b[2K{}", lines.join("\r\n\x1b[2K"));
        let frame = if lines.len() < height { frame + "\r\n\x1b[J" } else { frame };
        if frame == self.frame && self.drawn.elapsed() < REDRAW {
            return Ok(true);
        }
        (self.frame, self.drawn) = (frame, Instant::now());
        output::stream(&self.frame)
    }
}

impl Drop for Board {
    fn drop(&mut self) {
        let _ = output::stream("\x1b[?1049l");
        // Whole, and where they stay.
        let _ = output::stream(&self.notes.iter().map(|note| format!("{note}\n")).collect::<String>());
    }
}

//! The live table of `agents --watch`.

use std::time::{Duration, Instant, SystemTime};

use console::Term;
use handover_display_core::Result;
use handover_roster::{Agent, Scope};

use super::table::{Table, cut, nobody};
use crate::verbs::console::Console;
use crate::verbs::output;

/// A table that has not changed is drawn this often, over whatever was typed on it.
const REDRAW: Duration = Duration::from_secs(5);
/// How many of the latest notes are shown.
const SHOWN_NOTES: usize = 6;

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

    /// Tells whether the terminal is still there.
    pub(super) fn draw(&mut self, console: &Console, agents: &[Agent], scope: Scope) -> Result<bool> {
        let (height, width) = Term::stdout().size();
        let (height, width) = (usize::from(height).max(2), usize::from(width));
        let notes = &self.notes[self.notes.len().saturating_sub(SHOWN_NOTES.min((height - 2) / 2))..];
        let room = height - notes.len() - usize::from(!notes.is_empty());
        let (table, now) = (Table::for_stdout(&console.app.context), SystemTime::now());
        let mut lines = if agents.is_empty() { vec![cut(nobody(scope), width)] } else { table.lines(agents, now) };
        let mut shown = agents.len();
        while lines.len() > room && shown > 0 {
            shown = shown.min(room) - 1;
            lines = table.lines(&agents[..shown], now);
            lines.push(cut(&format!("and {} more", agents.len() - shown), width));
        }
        lines.extend((!notes.is_empty()).then(String::new));
        lines.extend(notes.iter().map(|note| cut(note, width)));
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

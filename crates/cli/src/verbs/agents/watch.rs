//! `agents --watch`: a live table in a terminal, and in a pipe a line for each change.

use std::io::{IsTerminal, Write, stderr, stdout};
use std::time::{Duration, Instant, SystemTime};

use console::Term;
use handover_display_core::{Error, Result};
use handover_roster::{Agent, Change, Roster, Scope, State};
use handover_sys::text::shortened;
use tokio::signal::unix::{SignalKind, signal};

use super::table::{Table, cut, nobody};
use crate::verbs::console::Console;
use crate::verbs::output::{self, Exit};

/// A table that has not changed is drawn this often, over whatever was typed on it.
const REDRAW: Duration = Duration::from_secs(5);
/// Four bytes each still fit a notification.
const LONGEST_NOTICE: usize = 120;

pub(super) async fn run(console: &Console, scope: Scope, notifies: bool) -> Result<Exit> {
    let roster = console.app.roster()?;
    let mut terminated = signal(SignalKind::terminate()).map_err(|error| Error::io("watch for signals", &error))?;
    let is_drawn = !console.json && stdout().is_terminal() && console.app.context.var("TERM") != Some("dumb");
    let (mut watch, mut board) = (roster.watch(scope), None);
    loop {
        let changes = tokio::select! {
            changes = watch.look() => changes?,
            _ = terminated.recv() => return Ok(Exit::Done),
        };
        let is_read = if is_drawn {
            board.get_or_insert_with(Board::open).draw(console, &watch.agents(), scope)?
        } else {
            changes.is_empty() || output::stream(&lines(&changes, console.json)?)?
        };
        if !is_read {
            return Ok(Exit::Done);
        }
        for change in changes.into_iter().filter(|change| notifies && change.wants_attention()) {
            // A slow host must not hold up the table.
            tokio::spawn(notify(roster.clone(), change.agent));
        }
    }
}

fn lines(changes: &[Change], as_json: bool) -> Result<String> {
    let line = |Change { agent, .. }: &Change| match as_json {
        true => output::to_json(agent, false).map(|json| json + "\n"),
        false => Ok(format!("{} {}\n", agent.name, agent.condition())),
    };
    changes.iter().map(line).collect()
}

/// Marks the agent's own tab. Where that cannot be done, this terminal rings and shows a notification.
async fn notify(roster: Roster, agent: Agent) {
    let news = if agent.state == State::Idle { "has finished".to_owned() } else { format!("is {}", agent.condition()) };
    let text = shortened(&format!("{} {news}", agent.name), LONGEST_NOTICE);
    if roster.notify(&agent, &text).await.is_err() && stderr().is_terminal() {
        // It begins with the word, since some terminals take a leading number for another command.
        let _ = stderr().write_all(format!("\x1b]9;agent {text}\x1b\\\x07").as_bytes());
    }
}

/// The terminal's alternate screen, until this is dropped.
struct Board {
    frame: String,
    drawn: Instant,
}

impl Board {
    fn open() -> Self {
        let _ = output::stream("\x1b[?1049h");
        Self { frame: String::new(), drawn: Instant::now() }
    }

    /// Tells whether the terminal is still there.
    fn draw(&mut self, console: &Console, agents: &[Agent], scope: Scope) -> Result<bool> {
        let (height, width) = Term::stdout().size();
        let (height, width) = (usize::from(height).max(2), usize::from(width));
        let (table, now) = (Table::for_stdout(&console.app.context), SystemTime::now());
        let mut lines = if agents.is_empty() { vec![cut(nobody(scope), width)] } else { table.lines(agents, now) };
        let mut shown = agents.len();
        while lines.len() > height && shown > 0 {
            shown = shown.min(height) - 1;
            lines = table.lines(&agents[..shown], now);
            lines.push(cut(&format!("and {} more", agents.len() - shown), width));
        }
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
    }
}

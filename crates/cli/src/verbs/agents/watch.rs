//! `agents --watch`: a live table in a terminal, and in a pipe a line for each change.

use std::io::{IsTerminal, Write, stderr};
use std::time::SystemTime;

use handover_display_core::Result;
use handover_roster::{Agent, Change, Roster, Scope, State};
use handover_run::Deed;
use handover_sys::text::shortened;

use super::table::{Table, nobody};
use crate::ops::agents;
use crate::verbs::console::Console;
use crate::verbs::live::{self, Board};
use crate::verbs::output::{self, Exit};

/// Four bytes each still fit a notification.
const LONGEST_NOTICE: usize = 120;

pub(super) async fn run(console: &Console, scope: Scope, notifies: bool, on_limit: &[String]) -> Result<Exit> {
    let roster = console.app.roster()?;
    let mut terminated = live::termination()?;
    let checked = if on_limit.is_empty() { None } else { Some(agents::relief(&console.app, on_limit).await?) };
    let (mut relief, mut risks) = checked.map_or((None, Vec::new()), |(relief, risks)| (Some(relief), risks));
    let (mut watch, mut board) = (roster.watch(scope), None);
    loop {
        let changes = tokio::select! {
            changes = watch.look() => changes?,
            _ = terminated.recv() => return Ok(Exit::Done),
        };
        let deeds = relief.as_mut().map(|relief| relief.attend(&watch.agents())).unwrap_or_default();
        let is_read = if live::is_drawn(console) {
            let board = board.get_or_insert_with(Board::open);
            risks.drain(..).for_each(|risk| board.note(format!("warning: {risk}")));
            deeds.iter().for_each(|deed| board.note(deed.to_string()));
            let (agents, table, now) = (watch.agents(), Table::for_stdout(&console.app.context), SystemTime::now());
            board.draw(agents.len(), |shown| match agents.is_empty() {
                true => vec![nobody(scope).to_owned()],
                false => table.lines(&agents[..shown], now),
            })?
        } else {
            risks.drain(..).for_each(|risk| output::warn(&risk));
            changes.is_empty() && deeds.is_empty() || output::stream(&lines(&changes, &deeds, console.json)?)?
        };
        if !is_read {
            return Ok(Exit::Done);
        }
        // A slow host must not hold up the table.
        for Change { agent, .. } in changes.into_iter().filter(|change| notifies && change.wants_attention()) {
            let news =
                if agent.state == State::Idle { "has finished".into() } else { format!("is {}", agent.condition()) };
            let text = format!("{} {news}", agent.name);
            tokio::spawn(notify(roster.clone(), Some(agent), text));
        }
        for deed in deeds.iter().filter(|deed| deed.wants_attention()) {
            let agent = watch.agents().into_iter().find(|agent| agent.session_id.as_ref() == Some(&deed.session_id));
            tokio::spawn(notify(roster.clone(), agent, deed.to_string()));
        }
    }
}

fn lines(changes: &[Change], deeds: &[Deed], as_json: bool) -> Result<String> {
    let of_change = |Change { agent, .. }: &Change| match as_json {
        true => output::to_json(agent, false),
        false => Ok(format!("{} {}", agent.name, agent.condition())),
    };
    let of_deed = |deed: &Deed| if as_json { output::to_json(deed, false) } else { Ok(deed.to_string()) };
    changes.iter().map(of_change).chain(deeds.iter().map(of_deed)).map(|line| Ok(line? + "\n")).collect()
}

/// Marks the agent's own tab. Where that cannot be done, this terminal rings and shows a notification.
async fn notify(roster: Roster, agent: Option<Agent>, text: String) {
    let text = shortened(&text, LONGEST_NOTICE);
    let is_marked = async { roster.notify(agent.as_ref()?, &text).await.ok() };
    if is_marked.await.is_none() && stderr().is_terminal() {
        // It begins with the word, since some terminals take a leading number for another command.
        let _ = stderr().write_all(format!("\x1b]9;agent {text}\x1b\\\x07").as_bytes());
    }
}

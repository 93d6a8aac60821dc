//! `list`, `list --watch` and `wait --tab`: the states of many tabs.

use handover_display_core::{Error, ErrorKind, Result};
use handover_sys::text::printable_line;

use crate::ops::list::{self, ListedTab};
use crate::ops::tab_wait::{self, WaitForTabs, WaitedTab};
use crate::ops::tabs::TabState;
use crate::verbs::console::Console;
use crate::verbs::live::{self, Board};
use crate::verbs::output::{self, Exit};

const NO_TABS: &str = "no open tabs";

fn condition(TabState { state, exit_code }: &TabState) -> String {
    exit_code.map_or(state.to_string(), |code| format!("{state} {code}"))
}

fn rows(tabs: &[ListedTab]) -> Vec<String> {
    let row = |tab| {
        let label = printable_line(list::label(tabs, tab));
        format!("{:13} {label:24} {}", condition(&tab.state), tab.surface)
    };
    if tabs.is_empty() { vec![NO_TABS.to_owned()] } else { tabs.iter().map(row).collect() }
}

pub(super) async fn list(console: &Console) -> Result<Exit> {
    let listed = list::list(&console.app).await?;
    if !console.json {
        for path in &listed.damaged {
            output::warn(&format!("{} is damaged; `prune` clears it", path.display()));
        }
        for (tab, reason) in listed.tabs.iter().filter_map(|tab| Some((tab, tab.reason.as_ref()?))) {
            output::warn(&format!("{}: {reason}", list::label(&listed.tabs, tab)));
        }
    }
    console.print(&listed, || rows(&listed.tabs).join("\n"))
}

pub(super) async fn watch(console: &Console) -> Result<Exit> {
    let (mut terminated, mut board) = (live::termination()?, None);
    let mut watch = list::watch(&console.app)?;
    loop {
        let changes = tokio::select! {
            changes = watch.look() => changes?,
            _ = terminated.recv() => return Ok(Exit::Done),
        };
        let is_read = if live::is_drawn(console) {
            let rows = rows(&watch.tabs().iter().cloned().map(ListedTab::from).collect::<Vec<_>>());
            board.get_or_insert_with(Board::open).draw(rows.len(), |shown| rows[..shown].to_vec())?
        } else {
            let line = |tab| Ok(output::to_json(&ListedTab::from(tab), false)? + "\n");
            changes.is_empty() || output::stream(&changes.into_iter().map(line).collect::<Result<String>>()?)?
        };
        if !is_read {
            return Ok(Exit::Done);
        }
    }
}

pub(crate) async fn wait(console: &Console, input: WaitForTabs) -> Result<Exit> {
    let waited = tab_wait::wait(&console.app, input).await?;
    let row = |tab: &WaitedTab| {
        let label = tab.name.as_deref().map_or(tab.surface.to_string(), printable_line);
        let reason = tab.reason.as_ref().map(|reason| format!(": {}", printable_line(reason))).unwrap_or_default();
        format!("{:13} {label}{reason}", condition(&tab.state))
    };
    console.print(&waited, || waited.tabs.iter().map(row).collect::<Vec<_>>().join("\n"))?;
    waited.tabs.iter().filter_map(|tab| tab.log_fault.as_deref()).for_each(output::warn);
    if waited.timed_out {
        let error = Error::new(ErrorKind::Timeout, "the time ran out").retryable();
        output::fail(&error.with_hint("the programs run on; run this again, or give a longer --timeout"), console.json);
    }
    Ok(Exit::done_if(waited.has_succeeded()))
}

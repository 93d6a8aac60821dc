//! The tools of `--allow-tabs`. Those for tabs act only on tabs that this program opened.

use super::tool::{Nothing, reply, tools};
use crate::ops::{agents, list, tab_wait, tabs};

tools! {
    /// Run a program in a new visible terminal tab, check that it started, and return the tab's `surface`.
    open_tab: Acts => async |app, input| reply(&tabs::open(app, input).await?, true);
    /// Paste `text` into a tab and press Enter, or press one `key`. With `expect`, wait for that pattern in what is
    /// printed afterwards, and return the new `text`. For a coding agent, use tell_agent.
    send_to_tab: Acts => async |app, input| {
        let mut sent = tabs::send(app, input).await?;
        sent.setback.take().map_or_else(|| reply(&sent, true), Err)
    };
    /// Read a tab's screen as text.
    read_tab: Reads => async |app, input| reply(&tabs::read(app, input).await?, true);
    /// Wait until a tab's screen or scrollback matches a pattern.
    expect_in_tab: Reads => async |app, input| reply(&tabs::expect(app, input).await??, true);
    /// Wait for the programs of tabs to end, and return their exit codes. A status outlives its tab.
    wait_for_tabs: Reads => async |app, input| {
        let waited = tab_wait::wait(app, input).await?;
        reply(&waited, waited.has_succeeded())
    };
    /// Mark a tab as wanting the user's attention, with one line of text. It neither types nor moves the focus.
    notify_tab: Records => async |app, input| reply(&tabs::notify(app, input).await?, true);
    /// Close a tab, which ends its program.
    close_tab: Acts => async |app, input| reply(&tabs::close(app, input).await?, true);
    /// List the tabs that these tools can act on, with their states.
    list_tabs: Reads => async |app, Nothing {}| reply(&list::list(app).await?, true);
    /// Give a running agent a message through its own channel, without typing, and with `wait` return its `reply`.
    /// Pass an `id`: repeating a call that was cut off then sends nothing, and goes on waiting.
    tell_agent: Acts => async |app, input| {
        let told = agents::tell(app, input).await?;
        reply(&told, told.setback.is_none())
    };
}

//! Opens a tab, sends a line, waits for the answer, and closes the tab.

use std::time::Duration;

use handover_display_core::{Context, Registry, TabSpec};
use handover_display_tmux::TmuxFactory;

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let context = Context::new(std::env::vars_os(), std::env::current_dir()?);
    let host = Registry::new().with(TmuxFactory)?.select(&context).await?;
    let tab = host.open(TabSpec::command(["sh"]).title("example")).await?;
    tab.send_line("echo answer: $((6 * 7))").await?;
    let screen = tab.expect(Duration::from_secs(30), |screen| screen.contains("answer: 42")).await?;
    println!("{}", screen.text);
    tab.close().await?;
    Ok(())
}

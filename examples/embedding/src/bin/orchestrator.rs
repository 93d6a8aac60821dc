//! Runs 20 named workers, gives each a job, and closes them when its own input ends.
//!
//! It keeps no state. Kill it at any moment and start it again: it adopts the workers that are
//! running, and starts the rest.

use std::time::Duration;

use embedding::{run_job, worker};
use handover_display_core::{Context, Host, Registry, Result, Tab};
use handover_display_tmux::TmuxFactory;
use tokio::task::JoinSet;

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let context = Context::new(std::env::vars_os(), std::env::current_dir()?);
    let host = Registry::new().with(TmuxFactory)?.select(&context).await?;

    let tasks: JoinSet<_> = (1..=20).map(|number| enlist(host.clone(), format!("worker-{number:02}"))).collect();
    let tabs = tasks.join_all().await.into_iter().collect::<Result<Vec<_>>>()?;
    if let Some(attach) = tabs.iter().find_map(|tab| tab.record()?.attach.as_ref()) {
        eprintln!("To see them: {attach}");
    }
    eprintln!("Ctrl-D closes the workers. Ctrl-C leaves them for the next run.");

    tokio::io::copy(&mut tokio::io::stdin(), &mut tokio::io::sink()).await?;
    for tab in tabs {
        tab.close().await?;
    }
    Ok(())
}

async fn enlist(host: Host, name: String) -> Result<Tab> {
    let tab = host.open(worker(&name)).await?;
    let answer = run_job(&tab, Duration::from_secs(60)).await?;
    println!("{name} {}: {answer}", if tab.is_new() { "started" } else { "adopted" });
    Ok(tab)
}

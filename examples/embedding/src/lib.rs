//! The orchestrator's own tab-driving code. Its tests run on the in-memory backend, with no tmux.

use std::time::Duration;

use handover_display_core::{Result, Tab, TabSpec, random_token};

/// Stands in for an agent. Its count of jobs lives in its process alone.
const WORKER: &str = r#"n=0; while read -r job; do n=$((n + 1)); echo "$job done: job $n of process $$."; done"#;

/// A worker. Opening its name again adopts it.
pub fn worker(name: &str) -> TabSpec {
    TabSpec::command(["sh", "-c", WORKER]).name(name)
}

/// Gives a worker one job, never twice, and returns its answer.
pub async fn run_job(tab: &Tab, timeout: Duration) -> Result<String> {
    let job = random_token()?;
    let sent = match tab.send_line(&job).await {
        Err(error) if error.is_retry_safe() => tab.send_line(&job).await,
        sent => sent,
    };
    // If the job may have arrived, only the screen can say whether it did.
    if let Err(error) = sent
        && !error.may_have_arrived()
    {
        return Err(error);
    }
    let prefix = format!("{job} done: ");
    let answer = |screen: &str| Some(screen.split_once(&prefix)?.1.split_once('.')?.0.to_owned());
    let screen = tab.expect(timeout, |screen| answer(screen).is_some()).await?;
    Ok(answer(&screen.text).unwrap_or_default())
}

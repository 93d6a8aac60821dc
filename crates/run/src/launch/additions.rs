//! The arguments by which we and a host follow an agent. A receiver starts without them rather than not at all.

use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use handover_agents::Trial;
use handover_agents::launch::Launch;
use handover_display_core::{Context, Host, MAX_REPLY_BYTES};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::time::timeout;

use crate::Event;
use crate::site::Site;

/// How long a trial gets for its verdict, and then to end by itself.
const TRIAL_TIME: Duration = Duration::from_secs(15);
const EXIT_TIME: Duration = Duration::from_secs(2);

/// Adds what the roster needs of this agent.
pub(super) async fn equip(site: &Site, target: &str, launch: &mut Launch, cwd: &Path) {
    let why_not = match (launch.equip(site.context.vars()), launch.trial()) {
        (Ok(added), Some(trial)) if !added.is_empty() => {
            match run_trial(&site.context, launch, &added, &trial, cwd).await {
                Some(true) => return launch.add_arguments(added),
                Some(false) => trial.refusal.to_owned(),
                None => "it is not on PATH, or was too slow to say whether it takes our plugin".to_owned(),
            }
        }
        (Ok(added), _) => return launch.add_arguments(added),
        (Err(error), _) => error.with_remedy(),
    };
    site.voice.tell(Event::Warning(format!("{target} may take no messages: {why_not}")));
}

/// Adds what the host has for this agent, if the agent says that it takes it.
pub(super) async fn add_hosts_arguments(site: &Site, host: &Host, target: &str, launch: &mut Launch, cwd: &Path) {
    let Some((agent, trial)) = launch.agent.zip(launch.trial()) else { return };
    let why_not = match host.agent_arguments(agent.target()).await {
        Ok(added) if added.is_empty() => return,
        Ok(added) => match run_trial(&site.context, launch, &added, &trial, cwd).await {
            Some(true) => return launch.add_arguments(added),
            Some(false) => trial.refusal.to_owned(),
            None => format!("{agent} is not on PATH, or was too slow to say whether it takes the hooks"),
        },
        Err(error) => [error.message()].into_iter().chain(error.hint()).collect::<Vec<_>>().join("; "),
    };
    site.voice.tell(Event::Warning(format!("{} will show no status for {target}: {why_not}", host.info().name)));
}

/// `None` if the program could not be run, or took too long.
async fn run_trial(context: &Context, launch: &Launch, added: &[String], trial: &Trial, cwd: &Path) -> Option<bool> {
    let mut command = context.command(launch.command.program()?);
    for name in launch.remove.iter().chain(&launch.not_inherited) {
        command.env_remove(name);
    }
    command.envs(&launch.set).args(added).args(trial.args).current_dir(cwd);
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().ok()?;
    let mut input = child.stdin.take()?;
    let mut lines = BufReader::new(child.stdout.take()?.take(MAX_REPLY_BYTES as u64)).lines();
    let verdict = async {
        // A program that has ended already gives its no below.
        let _ = input.write_all(trial.input.as_bytes()).await;
        while let Ok(Some(line)) = lines.next_line().await {
            if let Some(verdict) = (trial.verdict)(&line) {
                return verdict;
            }
        }
        false
    };
    let verdict = timeout(TRIAL_TIME, verdict).await.ok()?;
    drop(input);
    // It may be writing the settings that the receiver is about to read.
    let _ = timeout(EXIT_TIME, child.wait()).await;
    Some(verdict)
}

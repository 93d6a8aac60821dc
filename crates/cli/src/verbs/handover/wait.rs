//! `wait`: for a run, for a running agent, or for the programs of tabs.

use std::time::Duration;

use clap::Args;
use handover_display_core::Result;
use handover_roster::State;
use handover_run::WaitOptions;

use super::flags::WhichRun;
use super::{reviews, steps};
use crate::ops::agents::{WaitFor, state_parser};
use crate::ops::tab_wait::WaitForTabs;
use crate::ops::values::time_span;
use crate::verbs::console::Console;
use crate::verbs::output::Exit;
use crate::verbs::{agents, tabs};

/// `--interval 0` would spin.
const SHORTEST_INTERVAL: Duration = Duration::from_millis(10);
const OF_A_RUN: [&str; 6] = ["run", "run_dir", "out_root", "done", "result", "interval"];

#[derive(Args)]
#[command(mut_arg("run", |run| run.required_unless_present_any(["run_dir", "agent", "tab"])))]
pub(crate) struct Flags {
    #[command(flatten)]
    which: WhichRun,
    /// Wait for this running agent, by default until the end of its turn
    #[arg(long, value_name = "AGENT", conflicts_with_all = OF_A_RUN)]
    agent: Option<String>,
    /// Wait until the agent is in one of these states
    #[arg(long, value_name = "STATE", value_delimiter = ',', ignore_case = true, value_parser = state_parser())]
    #[arg(requires = "agent", conflicts_with_all = OF_A_RUN)]
    until: Vec<State>,
    /// Wait for this tab's program to end; exit 0 only if its status is 0 (repeatable)
    #[arg(long, value_name = "SURFACE", conflicts_with_all = OF_A_RUN)]
    #[arg(conflicts_with_all = ["agent", "until", "blocked_timeout"])]
    tab: Vec<String>,
    /// Return when the program of one of the tabs has ended
    #[arg(long, requires = "tab", conflicts_with_all = OF_A_RUN, conflicts_with = "agent")]
    any: bool,
    /// Wait until every target with a role is done, or the rounds are over, and print the report
    #[arg(long, conflicts_with_all = ["result", "interval"])]
    done: bool,
    /// Seconds to wait; with --done there is no limit unless this is given
    #[arg(long, value_name = "S", default_value = "600", default_value_if("done", "true", None), value_parser = time_span)]
    timeout: Option<Duration>,
    /// Seconds between looks when no file event comes
    #[arg(long, value_name = "S", default_value = "5", value_parser = time_span)]
    interval: Duration,
    /// Wait for this target's result.md, and print it
    #[arg(long, value_name = "NAME")]
    result: Option<String>,
    /// Seconds that an agent may wait on a person before exit 5; by default as the run was launched, or for --agent 30
    /// and with --until no limit
    #[arg(long, value_name = "S", value_parser = time_span)]
    blocked_timeout: Option<Duration>,
}

pub(super) fn run(flags: Flags, console: &Console) -> Result<Exit> {
    let [timeout, blocked_timeout] = [flags.timeout, flags.blocked_timeout].map(|it| it.map(|it| it.as_secs_f64()));
    match flags {
        Flags { tab: tabs, any, .. } if !tabs.is_empty() => {
            console.block_on(tabs::wait(console, WaitForTabs { tabs, any, timeout, may_be_any: true }))
        }
        Flags { agent: Some(agent), until, .. } => {
            console.block_on(agents::wait(console, WaitFor { agent, until, timeout, blocked_timeout }))
        }
        _ => for_a_run(flags, console),
    }
}

fn for_a_run(flags: Flags, console: &Console) -> Result<Exit> {
    let run_dir = flags.which.required(&console.app)?;
    if flags.done {
        return console.block_on(reviews::wait(console, &run_dir, flags.timeout, flags.blocked_timeout));
    }
    let mut options = WaitOptions::default();
    options.timeout = flags.timeout.unwrap_or(options.timeout);
    options.blocked_timeout = flags.blocked_timeout;
    options.interval = flags.interval.max(SHORTEST_INTERVAL);
    match flags.result {
        Some(target) => console.block_on(steps::result(console, &run_dir, target, &options)),
        None => console.block_on(steps::wait(console, &run_dir, &options)),
    }
}

//! `install` and `uninstall`.

use clap::{Args, ValueEnum};
use handover_agents::install::{Change, Extras, FileAction, Plan};
use handover_display_core::Result;
use serde::Serialize;

use super::Agent;
use crate::app::App;
use crate::output::{Exit, printable};

#[derive(Args)]
pub(crate) struct InstallFlags {
    /// The agent whose settings to add to
    #[arg(value_enum)]
    agent: Agent,
    /// Also add the hooks: the usage nudge, checkpoints around a compaction, and the ledger
    #[arg(long)]
    hooks: bool,
    /// Also register the MCP server
    #[arg(long)]
    mcp: bool,
    /// List the changes without making them
    #[arg(long)]
    dry_run: bool,
}

#[derive(Args)]
pub(crate) struct UninstallFlags {
    /// The agent whose settings to restore [default: all]
    #[arg(value_enum)]
    agent: Option<Agent>,
    /// List the changes without making them
    #[arg(long)]
    dry_run: bool,
}

/// What `install --json` and `uninstall --json` print.
#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub(crate) struct Report {
    dry_run: bool,
    changes: Vec<Change>,
    /// What was left alone, and what the user still has to do.
    notes: Vec<String>,
}

pub(super) fn install(flags: &InstallFlags, app: &App) -> Result<Exit> {
    let mut extras = Extras::default();
    (extras.hooks, extras.mcp) = (flags.hooks, flags.mcp);
    let plan = Plan::install(flags.agent.into(), app.context.vars(), &app.helper()?, extras)?;
    carry_out(&[plan], flags.dry_run, app)
}

pub(super) fn uninstall(flags: &UninstallFlags, app: &App) -> Result<Exit> {
    let helper = app.helper()?;
    let agents = if flags.agent.is_some() { flags.agent.as_slice() } else { Agent::value_variants() };
    let plan = |&agent: &Agent| Plan::uninstall(agent.into(), app.context.vars(), &helper);
    carry_out(&agents.iter().map(plan).collect::<Result<Vec<_>>>()?, flags.dry_run, app)
}

fn carry_out(plans: &[Plan], dry_run: bool, app: &App) -> Result<Exit> {
    if !dry_run {
        plans.iter().try_for_each(Plan::apply)?;
    }
    let changes = plans.iter().flat_map(Plan::changes).collect();
    let report = Report { dry_run, changes, notes: plans.iter().flat_map(Plan::notes).cloned().collect() };
    app.print(&report, || {
        let line = |change: &Change| {
            let [done, planned] = match change.action {
                FileAction::Create => ["Created", "Would create"],
                FileAction::Remove => ["Removed", "Would remove"],
                _ => ["Updated", "Would update"],
            };
            format!("{} {} ({})", if dry_run { planned } else { done }, change.path.display(), change.what)
        };
        let unchanged = report.changes.is_empty().then(|| "Nothing to change.".to_owned());
        let lines = report.changes.iter().map(line).chain(unchanged).chain(report.notes.iter().cloned());
        printable(&lines.collect::<Vec<_>>().join("\n"))
    })
}

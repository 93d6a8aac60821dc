//! `install` and `uninstall`.

use clap::{Args, ValueEnum};
use handover_agents::install::{Change, Extras, FileAction, Plan};
use handover_display_core::Result;
use handover_sys::text::printable_line;
use serde::Serialize;

use super::Agent;
use crate::app::App;
use crate::output::Exit;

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
    carry_out(&plan, flags.dry_run, app)
}

pub(super) fn uninstall(flags: &UninstallFlags, app: &App) -> Result<Exit> {
    let agents = if flags.agent.is_some() { flags.agent.as_slice() } else { Agent::value_variants() };
    let agents: Vec<_> = agents.iter().map(|&agent| agent.into()).collect();
    carry_out(&Plan::uninstall(&agents, app.context.vars(), &app.helper()?)?, flags.dry_run, app)
}

fn carry_out(plan: &Plan, dry_run: bool, app: &App) -> Result<Exit> {
    if !dry_run {
        plan.apply()?;
    }
    let report = Report { dry_run, changes: plan.changes(), notes: plan.notes().to_vec() };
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
        lines.map(|line| printable_line(&line)).collect::<Vec<_>>().join("\n")
    })
}

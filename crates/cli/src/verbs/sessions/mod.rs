//! The verbs that read agents' sessions and live in their settings.

mod hook;

use clap::Subcommand;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use handover_agents::Kind;
use handover_display_core::{Result, shell};
use handover_integration::install::{Change, FileAction};
use handover_sys::text::printable_line;
pub(super) use hook::hook_shortcut;

use super::console::Console;
use super::output::{Exit, example};
use crate::ops::sessions::{self, Checkpointing, Installed, installable};

#[derive(Subcommand)]
pub(crate) enum Verb {
    /// Make a brief from a session's transcript, without a model
    #[command(after_help = example(&["checkpoint --focus \"the importer tests\""]))]
    Checkpoint(Checkpointing),
    /// Add the skills, and if asked the hooks and the MCP server, to an agent's settings, and renew those that are there
    #[command(after_help = example(&["install claude --hooks --dry-run"]))]
    Install {
        /// The agent whose settings to add to
        #[arg(value_parser = agents())]
        agent: Kind,
        /// Also add the hooks: the usage nudge, checkpoints around a compaction, and the ledger
        #[arg(long)]
        hooks: bool,
        /// Also register the MCP server
        #[arg(long)]
        mcp: bool,
        /// List the changes without making them
        #[arg(long)]
        dry_run: bool,
    },
    /// Take out what `install` added
    #[command(after_help = example(&["uninstall claude"]))]
    Uninstall {
        /// The agent whose settings to restore [default: all]
        #[arg(value_parser = agents())]
        agent: Option<Kind>,
        /// List the changes without making them
        #[arg(long)]
        dry_run: bool,
    },
    /// Answer an event of Claude Code or Codex, given as JSON on stdin
    #[command(after_help = example(&["hook --agent codex < event.json"]))]
    Hook {
        /// The agent that calls [default: told from the event]
        #[arg(long, value_parser = agents())]
        agent: Option<Kind>,
    },
    /// Be Claude Code's status line, and pass its usage figures on to the hook
    #[command(after_help = example(&["statusline --wrap ~/.claude/my-status-line.sh"]))]
    Statusline {
        /// Show the output of this shell command, which gets the same input
        #[arg(long, value_name = "COMMAND", allow_hyphen_values = true)]
        wrap: Option<String>,
    },
}

fn agents() -> impl TypedValueParser<Value = Kind> {
    let values = installable().map(|agent| PossibleValue::new(agent.target()).alias(agent.name()));
    PossibleValuesParser::new(values).try_map(|name| Kind::named(&name).ok_or("not an agent"))
}

pub(super) fn run(verb: Verb, console: &Console) -> Result<Exit> {
    let app = &console.app;
    match verb {
        Verb::Checkpoint(flags) => checkpoint(console, flags),
        Verb::Install { agent, hooks, mcp, dry_run } => {
            show_changes(console, &sessions::install(app, agent, hooks, mcp, dry_run)?)
        }
        Verb::Uninstall { agent, dry_run } => show_changes(console, &sessions::uninstall(app, agent, dry_run)?),
        Verb::Hook { agent } => Ok(hook::answer(agent)),
        Verb::Statusline { wrap } => hook::status_line(wrap.as_deref(), console),
    }
}

fn checkpoint(console: &Console, flags: Checkpointing) -> Result<Exit> {
    let made = sessions::checkpoint(&console.app, flags)?;
    console.print(&made, || {
        let path = made.path.to_string_lossy();
        format!(
            "Saved {}\nFrom the {}{}\nTo hand it over: handover-display start --target AGENT --brief {}",
            printable_line(&path),
            made.origin,
            if made.took_newest { " (nothing named it, so it was taken as the newest session)" } else { "" },
            printable_line(&shell::quote(&path)),
        )
    })
}

fn show_changes(console: &Console, report: &Installed) -> Result<Exit> {
    console.print(report, || {
        let line = |change: &Change| {
            let [done, planned] = match change.action {
                FileAction::Create => ["Created", "Would create"],
                FileAction::Remove => ["Removed", "Would remove"],
                _ => ["Updated", "Would update"],
            };
            format!("{} {} ({})", if report.dry_run { planned } else { done }, change.path.display(), change.what)
        };
        let unchanged = report.changes.is_empty().then(|| "Nothing to change.".to_owned());
        let lines = report.changes.iter().map(line).chain(unchanged).chain(report.notes.iter().cloned());
        lines.map(|line| printable_line(&line)).collect::<Vec<_>>().join("\n")
    })
}

//! The verbs that read agents' sessions and live in their settings.

mod hook;

use std::path::PathBuf;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::{Args, Subcommand};
use handover_agents::Kind;
use handover_agents::checkpoint::CheckpointOptions;
use handover_display_core::{Result, shell};
use handover_integration::install::{Change, FileAction};
use handover_sys::text::printable_line;
pub(super) use hook::hook_shortcut;

use super::console::Console;
use super::output::Exit;
use crate::ops::sessions::{self, Installed, installable};

#[derive(Subcommand)]
pub(crate) enum Verb {
    /// Make a brief from a session's transcript, without a model
    #[command(after_help = "Example:\n  handover-display checkpoint --focus \"the importer tests\"")]
    Checkpoint(CheckpointFlags),
    /// Add the skills, and if asked the hooks and the MCP server, to an agent's settings, and renew those that are there
    #[command(after_help = "Example:\n  handover-display install claude --hooks --dry-run")]
    Install(InstallFlags),
    /// Take out what `install` added
    #[command(after_help = "Example:\n  handover-display uninstall claude")]
    Uninstall(UninstallFlags),
    /// Answer an event of Claude Code or Codex, given as JSON on stdin
    #[command(after_help = "Example:\n  handover-display hook --agent codex < event.json")]
    Hook {
        /// The agent that calls [default: told from the event]
        #[arg(long, value_parser = agents())]
        agent: Option<Kind>,
    },
    /// Be Claude Code's status line, and pass its usage figures on to the hook
    #[command(after_help = "Example:\n  handover-display statusline --wrap ~/.claude/my-status-line.sh")]
    Statusline {
        /// Show the output of this shell command, which gets the same input
        #[arg(long, value_name = "COMMAND", allow_hyphen_values = true)]
        wrap: Option<String>,
    },
}

#[derive(Args)]
pub(crate) struct CheckpointFlags {
    /// A transcript of Claude Code, Codex or omp, or opencode's database
    #[arg(long, value_name = "F", conflicts_with = "session")]
    transcript: Option<PathBuf>,
    /// A session's id, or `last`: the calling agent's own session, or from a shell the newest [default: last]
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// Keep what mentions these words first; they are not a new task
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    focus: Option<String>,
    /// How much of the end of the session to keep word for word
    #[arg(long, value_name = "N", default_value_t = CheckpointOptions::default().keep_recent_tokens)]
    keep_recent_tokens: usize,
}

#[derive(Args)]
pub(crate) struct InstallFlags {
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
}

#[derive(Args)]
pub(crate) struct UninstallFlags {
    /// The agent whose settings to restore [default: all]
    #[arg(value_parser = agents())]
    agent: Option<Kind>,
    /// List the changes without making them
    #[arg(long)]
    dry_run: bool,
}

fn agents() -> impl TypedValueParser<Value = Kind> {
    let values = installable().map(|agent| PossibleValue::new(agent.target()).alias(agent.name()));
    PossibleValuesParser::new(values).try_map(|name| Kind::named(&name).ok_or("not an agent"))
}

pub(super) fn run(verb: Verb, console: &Console) -> Result<Exit> {
    let app = &console.app;
    match verb {
        Verb::Checkpoint(flags) => checkpoint(console, flags),
        Verb::Install(InstallFlags { agent, hooks, mcp, dry_run }) => {
            show_changes(console, &sessions::install(app, agent, hooks, mcp, dry_run)?)
        }
        Verb::Uninstall(flags) => show_changes(console, &sessions::uninstall(app, flags.agent, flags.dry_run)?),
        Verb::Hook { agent } => Ok(hook::answer(agent)),
        Verb::Statusline { wrap } => hook::status_line(wrap.as_deref(), console),
    }
}

fn checkpoint(console: &Console, flags: CheckpointFlags) -> Result<Exit> {
    let mut options = CheckpointOptions::default();
    (options.focus, options.keep_recent_tokens) = (flags.focus.unwrap_or_default(), flags.keep_recent_tokens);
    let made = sessions::checkpoint(&console.app, flags.transcript.as_deref(), flags.session.as_deref(), &options)?;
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

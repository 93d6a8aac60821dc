//! The verbs that read agents' sessions and live in their settings.

mod hook;

use clap::Subcommand;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use handover_agents::Kind;
use handover_agents::sessions::Listed;
use handover_display_core::{Result, shell};
use handover_integration::install::{Change, FileAction};
use handover_sys::text::{printable_line, shortened};
pub(super) use hook::hook_shortcut;

use super::console::Console;
use super::output::{Exit, example};
use crate::ops::sessions::{self, Checkpointing, Installed, installable};

#[derive(Subcommand)]
pub(crate) enum Verb {
    /// Make a brief from a session's transcript, without a model
    #[command(after_help = example(&["checkpoint --focus \"the importer tests\""]))]
    Checkpoint(Checkpointing),
    /// List this project's sessions with Claude Code, Codex, opencode and omp, newest first
    #[command(after_help = example(&["sessions", "start --from-session 3f9c --target codex"]))]
    Sessions {
        /// List those of every project
        #[arg(long)]
        all: bool,
    },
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
        /// Do nothing if `install` has added a hook for this event too
        #[arg(long)]
        plugin: bool,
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
        Verb::Sessions { all } => {
            let listed = sessions::list(app, all);
            console.print(&listed, || table(&listed.sessions, all))
        }
        Verb::Install { agent, hooks, mcp, dry_run } => {
            show_changes(console, &sessions::install(app, agent, hooks, mcp, dry_run)?)
        }
        Verb::Uninstall { agent, dry_run } => show_changes(console, &sessions::uninstall(app, agent, dry_run)?),
        Verb::Hook { agent, plugin } => Ok(hook::answer(agent, plugin)),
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

/// The task comes last, since nothing could be aligned after text of any width.
fn table(sessions: &[Listed], with_directories: bool) -> String {
    if sessions.is_empty() {
        return if with_directories { "no sessions" } else { "no sessions in this project; --all lists others" }.into();
    }
    let width = sessions.iter().map(|session| session.id.len()).max().unwrap_or(0);
    let row = |[id, agent, time, task]: [&str; 4]| {
        format!("{id:width$}  {agent:11}  {time:20}  {task}").trim_end().to_owned()
    };
    let mut lines = vec![row(["ID", "AGENT", "LAST ACTIVE", "TASK"])];
    for session in sessions {
        lines.push(row([&session.id, session.agent.name(), &session.updated_at, &shortened(&session.task, 60)]));
        let directory = session.directory.iter().filter(|_| with_directories);
        lines.extend(directory.map(|directory| format!("  in {}", directory.display())));
    }
    lines.iter().map(|line| printable_line(line)).collect::<Vec<_>>().join("\n")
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

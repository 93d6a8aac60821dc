//! The verbs that read agents' sessions and live in their settings.

pub(crate) mod checkpoint;
pub(crate) mod hook;
pub(crate) mod install;

use clap::{Subcommand, ValueEnum};
use handover_agents::sessions::Harness;
use handover_display_core::Result;

use crate::app::App;
use crate::output::Exit;

#[derive(Subcommand)]
pub(crate) enum Verb {
    /// Make a brief from a session's transcript, without a model
    #[command(after_help = "Example:\n  handover-display checkpoint --focus \"the importer tests\"")]
    Checkpoint(checkpoint::Flags),
    /// Add the skills, and if asked the hooks and the MCP server, to an agent's settings, and renew those that are there
    #[command(after_help = "Example:\n  handover-display install claude --hooks --dry-run")]
    Install(install::InstallFlags),
    /// Take out what `install` added
    #[command(after_help = "Example:\n  handover-display uninstall claude")]
    Uninstall(install::UninstallFlags),
    /// Answer an event of Claude Code or Codex, given as JSON on stdin
    #[command(after_help = "Example:\n  handover-display hook --agent codex < event.json")]
    Hook {
        /// The agent that calls [default: told from the event]
        #[arg(long, value_enum)]
        agent: Option<Agent>,
    },
    /// Be Claude Code's status line, and pass its usage figures on to the hook
    #[command(after_help = "Example:\n  handover-display statusline --wrap ~/.claude/my-status-line.sh")]
    Statusline {
        /// Show the output of this shell command, which gets the same input
        #[arg(long, value_name = "COMMAND", allow_hyphen_values = true)]
        wrap: Option<String>,
    },
}

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum Agent {
    #[value(alias = "claude-code")]
    Claude,
    Codex,
    Opencode,
}

impl From<Agent> for Harness {
    fn from(agent: Agent) -> Self {
        match agent {
            Agent::Claude => Self::ClaudeCode,
            Agent::Codex => Self::Codex,
            Agent::Opencode => Self::Opencode,
        }
    }
}

pub(crate) fn run(verb: Verb, app: &App) -> Result<Exit> {
    match verb {
        Verb::Checkpoint(flags) => checkpoint::run(flags, app),
        Verb::Install(flags) => install::install(&flags, app),
        Verb::Uninstall(flags) => install::uninstall(&flags, app),
        Verb::Hook { agent } => Ok(hook::answer(agent)),
        Verb::Statusline { wrap } => hook::status_line(wrap.as_deref(), app),
    }
}

//! The agents whose sessions can be read.

use std::fmt;
use std::path::PathBuf;

use handover_sys::{Vars, folders, shell, var};
use serde::{Deserialize, Serialize};

/// An agent program that keeps sessions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Harness {
    /// Claude Code.
    ClaudeCode,
    /// Codex, also under omx.
    Codex,
    /// opencode.
    Opencode,
    /// omp (oh-my-pi).
    Omp,
}

impl Harness {
    pub(crate) const ALL: [Self; 4] = [Self::ClaudeCode, Self::Codex, Self::Opencode, Self::Omp];

    /// The name used in notes and in the ledger.
    pub fn name(self) -> &'static str {
        match self {
            Self::ClaudeCode => "claude-code",
            Self::Codex => "codex",
            Self::Opencode => "opencode",
            Self::Omp => "omp",
        }
    }

    /// Whether this agent's tool calls have these variables. An agent started from it inherits them too.
    pub(crate) fn marks(self, vars: &Vars) -> bool {
        let set = |name| var(vars, name).is_some();
        self.own_id(vars).is_some()
            || match self {
                // omp sets CLAUDECODE too.
                Self::ClaudeCode => set("CLAUDECODE") && !set("OMPCODE"),
                Self::Codex => set("CODEX_SANDBOX"),
                Self::Opencode => set("OPENCODE"),
                Self::Omp => set("OMPCODE"),
            }
    }

    /// Whether its marks came from a run of the agent, which sets more than anyone would by hand.
    pub(crate) fn has_set_its_own(self, vars: &Vars) -> bool {
        match self {
            Self::ClaudeCode => var(vars, "CLAUDE_PID").is_some(),
            Self::Codex => var(vars, "CODEX_CI").or(var(vars, "CODEX_VERSION")).is_some(),
            Self::Opencode => var(vars, "OPENCODE_PID").is_some(),
            Self::Omp => var(vars, "GPG_TTY") == Some("not a tty"),
        }
    }

    pub(crate) fn own_id(self, vars: &Vars) -> Option<&str> {
        match self {
            Self::ClaudeCode => var(vars, "CLAUDE_CODE_SESSION_ID"),
            Self::Codex => var(vars, "CODEX_THREAD_ID"),
            Self::Opencode | Self::Omp => None,
        }
    }

    /// The folder that holds the user's settings for this agent.
    pub(crate) fn home(self, vars: &Vars) -> Option<PathBuf> {
        // The agents take a relative path in their own variables, so it is not passed over.
        let directory = |name, below_home| match var(vars, name) {
            Some(folder) => std::path::absolute(folder).ok(),
            None => Some(folders::home(vars)?.join(below_home)),
        };
        match self {
            Self::ClaudeCode => directory("CLAUDE_CONFIG_DIR", ".claude"),
            Self::Codex => directory("CODEX_HOME", ".codex"),
            Self::Opencode => Some(folders::named_or(vars, "XDG_CONFIG_HOME", ".config")?.join("opencode")),
            Self::Omp => directory("PI_CODING_AGENT_DIR", ".omp/agent"),
        }
    }

    pub(crate) fn resume_command(self, id: &str) -> String {
        let command = match self {
            Self::ClaudeCode => "claude --resume",
            Self::Codex => "codex resume",
            Self::Opencode => "opencode -s",
            Self::Omp => "omp -r",
        };
        format!("{command} {}", shell::quote(id))
    }
}

impl fmt::Display for Harness {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::ClaudeCode => "Claude Code",
            Self::Codex => "Codex",
            Self::Opencode | Self::Omp => self.name(),
        })
    }
}

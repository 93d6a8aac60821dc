//! Where hooks and MCP servers go in an agent's own settings.

use std::path::{Path, PathBuf};

use handover_sys::files::{self, failed};
use handover_sys::json::has_more_values;
use handover_sys::{Error, Result, Vars};
use serde_json::Value;

use crate::usage::Usage;

/// What an agent's settings can take.
#[derive(Debug)]
pub struct Settings {
    /// Its command hooks, if it has any.
    pub hooks: Option<Hooks>,
    /// The files that may list its MCP servers, from its home. The preferred one is first.
    pub server_files: fn(&Path, &Vars) -> Vec<PathBuf>,
    /// Whether the settings in this home turn on a plugin of this name, from any marketplace.
    pub has_plugin: fn(&Path, &str) -> bool,
    /// The key that lists the servers.
    pub server_key: &'static str,
    /// How one is written.
    pub server_form: ServerForm,
}

/// An agent's command hooks, in the shape that Claude Code gave them.
#[derive(Debug)]
pub struct Hooks {
    /// The file in its home that lists them.
    pub file: &'static str,
    /// What its user must do once hooks are added.
    pub notice: Option<&'static str>,
    /// The key in that file that turns all hooks off.
    pub off_switch: Option<&'static str>,
    /// Whether every version sends an event after a compaction.
    pub announces_compaction: bool,
    /// Whether an event with this transcript, and with or without a turn's id, can be this agent's.
    pub may_have_sent: fn(Option<&Path>, bool) -> bool,
    /// Reads the usage from a transcript. Without it, the agent gives those figures to its status line alone.
    pub usage: Option<fn(&Path) -> Usage>,
    /// Whether a transcript is seen to have fewer replies than this.
    pub has_fewer_replies: fn(&Path, usize) -> bool,
    /// Who a prompt is from. A hook is given only its words.
    pub prompter: fn(&str) -> Prompter,
}

/// Who a prompt is from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Prompter {
    /// A person, or a program with a message.
    Somebody,
    /// The agent, which takes its task up again after a usage limit.
    Continuation,
    /// The agent, with other news such as the end of a background command.
    Agent,
}

/// How an agent's settings describe an MCP server.
#[derive(Debug)]
pub enum ServerForm {
    /// As an object.
    Json {
        /// Whether the file may have comments.
        has_comments: bool,
        /// The entry for `<program> mcp`.
        entry: fn(&str) -> Value,
        /// The path to the program within that entry.
        program: &'static [&'static str],
    },
    /// As a table with `command` and `args`.
    Toml {
        /// The key that lists the variables that the server gets.
        variables: &'static str,
        /// The key for the seconds that a call may take.
        timeout: &'static str,
    },
}

/// The most bytes that a file of settings may have.
pub const LONGEST: usize = 64 << 20;

/// A file of settings, which may be a link; `None` if there is none. A pipe in its place is refused, not waited for.
pub fn read(path: &Path) -> Result<Option<String>> {
    let text = path.canonicalize().and_then(|real| files::read_regular(&real, LONGEST));
    let text = files::if_present(text).map_err(failed("read", path))?;
    text.iter().try_for_each(|text| check_size(path, text)).map(|()| text)
}

/// Refuses settings that would take far more memory, once parsed, than any real ones do.
pub fn check_size(path: &Path, text: &str) -> Result<()> {
    if has_more_values(text.as_bytes(), 500_000) {
        let message = format!("{} is over the limit of 500,000 values", path.display());
        return Err(Error::invalid(message, "nothing was changed; shorten that file, or move it away"));
    }
    Ok(())
}

//! What is kept of each tab that this user opened.

use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use handover_sys::token::short_digest;
use serde::{Deserialize, Serialize};

use super::log::Log;
use super::spec::{Program, TabSpec};
use crate::{Created, Placement, Surface};

const RECORD_VERSION: u32 = 1;
/// Starts the name of a receiver's tab, which is closed with its run.
const RECEIVER_PREFIX: &str = "handover:";

/// What is kept of a tab that this user opened. It holds no argument and no variable.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TabRecord {
    version: u32,
    /// Its handle.
    pub surface: Surface,
    /// The name that it was opened with.
    pub name: Option<String>,
    /// Its title when it was opened.
    pub title: String,
    /// The directory that it started in.
    pub cwd: PathBuf,
    /// The command or URL that shows it, if nobody was looking when it was opened.
    pub attach: Option<String>,
    /// Why no window showed it, on a host that would have opened one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub why_unseen: Option<String>,
    /// Whether it is a tab of its own or a split.
    #[serde(default)]
    pub placement: Placement,
    /// Why it is a tab, if a split was asked for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub why_no_split: Option<String>,
    /// When it was opened, in milliseconds since 1970.
    pub opened_at_ms: u64,
    /// A digest that tells its command from another.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    command_digest: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) log: Option<Log>,
}

impl TabRecord {
    pub(crate) fn new(spec: &TabSpec, created: Created, why_no_split: Option<String>) -> Self {
        let since_1970 = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
        Self {
            version: RECORD_VERSION,
            command_digest: Some(command_digest(spec, &created.surface)),
            surface: created.surface,
            name: spec.name.clone(),
            title: spec.shown_title(),
            cwd: spec.cwd.clone(),
            attach: created.attach,
            why_unseen: created.why_unseen,
            placement: if spec.split.is_some() && why_no_split.is_none() { Placement::Split } else { Placement::Tab },
            why_no_split,
            opened_at_ms: since_1970.as_millis().try_into().unwrap_or(u64::MAX),
            log: None,
        }
    }

    /// The file that keeps its output.
    pub fn log(&self) -> Option<&Path> {
        self.log.as_ref().map(|log| log.path.as_path())
    }

    pub(crate) fn is_of_a_run(&self) -> bool {
        self.name.as_ref().is_some_and(|name| name.starts_with(RECEIVER_PREFIX))
    }

    /// How the tab differs from what `spec` asks for. A record with no digest is compared by its directory alone.
    pub(crate) fn difference_from(&self, spec: &TabSpec) -> Option<String> {
        if self.cwd != spec.cwd {
            return Some(format!("is open in {}", self.cwd.display()));
        }
        if spec.log.is_some() && self.log() != spec.log.as_deref() {
            return Some(self.log().map_or("keeps no log".to_owned(), |log| format!("keeps its log in {log:?}")));
        }
        let is_other = self.command_digest.as_ref().is_some_and(|own| *own != command_digest(spec, &self.surface));
        is_other.then(|| "runs another command".to_owned())
    }
}

/// The handle is mixed in, so that equal commands do not show as such.
fn command_digest(spec: &TabSpec, surface: &Surface) -> String {
    let command = match &spec.program {
        Program::UserShell => "shell".to_owned(),
        Program::Words(words) => format!("words\0{}", words.join("\0")),
        Program::Line { line, args } => format!("line\0{line}\0{}", args.join("\0")),
    };
    short_digest(format!("{surface}\0{command}"), 32)
}

//! The files of a run's folder in the state directory.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use handover_display_core::Surface;
use handover_sys::process::ProcessId;
use handover_sys::text::printable_line;
use serde::{Deserialize, Serialize};

pub(crate) const RECORD_VERSION: u32 = 1;
pub(crate) const DEFAULT_BLOCKED_TIMEOUT: Duration = Duration::from_secs(30);

/// `record.json`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, smart_default::SmartDefault)]
pub(crate) struct Record {
    pub(crate) version: u32,
    pub(crate) run_dir: PathBuf,
    /// What still names the run after its project has moved.
    #[serde(default)]
    pub(crate) identity: Option<Identity>,
    /// Where receivers start.
    pub(crate) cwd: PathBuf,
    /// The targets that may be launched, each as `NAME` or `NAME=PROFILE`.
    pub(crate) targets: Vec<String>,
    /// The sessions in which targets go on, by their names. Such a target never starts afresh.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) sessions: BTreeMap<String, KeptSession>,
    /// The model that each target is started with, by its name.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) models: BTreeMap<String, String>,
    /// Nobody named the targets, so we chose.
    #[serde(default)]
    pub(crate) is_our_choice: bool,
    /// The backend that a tag or the first launch's flag named.
    pub(crate) backend: Option<String>,
    /// The flags of the latest launch that decide where and how a receiver starts.
    #[serde(default)]
    pub(crate) launch_flags: Vec<String>,
    /// How long the latest launch let a receiver wait on a person, in milliseconds.
    #[serde(default)]
    pub(crate) blocked_timeout_ms: Option<u64>,
    pub(crate) close_source: bool,
    #[default(Source::Unproven { reason: String::new() })]
    pub(crate) source: Source,
    /// The brief is of another session than the one that the source holds.
    #[serde(default)]
    pub(crate) source_holds_other_session: bool,
    /// Set just before the source is closed, by a process that may not outlive it.
    #[serde(default)]
    pub(crate) source_close_sent: bool,
}

impl Record {
    pub(crate) fn blocked_timeout(&self) -> Duration {
        self.blocked_timeout_ms.map_or(DEFAULT_BLOCKED_TIMEOUT, Duration::from_millis)
    }

    /// One for each session that is of another project or worktree than the work.
    pub(crate) fn session_risks(&self) -> impl Iterator<Item = String> {
        self.sessions.iter().filter_map(|(name, kept)| {
            let (there, here) = (printable_line(&kept.began_in.as_ref()?.to_string_lossy()), self.cwd.display());
            let what = "a resume moves it there, and an open one stays where it is";
            Some(format!("the session of {name} began in {there}, and the work is in {here}: {what}"))
        })
    }

    /// Follows a run that is now in `run_dir`. The receivers' directory moves with it, if both were in what moved.
    pub(super) fn move_to(&mut self, run_dir: &Path) {
        let moved_with_it = |(old, new): (&Path, &Path)| {
            let is_alike_below = self.run_dir.strip_prefix(old).ok() == run_dir.strip_prefix(new).ok();
            Some(new.join(self.cwd.strip_prefix(old).ok().filter(|_| is_alike_below)?).components().collect())
        };
        if let Some(cwd) = self.run_dir.ancestors().zip(run_dir.ancestors()).find_map(moved_with_it) {
            self.cwd = cwd;
        }
        self.run_dir = run_dir.to_owned();
    }
}

/// A session that `--into` or `--back` named.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct KeptSession {
    /// The name of its kind.
    pub(crate) agent: String,
    pub(crate) id: String,
    /// Its directory, if that is not in the work tree where receivers start.
    pub(crate) began_in: Option<PathBuf>,
    /// It acted without asking, and does so again once it is resumed.
    #[serde(default)]
    pub(crate) regains_bypass: bool,
}

/// A run directory, wherever it is. A copy has the token, and another inode.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Identity {
    pub(super) token_sha256: String,
    pub(super) inode: u64,
}

/// The tab that a run was handed over from.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub(crate) enum Source {
    /// The caller's own tab, and the program in it that asked.
    Proven { surface: Surface, foreground: ProcessId },
    /// A tab that a flag named in full, and the program in its foreground then, if its host tells.
    Named {
        surface: Surface,
        #[serde(default)]
        foreground: Option<ProcessId>,
    },
    /// Only a caller that is proven to be in it may close it.
    Unproven { reason: String },
}

impl Source {
    pub(crate) fn surface(&self) -> Option<&Surface> {
        if let Self::Proven { surface, .. } | Self::Named { surface, .. } = self { Some(surface) } else { None }
    }

    pub(crate) fn foreground(&self) -> Option<&ProcessId> {
        match self {
            Self::Proven { foreground, .. } => Some(foreground),
            Self::Named { foreground, .. } => foreground.as_ref(),
            Self::Unproven { .. } => None,
        }
    }
}

/// `receiver-<target>.json`.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct ReceiverRecord {
    pub(crate) version: u32,
    /// The command, without its prompt and secrets.
    pub(crate) command: Option<String>,
    pub(crate) place: Place,
    /// The agent's own process, where we have learnt it.
    #[serde(default)]
    pub(crate) agent: Option<ProcessId>,
    /// Its tab notes the end of its command at once, and not only after the shell's exit hooks.
    #[serde(default)]
    pub(crate) notes_its_exit: bool,
    /// When it was started or last given its prompt, in milliseconds since 1970.
    #[serde(default)]
    pub(crate) since_ms: u64,
    /// It is not known to have got its first prompt, in either way.
    #[serde(default)]
    pub(crate) awaits_paste: bool,
    /// The latest message that holds its prompt, unless that is known never to run.
    #[serde(default)]
    pub(crate) message: Option<Posted>,
    /// How many such messages were begun.
    #[serde(default)]
    pub(crate) messages: u32,
    /// The roster lists it under its target's name.
    #[serde(default)]
    pub(crate) is_enrolled: bool,
    /// A digest of the latest screen that was seen since the paste, until it is seen to work.
    #[serde(default)]
    pub(crate) still_screen: Option<String>,
    /// The user was told that it waits on a person, and it has not been seen to go on since.
    #[serde(default)]
    pub(crate) is_notified: bool,
}

impl ReceiverRecord {
    pub(crate) fn new(place: Place, command: Option<&str>) -> Self {
        let (version, command, since_ms) = (RECORD_VERSION, command.map(str::to_owned), now_ms());
        let notes_its_exit = matches!(place, Place::Opened { .. });
        Self {
            version,
            command,
            place,
            notes_its_exit,
            agent: None,
            since_ms,
            awaits_paste: false,
            message: None,
            messages: 0,
            is_enrolled: false,
            still_screen: None,
            is_notified: false,
        }
    }

    pub(crate) fn note_paste(&mut self, agent: Option<ProcessId>) {
        (self.agent, self.since_ms, self.awaits_paste) = (agent, now_ms(), false);
        (self.still_screen, self.message) = (Some(String::new()), None);
    }

    /// Its agent's own records show the latest message.
    pub(crate) fn note_arrival(&mut self) {
        self.message.iter_mut().for_each(|message| message.has_arrived = true);
        (self.since_ms, self.awaits_paste, self.still_screen) = (now_ms(), false, None);
    }

    /// The id of a message that was begun, and may or may not have gone out.
    pub(crate) fn message_under_way(&self) -> Option<&str> {
        self.message.as_ref().filter(|message| !message.has_arrived).map(|message| message.id.as_str())
    }

    /// How long it has had its prompt.
    pub(crate) fn age(&self) -> Duration {
        Duration::from_millis(now_ms().saturating_sub(self.since_ms))
    }
}

/// A prompt that goes through its agent's channel. It is recorded before it is sent.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Posted {
    /// The roster sends each id once.
    pub(crate) id: String,
    pub(crate) has_arrived: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub(crate) enum Place {
    /// A tab that we opened.
    Opened { surface: Surface },
    /// The user's own tab, which `--into` named.
    Pasted { surface: Surface },
    /// The user's own agent, which `--into` named and which is in no tab that we know. `word` names it again.
    Elsewhere { word: String },
    /// A terminal that `launch --here` took over.
    Here { process: ProcessId, surface: Option<Surface> },
}

impl Place {
    pub(crate) fn surface(&self) -> Option<&Surface> {
        match self {
            Self::Opened { surface } | Self::Pasted { surface } => Some(surface),
            Self::Here { surface, .. } => surface.as_ref(),
            Self::Elsewhere { .. } => None,
        }
    }

    /// What `--into` takes for it, if that is how it became a receiver.
    pub(crate) fn word_for_into(&self) -> Option<String> {
        match self {
            Self::Pasted { surface } => Some(surface.to_string()),
            Self::Elsewhere { word } => Some(word.clone()),
            Self::Opened { .. } | Self::Here { .. } => None,
        }
    }
}

fn now_ms() -> u64 {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_millis().try_into().unwrap_or(u64::MAX)
}

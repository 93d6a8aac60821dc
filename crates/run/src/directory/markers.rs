//! The handshake's files, and the rules that make one valid.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use handover_brief::{GitSnapshot, MAX_BYTES};
use handover_sys::files::open_regular;
use handover_sys::json::has_more_values;
use handover_sys::token::sha256;
use nix::unistd::geteuid;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::offer::{SCHEMA_VERSION, lenient, require};
use super::{Handshake, Run};
use crate::jobs::Answerer;

/// A marker, or its first fault.
pub(super) type Checked<T> = Result<T, String>;

/// What ties a marker to its offer.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub(crate) struct Stamp {
    schema_version: u32,
    run_id: String,
    token: String,
    status: String,
}

/// Who wrote a marker. Schema 1 checks none of it.
#[derive(Debug, Clone, Default, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub(crate) struct Author {
    pub(super) host: String,
    pub(super) pid: u32,
    pub(super) cmux_workspace: String,
    pub(super) cmux_surface: String,
}

/// What ACK and READY have in common.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub(crate) struct Statement {
    #[serde(flatten)]
    pub(super) stamp: Stamp,
    pub(super) target: String,
    pub(super) cwd: PathBuf,
    pub(super) git: GitSnapshot,
    #[serde(default)]
    pub(super) summary: String,
    #[serde(default)]
    pub(super) next_action: String,
    #[serde(default)]
    pub(super) receipt: String,
    #[serde(default, deserialize_with = "lenient", skip_serializing_if = "Option::is_none")]
    pub(super) answered_by: Option<Answerer>,
    /// The session that answered, where its process is hidden.
    #[serde(default, deserialize_with = "lenient", skip_serializing_if = "Option::is_none")]
    pub(super) answered_in: Option<String>,
    #[serde(flatten, skip_deserializing)]
    pub(super) author: Author,
}

/// `targets/<t>/ack.json`.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub(crate) struct Ack {
    #[serde(flatten)]
    pub(super) statement: Statement,
    pub(super) acknowledged_at: String,
}

/// `targets/<t>/ready.json`.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub(crate) struct Ready {
    #[serde(flatten)]
    pub(super) statement: Statement,
    pub(super) ready_at: String,
    #[serde(default)]
    pub(super) saw_source_confirmed_at: String,
}

/// `source-confirmed.json`.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub(crate) struct Confirmation {
    #[serde(flatten)]
    pub(super) stamp: Stamp,
    pub(super) confirmed_at: String,
    pub(super) targets: Vec<String>,
    pub(super) acknowledged_at: BTreeMap<String, String>,
    /// Times have whole seconds, so they cannot show that an ACK was reworded. `handover.py` omits this.
    #[serde(default)]
    pub(super) ack_sha256: BTreeMap<String, String>,
    #[serde(skip_deserializing)]
    pub(super) confirmed_by: Author,
}

/// `aborted.json`.
#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub(crate) struct Abortion {
    #[serde(flatten)]
    pub(super) stamp: Stamp,
    pub(super) aborted_at: String,
}

impl Ack {
    pub(super) fn digest(&self) -> String {
        sha256(format!("{}\0{}", self.statement.summary, self.statement.next_action))
    }
}

/// Whether `text` says nothing: it is blank, punctuation, a stock word or a prompt's `<blank>`.
pub(super) fn is_placeholder(text: &str) -> bool {
    let text = text.trim();
    let word = text.trim_matches(|c: char| !c.is_alphanumeric()).to_lowercase();
    let is_blank_to_fill =
        text.strip_prefix('<').and_then(|rest| rest.strip_suffix('>')).is_some_and(|inside| !inside.contains('>'));
    is_blank_to_fill
        || ["", "null", "none", "n/a", "todo", "tbd", "summary", "placeholder", "next action"].contains(&word.as_str())
}

impl Run {
    pub(super) fn ack_path(&self, target: &str) -> PathBuf {
        self.target_dir(target).join("ack.json")
    }

    pub(super) fn ready_path(&self, target: &str) -> PathBuf {
        self.target_dir(target).join("ready.json")
    }

    pub(super) fn confirmation_path(&self) -> PathBuf {
        self.dir.join("source-confirmed.json")
    }

    pub(super) fn stamp(&self, status: &str) -> Stamp {
        let (run_id, token) = (self.offer.run_id.clone(), self.offer.token.clone());
        Stamp { schema_version: SCHEMA_VERSION, run_id, token, status: status.to_owned() }
    }

    pub(super) fn is_receipt(&self, code: &str) -> bool {
        sha256(code) == self.offer.receipt_sha256
    }

    pub(super) fn read_ack(&self, target: &str) -> Checked<Ack> {
        let ack: Ack = read(&self.ack_path(target))?;
        self.check_statement(&ack.statement, target, "acknowledged", &ack.acknowledged_at)?;
        self.check_understanding(&ack.statement)?;
        Ok(ack)
    }

    /// A READY by its own content. In verified mode it also needs a confirmation to match.
    pub(super) fn read_ready(&self, target: &str) -> Checked<Ready> {
        let ready: Ready = read(&self.ready_path(target))?;
        self.check_statement(&ready.statement, target, "ready", &ready.ready_at)?;
        if self.offer.handshake == Handshake::Fast {
            self.check_understanding(&ready.statement)?;
        }
        Ok(ready)
    }

    /// A confirmation of this offer, whether or not the ACKs have changed since.
    pub(super) fn read_confirmation(&self) -> Checked<Confirmation> {
        let confirmation: Confirmation = read(&self.confirmation_path())?;
        self.check_stamp(&confirmation.stamp, "confirmed", &confirmation.confirmed_at)?;
        Ok(confirmation)
    }

    pub(super) fn read_acks(&self) -> Vec<(&str, Checked<Ack>)> {
        self.target_names().map(|target| (target, self.read_ack(target))).collect()
    }

    /// The confirmation, if it covers exactly these ACKs.
    pub(super) fn current_confirmation(&self, acks: &[(&str, Checked<Ack>)]) -> Checked<Confirmation> {
        let confirmation = self.read_confirmation()?;
        let confirmed: BTreeSet<_> = confirmation.targets.iter().map(String::as_str).collect();
        let is_same_set =
            confirmed == self.target_names().collect() && confirmation.acknowledged_at.len() == acks.len();
        require(is_same_set, "is for other targets")?;
        for (target, ack) in acks {
            let is_covered = ack.as_ref().is_ok_and(|ack| {
                confirmation.acknowledged_at.get(*target) == Some(&ack.acknowledged_at)
                    && confirmation.ack_sha256.get(*target).is_none_or(|digest| *digest == ack.digest())
            });
            require(is_covered, &format!("does not cover the current ACK of {target}"))?;
        }
        Ok(confirmation)
    }

    pub(super) fn check_stamp(&self, stamp: &Stamp, status: &str, time: &str) -> Checked<()> {
        require(stamp.schema_version == SCHEMA_VERSION, "has another schema_version")?;
        require(stamp.run_id == self.offer.run_id, "belongs to another run")?;
        require(stamp.token == self.offer.token, "has the wrong token")?;
        require(stamp.status == status, "has the wrong status")?;
        require(!time.trim().is_empty(), "has no time")
    }

    fn check_statement(&self, statement: &Statement, target: &str, status: &str, time: &str) -> Checked<()> {
        self.check_stamp(&statement.stamp, status, time)?;
        require(statement.target == target, "was written for another target")?;
        require(statement.cwd.as_os_str() == self.offer.cwd.as_os_str(), "names another directory")
    }

    fn check_understanding(&self, statement: &Statement) -> Checked<()> {
        require(!is_placeholder(&statement.summary), "has a blank or placeholder summary")?;
        require(!is_placeholder(&statement.next_action), "has a blank or placeholder next action")?;
        let is_excused = statement.receipt.is_empty() && !self.offer.receipt_required;
        require(is_excused || self.is_receipt(&statement.receipt), "does not carry the brief's receipt")
    }
}

pub(super) fn read<T: DeserializeOwned>(path: &Path) -> Checked<T> {
    let unreadable = |error: io::Error| match error.kind() {
        io::ErrorKind::NotFound => "is missing".to_owned(),
        _ => format!("cannot be read: {error}"),
    };
    let file = open_regular(path).map_err(unreadable)?;
    require(file.metadata().map_err(unreadable)?.uid() == geteuid().as_raw(), "belongs to another user")?;
    let text = handover_sys::text::read(file, MAX_BYTES).map_err(unreadable)?;
    require(!has_more_values(text.as_bytes(), 10_000), "is over the limit of 10,000 values")?;
    serde_json::from_str(&text).map_err(|error| format!("is malformed: {:.200}", error.to_string()))
}

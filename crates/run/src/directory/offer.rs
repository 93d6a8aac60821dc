//! `handoff.json`: the offer.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use handover_agents::launch::MAX_TARGETS;
use handover_brief::handed::{Hop, MAX_RUN_FILE_BYTES, offer_id};
use handover_brief::{Brief, GitSnapshot};
use handover_display_core::{Error, Result};
use handover_sys::files::read_regular;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize};

use super::role::Role;

pub(crate) const SCHEMA_VERSION: u32 = 1;

/// How receivers prove that they have the work.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, Default)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Handshake {
    /// OFFER, READY.
    #[default]
    Fast,
    /// OFFER, ACK, CONFIRM, READY.
    Verified,
}

/// The keys of `handoff.json` that are read back. Those that schema 1 never checks may hold anything.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub(crate) struct Offer {
    pub(crate) schema_version: u32,
    pub(crate) run_id: String,
    pub(crate) handshake: Handshake,
    pub(crate) cwd: PathBuf,
    pub(crate) token: String,
    pub(crate) targets: Vec<OfferedTarget>,
    #[serde(default, deserialize_with = "lenient")]
    pub(crate) created_at: String,
    #[serde(default, deserialize_with = "lenient")]
    pub(crate) close_current_requested: bool,
    #[serde(default, deserialize_with = "lenient")]
    pub(crate) git: GitSnapshot,
    #[serde(default, deserialize_with = "lenient")]
    pub(crate) source: OfferedSource,
    #[serde(default)]
    pub(crate) receipt_sha256: String,
    #[serde(default)]
    pub(crate) receipt_required: bool,
    #[serde(default, deserialize_with = "lenient", skip_serializing_if = "Vec::is_empty")]
    pub(crate) dropped_targets: Vec<String>,
    #[serde(default, deserialize_with = "lenient")]
    pub(crate) target_source: String,
    /// A rebase or merge that is under way, and what git could not tell.
    #[serde(default, deserialize_with = "lenient", skip_serializing_if = "Vec::is_empty")]
    pub(crate) git_warnings: Vec<String>,
    /// The commit since which the brief names the changes.
    #[serde(default, deserialize_with = "lenient", skip_serializing_if = "Option::is_none")]
    pub(crate) base: Option<String>,
    /// The id of the run that gave the source this work.
    #[serde(default, deserialize_with = "lenient")]
    pub(crate) parent: Option<String>,
    /// Every handover of this work, oldest first and this one last.
    #[serde(default, deserialize_with = "lenient")]
    pub(crate) chain: Vec<Hop>,
    /// How its work is reviewed, if it is.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) review: Option<ReviewPlan>,
    // These three are written as part of the brief.
    #[serde(default, deserialize_with = "lenient", skip_serializing)]
    pub(crate) task: String,
    #[serde(default, deserialize_with = "lenient", skip_serializing)]
    pub(crate) risks: Vec<String>,
    #[serde(default, deserialize_with = "lenient", skip_serializing)]
    pub(crate) artifacts: Vec<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub(crate) struct OfferedTarget {
    pub(crate) name: String,
    #[serde(default, deserialize_with = "lenient")]
    pub(crate) status: String,
    #[serde(default, deserialize_with = "lenient", skip_serializing_if = "Option::is_none")]
    pub(crate) role: Option<Role>,
    #[serde(default, deserialize_with = "lenient", skip_serializing_if = "Option::is_none")]
    pub(crate) scope: Option<String>,
}

/// Who makes the changes that are reviewed, and for how long.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(tag = "executor", rename_all = "snake_case")]
pub(crate) enum ReviewPlan {
    /// The run's executors, for at most this many rounds.
    Targets { rounds: u32 },
    /// Whoever calls `review`, for as long as they do.
    Caller,
}

impl OfferedTarget {
    /// Whether it gives a verdict.
    pub(crate) fn judges(&self) -> bool {
        self.role.is_some_and(Role::judges)
    }

    /// A target without a role makes changes too.
    pub(crate) fn executes(&self) -> bool {
        self.role.is_none_or(|role| role == Role::Executor)
    }
}

/// Where the offer was made. It can narrow which tab a caller may close, and never names one to close.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub(crate) struct OfferedSource {
    pub(crate) host: String,
    pub(crate) pid: u32,
    pub(crate) cwd: String,
    pub(crate) session: String,
    pub(crate) cmux_workspace: String,
    pub(crate) cmux_surface: String,
    pub(crate) cmux_tab: String,
    /// A digest of the variables that named the caller's tab.
    pub(crate) tab_digest: String,
    /// The folder that the caller was in.
    pub(crate) caller_cwd: String,
    /// The brief is of another session than the one that the caller's tab holds.
    pub(crate) holds_other_session: bool,
}

/// The whole of `handoff.json`.
#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub(crate) struct OfferFile<'a> {
    #[serde(flatten)]
    pub(crate) offer: &'a Offer,
    #[serde(flatten)]
    pub(crate) brief: &'a Brief,
    pub(crate) trace_id: &'a str,
    pub(crate) idempotency_key: String,
    pub(crate) launch_commands: &'a BTreeMap<String, LaunchCommand>,
}

/// One entry of `launch-commands.json`. It is output only, and holds no secret.
#[derive(Debug, Clone, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub(crate) struct LaunchCommand {
    pub(crate) title: String,
    pub(crate) command: String,
    pub(crate) send_text: String,
    pub(crate) cmux_command: String,
}

pub(super) fn lenient<'de, D: Deserializer<'de>, T: DeserializeOwned + Default>(given: D) -> Result<T, D::Error> {
    Ok(T::deserialize(serde_json::Value::deserialize(given)?).unwrap_or_default())
}

impl Offer {
    pub(super) fn load(path: &Path) -> Result<Self> {
        let broken = |why: &dyn std::fmt::Display| {
            let hint = "pass the directory that `init` or `start` printed; if the file is damaged, make a new run";
            Error::invalid(format!("cannot use {}: {why}", path.display()), hint)
        };
        let text = read_regular(path, MAX_RUN_FILE_BYTES).map_err(|error| broken(&error))?;
        let offer: Self = serde_json::from_str(&text).map_err(|error| broken(&error))?;
        offer.check().map_err(|fault| broken(&fault))?;
        Ok(offer)
    }

    fn check(&self) -> Result<(), String> {
        let names: BTreeSet<_> = self.targets.iter().map(|target| target.name.as_str()).collect();
        let version = self.schema_version;
        require(version == SCHEMA_VERSION, &format!("its schema_version is {version}, not 1"))?;
        require(self.cwd.is_absolute(), "its cwd is not absolute")?;
        require(self.token.chars().count() >= 20, "its token is too short")?;
        require(!names.is_empty() && names.len() == self.targets.len(), "its targets are missing or repeated")?;
        require(names.len() <= MAX_TARGETS, &format!("it has more than {MAX_TARGETS} targets"))?;
        names.into_iter().chain([self.run_id.as_str()]).try_for_each(check_slug)
    }

    pub(crate) fn short_id(&self) -> String {
        offer_id(&self.token)
    }

    pub(crate) fn title_of(&self, target: &str) -> String {
        format!("handover-{target}-{}", self.run_id.rsplit('-').next().unwrap_or_default())
    }
}

pub(crate) fn check_slug(text: &str) -> Result<(), String> {
    let is_edge = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit();
    let fits = text.len() <= 128 && text.chars().all(|c| is_edge(c) || "._-".contains(c)) && !text.contains("..");
    require(fits && text.starts_with(is_edge) && text.ends_with(is_edge), &format!("{text:.140?} is not a valid name"))
}

pub(super) fn require(holds: bool, fault: &str) -> Result<(), String> {
    if holds { Ok(()) } else { Err(fault.to_owned()) }
}

//! The list of agents.

use std::path::{Path, PathBuf};
use std::time::Duration;

use handover_sys::{Error, ErrorKind, Result, Vars, var};
use serde::{Serialize, Serializer};

use crate::agent::{About, Agent};
use crate::resuming::Resuming;
use crate::settings::{Hooks, Settings};
use crate::{claude, codex, gemini, omp, opencode};

const AGENTS: [&dyn Agent; 5] = [&claude::Claude, &codex::Codex, &opencode::Opencode, &gemini::Gemini, &omp::Omp];

/// The profile that a run is for when nobody names one.
pub(crate) const USUAL_PROFILE: &str = codex::OMX;

/// An agent program that we know.
#[derive(Clone, Copy, derive_more::Debug, derive_more::Display)]
#[debug("{}", self.name())]
#[display("{}", self.about().title)]
pub struct Kind(pub(crate) &'static dyn Agent);

impl Kind {
    /// All of them.
    pub fn all() -> impl DoubleEndedIterator<Item = Self> + Clone {
        AGENTS.into_iter().map(Self)
    }

    /// The one that has this [name](Self::name), as such or [as a target](Self::target).
    pub fn named(name: &str) -> Option<Self> {
        Self::all().find(|kind| [kind.name(), kind.target()].contains(&name))
    }

    /// Who sent a hook an event with this transcript, and with or without a turn's id.
    pub fn of_event(transcript: Option<&Path>, has_turn: bool) -> Option<Self> {
        // Later agents took over the first one's events and added to them, so they are asked first.
        Self::all().rev().find(|kind| kind.hooks().is_some_and(|hooks| (hooks.may_have_sent)(transcript, has_turn)))
    }

    /// The agent to suggest for work that the one called `name` has done.
    pub fn other_than(name: &str) -> Self {
        if Self(&codex::Codex).name() == name { Self(&claude::Claude) } else { Self(&codex::Codex) }
    }

    /// Its name in notes, in the ledger and in JSON.
    pub fn name(self) -> &'static str {
        self.about().name
    }

    /// Its name as a target.
    pub fn target(self) -> &'static str {
        self.profiles().next().unwrap_or(self.name())
    }

    /// The names of its built-in profiles.
    pub fn profiles(self) -> impl Iterator<Item = &'static str> {
        self.about().profiles.iter().map(|(name, _)| *name)
    }

    /// The folder that holds the user's settings for it.
    pub fn home(self, vars: &Vars) -> Option<PathBuf> {
        (self.about().home)(vars)
    }

    /// The variable of its own that moves that folder.
    pub fn home_variable(self) -> Option<&'static str> {
        self.about().home_variable
    }

    /// What its settings can take, if we know their form.
    pub fn settings(self) -> Option<&'static Settings> {
        self.about().settings.as_ref()
    }

    /// Its command hooks, if it has any.
    pub fn hooks(self) -> Option<&'static Hooks> {
        self.settings()?.hooks.as_ref()
    }

    /// How long after a usage limit's reset it may take to go on with its task by itself, if it does.
    pub fn goes_on_within(self) -> Option<Duration> {
        self.about().goes_on_within
    }

    /// Its own process, as it names it to a tool call with these variables.
    pub fn named_pid(self, vars: &Vars) -> Option<&str> {
        var(vars, self.about().pid_variable?)
    }

    pub(crate) fn own_id(self, vars: &Vars) -> Option<&str> {
        var(vars, self.about().id_variable?)
    }

    pub(crate) fn about(self) -> &'static About {
        self.0.about()
    }

    /// Whether we can resume its closed sessions.
    pub fn can_be_resumed(self) -> bool {
        self.about().resuming.is_some()
    }

    pub(crate) fn resuming(self) -> Result<&'static Resuming> {
        self.about().resuming.as_ref().ok_or_else(|| {
            let by_hand = self.about().resume.map(|line| format!(" with `{line} ID`")).unwrap_or_default();
            let why = "it does not show which of its sessions are open, so none is resumed";
            Error::new(ErrorKind::Unsupported, format!("no running {self} is known to have that session; {why}"))
                .with_hint(format!("open it yourself{by_hand}, and name its tab with --into"))
        })
    }

    pub(crate) fn keeps_sessions(&self) -> bool {
        self.about().resume.is_some()
    }
}

/// The names of the agents' built-in profiles. These mean an agent wherever they stand, while other profiles' names,
/// such as `demo`, may be ordinary words.
pub(crate) fn profile_names() -> impl Iterator<Item = &'static str> {
    let all = Kind::all().flat_map(Kind::profiles);
    std::iter::once(USUAL_PROFILE).chain(all.filter(|name| *name != USUAL_PROFILE))
}

impl PartialEq for Kind {
    fn eq(&self, other: &Self) -> bool {
        self.name() == other.name()
    }
}

impl Eq for Kind {}

impl Serialize for Kind {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

#[cfg(feature = "schema")]
impl schemars::JsonSchema for Kind {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "Kind".into()
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        let names: Vec<_> = Self::all().filter(Self::keeps_sessions).collect();
        schemars::json_schema!({"description": "An agent program that keeps sessions.", "type": "string", "enum": names})
    }
}

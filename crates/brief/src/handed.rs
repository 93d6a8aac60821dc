//! A brief that was handed over, as its receiver finds it again: from the prompt that names its run.

use std::path::PathBuf;

use handover_sys::files::read_regular;
use handover_sys::token::short_digest;
use serde::{Deserialize, Serialize};

use crate::Brief;

/// How every receiver's first prompt starts. Sessions that are stored with it are recognised by it.
pub const PROMPT_OPENING: &str = "You are taking over work from another agent";
/// The file of a run that holds the whole note from which its brief was read.
pub const NOTE_FILE: &str = "note.md";
/// The heading of the section that tells a session what became of the work that it had handed over.
pub const MEANWHILE: &str = "What happened meanwhile";
/// A brief grows when it is escaped and indented. No file of a run is larger than this.
pub const MAX_RUN_FILE_BYTES: usize = 16 << 20;

/// One handover in a chain of them.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Hop {
    /// The agent that handed over, if one is known to have.
    pub agent: Option<String>,
    /// Its session.
    pub session_id: Option<String>,
    /// The run that it made.
    pub run_id: String,
}

/// Where work that is about to be handed over comes from.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Lineage {
    /// The agent that has it now.
    pub agent: Option<String>,
    /// That agent's session.
    pub session_id: Option<String>,
    /// The handovers by which it came there, oldest first.
    pub earlier: Vec<Hop>,
}

impl Lineage {
    /// The chain that ends with the run `run_id`.
    pub fn chain(&self, run_id: &str) -> Vec<Hop> {
        let last = Hop { agent: self.agent.clone(), session_id: self.session_id.clone(), run_id: run_id.to_owned() };
        self.earlier.iter().cloned().chain([last]).collect()
    }
}

/// The run that a receiver's first prompt names.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NamedRun {
    /// Its directory.
    pub dir: PathBuf,
    offer: Option<String>,
}

/// What a run gave its receivers.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Handed {
    /// The brief.
    pub brief: Brief,
    /// The note that it was read from.
    pub note: Option<String>,
    /// Every handover of this work, the run's own last.
    pub chain: Vec<Hop>,
    /// The code that proved a reading of that brief, and must not pass for that of another.
    pub receipt: Option<String>,
}

#[derive(Deserialize)]
struct Offer {
    run_id: String,
    token: String,
    #[serde(default)]
    chain: Vec<Hop>,
    #[serde(flatten)]
    brief: Brief,
}

/// Tells an offer from one that replaced it, without giving its token away.
pub fn offer_id(token: &str) -> String {
    short_digest(token, 8)
}

/// The commands in `prompt` by which a receiver answers, each as a program and its arguments.
pub fn answer_commands(prompt: &str) -> Vec<Vec<String>> {
    let is_answer = |words: &Vec<String>| words.get(2).is_some_and(|flag| flag == "--run-dir") && words[1] != "done";
    prompt.lines().filter_map(shlex::split).filter(is_answer).collect()
}

impl NamedRun {
    /// `None` if `prompt` is not one of ours. A profile may have put words before it on its first line.
    pub fn in_prompt(prompt: &str) -> Option<Self> {
        prompt.trim_start().lines().next().filter(|first| first.contains(PROMPT_OPENING))?;
        let words = answer_commands(prompt).into_iter().next()?;
        let value_of = |flag: &str| words.iter().skip_while(|word| *word != flag).nth(1).cloned();
        Some(Self { dir: value_of("--run-dir")?.into(), offer: value_of("--offer") })
    }

    /// `None` if the run is gone, damaged, or replaced by another of its name.
    pub fn read(&self) -> Option<Handed> {
        let read = |name: &str| read_regular(&self.dir.join(name), MAX_RUN_FILE_BYTES).ok();
        let Offer { run_id, token, mut chain, brief } = serde_json::from_str(&read("handoff.json")?).ok()?;
        if self.offer.as_ref().is_some_and(|offer| *offer != offer_id(&token)) {
            return None;
        }
        if chain.is_empty() {
            chain = Lineage::default().chain(&run_id);
        }
        let page = read("handoff.md").unwrap_or_default();
        let receipt = page.lines().next_back().and_then(|line| line.strip_prefix("Receipt: "));
        let receipt = receipt.filter(|code| !code.is_empty()).map(str::to_owned);
        Some(Handed { brief, note: read(NOTE_FILE), chain, receipt })
    }
}

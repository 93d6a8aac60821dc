//! Targets, and the order in which flags, tags, words and the default name them.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::words::Vocabulary;
use super::{Config, Error, Vars, tags, words};

/// The most targets that a run may have.
pub const MAX_TARGETS: usize = 128;

/// Other names for the built-in agents. One that begins another comes after it.
pub(super) const ALIASES: [(&str, &str); 13] = [
    ("oh-my-codex", "omx"),
    ("oh my codex", "omx"),
    ("oh-my-pi", "omp"),
    ("claude-code", "claude"),
    ("claude code", "claude"),
    ("codex cli", "codex"),
    ("gemini-cli", "gemini"),
    ("gemini cli", "gemini"),
    ("클로드 코드", "claude"),
    ("클로드코드", "claude"),
    ("클로드", "claude"),
    ("코덱스", "codex"),
    ("제미나이", "gemini"),
];

/// A receiver's name in a run, and the profile that starts it. Written `NAME` or `NAME=PROFILE`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Target {
    name: String,
    profile: String,
}

impl Target {
    /// Reads `NAME` or `NAME=PROFILE`. Names are trimmed and lower-cased, and aliases are resolved.
    pub fn parse(text: &str) -> Result<Self, Error> {
        let (name, profile) = text.split_once('=').unwrap_or((text, text));
        Ok(Self { name: canonical_name(name)?, profile: canonical_name(profile)? })
    }

    /// The target that a run lists as `name`, with the profile of the same name.
    pub fn named(name: &str) -> Self {
        Self { name: name.to_owned(), profile: name.to_owned() }
    }

    /// Its name, which is safe as a folder's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The name of its profile, which need not exist.
    pub fn profile(&self) -> &str {
        &self.profile
    }
}

impl FromStr for Target {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        Self::parse(text)
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.name == self.profile { f.write_str(&self.name) } else { write!(f, "{}={}", self.name, self.profile) }
    }
}

/// What named the targets: `target_source` in `handoff.json`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum TargetSource {
    /// A tag such as `handover:claude`, perhaps beside flags.
    ExplicitTag,
    /// `--target` alone.
    CliTarget,
    /// Plain words.
    TextInferred,
    /// Nothing did.
    Default,
}

impl TargetSource {
    /// As `handoff.json` spells it.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::ExplicitTag => "explicit-tag",
            Self::CliTarget => "cli-target",
            Self::TextInferred => "text-inferred",
            Self::Default => "default",
        }
    }
}

/// Who receives a handover.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Choice {
    /// With distinct names, in the order given. Empty if nothing named one and the user has no default.
    pub targets: Vec<Target>,
    /// What named them.
    pub source: TargetSource,
    /// The backend that a tag such as `handover:cmux` named.
    pub backend: Option<String>,
}

impl Config {
    /// Chooses from the `--target` values plus the tags in `text`; with neither, from its plain words;
    /// and last the user's default. Words that could mean something else are refused, with the tag to use.
    ///
    /// `backends` are the names that a tag takes for a backend and not for a target.
    pub fn choose_targets(
        &self,
        flags: &[String],
        text: &str,
        backends: &[&str],
        vars: &Vars,
    ) -> Result<Choice, Error> {
        let vocabulary = Vocabulary { config: self, vars, backends };
        let mut targets = Vec::new();
        for flag in flags {
            targets.extend(parse_list(flag)?);
        }
        let text = ALIASES.iter().fold(text.to_lowercase(), |text, (alias, name)| replace_alias(&text, alias, name));
        let tags = tags::find(&text, &vocabulary)?;
        let source = if !tags.targets.is_empty() {
            targets.extend(tags.targets);
            TargetSource::ExplicitTag
        } else if !targets.is_empty() {
            TargetSource::CliTarget
        } else {
            targets = words::infer(&tags.rest, &vocabulary)?;
            if targets.is_empty() { TargetSource::Default } else { TargetSource::TextInferred }
        };
        if targets.is_empty() {
            targets.clone_from(&self.default_targets);
        }
        Ok(Choice { targets: distinct(targets)?, source, backend: tags.backend })
    }

    /// Whether the user's `default_target` names `target`.
    pub fn is_default_target(&self, target: &Target) -> bool {
        self.default_targets.contains(target)
    }

    /// The agent to start when the user named none: omx if it is installed, or else the only other one that is.
    pub fn only_choice(&self, vars: &Vars) -> Result<Target, Error> {
        let installed = self.installed(vars);
        match installed.as_slice() {
            _ if installed.iter().any(|name| name == "omx") => Target::parse("omx"),
            [only] => Target::parse(only),
            _ => Err(Error::invalid(
                "nothing names the agent that should receive the work",
                format!(
                    "{} Name one with --target, or set default_target in config.toml.",
                    self.installed_sentence(vars)
                ),
            )),
        }
    }
}

/// Replaces `alias` wherever it is not part of a longer name, such as `claude-code-review`.
fn replace_alias(text: &str, alias: &str, name: &str) -> String {
    let joins = |c: char| c.is_ascii_alphanumeric() || c == '-' || c == '_';
    let mut replaced = String::new();
    let mut rest = text;
    while let Some((before, after)) = rest.split_once(alias) {
        replaced += before;
        replaced += if replaced.ends_with(joins) || after.starts_with(joins) { alias } else { name };
        rest = after;
    }
    replaced + rest
}

fn distinct(targets: Vec<Target>) -> Result<Vec<Target>, Error> {
    let mut kept: Vec<Target> = Vec::new();
    for target in targets {
        match kept.iter().find(|other| other.name == target.name) {
            Some(other) if *other == target => {}
            Some(other) => {
                let message = format!("`{other}` and `{target}` give one name to two targets");
                return Err(Error::invalid(message, "Give each target a name of its own."));
            }
            None if kept.len() == MAX_TARGETS => {
                let message = format!("a run may have at most {MAX_TARGETS} targets");
                return Err(Error::invalid(message, "Split the work over several runs."));
            }
            None => kept.push(target),
        }
    }
    Ok(kept)
}

/// One target, or several with commas between them.
pub(super) fn parse_list(text: &str) -> Result<Vec<Target>, Error> {
    text.split(',').map(Target::parse).collect()
}

pub(super) fn canonical_name(written: &str) -> Result<String, Error> {
    let name = written.trim().to_lowercase();
    if let Some((_, agent)) = ALIASES.iter().find(|(alias, _)| *alias == name) {
        return Ok((*agent).to_owned());
    }
    let is_edge = |c: char| c.is_ascii_alphanumeric();
    let fits = name.len() <= 128 && name.chars().all(|c| is_edge(c) || "._-".contains(c));
    if fits && name.starts_with(is_edge) && name.ends_with(is_edge) && !name.contains("..") {
        return Ok(name);
    }
    let hint = "Use 1 to 128 of a-z, 0-9, `.`, `_` and `-`, with a letter or digit at each end and no `..`.";
    Err(Error::invalid(format!("{:?} cannot name a target", written.chars().take(140).collect::<String>()), hint))
}

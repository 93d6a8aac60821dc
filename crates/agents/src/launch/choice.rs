//! The order in which flags, tags, words and the default name targets.

use super::target::{MAX_TARGETS, Target, aliases, parse_list};
use super::words::Vocabulary;
use super::{Config, Error, Result, Vars, tags, words};
use crate::kind::USUAL_PROFILE;

/// What named the targets. It is shown as `target_source` in `handoff.json`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, derive_more::Display)]
#[display(rename_all = "kebab-case")]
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
    pub fn choose_targets(&self, flags: &[String], text: &str, backends: &[&str], vars: &Vars) -> Result<Choice> {
        let vocabulary = Vocabulary { config: self, vars, backends };
        let mut targets = Vec::new();
        for flag in flags {
            targets.extend(parse_list(flag)?);
        }
        let text = aliases().fold(text.to_lowercase(), |text, (alias, name)| replace_alias(&text, alias, name));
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

    /// The agent to start when the user named none: the [usual one](Target::usual) if it is installed, or else
    /// the only other one that is.
    pub fn only_choice(&self, vars: &Vars) -> Result<Target, Error> {
        let installed = self.installed(vars);
        match installed.as_slice() {
            _ if installed.iter().any(|name| name == USUAL_PROFILE) => Ok(Target::usual()),
            [only] => Target::parse(only),
            _ => {
                let hint =
                    self.installed_sentence(vars) + " Name one with --target, or set default_target in config.toml.";
                Err(Error::invalid("nothing names the agent that should receive the work", hint))
            }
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
        match kept.iter().find(|other| other.name() == target.name()) {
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

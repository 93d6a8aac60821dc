//! Telling an agent which model to use.

use super::command::agent_of;
use super::variables::{setting, variable_name};
use super::{Config, Error, Result, Target, Vars};
use crate::Kind;
use crate::profile::MODEL;

/// The longest names are those of cloud resources.
const MAX_MODEL_BYTES: usize = 2048;

impl Config {
    /// The arguments that ask `target`'s agent for `model`. It is an error if it has none.
    pub fn model_arguments(&self, target: &Target, model: &str, vars: &Vars) -> Result<Vec<String>> {
        check_name(model)?;
        let (kind, name, profile) = (self.kind_of(target, vars), target.name(), target.profile());
        let written = self.profiles.get(profile).and_then(|profile| profile.model_args.clone());
        let usual = || Some(vec![format!("{}={MODEL}", flags_of(kind).first()?)]);
        let form = written.or_else(usual).filter(|form| !form.is_empty()).ok_or_else(|| {
            let way = format!(r#"add model_args = ["--model", "{MODEL}"] to [profiles.{profile}] in config.toml"#);
            let hint = format!("Name a model only for others, as in --model T=M. If its program takes one, {way}.");
            Error::invalid(format!("{name} cannot be given a model: its profile does not say how"), hint)
        })?;
        let own_line = setting(vars, target, "COMMAND")?.map(|setting| setting.words).unwrap_or_default();
        if without_model(own_line.clone(), agent_of(&own_line)) != own_line {
            let hint = format!("Leave --model out, or move the line's flags to {}.", variable_name(name, "ARGS"));
            return Err(Error::invalid(format!("the command variable of {name} names a model already"), hint));
        }
        Ok(form.iter().map(|word| word.replace(MODEL, model)).collect())
    }
}

fn check_name(model: &str) -> Result<()> {
    let is_plain = !model.starts_with('-') && !model.contains(char::is_control) && model.len() <= MAX_MODEL_BYTES;
    if is_plain && !model.trim().is_empty() {
        return Ok(());
    }
    let hint = "Give the name that the agent knows it by, on one line and with no `-` at its start.";
    Err(Error::invalid(format!("{:?} cannot name a model", format!("{model:.80}")), hint))
}

fn flags_of(kind: Option<Kind>) -> &'static [&'static str] {
    kind.map_or(&[], |kind| kind.about().model_flags)
}

/// `words` without the model that they name to `agent`. Given two, an agent may refuse to start or take either.
pub(super) fn without_model(words: Vec<String>, agent: Option<Kind>) -> Vec<String> {
    let (flags, mut words, mut kept) = (flags_of(agent), words.into_iter(), Vec::new());
    while let Some(word) = words.next() {
        match word.split_once('=') {
            None if flags.contains(&word.as_str()) => drop(words.next()),
            Some((flag, _)) if flags.contains(&flag) => {}
            _ => kept.push(word),
        }
    }
    kept
}

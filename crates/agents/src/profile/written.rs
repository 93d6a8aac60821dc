//! A profile as its author gives it, and the checks on it.

use std::collections::BTreeMap;
use std::ops::Range;

use handover_sys::is_variable_name;
use serde::Deserialize;
use toml::Spanned;

use super::resolved::{MODEL, PROMPT, Resolved};
use crate::screen::Pattern;

/// A mistake at a place in a config file.
pub(crate) struct Mistake {
    pub(crate) span: Range<usize>,
    pub(crate) problem: String,
    pub(crate) remedy: String,
}

impl Mistake {
    pub(crate) fn at<T>(value: &Spanned<T>, problem: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self { span: value.span(), problem: problem.into(), remedy: remedy.into() }
    }
}

#[derive(Clone, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(untagged, expecting = "expected a command line in quotes, or a list of quoted words")]
pub(crate) enum Words {
    Line(String),
    List(Vec<String>),
}

/// How to start an agent and read its screen, or changes to that: a `[profiles.NAME]` table of the config.
#[derive(Clone, Default, Deserialize)]
#[must_use]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = "a table such as [profiles.claude]")]
pub struct Profile {
    #[cfg_attr(feature = "schema", schemars(with = "Option<String>"))]
    pub(crate) extends: Option<Spanned<String>>,
    #[cfg_attr(feature = "schema", schemars(with = "Option<Words>"))]
    pub(super) command: Option<Spanned<Words>>,
    #[cfg_attr(feature = "schema", schemars(with = "Option<Words>"))]
    pub(super) args: Option<Spanned<Words>>,
    #[cfg_attr(feature = "schema", schemars(with = "Option<Words>"))]
    pub(super) prompt: Option<Spanned<Words>>,
    #[cfg_attr(feature = "schema", schemars(with = "Option<Words>"))]
    pub(super) add_dir: Option<Spanned<Words>>,
    #[cfg_attr(feature = "schema", schemars(with = "Option<Words>"))]
    pub(super) model_args: Option<Spanned<Words>>,
    pub(super) allow_rules: Option<bool>,
    pub(super) bypasses_approvals: Option<bool>,
    #[serde(default)]
    #[cfg_attr(feature = "schema", schemars(with = "BTreeMap<String, String>"))]
    pub(super) env: BTreeMap<Spanned<String>, String>,
    #[serde(default)]
    #[cfg_attr(feature = "schema", schemars(with = "Vec<String>"))]
    pub(super) unset: Vec<Spanned<String>>,
    #[serde(default)]
    #[cfg_attr(feature = "schema", schemars(with = "Vec<Pattern>"))]
    pub(super) dialog: Vec<Spanned<Pattern>>,
    #[serde(default)]
    #[cfg_attr(feature = "schema", schemars(with = "Vec<Pattern>"))]
    pub(super) busy: Vec<Spanned<Pattern>>,
    #[serde(default)]
    #[cfg_attr(feature = "schema", schemars(with = "Vec<Pattern>"))]
    pub(super) idle: Vec<Spanned<Pattern>>,
}

impl Profile {
    /// `profile` with this table's changes. Variables and screen texts are added; all else is replaced.
    pub(crate) fn apply(&self, mut profile: Resolved) -> Result<Resolved, Mistake> {
        if let Some(command) = &self.command {
            profile.command = words(command)?;
            check_command(command, &profile.command)?;
        }
        if let Some(prompt) = &self.prompt {
            profile.prompt = words(prompt)?;
            if profile.prompt.iter().filter(|word| word.contains(PROMPT)).count() != 1 {
                let remedy = r#"Write, for example, prompt = ["--", "{prompt}"]."#;
                return Err(Mistake::at(prompt, "`prompt` must hold {prompt} once", remedy));
            }
        }
        for (given, field) in [(&self.args, &mut profile.args), (&self.add_dir, &mut profile.add_dir)] {
            if let Some(given) = given {
                *field = words(given)?;
            }
        }
        profile.model_args = self.checked_model_args()?.or(profile.model_args);
        for given in [&self.command, &self.args, &self.add_dir, &self.model_args].into_iter().flatten() {
            if words(given)?.iter().any(|word| word.contains(PROMPT)) {
                let remedy = r#"Move it, and the flag before it, to `prompt`, as in prompt = ["-p", "{prompt}"]."#;
                return Err(Mistake::at(given, "{prompt} works only in `prompt`", remedy));
            }
        }
        profile.allow_rules = self.allow_rules.unwrap_or(profile.allow_rules);
        profile.bypasses_approvals = self.bypasses_approvals.or(profile.bypasses_approvals);
        for name in &self.unset {
            let name = variable_name(name)?;
            profile.env.remove(&name);
            profile.unset.push(name);
        }
        for (name, value) in &self.env {
            profile.env.insert(variable_name(name)?, value.clone());
        }
        let fields = [&mut profile.dialog, &mut profile.busy, &mut profile.idle];
        for (given, field) in [&self.dialog, &self.busy, &self.idle].into_iter().zip(fields) {
            field.extend(given.iter().map(|pattern| pattern.get_ref().clone()));
        }
        Ok(profile)
    }

    fn checked_model_args(&self) -> Result<Option<Vec<String>>, Mistake> {
        let remedy = r#"Write, for example, model_args = ["--model", "{model}"]."#;
        let names_model = |words: &[String]| words.iter().any(|word| word.contains(MODEL));
        for given in [&self.command, &self.args, &self.add_dir, &self.prompt].into_iter().flatten() {
            if names_model(&words(given)?) {
                return Err(Mistake::at(given, "{model} works only in `model_args`", remedy));
            }
        }
        let Some(given) = &self.model_args else { return Ok(None) };
        let form = Some(words(given)?).filter(|form| form.is_empty() || names_model(form));
        form.map(Some).ok_or_else(|| Mistake::at(given, "`model_args` must hold {model}, or be empty", remedy))
    }

    pub(crate) fn check_patterns(&self) -> Result<(), Mistake> {
        for pattern in self.dialog.iter().chain(&self.busy).chain(&self.idle) {
            if let Some(fault) = pattern.get_ref().fault() {
                return Err(Mistake::at(pattern, fault, "Give a few words that the agent shows in that state."));
            }
        }
        Ok(())
    }
}

pub(crate) fn words(given: &Spanned<Words>) -> Result<Vec<String>, Mistake> {
    match given.get_ref() {
        Words::List(words) => Ok(words.clone()),
        Words::Line(line) => split(line).ok_or_else(|| {
            let remedy = r#"Correct it, or list the words, as in ["program", "--flag", "two words"]."#;
            Mistake::at(given, "this has an open quote, an unquoted # or a final backslash", remedy)
        }),
    }
}

/// No shell reads a profile's command, so shell syntax in it would reach the agent as arguments.
fn check_command(given: &Spanned<Words>, command: &[String]) -> Result<(), Mistake> {
    let Some(program) = command.first().filter(|program| !program.is_empty()) else {
        return Err(Mistake::at(given, "`command` is empty", r#"Name the program, as in command = "claude"."#));
    };
    let assigns = program.split_once('=').is_some_and(|(name, _)| is_variable_name(name));
    let has_operator = command.iter().any(|word| ["&&", "||", "|", ";"].contains(&word.as_str()));
    if assigns || has_operator || program.starts_with('$') {
        let remedy = "Put variables in `env` and write ~/ for your home, or move the line to a script.";
        return Err(Mistake::at(given, "`command` is a program and its arguments, not a shell line", remedy));
    }
    Ok(())
}

fn variable_name(name: &Spanned<String>) -> Result<String, Mistake> {
    if is_variable_name(name.get_ref()) {
        return Ok(name.get_ref().clone());
    }
    Err(Mistake::at(name, "this is not the name of a variable", "Use letters, digits and _ only."))
}

/// The words of `line`. `None` if an open quote, a comment or a final backslash would swallow what we append.
pub(crate) fn split(line: &str) -> Option<Vec<String>> {
    const APPENDED: &str = "\0";
    let mut words = shlex::split(&format!("{line} {APPENDED}"))?;
    (words.pop()? == APPENDED).then_some(words)
}

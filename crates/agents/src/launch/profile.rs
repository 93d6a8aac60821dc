//! A profile, and the `[profiles.NAME]` table that adds or changes one.

use std::collections::BTreeMap;
use std::ops::Range;

use handover_sys::is_variable_name;
use serde::Deserialize;
use toml::Spanned;

use super::looks::Look;
use super::screen::Pattern;
use crate::shell;

/// The word of a prompt form that stands for the prompt.
pub(super) const PROMPT: &str = "{prompt}";

/// How to start one kind of agent, and how to read its screen.
#[derive(Clone, Debug)]
pub(super) struct Profile {
    pub(super) command: Vec<String>,
    pub(super) args: Vec<String>,
    pub(super) prompt: Vec<String>,
    pub(super) add_dir: Vec<String>,
    pub(super) allow_rules: bool,
    pub(super) bypasses_approvals: Option<bool>,
    pub(super) env: BTreeMap<String, String>,
    pub(super) unset: Vec<String>,
    /// The screens of the built-in agent that it is or extends. The three lists are the user's own.
    pub(super) look: Option<&'static Look>,
    pub(super) dialog: Vec<Pattern>,
    pub(super) busy: Vec<Pattern>,
    pub(super) idle: Vec<Pattern>,
}

impl Default for Profile {
    fn default() -> Self {
        Self {
            command: Vec::new(),
            args: Vec::new(),
            prompt: vec![PROMPT.to_owned()],
            add_dir: Vec::new(),
            allow_rules: false,
            bypasses_approvals: None,
            env: BTreeMap::new(),
            unset: Vec::new(),
            look: None,
            dialog: Vec::new(),
            busy: Vec::new(),
            idle: Vec::new(),
        }
    }
}

/// A mistake at a place in a config file.
pub(super) struct Mistake {
    pub(super) span: Range<usize>,
    pub(super) problem: String,
    pub(super) remedy: String,
}

impl Mistake {
    pub(super) fn at<T>(value: &Spanned<T>, problem: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self { span: value.span(), problem: problem.into(), remedy: remedy.into() }
    }
}

#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(untagged, expecting = "expected a command line in quotes, or a list of quoted words")]
enum Words {
    Line(String),
    List(Vec<String>),
}

/// `[profiles.NAME]`, as written.
#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = "a table such as [profiles.claude]")]
pub(super) struct Table {
    #[cfg_attr(feature = "schema", schemars(with = "Option<String>"))]
    pub(super) extends: Option<Spanned<String>>,
    #[cfg_attr(feature = "schema", schemars(with = "Option<Words>"))]
    command: Option<Spanned<Words>>,
    #[cfg_attr(feature = "schema", schemars(with = "Option<Words>"))]
    args: Option<Spanned<Words>>,
    #[cfg_attr(feature = "schema", schemars(with = "Option<Words>"))]
    prompt: Option<Spanned<Words>>,
    #[cfg_attr(feature = "schema", schemars(with = "Option<Words>"))]
    add_dir: Option<Spanned<Words>>,
    allow_rules: Option<bool>,
    bypasses_approvals: Option<bool>,
    #[serde(default)]
    #[cfg_attr(feature = "schema", schemars(with = "BTreeMap<String, String>"))]
    env: BTreeMap<Spanned<String>, String>,
    #[serde(default)]
    #[cfg_attr(feature = "schema", schemars(with = "Vec<String>"))]
    unset: Vec<Spanned<String>>,
    #[serde(default)]
    #[cfg_attr(feature = "schema", schemars(with = "Vec<Pattern>"))]
    dialog: Vec<Spanned<Pattern>>,
    #[serde(default)]
    #[cfg_attr(feature = "schema", schemars(with = "Vec<Pattern>"))]
    busy: Vec<Spanned<Pattern>>,
    #[serde(default)]
    #[cfg_attr(feature = "schema", schemars(with = "Vec<Pattern>"))]
    idle: Vec<Spanned<Pattern>>,
}

impl Table {
    /// `profile` with this table's changes. Variables and screen texts are added; all else is replaced.
    pub(super) fn apply(&self, mut profile: Profile) -> Result<Profile, Mistake> {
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
        for given in [&self.command, &self.args, &self.add_dir].into_iter().flatten() {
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
        for (given, field) in
            [(&self.dialog, &mut profile.dialog), (&self.busy, &mut profile.busy), (&self.idle, &mut profile.idle)]
        {
            field.extend(given.iter().map(|pattern| pattern.get_ref().clone()));
        }
        Ok(profile)
    }

    pub(super) fn check_patterns(&self) -> Result<(), Mistake> {
        for pattern in self.dialog.iter().chain(&self.busy).chain(&self.idle) {
            if let Some(fault) = pattern.get_ref().fault() {
                return Err(Mistake::at(pattern, fault, "Give a few words that the agent shows in that state."));
            }
        }
        Ok(())
    }
}

fn words(given: &Spanned<Words>) -> Result<Vec<String>, Mistake> {
    match given.get_ref() {
        Words::List(words) => Ok(words.clone()),
        Words::Line(line) => shell::split(line).ok_or_else(|| {
            let remedy = r#"Correct it, or list the words, as in ["claude", "--model", "opus"]."#;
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

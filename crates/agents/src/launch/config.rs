//! The user's `config.toml`, on top of the built-in profiles.

use std::collections::BTreeMap;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use handover_sys::Redactor;
use serde::Deserialize;
use toml::Spanned;

use super::target::{canonical_name, parse_list};
use super::{Error, Target, Vars};
use crate::Kind;
use crate::profile::{Mistake, Profile, Resolved, Words, in_code, words};

const MAX_BYTES: usize = 4 << 20;
/// Each can be a token of TOML, which takes a hundred bytes to parse.
const MOST_MARKS: usize = 100_000;

/// The user's settings and profiles. The default has the built-in profiles alone.
#[derive(Clone, Debug)]
pub struct Config {
    backend: Option<String>,
    workspace: Option<String>,
    split: Option<&'static str>,
    terminal_command: Vec<String>,
    pub(super) default_targets: Vec<Target>,
    pub(super) profiles: BTreeMap<String, Resolved>,
}

type Tables = BTreeMap<Spanned<String>, Profile>;

#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub(crate) struct Document {
    #[cfg_attr(feature = "schema", schemars(with = "Option<String>"))]
    backend: Option<Spanned<String>>,
    #[cfg_attr(feature = "schema", schemars(with = "Option<String>"))]
    workspace: Option<Spanned<String>>,
    #[cfg_attr(feature = "schema", schemars(with = "Option<String>"))]
    default_target: Option<Spanned<String>>,
    #[cfg_attr(feature = "schema", schemars(with = "Option<String>"))]
    split: Option<Spanned<toml::Value>>,
    #[cfg_attr(feature = "schema", schemars(with = "Option<Words>"))]
    terminal_command: Option<Spanned<Words>>,
    #[serde(default)]
    #[cfg_attr(feature = "schema", schemars(with = "BTreeMap<String, Profile>"))]
    profiles: Tables,
}

impl Default for Config {
    fn default() -> Self {
        let demo = Profile::new().command(["{helper}", "demo-receiver"]).prompt(["--", "{prompt}"]);
        let of_agents = Kind::all().flat_map(|kind| kind.about().profiles.iter().map(move |own| (own, kind.about())));
        let of_agents = of_agents.map(|((name, make), about)| (*name, make(), Some(about)));
        let profiles = of_agents.chain([("demo", demo, None)]).filter_map(|(name, profile, about)| {
            let (agent, look) = (about.map(|about| about.name), about.and_then(|about| about.look.as_ref()));
            Some((name.to_owned(), profile.apply(Resolved { agent, look, ..Resolved::default() }).ok()?))
        });
        Self {
            backend: None,
            workspace: None,
            split: None,
            terminal_command: Vec::new(),
            default_targets: Vec::new(),
            profiles: profiles.collect(),
        }
    }
}

impl Config {
    /// `$XDG_CONFIG_HOME/handover-display/config.toml`, or the same under `~/.config`.
    pub fn path(vars: &Vars) -> Option<PathBuf> {
        Some(handover_sys::folders::config(vars)?.join("config.toml"))
    }

    /// Reads the file at [`Config::path`].
    pub fn from_vars(vars: &Vars) -> Result<Self, Error> {
        Self::path(vars).map_or_else(|| Ok(Self::default()), |path| Self::load(&path))
    }

    /// Reads a config file. A missing one gives the defaults; a mistake is reported with its line.
    pub fn load(path: &Path) -> Result<Self, Error> {
        let text = match File::open(path).and_then(|file| handover_sys::text::read(file, MAX_BYTES)) {
            Ok(text) => text,
            Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => {
                return Ok(Self::default());
            }
            Err(error) => {
                let hint = "Make it a readable file of UTF-8 text, or remove it to use the defaults.";
                return Err(Error::invalid(format!("cannot read {}: {error}", path.display()), hint));
            }
        };
        // The line itself is not quoted, as it may hold a key.
        Self::parse(&text).map_err(|Mistake { span, problem, remedy }| {
            let line = 1 + text.bytes().take(span.start).filter(|byte| *byte == b'\n').count();
            Error::invalid(format!("{}, line {line}: {problem}", path.display()), remedy)
        })
    }

    /// Changes the profile of this name or adds it, as a table of the file would. One that it extends must be there.
    pub fn with_profile(mut self, name: &str, profile: Profile) -> Result<Self, Error> {
        let refusal = |it: Mistake| Error::invalid(format!("the profile {name:?}: {}", it.problem), it.remedy);
        self.add_profiles(&Tables::from([(in_code(name.to_owned()), profile)])).map_err(refusal).map(|()| self)
    }

    /// The backend that the user prefers.
    pub fn backend(&self) -> Option<&str> {
        self.backend.as_deref()
    }

    /// The workspace in which tabs open.
    pub fn workspace(&self) -> Option<&str> {
        self.workspace.as_deref()
    }

    /// The side of the caller's tab on which tabs open as splits: `right` or `down`.
    pub fn split(&self) -> Option<&str> {
        self.split
    }

    /// The words that open a window of the user's terminal app, as they were written.
    pub fn terminal_command(&self) -> Option<&[String]> {
        Some(self.terminal_command.as_slice()).filter(|words| words.iter().any(|word| !word.trim().is_empty()))
    }

    /// The names of all profiles, sorted.
    pub fn profile_names(&self) -> impl Iterator<Item = &str> {
        self.profiles.keys().map(String::as_str)
    }

    /// A redactor that knows the secrets among `vars`, and those in the profiles' own variables.
    pub fn redactor(&self, vars: &Vars) -> Redactor {
        let of_profiles = self.profiles.values().flat_map(|profile| &profile.env);
        of_profiles.fold(Redactor::new(vars), |redactor, (name, value)| redactor.knowing(name, value))
    }

    fn parse(text: &str) -> Result<Self, Mistake> {
        if let Some((at, _)) = text.match_indices(|c: char| c.is_ascii() && !c.is_alphanumeric()).nth(MOST_MARKS) {
            let problem = format!("the file is over the limit of {MOST_MARKS} blanks and punctuation marks");
            return Err(Mistake { span: at..at, problem, remedy: "Remove what is no setting.".into() });
        }
        let document = parse_document(text)?;
        let mut config = Self::default();
        config.add_profiles(&document.profiles)?;
        let filled = |value: Option<Spanned<String>>| value.filter(|value| !value.get_ref().trim().is_empty());
        config.backend = filled(document.backend).map(|name| name.get_ref().trim().to_lowercase());
        config.workspace = filled(document.workspace).map(|name| name.get_ref().trim().to_owned());
        config.split = document.split.as_ref().map(side).transpose()?.flatten();
        config.terminal_command = document.terminal_command.as_ref().map(words).transpose()?.unwrap_or_default();
        if let Some(names) = filled(document.default_target) {
            config.default_targets = checked(&names, parse_list)?;
        }
        Ok(config)
    }

    /// Applies each table after the one that it extends, wherever they stand in the file.
    fn add_profiles(&mut self, tables: &Tables) -> Result<(), Mistake> {
        tables.values().try_for_each(Profile::check_patterns)?;
        let mut waiting = BTreeMap::new();
        for (key, table) in tables {
            let name = checked(key, canonical_name)?;
            let base = checked(table.extends.as_ref().unwrap_or(key), canonical_name)?;
            if waiting.insert(name.clone(), (key, base, table)).is_some() {
                return Err(Mistake::at(key, format!("a second table for `{name}`"), "Merge the two tables."));
            }
        }
        while let Some((_, (first, ..))) = waiting.first_key_value() {
            let ready = waiting.iter().find(|(name, (_, base, _))| *name == base || !waiting.contains_key(base));
            let circle = Mistake::at(first, "profiles extend each other in a circle", "Remove one `extends`.");
            let next = ready.map(|(name, _)| name.clone());
            let (name, (key, base, table)) = next.and_then(|name| waiting.remove_entry(&name)).ok_or(circle)?;
            let start = match (self.profiles.get(&base), &table.extends) {
                (Some(profile), _) => profile.clone(),
                (None, None) => Resolved::default(),
                (None, Some(extends)) => {
                    let remedy = format!("Extend one of: {}.", self.profile_names().collect::<Vec<_>>().join(", "));
                    return Err(Mistake::at(extends, format!("there is no profile `{base}`"), remedy));
                }
            };
            let profile = table.apply(start)?;
            if profile.command.is_empty() {
                let remedy = "Give it a `command`, or name the profile that it `extends`.";
                return Err(Mistake::at(key, format!("the new profile `{name}` has no command"), remedy));
            }
            self.profiles.insert(name, profile);
        }
        Ok(())
    }
}

fn side(written: &Spanned<toml::Value>) -> Result<Option<&'static str>, Mistake> {
    match written.get_ref().as_str().map(|side| side.trim().to_lowercase()).as_deref() {
        Some("") => Ok(None),
        Some("right") => Ok(Some("right")),
        Some("down") => Ok(Some("down")),
        _ => {
            let remedy = r#"Write split = "right" or split = "down", or remove the line to get tabs."#;
            Err(Mistake::at(written, "`split` names no side", remedy))
        }
    }
}

fn checked<T>(written: &Spanned<String>, check: fn(&str) -> Result<T, Error>) -> Result<T, Mistake> {
    check(written.get_ref()).map_err(|error| Mistake::at(written, error.message(), error.hint().unwrap_or_default()))
}

fn parse_document(text: &str) -> Result<Document, Mistake> {
    toml::from_str(text).map_err(|error| {
        let mut problem = error.message().trim().replace('\n', ": ");
        // serde quotes a text that it did not expect, which may be a key.
        if let Some((_, expected)) = problem.rsplit_once(", expected").filter(|_| problem.starts_with("invalid type")) {
            problem = format!("expected{expected}");
        }
        let remedy = if problem.starts_with("unknown field") {
            "Correct or remove that key. Settings such as backend go above the first [table]."
        } else {
            r#"Correct that line. The file is TOML, with straight quotes and plain spaces: backend = "tmux"."#
        };
        Mistake { span: error.span().unwrap_or_default(), problem, remedy: remedy.to_owned() }
    })
}

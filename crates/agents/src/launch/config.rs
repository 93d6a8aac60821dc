//! The user's `config.toml`, on top of the built-in profiles.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use handover_sys::Redactor;
use serde::Deserialize;
use toml::Spanned;

use super::profile::{Mistake, Profile, Table};
use super::target::{canonical_name, parse_list};
use super::{Error, Target, Vars, looks};

const BUILT_IN: &str = include_str!("profiles.toml");
const MAX_BYTES: u64 = 4 << 20;

/// The user's settings and profiles. The default has the built-in profiles alone.
#[derive(Clone, Debug)]
pub struct Config {
    backend: Option<String>,
    workspace: Option<String>,
    pub(super) default_targets: Vec<Target>,
    pub(super) profiles: BTreeMap<String, Profile>,
}

type Tables = BTreeMap<Spanned<String>, Table>;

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
    #[serde(default)]
    #[cfg_attr(feature = "schema", schemars(with = "BTreeMap<String, Table>"))]
    profiles: Tables,
}

impl Default for Config {
    fn default() -> Self {
        let mut config =
            Self { backend: None, workspace: None, default_targets: Vec::new(), profiles: BTreeMap::new() };
        let added = parse_document(BUILT_IN).and_then(|document| config.add_profiles(&document.profiles));
        debug_assert!(added.is_ok(), "profiles.toml has a mistake");
        config.profiles.iter_mut().for_each(|(name, profile)| profile.look = looks::of(name));
        config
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
        let text = match read(path) {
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

    /// The backend that the user prefers.
    pub fn backend(&self) -> Option<&str> {
        self.backend.as_deref()
    }

    /// The workspace in which tabs open.
    pub fn workspace(&self) -> Option<&str> {
        self.workspace.as_deref()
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
        let document = parse_document(text)?;
        let mut config = Self::default();
        document.profiles.values().try_for_each(Table::check_patterns)?;
        config.add_profiles(&document.profiles)?;
        let filled = |value: Option<Spanned<String>>| value.filter(|value| !value.get_ref().trim().is_empty());
        config.backend = filled(document.backend).map(|name| name.get_ref().trim().to_lowercase());
        config.workspace = filled(document.workspace).map(|name| name.get_ref().trim().to_owned());
        if let Some(names) = filled(document.default_target) {
            config.default_targets = parse_list(names.get_ref())
                .map_err(|error| Mistake::at(&names, error.message(), error.hint().unwrap_or_default()))?;
        }
        Ok(config)
    }

    /// Applies each table after the one that it extends, wherever they stand in the file.
    fn add_profiles(&mut self, tables: &Tables) -> Result<(), Mistake> {
        let mut waiting = BTreeMap::new();
        for (key, table) in tables {
            let name = profile_name(key)?;
            let base = table.extends.as_ref().map_or_else(|| Ok(name.clone()), profile_name)?;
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
                (None, None) => Profile::default(),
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

fn profile_name(written: &Spanned<String>) -> Result<String, Mistake> {
    canonical_name(written.get_ref())
        .map_err(|error| Mistake::at(written, error.message(), error.hint().unwrap_or_default()))
}

fn read(path: &Path) -> io::Result<String> {
    let mut text = String::new();
    if File::open(path)?.take(MAX_BYTES + 1).read_to_string(&mut text)? as u64 > MAX_BYTES {
        return Err(io::Error::other("it is over the limit of 4 MiB"));
    }
    Ok(text)
}

fn parse_document(text: &str) -> Result<Document, Mistake> {
    toml::from_str(text).map_err(|error| {
        let mut problem = error.message().trim().replace('\n', ": ");
        // serde quotes a text that it did not expect, which may be a key.
        if let Some((_, expected)) =
            problem.strip_prefix("invalid type").and_then(|rest| rest.rsplit_once(", expected"))
        {
            problem = format!("expected{expected}");
        }
        let remedy = if problem.starts_with("unknown field") {
            "Correct or remove that key. backend, workspace and default_target go above the first [table]."
        } else {
            r#"Correct that line. The file is TOML, with straight quotes and plain spaces: backend = "tmux"."#
        };
        Mistake { span: error.span().unwrap_or_default(), problem, remedy: remedy.to_owned() }
    })
}

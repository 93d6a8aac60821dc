//! Targets and their names.

use super::Error;
use crate::kind::{Kind, USUAL_PROFILE};

/// The most targets that a run may have.
pub const MAX_TARGETS: usize = 128;

/// Other names for the built-in profiles.
pub(super) fn aliases() -> impl Iterator<Item = &'static (&'static str, &'static str)> {
    Kind::all().flat_map(|kind| kind.about().aliases)
}

/// A receiver's name in a run, and the profile that starts it. Written `NAME` or `NAME=PROFILE`.
#[derive(Clone, Debug, PartialEq, Eq, derive_more::Display)]
#[display("{name}{}", if name == profile { String::new() } else { format!("={profile}") })]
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

    /// The one that a run is for when nobody names any, as in `handover.py`.
    pub fn usual() -> Self {
        Self::named(USUAL_PROFILE)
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

/// One target, or several with commas between them.
pub(super) fn parse_list(text: &str) -> Result<Vec<Target>, Error> {
    text.split(',').map(Target::parse).collect()
}

pub(super) fn canonical_name(written: &str) -> Result<String, Error> {
    let name = written.trim().to_lowercase();
    if let Some((_, agent)) = aliases().find(|(alias, _)| *alias == name) {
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

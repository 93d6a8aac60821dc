//! The variables that change one target's command.

use std::ffi::OsStr;
use std::path::Path;

use handover_sys::{is_variable_name, shell};

use super::{Error, Target, Vars};
use crate::profile::split;

/// The value of `HANDOVER_<T>_COMMAND` or `HANDOVER_<T>_ARGS`.
pub(super) struct Setting {
    pub(super) line: String,
    pub(super) words: Vec<String>,
}

pub(super) fn variable_name(target: &str, suffix: &str) -> String {
    format!("HANDOVER_{}_{suffix}", target.to_uppercase().replace(['-', '.'], "_"))
}

/// The targets that have a `HANDOVER_<T>_COMMAND`.
pub(super) fn commanded(vars: &Vars) -> impl Iterator<Item = String> {
    let set = vars.iter().filter(|(_, value)| !value.to_string_lossy().trim().is_empty());
    let names = set.filter_map(|(name, _)| name.to_str()).filter(|name| is_variable_name(name));
    let names = names.filter_map(|name| name.strip_prefix("HANDOVER_")?.strip_suffix("_COMMAND"));
    names.filter_map(|name| Some(Target::parse(&name.replace('_', "-")).ok()?.name().to_owned()))
}

/// The target's own variable, or else that of its profile.
pub(super) fn setting(vars: &Vars, target: &Target, suffix: &str) -> Result<Option<Setting>, Error> {
    for name in [target.name(), target.profile()].map(|name| variable_name(name, suffix)) {
        // The value is never quoted in an error, as it may hold a key.
        let refuse =
            |problem: &str| Error::invalid(format!("{name} {problem}"), "Write it as you would type it, on one line.");
        let Some(value) = vars.get(OsStr::new(&name)) else { continue };
        let line = value.to_str().ok_or_else(|| refuse("is not valid UTF-8"))?.trim();
        if line.is_empty() {
            continue;
        }
        if suffix == "COMMAND" && line.starts_with('/') && Path::new(line).is_file() {
            return Ok(Some(Setting { line: shell::quote(line), words: vec![line.to_owned()] }));
        }
        let words = split(line).ok_or_else(|| refuse("has an open quote, an unquoted # or a final backslash"))?;
        if suffix == "COMMAND" && line.ends_with([';', '&', '|', '<', '>']) {
            return Err(refuse("ends in a shell operator, so the prompt could not follow it"));
        }
        return Ok(Some(Setting { line: line.to_owned(), words }));
    }
    Ok(None)
}

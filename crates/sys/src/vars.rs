//! The caller's variables.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};

/// Environment variables, handed in by the caller.
pub type Vars = BTreeMap<OsString, OsString>;

/// A variable's value. One that is empty or not UTF-8 counts as unset.
pub fn var<'a>(vars: &'a Vars, name: &str) -> Option<&'a str> {
    vars.get(OsStr::new(name))?.to_str().filter(|value| !value.is_empty())
}

/// Whether a shell can set a variable of this name.
pub fn is_variable_name(name: &str) -> bool {
    name.starts_with(|c: char| !c.is_ascii_digit()) && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

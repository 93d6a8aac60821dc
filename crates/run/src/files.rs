//! Schema 1's conventions for what its files hold.

use std::io;
use std::path::Path;

use handover_sys::files::{self, Owner, failed};
use handover_sys::token::random_token;
use handover_sys::{Error, Result};
use serde::Serialize;

/// How the ids that we make start.
pub(crate) const RUN_ID_PREFIX: &str = "handover-";

pub(crate) fn now() -> String {
    jiff::Timestamp::now().strftime("%Y-%m-%dT%H:%M:%SZ").to_string()
}

pub(crate) fn new_run_id() -> Result<String> {
    let time = jiff::Timestamp::now().strftime("%Y%m%d-%H%M%S");
    Ok(format!("{RUN_ID_PREFIX}{time}-{}", random_token()?.split_off(18)))
}

pub(crate) fn host_name() -> String {
    nix::unistd::gethostname().unwrap_or_default().to_string_lossy().into_owned()
}

pub(crate) fn sorted(value: &impl Serialize) -> io::Result<serde_json::Value> {
    let mut value = serde_json::to_value(value)?;
    value.sort_all_objects();
    Ok(value)
}

pub(crate) fn json_text(value: &impl Serialize) -> io::Result<String> {
    Ok(serde_json::to_string_pretty(&sorted(value)?)? + "\n")
}

/// It is not synced: the tabs that these files describe do not outlast the machine either.
pub(crate) fn write_json(path: &Path, value: &impl Serialize) -> Result<()> {
    files::replace(path, json_text(value).map_err(failed("write", path))?, Owner::Us)
}

/// A path as a word of a one-line command.
pub(crate) fn path_text(path: &Path) -> Result<&str> {
    path.to_str().filter(|text| !text.contains(char::is_control)).ok_or_else(|| {
        Error::invalid(format!("the path {path:?} holds a control character or is not UTF-8"), "rename that folder")
    })
}

//! Whether Claude Code, as it is installed and set, takes messages and has a plugin.

use std::path::Path;

use handover_sys::checkup::Version;
use handover_sys::{Error, ErrorKind, Result, Vars};
use serde_json::Value;

use super::transcript;
use super::words::{FIRST_WITH_INBOX, INBOX_SETTING};
use crate::settings::read;

pub(super) fn channel(version: Option<&Version>, vars: &Vars) -> Result<&'static str> {
    if version.is_some() && version < Version::find(FIRST_WITH_INBOX).as_ref() {
        return Err(Error::new(
            ErrorKind::Unsupported,
            "this version has no inbox, so `tell` and reviews cannot reach it",
        )
        .with_hint(format!("update Claude Code to {FIRST_WITH_INBOX} or later")));
    }
    if transcript::home(vars).is_some_and(|home| settings_in(&home)[INBOX_SETTING] == "refuse") {
        return Err(Error::new(
            ErrorKind::Refused,
            "its settings refuse messages, so `tell` and reviews cannot reach it",
        )
        .with_hint(format!("remove `{INBOX_SETTING}` from its settings.json")));
    }
    Ok("messages go to its inbox")
}

pub(super) fn has_plugin(home: &Path, name: &str) -> bool {
    let settings = settings_in(home);
    let mut plugins = settings["enabledPlugins"].as_object().into_iter().flatten();
    plugins.any(|(plugin, is_on)| plugin.split('@').next() == Some(name) && is_on == true)
}

fn settings_in(home: &Path) -> Value {
    let text = read(&home.join("settings.json")).ok().flatten();
    text.and_then(|text| serde_json::from_str(&text).ok()).unwrap_or_default()
}

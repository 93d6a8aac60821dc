//! Having an opencode that we launch load the plugin. It gets no argument, and no file of the user's changes.

use std::path::Path;

use handover_sys::files::{self, Owner};
use handover_sys::{Error, ErrorKind, Result, Vars, folders, var};

use super::sockets;
use crate::agent::Equipment;

/// Names one more file of settings for the interface. Its plugins add to those of the user's other files.
const SETTINGS_VARIABLE: &str = "OPENCODE_TUI_CONFIG";
const SETTINGS_FILE: &str = "handover-display-tui.json";
const FILES: [(&str, &str); 5] = [
    ("memory.js", include_str!("memory.js")),
    ("sessions.js", include_str!("sessions.js")),
    ("relay.js", include_str!("relay.js")),
    ("plugin.js", include_str!("plugin.js")),
    (SETTINGS_FILE, r#"{"plugin": ["./plugin.js"]}"#),
];

/// Fails if the variable through which the plugin is given is taken.
pub(crate) fn require_room(vars: &Vars) -> Result<()> {
    // Ours is inherited by whatever an opencode of ours launches.
    if var(vars, SETTINGS_VARIABLE).is_some_and(|path| files::name(Path::new(path)) != SETTINGS_FILE) {
        return Err(Error::new(ErrorKind::Conflict, format!("{SETTINGS_VARIABLE} is set, and names only one file"))
            .with_hint("move its settings into opencode's tui.json, and unset it"));
    }
    Ok(())
}

pub(crate) fn equipment(vars: &Vars) -> Result<Equipment> {
    require_room(vars)?;
    let folder = folders::state(vars)?.join("opencode");
    files::make_folder(&folder, Owner::Us)?;
    FILES.iter().try_for_each(|(name, text)| files::replace(&folder.join(name), text, Owner::Us))?;
    let paths = [(SETTINGS_VARIABLE, folder.join(SETTINGS_FILE)), (sockets::VARIABLE, sockets::prepare(vars)?)];
    let vars = paths.map(|(name, path)| (name, path.to_string_lossy().into_owned())).into();
    Ok(Equipment { vars, ..Equipment::default() })
}

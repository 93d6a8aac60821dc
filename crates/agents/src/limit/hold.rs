//! What a handover leaves for the hook of the limited session that it took the work from.

use std::path::PathBuf;

use handover_sys::files::{self, Owner};
use handover_sys::token::short_digest;
use handover_sys::{Result, Vars};
use serde::{Deserialize, Serialize};

const FILE: &str = "hold.json";
const LONGEST_FILE: usize = 64 << 10;

fn root(vars: &Vars) -> Result<PathBuf> {
    Ok(handover_sys::folders::state(vars)?.join("limits"))
}

/// The folder in the state directory for all that is kept of a session's limit. It may not exist.
pub fn folder_of(session: &str, vars: &Vars) -> Result<PathBuf> {
    Ok(root(vars)?.join(short_digest(session, 32)))
}

/// Every such folder.
pub fn folders(vars: &Vars) -> Result<Vec<PathBuf>> {
    files::entries(&root(vars)?)
}

/// While a session has one, our hook keeps its agent from going on by itself. Its next request lifts it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Hold {
    version: u32,
    /// Where its work went, as a sentence.
    pub went: String,
}

impl Hold {
    /// Gives `session` one.
    pub fn place(session: &str, went: &str, vars: &Vars) -> Result<()> {
        let (folder, hold) = (folder_of(session, vars)?, Self { version: 1, went: went.to_owned() });
        files::make_folder(&folder, Owner::Us)?;
        files::replace(&folder.join(FILE), serde_json::json!(hold).to_string(), Owner::Us)
    }

    /// That of `session`. One that cannot be read holds nothing.
    pub fn on(session: &str, vars: &Vars) -> Option<Self> {
        serde_json::from_str(&files::read_regular(&folder_of(session, vars).ok()?.join(FILE), LONGEST_FILE).ok()?).ok()
    }

    /// Takes away that of `session`, if it has one.
    pub fn lift(session: &str, vars: &Vars) -> Result<()> {
        files::remove_file(&folder_of(session, vars)?.join(FILE))
    }
}

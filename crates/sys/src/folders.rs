//! The user's folders. A relative path in a variable is ignored: it would let a repository supply our settings.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use crate::{Error, Result, Vars};

const OURS: &str = "handover-display";

/// The user's home, from `HOME`.
pub fn home(vars: &Vars) -> Option<&Path> {
    absolute(vars, "HOME")
}

/// The folder that the variable `name` gives, or else `below_home`.
pub fn named_or(vars: &Vars, name: &str, below_home: &str) -> Option<PathBuf> {
    absolute(vars, name).map(Path::to_owned).or_else(|| Some(home(vars)?.join(below_home)))
}

/// `$XDG_STATE_HOME/handover-display`, by default under `~/.local/state`. It may not exist yet.
pub fn state(vars: &Vars) -> Result<PathBuf> {
    named_or(vars, "XDG_STATE_HOME", ".local/state").map(|base| base.join(OURS)).ok_or_else(|| {
        Error::invalid("neither XDG_STATE_HOME nor HOME is an absolute path", "set HOME to your home directory")
    })
}

/// `$XDG_CONFIG_HOME/handover-display`, by default under `~/.config`. It may not exist.
pub fn config(vars: &Vars) -> Option<PathBuf> {
    Some(named_or(vars, "XDG_CONFIG_HOME", ".config")?.join(OURS))
}

fn absolute<'a>(vars: &'a Vars, name: &str) -> Option<&'a Path> {
    vars.get(OsStr::new(name)).map(Path::new).filter(|path| path.is_absolute())
}

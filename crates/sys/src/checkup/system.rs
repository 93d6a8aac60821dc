//! Checking what this program needs of the system.

use std::path::Path;

use nix::unistd::{AccessFlags, access};

use super::check::{Check, Outcome};
use crate::{Vars, files, folders, programs};

/// The check `state`: whether our state folder can be made, or else written to. Nothing is written to find out.
pub fn check_state(vars: &Vars) -> Check {
    const NAME: &str = "state";
    let folder = match folders::state(vars) {
        Ok(folder) => folder,
        Err(error) => return Check::of_error(NAME, Outcome::Failed, &error),
    };
    let nearest = folder.ancestors().find(|above| above.symlink_metadata().is_ok()).unwrap_or(&folder);
    if !nearest.is_dir() {
        let detail = format!("{} is no folder, so no tab or run can be recorded", nearest.display());
        return Check::failed(NAME, detail, "move it away, or set XDG_STATE_HOME to another folder");
    }
    // A run under `sudo` leaves folders of root's inside.
    let inner = files::entries(&folder).unwrap_or_default();
    let is_locked = |path: &&Path| access(*path, AccessFlags::W_OK | AccessFlags::X_OK).is_err();
    match inner.iter().map(|path| path.as_path()).filter(|path| path.is_dir()).chain([nearest]).rfind(is_locked) {
        Some(locked) => Check::failed(
            NAME,
            format!("{} cannot be written to, so no tab or run can be recorded", locked.display()),
            "make it yours with `chown` and `chmod u+rwx`, or set XDG_STATE_HOME to another folder",
        ),
        None if nearest == folder => Check::ok(NAME, format!("{} can be written to", folder.display())),
        None => Check::ok(NAME, format!("{} is made at its first use", folder.display())),
    }
}

/// The check `git`.
pub fn check_git(vars: &Vars) -> Check {
    match programs::find("git", vars, Path::new("/")) {
        Some(_) => Check::ok("git", "it is on PATH"),
        None => {
            Check::warning("git", "it is not on PATH, so a brief shows no changes and a review has none", "install git")
        }
    }
}

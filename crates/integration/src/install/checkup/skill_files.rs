//! Whether the skills are there, are current, and name a program that is.

use std::path::{Path, PathBuf};

use handover_agents::settings::read;
use handover_sys::checkup::{Check, Outcome};

use super::place::Place;
use crate::install::skills::{self, Standing};

/// One check for each skill that has a fault, or else one for all.
pub(super) fn check(place: &Place<'_>, are_wanted: bool) -> Vec<Check> {
    let (name, install) = (place.name("skills"), place.install(""));
    let (mut faults, mut missing) = (Vec::new(), Vec::new());
    for (skill, path) in skills::files(&place.home) {
        match read(&path) {
            Ok(Some(found)) => faults.extend(fault(place, skill, &path, &found, are_wanted)),
            Ok(None) => missing.push(skill),
            Err(error) => faults.push(Check::of_error(&name, Outcome::Warning, &error)),
        }
    }
    if !missing.is_empty() && are_wanted && !place.has_plugin {
        let detail = format!("it lacks {}, and so does not know this command", missing.join(" and "));
        faults.push(Check::warning(&name, detail, format!("run {install}")));
    }
    let detail = if missing.is_empty() { "they are installed and current" } else { "the plugin gives them" };
    if faults.is_empty() { vec![Check::ok(name, detail)] } else { faults }
}

fn fault(place: &Place<'_>, skill: &str, path: &Path, found: &str, is_wanted: bool) -> Option<Check> {
    let (name, install, file) = (place.name("skills"), place.install(""), path.display());
    let (program, replace) = (program_in(found), format!("to get ours, move that file away and run {install}"));
    let standing = skills::standing(skill, found, program.as_deref().unwrap_or_default());
    let is_gone = program.is_some_and(|program| place.is_gone(&program));
    Some(match standing {
        Standing::Anothers if !is_wanted || place.has_plugin => return None,
        Standing::Anothers => Check::warning(name, format!("{file} is another skill of that name"), replace),
        Standing::Edited if is_gone => {
            Check::failed(name, format!("{file} has been edited, and names a program that is gone"), replace)
        }
        Standing::Edited => Check::warning(name, format!("{file} has been edited, so it is never renewed"), replace),
        _ if is_gone => Check::failed(name, format!("{file} names a program that is gone"), format!("run {install}")),
        Standing::Outdated => Check::warning(name, format!("{file} is of another version"), format!("run {install}")),
        Standing::Current => return None,
    })
}

pub(super) fn program(home: &Path) -> Option<PathBuf> {
    skills::files(home).find_map(|(_, path)| program_in(&read(&path).ok()??)).map(PathBuf::from)
}

/// A skill's commands begin their lines with the program's path. A slash command has no folder.
fn program_in(skill: &str) -> Option<String> {
    let commands = skill.lines().filter(|line| line.starts_with('/') || line.starts_with("'/"));
    commands.filter_map(|line| shlex::Shlex::new(line).next()).find(|word| word.matches('/').count() > 1)
}

//! The user's list of who takes over, checked long before it is needed.

use std::path::Path;

use handover_agents::launch::{LaunchRequest, Target};
use handover_sys::{Error, Result};

use super::decision::Substitute;
use crate::site::Site;

const WAIT: &str = "wait";

/// Reads targets and `wait`. Each text may hold several, with commas between them.
pub(super) fn read(site: &Site, written: &[impl AsRef<str>]) -> Result<Vec<Substitute>> {
    let mut substitutes = Vec::new();
    for word in written.iter().flat_map(|text| text.as_ref().split(',')).map(str::trim) {
        let substitute = if word.eq_ignore_ascii_case(WAIT) { Substitute::Wait } else { agent(site, word)? };
        if substitutes.contains(&substitute) {
            return Err(Error::invalid(format!("{word} is named twice"), "name each once, the preferred one first"));
        }
        substitutes.push(substitute);
    }
    let nobody = || Error::invalid("nobody is named to take over", "name targets such as codex, or `wait`");
    if substitutes.is_empty() { Err(nobody()) } else { Ok(substitutes) }
}

fn agent(site: &Site, word: &str) -> Result<Substitute> {
    let (target, vars, cwd) = (Target::parse(word)?, site.context.vars(), site.context.cwd());
    let launch = site.config.launch(&LaunchRequest {
        vars,
        target: &target,
        helper: Path::new(&site.voice.helper),
        run_dir: cwd,
        cwd,
        prompt: "",
        model: None,
        writes_result: false,
        is_our_choice: false,
    })?;
    // A `start` leaves this to the shell, and has somebody there to see it fail.
    if let Some(program) = launch.command.program().filter(|program| site.context.which(program).is_none()) {
        let hint = format!("{} For an alias, give its profile a `command`.", site.config.installed_sentence(vars));
        return Err(Error::invalid(format!("{target} could not take over: {program:?} is not on PATH"), hint));
    }
    let kind = site.config.kind_of(&target, vars);
    Ok(Substitute::Agent { kind: kind.map_or(target.profile(), |kind| kind.name()).to_owned(), target })
}

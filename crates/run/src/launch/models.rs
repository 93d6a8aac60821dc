//! Whether the models that were asked for can be given.

use handover_agents::launch::Target;
use handover_sys::{Error, ErrorKind, Result};

use super::destination::Destinations;
use crate::Event;
use crate::directory::Run;
use crate::observer::Observer;
use crate::site::Site;
use crate::state::{Record, RunState};

/// Refuses a model that its target's profile cannot take.
pub(crate) fn check_models(site: &Site, run: &Run, record: &Record) -> Result<()> {
    let vars = site.context.vars();
    for (name, model) in run.target_names().filter_map(|name| Some((name, record.model_of(name)?))) {
        site.config.model_arguments(&record.target(name), model, vars)?;
    }
    Ok(())
}

/// The error for a target that is to have a model, and goes on in an open session.
pub(crate) fn session_is_open(target: &str) -> Error {
    Error::invalid(
        format!("{target} goes on in a session that is open, and a model is given only to an agent that starts"),
        "leave --model out and choose the model in that agent, or close the session so that it is resumed",
    )
}

/// Those that a model with no target's name is for. If all have answered it is for all, so that it is refused.
pub(super) fn yet_to_answer<'a>(run: &Run, targets: &'a [Target]) -> Vec<&'a str> {
    let (answered, open): (Vec<_>, Vec<_>) = targets.iter().map(Target::name).partition(|name| run.has_answered(name));
    if open.is_empty() { answered } else { open }
}

/// For a launch of a run that exists. It gives the targets `changed` another model, and `running` need no new tab.
pub(super) async fn check_changes(
    site: &Site,
    run: &Run,
    record: &Record,
    changed: &[String],
    running: &Destinations,
) -> Result<()> {
    for name in changed {
        if running.contains_key(name) {
            return Err(session_is_open(name));
        }
        refuse_if_started(site, run, record, name).await?;
    }
    for name in running.keys().filter(|name| record.model_of(name).is_some() && !run.has_answered(name)) {
        site.voice.tell(Event::Warning(format!("{name} goes on in a session that is open, which keeps its model")));
    }
    if changed.is_empty() { Ok(()) } else { check_models(site, run, record) }
}

/// Refuses another model for a target that will not be started again.
async fn refuse_if_started(site: &Site, run: &Run, record: &Record, target: &str) -> Result<()> {
    let state = RunState::of(&site.context, run).ok();
    let seen = Observer::new(site, state.as_ref(), Some(run)).look_to_launch(&record.target(target)).await;
    if run.has_answered(target) || !seen.is_open_to_launch() {
        let error = Error::new(ErrorKind::Conflict, format!("{target} has a receiver already, which keeps its model"));
        return Err(error.with_hint("choose the model in that agent or, if it has not answered, close its tab first"));
    }
    Ok(())
}

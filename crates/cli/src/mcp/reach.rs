//! Which sessions a client may hand work to.
//!
//! A prompt in a running agent is as good as `tell`. So without `--allow-tabs` work only goes back, and stays in this
//! repository: the chain is in the project's files, which a client can write.

use std::path::PathBuf;

use handover_agents::sessions::Session;
use handover_display_core::{Error, ErrorKind, Result};
use handover_run::Request;
use handover_sys::git::{project_of, repository_of};

use crate::ops::App;
use crate::ops::values::target_and_session;

/// The targets that `into` names, each with its word.
pub(super) fn named(app: &App, into: &[String], goes_back: bool) -> Result<Vec<(String, String)>> {
    if goes_back && !into.is_empty() {
        return Err(Error::invalid("`back` and `into` exclude each other", "give one"));
    }
    if app.is_confined && !into.is_empty() {
        return Err(needs_the_flag("`into` reaches any of the user's agents"));
    }
    let parse = |text: &String| target_and_session(text).map_err(|fault| Error::invalid("`into` has no `=`", fault));
    into.iter().map(parse).collect()
}

/// Passes a request on, unless it goes back to a session that this client may not reach.
pub(super) fn check_back(app: &App, request: Request) -> Result<Request> {
    let Some(id) = request.back_to.as_ref().filter(|_| app.is_confined) else { return Ok(request) };
    let (vars, here) = (app.context.vars(), project_of(app.context.cwd(), app.context.vars()));
    let session = Session::by_id(vars, &here, id)?.filter(|session| session.id == *id);
    let there = session.and_then(|session| Some(project_of(session.directory.as_ref()?, vars)));
    let is_near =
        |there: &PathBuf| *there == here || repository_of(there).is_some_and(|it| Some(it) == repository_of(&here));
    match there.as_ref().is_some_and(is_near) {
        true => Ok(request),
        false => Err(needs_the_flag("the session that this work came from is not known to be of this repository")),
    }
}

fn needs_the_flag(why: &str) -> Error {
    Error::new(ErrorKind::Refused, format!("{why}, so it needs `mcp --allow-tabs`"))
        .with_hint("run `handover-display start` as a command, or give `targets` to start a new agent")
}

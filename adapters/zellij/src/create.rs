//! Opening a tab, a pane in its place, or a split.

use std::path::Path;

use handover_display_core::{Created, Error, ErrorKind, Poll, Result, Split, SurfaceSpec};
use handover_sys::files::failed;
use nix::unistd::{AccessFlags, access};

use crate::gate::Gate;
use crate::handle::PaneId;
use crate::program::Program;
use crate::requests::{Place, Request};
use crate::room;
use crate::session::{self, Named, Session};
use crate::terminal::{nominated_pane, printable};

/// Linux takes no word over 128 KiB.
const MAX_COMMAND_BYTES: usize = 100 << 10;

pub(crate) async fn tab(program: &Program, spec: &SurfaceSpec) -> Result<Created> {
    program.check_version().await?;
    let sessions = session::running(program).await?;
    let chosen = choose(&sessions, spec.workspace.as_deref()).await?;
    let is_callers = session::callers(&sessions).is_some_and(|own| own.name == chosen.name);
    let (session, is_watched) = (&chosen.session, !chosen.session.viewers().await?.is_empty());
    let (opened, hint) = if is_watched {
        let hint = "check that a client is attached, and that your layout's new tabs have a pane without a command";
        (open(session, Place::NewTab, spec).await?, hint)
    } else {
        let own_pane = nominated_pane(&program.context).filter(|_| is_callers);
        let hint = "attach a client, so that tabs can be opened, or close some panes";
        (pane_for_a_tab(session, own_pane, spec).await?, hint)
    };
    let pane = opened.ok_or_else(|| not_placed().with_hint(hint))?;
    let attach = (!(is_watched && is_callers)).then(|| program.attach_command(&chosen.name));
    Ok(Created::new(session.surface(pane), attach))
}

pub(crate) async fn split(session: &Session<'_>, beside: PaneId, side: Split, spec: &SurfaceSpec) -> Result<Created> {
    let (pane, tabs, viewers) = tokio::try_join!(session.pane(beside), session.tabs(), session.viewers())?;
    let hint = "open a tab instead";
    if let Some(why) = room::obstacle(&pane, &tabs, side) {
        return Err(Error::new(ErrorKind::Refused, why).with_hint(hint));
    }
    // With no client the panes have no true size yet.
    if !viewers.is_empty() {
        side.require_room(pane.pane_columns, pane.pane_rows)?;
    }
    let (name, _) = session.reach().await?;
    let Some(opened) = open(session, Place::Beside(beside, side), spec).await? else {
        return session.pane(beside).await.and_then(|_| Err(not_placed().with_hint(hint)));
    };
    Ok(Created::new(session.surface(opened), viewers.is_empty().then(|| session.program.attach_command(&name))))
}

/// The session of that name, else the caller's, else one that a client views, else the newest.
pub(crate) async fn choose<'a, 'b>(sessions: &'b [Named<'a>], workspace: Option<&str>) -> Result<&'b Named<'a>> {
    let newest = sessions.first().ok_or_else(session::none_running)?;
    if let Some(name) = workspace {
        return sessions.iter().find(|named| named.name == name).ok_or_else(|| {
            let hint = "start it first, or name one that `zellij list-sessions` shows";
            Error::invalid(format!("no zellij session called {name:.80?} is running"), hint)
        });
    }
    Ok(match session::callers(sessions) {
        Some(own) => own,
        None if sessions.len() == 1 => newest,
        None => session::first_watched(sessions).await?.unwrap_or(newest),
    })
}

/// With no client a new tab has no size, and loses its pane. A floating pane would end with the last tiled one.
async fn pane_for_a_tab(session: &Session<'_>, own: Option<PaneId>, spec: &SurfaceSpec) -> Result<Option<PaneId>> {
    let (panes, tabs) = tokio::try_join!(session.panes(), session.tabs())?;
    let Some((pane, side)) = room::for_a_pane(&panes, &tabs, own) else { return Ok(None) };
    // Behind floating panes, zellij makes a pane only where it chooses.
    let is_covered = room::tab_of(pane, &tabs).is_some_and(|tab| tab.are_floating_panes_visible);
    open(session, if is_covered { Place::InTab(pane.tab_id) } else { Place::Beside(pane.id, side) }, spec).await
}

/// Asks for a pane once, whatever the reply. `None` means that zellij found no place for it. Only in a pane that is
/// returned does the command ever run.
async fn open(session: &Session<'_>, place: Place, spec: &SurfaceSpec) -> Result<Option<PaneId>> {
    let (context, title) = (&session.program.context, printable(&spec.title));
    let gate = Gate::new(context)?;
    let arguments = gate.around(&title, &spec.command);
    check_start(&spec.cwd, &arguments)?;
    let outputs = session.outputs(Request::open(place, &title, &spec.cwd, arguments)).await?.unwrap_or_default();
    let poll = Poll::within(context.call_timeout());
    loop {
        let panes = session.panes().await?;
        if let Some(pane) = panes.iter().find(|pane| gate.holds(pane)) {
            return gate.open().map(|()| Some(pane.id));
        }
        // An id is given only once the server has tried to place the pane. A listed one is another caller's reply.
        let is_unlisted = |id: &String| id.starts_with("terminal_") && panes.iter().all(|it| it.id.to_string() != *id);
        if outputs.iter().any(is_unlisted) {
            return Ok(None);
        }
        if !poll.again().await {
            let late = Error::new(ErrorKind::Timeout, "zellij did not open the pane in time, and nothing was run");
            return Err(late.with_hint("the session may be overloaded: try again").retryable());
        }
    }
}

/// A server that cannot start a pane's process ends, with all its panes.
fn check_start(cwd: &Path, arguments: &[String]) -> Result<()> {
    let line = arguments.join(" ");
    if line.len() > MAX_COMMAND_BYTES || line.contains('\0') {
        return Err(Error::invalid(
            "the title and the command are over 100 KiB, or hold a NUL",
            "put them in a script",
        ));
    }
    access(cwd, AccessFlags::X_OK).map_err(|errno| failed("enter", cwd)(errno.into()))
}

fn not_placed() -> Error {
    Error::new(ErrorKind::Refused, "zellij found no room for the pane, and nothing was run")
}

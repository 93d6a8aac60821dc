//! This program as the holder of a tab, and as its viewer.

use std::ffi::OsString;

use handover_display_core::{Context, Error, ErrorKind, Result, shell};
use handover_display_terminal::{Left, NAME, attach, run_if_asked};

use super::console::Console;
use super::output::{self, Exit};
use crate::ops::which::Which;
use crate::process;

/// Runs a holder or a window's viewer. Neither needs the flags of any verb, and there may be many for a long time.
pub(super) fn shortcut(words: &[OsString]) -> Option<Exit> {
    let is_asked = words.get(1)? == "hold-terminal" || words.last()? == "--window";
    let ended = is_asked.then(|| run_if_asked(words, &Context::new(std::env::vars_os(), "/")))??;
    Some(ended.map_or_else(|error| output::fail(&error, false), |()| Exit::Done))
}

pub(super) fn run(which: &Which, console: &Console) -> Result<Exit> {
    let app = &console.app;
    let tab = process::runtime(&app.context)?.block_on(which.find(app))?;
    let surface = tab.surface();
    if surface.backend() != NAME {
        let own_way = tab.record().and_then(|record| record.attach.as_ref()).map(|line| format!("to see it: {line}"));
        return Err(Error::new(
            ErrorKind::Unsupported,
            format!("that tab is on {}, which shows it itself", surface.backend()),
        )
        .with_hint(own_way.unwrap_or_else(|| "`focus` brings it into view".to_owned())));
    }
    let again = shell::join(["handover-display", "attach", &surface.to_string()]);
    match attach(surface, &app.context)? {
        Left::Detached => output::note(&format!("detached; to see it again: {again}")),
        Left::Replaced => output::note("another terminal shows it now"),
        Left::Ended => output::note("the tab has ended"),
        _ => {}
    }
    Ok(Exit::Done)
}

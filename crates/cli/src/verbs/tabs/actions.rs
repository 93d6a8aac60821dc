//! Opening a tab, and acting on one.

use handover_display_core::{Error, Result, Survivor};
use handover_sys::text::printable_line;

use crate::ops::tabs::{self, Close, Expect, Expected, Open, Read, Typed};
use crate::verbs::console::Console;
use crate::verbs::output::{self, Exit, printable};

pub(super) async fn open(console: &Console, mut open: Open, env: &[String]) -> Result<Exit> {
    let setting = |setting: &String| {
        let inherited = || Some((setting.as_str(), console.app.context.var(setting)?));
        setting.split_once('=').or_else(inherited).map(|(name, value)| (name.to_owned(), value.to_owned()))
    };
    open.env = env.iter().map(setting).collect::<Option<_>>().ok_or_else(|| {
        Error::invalid("an --env has no `=`, and names no variable that is set", "write --env NAME=VALUE")
    })?;
    let opened = tabs::open(&console.app, open).await?;
    console.progress.finish();
    if !opened.is_shown {
        output::warn("no tab was opened and nothing was run: the command was only recorded");
    } else if let Some(code) = opened.exit_code {
        output::note(&format!("the program of that name has exited with status {code}, and was not run again"));
    } else if opened.reused {
        output::note("a tab of that name is open already; it keeps its host, place, title and variables");
    } else if let Some(why) = opened.why_no_split.as_ref().filter(|_| !console.json) {
        output::note(&format!("opened as a tab, not a split: {}", printable_line(why)));
    }
    if let Some(code) = opened.replaced.as_ref().and_then(|replaced| replaced.exit_code).filter(|_| !console.json) {
        output::note(&format!("it replaces a tab whose program had exited with status {code}"));
    }
    if let Some(why) = opened.why_unseen.as_ref().filter(|_| !console.json) {
        output::note(&format!("no window shows it: {}", printable_line(why)));
    }
    if let Some(attach) = opened.attach.as_ref().filter(|_| !console.json) {
        output::note(&format!("to see it: {}", printable_line(attach)));
    }
    console.print(&opened, || opened.surface.to_string())
}

pub(super) async fn send(console: &Console, typed: Typed) -> Result<Exit> {
    let mut sent = tabs::send(&console.app, typed).await?;
    if let Some(error) = sent.setback.take() {
        return console.json.then(|| output::json(&sent)).transpose().and(Err(error));
    }
    let delivery = || format!("{:?}", sent.delivery).to_lowercase();
    console.print(&sent, || sent.answer.as_ref().map_or_else(delivery, |answer| printable(&answer.text)))
}

pub(super) async fn read(console: &Console, read: Read) -> Result<Exit> {
    let (styles, screen) = (read.styles, tabs::read(&console.app, read).await?);
    if screen.truncated == Some(true) && !console.json {
        output::note("the host has dropped earlier lines; `open --log` keeps them all");
    }
    console.print(&screen, || screen.styled.clone().filter(|_| styles).unwrap_or_else(|| printable(&screen.text)))
}

pub(super) async fn expect(console: &Console, expect: Expect) -> Result<Exit> {
    let expected = tabs::expect(&console.app, expect).await?;
    if let (Err(error), true) = (&expected, console.json) {
        output::json(&Expected { matched: false, text: error.screen().unwrap_or_default().to_owned() })?;
    }
    expected.and_then(|expected| console.print(&expected, || printable(&expected.text)))
}

pub(super) async fn close(console: &Console, close: Close) -> Result<Exit> {
    let (forget, acted) = (close.forget, tabs::close(&console.app, close).await);
    let acted = acted.map_err(|error| if forget { error } else { with_forget_hint(error) })?;
    acted.log_fault.iter().for_each(|fault| output::warn(fault));
    let line = |process: &Survivor| format!("\nstill running: {} (pid {})", printable_line(&process.name), process.pid);
    console.print(&acted, || acted.outcome.to_owned() + &acted.still_running.iter().map(line).collect::<String>())
}

fn with_forget_hint(error: Error) -> Error {
    if error.backend().is_none() {
        return error;
    }
    let remedy = error.hint().map(|hint| format!("{hint}; ")).unwrap_or_default();
    error.with_hint(format!("{remedy}if the host is gone for good, `close --forget` drops the tab's record"))
}

//! Results on stdout, errors on stderr, and exit codes.

use std::ffi::OsString;
use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;
use std::time::Duration;

use console::{measure_text_width, truncate_str};
use handover_display_core::{Error, Result};
pub(crate) use handover_sys::text::printable;
use handover_sys::text::printable_line;
use serde::Serialize;

use crate::ops::{Failure, redacted};

/// The exit codes. Scripts depend on these numbers.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Exit {
    Done = 0,
    Failed = 1,
    Usage = 2,
    SourceLeftOpen = 3,
    ArtifactOnly = 4,
    Blocked = 5,
    NotApproved = 6,
    Interrupted = 130,
}

impl Exit {
    pub(crate) fn done_if(succeeded: bool) -> Self {
        if succeeded { Self::Done } else { Self::Failed }
    }
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        Self::from(exit as u8)
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Colour {
    Red = 31,
    Green = 32,
    Yellow = 33,
    Cyan = 36,
    Faint = 2,
}

/// Colours `text` for a terminal, unless `NO_COLOR` is set.
pub(crate) fn paint(stream: &impl IsTerminal, colour: Colour, text: &str) -> String {
    let is_wanted = std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
        && std::env::var_os("TERM").is_some_and(|term| term != "dumb");
    if is_wanted && stream.is_terminal() { format!("\x1b[{}m{text}\x1b[0m", colour as u8) } else { text.to_owned() }
}

/// Prints `text` and a newline. A reader that has gone away is no error.
pub(crate) fn line(text: &str) -> Result<Exit> {
    stream(&format!("{text}\n")).map(|_| Exit::Done)
}

/// Prints `text` at once, and tells whether its reader is still there.
pub(crate) fn stream(text: &str) -> Result<bool> {
    const TERMINAL_HUNG_UP: i32 = 5;
    let mut stdout = io::stdout().lock();
    match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe && error.raw_os_error() != Some(TERMINAL_HUNG_UP) => {
            Err(Error::io("write the output", &error))
        }
        written => Ok(written.is_ok()),
    }
}

/// Prints one indented JSON document.
pub(crate) fn json(value: &impl Serialize) -> Result<Exit> {
    line(&to_json(value, true)?)
}

/// Prints one JSON document on one line.
pub(crate) fn json_line(value: &impl Serialize) -> Result<Exit> {
    line(&to_json(value, false)?)
}

pub(crate) fn to_json(value: &impl Serialize, indented: bool) -> Result<String> {
    let text = if indented { serde_json::to_string_pretty(value) } else { serde_json::to_string(value) };
    let text = text.map_err(|error| Error::io("write JSON", &error.into()))?;
    // JSON lets DEL and the C1 controls stand as they are, and a terminal acts on them.
    let is_raw = |c: char| c.is_control() && c != '\n';
    let escaped = |c: char| if is_raw(c) { format!("\\u{:04x}", u32::from(c)) } else { c.to_string() };
    Ok(if text.contains(is_raw) { text.chars().map(escaped).collect() } else { text })
}

/// Prints a line on stderr. If that fails there is nobody left to tell.
pub(crate) fn note(text: &str) {
    let _ = io::stderr().write_all(format!("{text}\n").as_bytes());
}

pub(crate) fn warn(text: &str) {
    note(&format!("{}: {}", paint(&io::stderr(), Colour::Yellow, "warning"), printable_line(text)));
}

/// Names each flag that was given and has no effect, as in "with --here".
pub(crate) fn warn_unused(when: &str, flags: &[(&str, bool)]) {
    flags.iter().filter(|(_, is_given)| *is_given).for_each(|(flag, _)| warn(&format!("{flag} has no effect {when}")));
}

pub(crate) fn cut(text: &str, width: usize) -> String {
    if measure_text_width(text) <= width {
        text.to_owned()
    } else {
        truncate_str(text, width, if width > 0 { "…" } else { "" }).into_owned()
    }
}

pub(crate) fn indented(text: &str, prefix: &str) -> String {
    printable(text).lines().map(|line| format!("{prefix}{line}").trim_end().to_owned()).collect::<Vec<_>>().join("\n")
}

/// A length of time in a few characters.
pub(crate) fn span(time: Duration) -> String {
    match time.as_secs() {
        seconds @ ..60 => format!("{seconds}s"),
        seconds @ ..3600 => format!("{}m", seconds / 60),
        seconds @ ..172_800 => format!("{}h{:02}m", seconds / 3600, seconds % 3600 / 60),
        seconds => format!("{}d", seconds / 86_400),
    }
}

pub(crate) fn fail(error: &Error, as_json: bool) -> Exit {
    let error = &redacted(error);
    if as_json {
        note(&to_json(&Failure { error }, false).unwrap_or_default());
        return Exit::Failed;
    }
    note(&format!("{}: {}", paint(&io::stderr(), Colour::Red, "error"), printable(&error.to_string())));
    if let Some(screen) = error.screen() {
        note(&indented(screen, "  | "));
    }
    if let Some(hint) = error.hint() {
        note(&format!("hint: {}", printable(hint)));
    }
    Exit::Failed
}

/// Shows help, the version, or a mistake in the arguments.
pub(crate) fn usage(error: &clap::Error, words: &[OsString]) -> Exit {
    if error.use_stderr() && words.iter().take_while(|word| *word != "--").any(|word| word == "--json") {
        let text = error.render().to_string();
        let cause = text.split("\n\n").next().unwrap_or_default().trim_start_matches("error: ");
        fail(&Error::invalid(cause, "run the command with --help"), true);
    } else if error.use_stderr() && words.iter().any(|word| word.to_string_lossy().contains(char::is_control)) {
        // The parser quotes the word that it refuses.
        note(printable(&error.render().to_string()).trim_end());
    } else {
        let _ = error.print();
    }
    if error.use_stderr() { Exit::Usage } else { Exit::Done }
}

/// The end of a verb's help, from the words after the program's name.
pub(crate) fn example(lines: &[&str]) -> String {
    let heading = if lines.len() == 1 { "Example:" } else { "Examples:" };
    lines.iter().fold(heading.to_owned(), |text, line| text + "\n  handover-display " + line)
}

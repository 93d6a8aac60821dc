//! What calls to a backend answer.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::styles;

/// What became of input. None of these proves that the program has read it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Delivery {
    /// The host wrote it to the terminal.
    Accepted,
    /// The host holds it until the terminal has started, or has room.
    Queued,
    /// There is no terminal, and it was written down.
    Recorded,
}

/// The state of a tab. A host that cannot be reached is an error, never `Gone`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(tag = "state", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Health {
    /// The program has not begun. A start-up file may be waiting on a person.
    Starting,
    /// The program is running.
    Running,
    /// The program has ended, and the tab is still there.
    Exited {
        /// Its exit status, if known.
        #[serde(default, rename = "exit_code")]
        code: Option<i32>,
    },
    /// The tab was closed, or its id now names another terminal.
    Gone,
    /// The backend shows no tabs.
    NotDisplayed,
    /// The host has stopped the program, keeps its tab, and resumes it when the tab is shown. It has not ended.
    Suspended,
}

impl Health {
    /// The state's name in JSON.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Starting => "starting",
            Self::Running => "running",
            Self::Exited { .. } => "exited",
            Self::Gone => "gone",
            Self::NotDisplayed => "not_displayed",
            Self::Suspended => "suspended",
        }
    }

    /// Whether the program has exited or its tab is gone.
    pub fn has_ended(self) -> bool {
        matches!(self, Self::Exited { .. } | Self::Gone)
    }
}

impl fmt::Display for Health {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Exited { code: Some(code) } => write!(f, "exited with status {code}"),
            other => f.write_str(other.as_str()),
        }
    }
}

/// What closing a tab did.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Closed {
    /// This call closed it.
    Closed,
    /// There was nothing left to close.
    AlreadyGone,
}

/// How much of a tab to read. The default is the visible screen.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct ReadOptions {
    /// The last lines to return, reaching into scrollback where the backend claims it.
    #[serde(default)]
    pub lines: Option<usize>,
    /// Also asks for [`Screen::styled`]. A backend that does not claim styles ignores it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub styles: bool,
}

impl ReadOptions {
    /// The last `lines` lines.
    pub fn last(lines: usize) -> Self {
        Self { lines: Some(lines), styles: false }
    }

    /// The same lines, with their styles too where the backend has them.
    #[must_use]
    pub fn with_styles(self) -> Self {
        Self { styles: true, ..self }
    }
}

/// A tab's text, without colours, trailing blanks or trailing blank lines.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Screen {
    /// The lines, joined by newlines.
    pub text: String,
    /// The same lines with their styles as SGR sequences, such as `ESC[2m` for dim, and no other control sequence.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub styled: Option<String>,
    /// Whether there are fewer lines than were asked for because the host has dropped some. Null if it does not say.
    #[serde(default)]
    pub truncated: Option<bool>,
}

impl Screen {
    /// Tidies what a host returned, and keeps the lines that `options` asks for.
    pub fn new(text: &str, options: &ReadOptions) -> Self {
        let text = text.trim_end();
        let last = text.split_inclusive('\n').rev().take(options.lines.unwrap_or(usize::MAX));
        let kept = &text[text.len() - last.map(str::len).sum::<usize>()..];
        let text = kept.lines().flat_map(|line| ["\n", line.trim_end()]).skip(1).collect();
        Self { text, styled: None, truncated: None }
    }

    /// As [`new`](Self::new), from lines that hold escape sequences. All but the styles are dropped, and those are
    /// kept if `options` asks for them.
    pub fn from_styled(drawn: &str, options: &ReadOptions) -> Self {
        let (text, styled) = styles::last_lines(drawn, options.lines.unwrap_or(usize::MAX));
        Self { text, styled: options.styles.then_some(styled), truncated: None }
    }

    /// Sets [`truncated`](Self::truncated), given whether the host has dropped any of the tab's lines, if that is known.
    #[must_use]
    pub fn of_a_host_that_dropped(self, has_dropped: Option<bool>, options: &ReadOptions) -> Self {
        Self { truncated: if self.is_short_of(options) { has_dropped } else { Some(false) }, ..self }
    }

    /// Whether it has fewer lines than `options` asks for.
    pub fn is_short_of(&self, options: &ReadOptions) -> bool {
        options.lines.is_some_and(|wanted| self.text.lines().count() < wanted)
    }
}

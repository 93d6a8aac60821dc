//! The holder's protocol, version 1.
//!
//! A holder outlives upgrades, so nothing here may change: add requests and keys, or add a version and keep speaking
//! this one. Unknown keys are ignored, and an unknown request gets `unsupported`.
//!
//! A frame is its kind, its length in four bytes (big-endian), and that many bytes. A connection carries one call and
//! its answer. After `attach` it goes on with the terminal's bytes and [`Event`]s.

use std::io;
use std::num::NonZeroU16;

use handover_display_core::process::ProcessId;
use handover_display_core::{Error, ErrorKind, Input, MAX_REPLY_BYTES};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tokio::io::{AsyncRead, AsyncReadExt};

use crate::variables::Variables;

pub(crate) const PROTOCOL: u32 = 1;

const JSON: u8 = b'J';
const BYTES: u8 = b'B';

pub(crate) enum Frame {
    Json(Vec<u8>),
    Bytes(Vec<u8>),
}

impl Frame {
    pub(crate) async fn read(from: &mut (impl AsyncRead + Unpin)) -> io::Result<Self> {
        let (kind, length) = (from.read_u8().await?, from.read_u32().await? as usize);
        if length > MAX_REPLY_BYTES || ![JSON, BYTES].contains(&kind) {
            return Err(io::Error::new(io::ErrorKind::InvalidData, "that is no frame of at most 16 MiB"));
        }
        let mut body = vec![0; length];
        from.read_exact(&mut body).await?;
        Ok(if kind == JSON { Self::Json(body) } else { Self::Bytes(body) })
    }

    pub(crate) fn message<T: DeserializeOwned>(&self) -> io::Result<T> {
        let invalid = |why: String| io::Error::new(io::ErrorKind::InvalidData, why);
        match self {
            // serde's own words would quote the message, which may hold a secret.
            Self::Json(body) => serde_json::from_slice(body).map_err(|_| invalid("an unknown message".to_owned())),
            Self::Bytes(_) => Err(invalid("bytes in place of a message".to_owned())),
        }
    }
}

pub(crate) fn message(message: &impl Serialize) -> Vec<u8> {
    frame(JSON, &serde_json::to_vec(message).unwrap_or_default())
}

/// A result that no frame holds, such as a long history in many colours, becomes an error that says so.
pub(crate) fn answer<T: Serialize>(result: Result<T, Error>) -> Vec<u8> {
    let body = serde_json::to_vec(&result.map_or_else(Answer::Error, Answer::Result)).unwrap_or_default();
    if body.len() <= MAX_REPLY_BYTES {
        return frame(JSON, &body);
    }
    let error = Error::new(ErrorKind::Protocol, "the holder's answer is over the limit of 16 MiB");
    message(&Answer::<T>::Error(error.with_hint("read the screen without its scrollback, or without styles")))
}

pub(crate) fn bytes(bytes: &[u8]) -> Vec<u8> {
    frame(BYTES, bytes)
}

fn frame(kind: u8, body: &[u8]) -> Vec<u8> {
    [&[kind][..], &u32::try_from(body.len()).unwrap_or(u32::MAX).to_be_bytes(), body].concat()
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Call<R> {
    pub(crate) protocol: u32,
    /// The process that is meant. Any other answers `gone`, and does nothing. Only `describe` may leave it out.
    pub(crate) holder: Option<ProcessId>,
    pub(crate) request: R,
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "do", rename_all = "snake_case")]
pub(crate) enum Request {
    /// Gives a [`Description`].
    Describe,
    /// Gives a delivery.
    Send {
        input: Input,
    },
    /// Gives the text, with SGR sequences if `styles`. It has at least the last `lines` that there are.
    Read {
        lines: Option<usize>,
        styles: bool,
    },
    /// Gives whether the scrollback has lost a row.
    HasDropped,
    /// Gives a position.
    Position,
    /// Gives the text of the main screen, and of this many rows above it.
    Rows {
        above: usize,
    },
    Notify {
        text: String,
    },
    /// Appends the output from now on to this file.
    Log {
        file: std::path::PathBuf,
    },
    /// With `viewer`, only if no other has attached since that one.
    Close {
        viewer: Option<u64>,
    },
    /// Gives the viewer's number.
    Attach(Viewer),
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Answer<T> {
    Result(T),
    Error(Error),
}

impl<T> Answer<T> {
    pub(crate) fn into_result(self) -> Result<T, Error> {
        match self {
            Self::Result(result) => Ok(result),
            Self::Error(error) => Err(error),
        }
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Description {
    pub(crate) holder: ProcessId,
    pub(crate) title: String,
    /// The tab's first process, once it runs.
    pub(crate) program: Option<u32>,
    pub(crate) has_viewer: bool,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Viewer {
    pub(crate) size: Size,
    /// The device number of its terminal.
    pub(crate) terminal: u64,
    /// The variables of its terminal app.
    pub(crate) app: Variables,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Size {
    pub(crate) rows: u16,
    pub(crate) columns: u16,
}

impl Size {
    /// That of a tab that nobody has viewed.
    pub(crate) const DETACHED: Self = Self { rows: 40, columns: 120 };

    /// A terminal that does not know its size says 0, and xterm on a busy desktop can say 1 by 1 and leave it at that.
    /// Each cell takes memory, so there is a limit.
    pub(crate) fn usable(self) -> Self {
        if self.rows == 0 || self.columns == 0 || (self.rows, self.columns) == (1, 1) {
            return Self::DETACHED;
        }
        Self { rows: self.rows.clamp(2, 500), columns: self.columns.clamp(2, 1000) }
    }

    pub(crate) fn cells(self) -> (NonZeroU16, NonZeroU16) {
        [self.rows, self.columns].map(|count| NonZeroU16::new(count).unwrap_or(NonZeroU16::MIN)).into()
    }
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub(crate) enum Event {
    /// From the viewer.
    Resized(Size),
    /// Output was skipped. The viewer undoes the program's modes, and a snapshot follows.
    Skipped,
    /// A newer viewer has the tab.
    Replaced,
    /// The program has ended, or the tab was closed.
    Ended,
}

/// What a new holder reads from its stdin.
#[derive(Serialize, Deserialize)]
pub(crate) struct Order {
    /// The program that a window runs.
    pub(crate) viewer_program: String,
    /// The commands that may open a window, in the order in which to try them.
    pub(crate) launchers: Vec<Vec<String>>,
    pub(crate) window_wait_ms: u64,
    pub(crate) title: String,
    pub(crate) cwd: std::path::PathBuf,
    pub(crate) command: Vec<String>,
}

/// What it answers on its stdout, once the program runs.
#[derive(Serialize, Deserialize)]
pub(crate) struct Started {
    pub(crate) holder: ProcessId,
    pub(crate) has_viewer: bool,
    /// What went wrong with the window, if one was tried.
    pub(crate) why_no_window: Option<String>,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_terminal_of_one_cell_has_no_true_size() {
        let usable = |rows, columns| Size { rows, columns }.usable();
        assert_eq!([usable(1, 1), usable(0, 80)], [Size::DETACHED; 2]);
        assert_eq!(usable(1, 80), Size { rows: 2, columns: 80 });
    }

    #[tokio::test]
    async fn a_result_that_no_frame_holds_is_an_error_that_says_so() {
        let sent = answer(Ok("\x1b".repeat(MAX_REPLY_BYTES / 6)));
        let received: Answer<String> = Frame::read(&mut sent.as_slice()).await.unwrap().message().unwrap();
        assert!(received.into_result().unwrap_err().message().contains("over the limit"));
    }
}

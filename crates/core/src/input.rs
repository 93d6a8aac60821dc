//! What can be sent to a tab, validated once for every backend.

use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::{Error, Result};

/// The most text that one send carries: 1 MiB.
pub const MAX_TEXT_BYTES: usize = 1 << 20;

/// One paste or one key.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, derive_more::From)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(untagged)]
pub enum Input {
    /// One paste.
    Text {
        /// What is pasted.
        text: Text,
        /// Whether one Enter follows it.
        submit: bool,
    },
    /// One key press.
    #[from]
    Key {
        /// The key.
        key: Key,
    },
}

impl Input {
    /// One paste, then one Enter.
    pub fn line(text: impl Into<String>) -> Result<Self> {
        Ok(Self::Text { text: Text::try_from(text.into())?, submit: true })
    }

    /// One paste, and no Enter.
    pub fn paste(text: impl Into<String>) -> Result<Self> {
        Ok(Self::Text { text: Text::try_from(text.into())?, submit: false })
    }

    /// The text to paste, which is empty for a key, and the key to press after it.
    pub fn parts(&self) -> (&str, Option<Key>) {
        match self {
            Self::Text { text, submit } => (text.as_str(), submit.then_some(Key::Enter)),
            Self::Key { key } => ("", Some(*key)),
        }
    }

    /// What the tab's program must receive, for a backend whose host takes raw bytes.
    ///
    /// With `paste_markers`, text is wrapped in `ESC[200~` and `ESC[201~`. Enter comes after them.
    pub fn bytes(&self, paste_markers: bool) -> Vec<u8> {
        let (start, end) = if paste_markers { ("\x1b[200~", "\x1b[201~") } else { ("", "") };
        match self {
            Self::Text { text, submit } => [start, text.as_str(), end, if *submit { "\r" } else { "" }].concat().into(),
            Self::Key { key } => key.bytes(),
        }
    }
}

/// Text that is safe to paste: not empty, at most 1 MiB, and with no control character but
/// newline and tab. An escape could end the paste early and have the rest read as keys.
// Its debug form is its length alone, because text may be a secret.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize, derive_more::Debug)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(try_from = "String")]
#[debug("Text({} bytes)", _0.len())]
pub struct Text(String);

impl Text {
    /// The text.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl TryFrom<String> for Text {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        if text.is_empty() {
            return Err(Error::invalid("the text is empty", "to press Enter alone, send the key `enter`"));
        }
        if text.len() > MAX_TEXT_BYTES {
            let hint = "write it to a file and send the file's path";
            return Err(Error::invalid("the text is over the limit of 1 MiB", hint));
        }
        if let Some((at, control)) = text.char_indices().find(|(_, c)| c.is_control() && !matches!(c, '\n' | '\t')) {
            let line = text[..at].matches('\n').count() + 1;
            let message = format!("line {line} of the text holds the control character U+{:04X}", u32::from(control));
            return Err(Error::invalid(message, "remove it, or send it as a key; only newline and tab may be pasted"));
        }
        Ok(Self(text))
    }
}

/// A key. Its string form is its name, such as `shift+tab` or `ctrl+c`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, derive_more::Display)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(try_from = "String", into = "String")]
#[non_exhaustive]
#[display(rename_all = "lowercase")]
pub enum Key {
    /// `enter`
    Enter,
    /// `escape`
    Escape,
    /// `tab`
    Tab,
    /// `shift+tab`
    #[display("shift+tab")]
    ShiftTab,
    /// `backspace`
    Backspace,
    /// `up`
    Up,
    /// `down`
    Down,
    /// `left`
    Left,
    /// `right`
    Right,
    /// `ctrl+<letter>`
    #[display("ctrl+{}", _0.as_char())]
    Ctrl(Letter),
}

/// A letter from `a` to `z`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Letter(u8);

impl Letter {
    /// The letter, in lower case.
    pub fn as_char(self) -> char {
        self.0.into()
    }
}

const NAMED_KEYS: [Key; 9] =
    [Key::Enter, Key::Escape, Key::Tab, Key::ShiftTab, Key::Backspace, Key::Up, Key::Down, Key::Left, Key::Right];

impl Key {
    /// What a terminal sends for this key in its default modes.
    pub fn bytes(self) -> Vec<u8> {
        match self {
            Self::Enter => b"\r".into(),
            Self::Escape => b"\x1b".into(),
            Self::Tab => b"\t".into(),
            Self::ShiftTab => b"\x1b[Z".into(),
            Self::Backspace => b"\x7f".into(),
            Self::Up => b"\x1b[A".into(),
            Self::Down => b"\x1b[B".into(),
            Self::Right => b"\x1b[C".into(),
            Self::Left => b"\x1b[D".into(),
            Self::Ctrl(Letter(letter)) => vec![letter & 0x1f],
        }
    }
}

impl FromStr for Key {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let name = text.to_ascii_lowercase();
        if let Some(&[letter @ b'a'..=b'z']) = name.strip_prefix("ctrl+").map(str::as_bytes) {
            return Ok(Self::Ctrl(Letter(letter)));
        }
        NAMED_KEYS.into_iter().find(|key| key.to_string() == name).ok_or_else(|| {
            let names = NAMED_KEYS.map(|key| key.to_string()).join(", ");
            Error::invalid(format!("unknown key {text:?}"), format!("use one of {names}, or ctrl+<letter>"))
        })
    }
}

impl TryFrom<String> for Key {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        text.parse()
    }
}

impl From<Key> for String {
    fn from(key: Key) -> Self {
        key.to_string()
    }
}

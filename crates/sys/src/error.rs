//! The one error type.

use std::any::Any;
use std::fmt;
use std::io;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

/// A result with [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A host's words are kept for people to read, and a flood of them helps nobody.
const MAX_HOST_WORDS: usize = 2000;

/// What went wrong, for programs to match on. The list may grow.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, derive_more::Display)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
#[display(rename_all = "snake_case")]
pub enum ErrorKind {
    /// The host is not installed, not running or cannot be reached.
    Unavailable,
    /// The host or a sandbox refused access.
    Denied,
    /// The tab no longer exists, or its id now names another.
    Gone,
    /// The backend does not claim this.
    Unsupported,
    /// The caller's input is wrong.
    InvalidInput,
    /// Something else holds, or has already made, what was asked for.
    Conflict,
    /// It would not be safe now, so nothing was done.
    Refused,
    /// A deadline passed.
    Timeout,
    /// A file or process operation failed.
    Io,
    /// The host's answer was not understood.
    #[serde(other)]
    Protocol,
}

/// A failure: its kind, where it happened, the host's own words and the remedy.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(transparent)]
pub struct Error(Box<Details>);

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
struct Details {
    kind: ErrorKind,
    message: String,
    #[serde(default)]
    hint: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    backend: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    operation: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    host_words: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    screen: Option<String>,
    #[serde(default)]
    retry_safe: bool,
    #[serde(default)]
    may_have_arrived: bool,
    /// The message says that the input was sent, so no doubt is added to it.
    #[serde(skip)]
    was_sent: bool,
    #[serde(skip)]
    carried: Carried,
}

/// The error below ours, and a crate's own particulars. The message says what they say, so they are not compared.
#[derive(Debug, Clone, Default)]
struct Carried {
    cause: Option<Arc<dyn std::error::Error + Send + Sync>>,
    detail: Option<Arc<dyn Any + Send + Sync>>,
}

impl PartialEq for Carried {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for Carried {}

impl Error {
    /// An error that names its cause.
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self(Box::new(Details {
            kind,
            message: message.into(),
            hint: None,
            backend: None,
            operation: None,
            host_words: None,
            screen: None,
            retry_safe: false,
            may_have_arrived: false,
            was_sent: false,
            carried: Carried::default(),
        }))
    }

    /// Wrong input, with its remedy.
    pub fn invalid(message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self::new(ErrorKind::InvalidInput, message).with_hint(hint)
    }

    /// The backend does not do `what`.
    pub fn unsupported(what: &str) -> Self {
        Self::new(ErrorKind::Unsupported, format!("this backend does not support {what}"))
    }

    /// The tab that a handle named is no more.
    pub fn gone() -> Self {
        Self::new(ErrorKind::Gone, "the tab is gone").with_hint("open a new tab; the handle of a closed one is stale")
    }

    /// A failed attempt to `action`, such as "write /a/b".
    pub fn io(action: impl fmt::Display, error: &io::Error) -> Self {
        let (kind, hint) = match error.kind() {
            io::ErrorKind::PermissionDenied | io::ErrorKind::ReadOnlyFilesystem => {
                (ErrorKind::Denied, "check the permissions, or run this outside the sandbox")
            }
            io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => {
                (ErrorKind::Io, "free some space on that disk, then try again")
            }
            _ => (ErrorKind::Io, "check that path, then try again"),
        };
        let in_words = || io::Error::new(error.kind(), error.to_string());
        let copy = error.raw_os_error().map_or_else(in_words, io::Error::from_raw_os_error);
        Self::new(kind, format!("cannot {action}: {error}")).with_hint(hint).caused_by(copy)
    }

    /// Keeps the error that led to this one, for [`source`](std::error::Error::source).
    #[must_use]
    pub fn caused_by(mut self, cause: impl std::error::Error + Send + Sync + 'static) -> Self {
        self.0.carried.cause = Some(Arc::new(cause));
        self
    }

    /// Attaches a value that [`detail`](Self::detail) gives back. It is not part of the error's JSON.
    #[must_use]
    pub fn with_detail(mut self, detail: impl Any + Send + Sync) -> Self {
        self.0.carried.detail = Some(Arc::new(detail));
        self
    }

    /// The attached value, if it is a `T`.
    pub fn detail<T: Any>(&self) -> Option<&T> {
        self.0.carried.detail.as_deref()?.downcast_ref()
    }

    /// Passes every text in it through `change`, as to hide credentials.
    #[must_use]
    pub fn map_text(mut self, change: impl Fn(&str) -> String) -> Self {
        let Details { message, hint, host_words, screen, .. } = &mut *self.0;
        [hint, host_words, screen].into_iter().flatten().chain([message]).for_each(|text| *text = change(text));
        self
    }

    /// Adds the remedy.
    #[must_use]
    pub fn with_hint(mut self, hint: impl Into<String>) -> Self {
        self.0.hint = Some(hint.into());
        self
    }

    /// Adds what the host said. Control characters are dropped, and long text is cut with an ellipsis.
    #[must_use]
    pub fn with_host_words(mut self, words: impl AsRef<str>) -> Self {
        let mut printable = words.as_ref().trim().chars().filter(|c| !c.is_control() || *c == '\n');
        let mut kept: String = printable.by_ref().take(MAX_HOST_WORDS).collect();
        kept.extend(printable.next().map(|_| '…'));
        self.0.host_words = (!kept.is_empty()).then_some(kept);
        self
    }

    /// Adds the last screen of the tab that failed.
    #[must_use]
    pub fn with_screen(mut self, screen: impl Into<String>) -> Self {
        self.0.screen = Some(screen.into()).filter(|text| !text.trim().is_empty());
        self
    }

    /// Names the backend and operation, unless they are named already.
    #[must_use]
    pub fn during(mut self, backend: &str, operation: &str) -> Self {
        self.0.backend.get_or_insert_with(|| backend.to_owned());
        self.0.operation.get_or_insert_with(|| operation.to_owned());
        self
    }

    /// Marks that trying again is safe and may help.
    #[must_use]
    pub fn retryable(mut self) -> Self {
        self.0.retry_safe = true;
        self
    }

    /// Marks that some or all of the input may have reached the tab.
    #[must_use]
    pub fn possibly_delivered(mut self) -> Self {
        self.0.may_have_arrived = true;
        self
    }

    /// Marks, and says, that this went wrong after the host had taken the input.
    #[must_use]
    pub fn after_sending(mut self) -> Self {
        self.0.message = format!("the input was sent, but {}", self.0.message);
        self.0.was_sent = true;
        self.possibly_delivered()
    }

    /// What went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The cause, without the host's words.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The remedy.
    pub fn hint(&self) -> Option<&str> {
        self.0.hint.as_deref()
    }

    /// The whole error and its remedy in one sentence, for a report.
    pub fn with_remedy(&self) -> String {
        self.hint().map_or_else(|| self.to_string(), |hint| format!("{self}; {hint}"))
    }

    /// The backend that failed.
    pub fn backend(&self) -> Option<&str> {
        self.0.backend.as_deref()
    }

    /// The operation that failed.
    pub fn operation(&self) -> Option<&str> {
        self.0.operation.as_deref()
    }

    /// What the host said.
    pub fn host_words(&self) -> Option<&str> {
        self.0.host_words.as_deref()
    }

    /// The last screen of the tab that failed.
    pub fn screen(&self) -> Option<&str> {
        self.0.screen.as_deref()
    }

    /// Whether trying again is safe and may help. Never true when input may have arrived.
    pub fn is_retry_safe(&self) -> bool {
        self.0.retry_safe && !self.0.may_have_arrived
    }

    /// Whether some or all of the input may have reached the tab.
    pub fn may_have_arrived(&self) -> bool {
        self.0.may_have_arrived
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let (Some(backend), Some(operation)) = (self.backend(), self.operation()) {
            write!(f, "{backend} {operation}: ")?;
        }
        f.write_str(self.message())?;
        self.host_words().map_or(Ok(()), |words| write!(f, " ({words})"))?;
        if self.may_have_arrived() && !self.0.was_sent {
            f.write_str("; the input may have arrived, so read the screen before sending it again")?;
        }
        Ok(())
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        self.0.carried.cause.as_deref().map(|cause| cause as _)
    }
}

/// `None` in place of the error for a tab that is gone.
pub fn unless_gone<T>(result: Result<T>) -> Result<Option<T>> {
    result.map(Some).or_else(|error| if error.kind() == ErrorKind::Gone { Ok(None) } else { Err(error) })
}

#[cfg(test)]
mod tests {
    use std::error::Error as _;

    use super::*;

    #[test]
    fn a_failure_of_the_system_keeps_its_kind_and_its_source() {
        let error = Error::io("read x", &io::Error::from_raw_os_error(nix::libc::EACCES)).with_detail(7_u8).clone();
        let source = error.source().unwrap().downcast_ref::<io::Error>().unwrap();
        assert_eq!((error.kind(), source.raw_os_error()), (ErrorKind::Denied, Some(nix::libc::EACCES)));
        assert_eq!((error.detail::<u8>(), error.detail::<u16>()), (Some(&7), None));
    }
}

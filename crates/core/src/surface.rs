//! Handles: names for tabs that still work from another process later.

use std::fmt;
use std::str::FromStr;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use serde::{Deserialize, Serialize};

use crate::{Error, Result};

const PREFIX: &str = "hd1.";
const MAX_HANDLE_BYTES: usize = 8192;

/// Which server of a host, in the backend's own terms, such as a socket's path. Never a secret.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize, derive_more::Display)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(transparent)]
pub struct ServerId(String);

impl ServerId {
    /// Names a server.
    pub fn new(id: impl Into<String>) -> Self {
        Self(id.into())
    }

    /// The name as it was given.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

/// A handle to one terminal. Two handles are equal exactly when they name the same terminal.
///
/// Its string form, `hd1.<backend>.<payload>`, is one shell-safe word. Anyone can write one, so a
/// backend checks the shape of every part before it passes that part to its host.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(try_from = "String", into = "String")]
pub struct Surface {
    backend: String,
    server: ServerId,
    id: String,
    proof: String,
}

impl Surface {
    /// A handle from the host's `id` and the `proof` that shows the id was not reused, such as a
    /// tag on the tab or its root process. The proof may be empty if the host never reuses ids.
    pub fn new(backend: impl Into<String>, server: ServerId, id: impl Into<String>, proof: impl Into<String>) -> Self {
        Self { backend: backend.into(), server, id: id.into(), proof: proof.into() }
    }

    /// The name of the backend that made this handle.
    pub fn backend(&self) -> &str {
        &self.backend
    }

    /// The server that holds the tab.
    pub fn server(&self) -> &ServerId {
        &self.server
    }

    /// The host's own id for the tab.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// Refuses a handle of any other backend or server.
    pub fn require_server(&self, backend: &str, server: &ServerId) -> Result<()> {
        let hint = "connect to the server that the handle names";
        let is_ours = self.backend == backend && self.server == *server;
        if is_ours { Ok(()) } else { Err(Error::invalid("the handle belongs to another server", hint)) }
    }

    /// What shows that the id still names the same terminal.
    pub fn proof(&self) -> &str {
        &self.proof
    }
}

/// Whether `text` is meant as a handle of any version, rather than as a tab's name.
pub(crate) fn looks_like_handle(text: &str) -> bool {
    let version = text.strip_prefix("hd").and_then(|rest| rest.split_once('.'));
    version.is_some_and(|(digits, _)| digits.parse::<u32>().is_ok())
}

pub(crate) fn is_backend_name(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_lowercase())
        && name.len() <= 64
        && name.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'_'))
}

impl fmt::Display for Surface {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts = serde_json::to_vec(&[self.server.as_str(), &self.id, &self.proof]).map_err(|_| fmt::Error)?;
        write!(f, "{PREFIX}{}.{}", self.backend, URL_SAFE_NO_PAD.encode(parts))
    }
}

impl FromStr for Surface {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let hint = "pass the whole word that `open`, `list` or `resolve` printed";
        let malformed = |why: &str| Error::invalid(format!("malformed handle: {why}"), hint);
        if text.len() > MAX_HANDLE_BYTES {
            return Err(malformed(&format!("it is longer than {MAX_HANDLE_BYTES} bytes")));
        }
        let parts = text.trim().strip_prefix(PREFIX).and_then(|rest| rest.split_once('.'));
        let parts = parts.filter(|(backend, _)| is_backend_name(backend));
        let (backend, payload) = parts.ok_or_else(|| malformed("it is not of the form hd1.<backend>.<payload>"))?;
        let parts = URL_SAFE_NO_PAD.decode(payload).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok());
        let [server, id, proof]: [String; 3] = parts.ok_or_else(|| malformed("its payload is cut short or changed"))?;
        // Several hosts read an empty id as the focused tab.
        if id.is_empty() || [&server, &id, &proof].iter().any(|part| part.contains(char::is_control)) {
            return Err(malformed("it names no tab"));
        }
        Ok(Self::new(backend, ServerId::new(server), id, proof))
    }
}

impl TryFrom<String> for Surface {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        text.parse()
    }
}

impl From<Surface> for String {
    fn from(surface: Surface) -> Self {
        surface.to_string()
    }
}

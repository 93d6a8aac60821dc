//! Where the server listens, and the secrets that it wants.

use std::path::{Path, PathBuf};
use std::{fs, io};

use handover_display_core::{Context, Error, ErrorKind, Result};
use nix::sys::signal::kill;
use nix::unistd::Pid;
use serde::Deserialize;
use sha2::{Digest, Sha256};

const PORT: Setting = Setting { variable: "PMUX_PORT", file: "port" };
const TOKEN: Setting = Setting { variable: "PMUX_TOKEN", file: "cli-token" };

/// A variable, which falls back to a file under `~/.purplemux`.
struct Setting {
    variable: &'static str,
    file: &'static str,
}

impl Setting {
    fn read<T>(&self, context: &Context, expected: &str, parse: impl Fn(&str) -> Option<T>) -> Result<T> {
        let text = match context.var(self.variable) {
            Some(text) => text.to_owned(),
            None => self.read_file(context)?,
        };
        // The value is never shown: it may be the token, in the wrong place.
        parse(text.trim()).ok_or_else(|| {
            let remedy = if context.var(self.variable).is_some() {
                format!("unset it, and ~/.purplemux/{} is used", self.file)
            } else {
                "delete that file and restart purplemux, which writes it again".to_owned()
            };
            Error::invalid(format!("{} does not hold {expected}", self.source(context)), remedy)
        })
    }

    fn read_file(&self, context: &Context) -> Result<String> {
        let missing = || {
            let message = format!("{} is not set, and there is no ~/.purplemux/{}", self.variable, self.file);
            Error::new(ErrorKind::Unavailable, message).with_hint("start purplemux, or set PMUX_PORT and PMUX_TOKEN")
        };
        let path = servers_file(context, self.file).ok_or_else(missing)?;
        match fs::read(&path) {
            Ok(bytes) => Ok(String::from_utf8_lossy(&bytes).into_owned()),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Err(missing()),
            Err(error) => Err(Error::io(format_args!("read {}", path.display()), &error)),
        }
    }

    fn source(&self, context: &Context) -> String {
        context.var(self.variable).map_or_else(|| format!("~/.purplemux/{}", self.file), |_| self.variable.to_owned())
    }
}

fn servers_file(context: &Context, name: &str) -> Option<PathBuf> {
    Some(context.home()?.join(".purplemux").join(name))
}

/// Whether the caller's variables name a server in full.
pub(crate) fn are_in_variables(context: &Context) -> bool {
    context.var(PORT.variable).and(context.var(TOKEN.variable)).is_some()
}

/// Has no `Debug`, because it holds the token.
pub(crate) struct Settings {
    pub(crate) context: Context,
    token: String,
}

impl Settings {
    pub(crate) fn load(context: &Context) -> Result<Self> {
        read_port(context)?;
        let token = TOKEN.read(context, "a token (one word of ASCII)", |text| {
            (!text.is_empty() && text.bytes().all(|byte| byte.is_ascii_graphic())).then(|| text.to_owned())
        })?;
        Ok(Self { context: context.clone(), token })
    }

    /// Read afresh each time: tabs outlive a restart, and the server may come back on another port.
    pub(crate) fn port(&self) -> Result<u16> {
        read_port(&self.context)
    }

    /// A crash leaves the port file behind, and any program may then take that port.
    pub(crate) fn port_may_be_stale(&self) -> bool {
        let lock = || servers_file(&self.context, "pmux.lock");
        self.context.var(PORT.variable).is_none() && !lock().is_some_and(|path| is_held(&path))
    }

    pub(crate) fn port_source(&self) -> String {
        PORT.source(&self.context)
    }

    pub(crate) fn token(&self) -> &str {
        &self.token
    }

    pub(crate) fn token_source(&self) -> String {
        TOKEN.source(&self.context)
    }

    pub(crate) fn password(&self) -> Option<&str> {
        self.context.var("PMUX_PASSWORD")
    }

    /// A name for `subject` on this server. Without the token, which is random, it reveals neither.
    pub(crate) fn fingerprint(&self, subject: &str) -> String {
        let digest = Sha256::new().chain_update(&self.token).chain_update([0]).chain_update(subject).finalize();
        digest.iter().take(8).map(|byte| format!("{byte:02x}")).collect()
    }

    /// For text from the server, which may quote the request.
    pub(crate) fn without_secrets(&self, text: &str) -> String {
        let secrets = std::iter::once(self.token()).chain(self.password());
        secrets.fold(text.to_owned(), |text, secret| text.replace(secret, "[secret]"))
    }
}

fn read_port(context: &Context) -> Result<u16> {
    PORT.read(context, "a port number from 1 to 65535", |text| text.parse().ok().filter(|port| *port != 0))
}

fn is_held(lock_file: &Path) -> bool {
    #[derive(Deserialize)]
    struct Lock {
        pid: i32,
    }
    let lock = fs::read(lock_file).ok().and_then(|bytes| serde_json::from_slice::<Lock>(&bytes).ok());
    lock.is_some_and(|lock| lock.pid > 0 && kill(Pid::from_raw(lock.pid), None).is_ok())
}

//! Logging in, which only the WebSockets need.
//!
//! Sixteen failed logins in 15 minutes lock everyone out, the user's browser included. So a password
//! that has failed is remembered for every process, by an empty file named after its fingerprint.

use std::fs::{self, File};
use std::time::Duration;

use handover_display_core::{Error, ErrorKind, Result};
use reqwest::Method;
use serde_json::json;

use crate::client::Client;
use crate::locks::{Locks, state_folder};

/// Well past the server's own 15 minutes. Not for ever, as the user may yet set this very password.
const MEMORY: Duration = Duration::from_secs(60 * 60);

/// The value of a `Cookie` header that the WebSockets accept.
pub(crate) async fn log_in(client: &Client) -> Result<String> {
    let password = client.settings.password().unwrap_or_default();
    let marker =
        state_folder(client.context())?.join(format!("failed-login-{}", client.settings.fingerprint(password)));
    let denied = |message| {
        let hint = format!("correct PMUX_PASSWORD; to try the same one within the hour, delete {}", marker.display());
        Error::new(ErrorKind::Denied, message).with_hint(hint)
    };
    let _turn = Locks::default().take(client.context(), "login").await?;
    let failed_at = fs::metadata(&marker).and_then(|marker| marker.modified());
    if failed_at.is_ok_and(|time| time.elapsed().unwrap_or_default() < MEMORY) {
        return Err(denied("a login with PMUX_PASSWORD has failed before, and is not tried again"));
    }
    client.identify().await?;

    // Written first, so that an attempt counts as failed even if this process dies during it.
    File::create(&marker).map_err(handover_sys::files::failed("write", &marker))?;
    let forget = || drop(fs::remove_file(&marker));
    let attempt = client.request(Method::POST, "/api/auth/login", Some(json!({ "password": password }))).await;
    let reply = attempt.inspect_err(|failure| {
        if !failure.may_have_acted {
            forget();
        }
    })?;
    match reply.status.as_u16() {
        200..=299 => {
            forget();
            Ok(reply.cookies.join("; "))
        }
        401 | 403 | 429 => {
            let error = reply.quoted_in(denied("purplemux refuses the login with PMUX_PASSWORD"));
            tracing::warn!("purplemux refuses the login with PMUX_PASSWORD, so its tabs are only polled");
            Err(error)
        }
        _ => Err(reply.failure().into()),
    }
}

//! One kept-alive HTTP client for loopback, and what its failures mean.

use std::error::Error as _;
use std::io;
use std::time::Duration;

use handover_display_core::{Context, Error, ErrorKind, MAX_REPLY_BYTES, Result};
use reqwest::header::{HeaderValue, SET_COOKIE};
use reqwest::{Method, RequestBuilder, StatusCode};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::NAME;
use crate::settings::Settings;

/// Node drops a connection after 5 idle seconds, and input that met that moment could not be resent.
const IDLE_CONNECTION_LIFE: Duration = Duration::from_secs(3);
/// Enough of a body that is not JSON, such as a web page, to recognise it.
const PLAIN_BODY_CHARS: usize = 200;
const CHECK_VERSION: &str = "see purplemux's log; this backend is written for the API of purplemux 0.3.2";

pub(crate) struct Client {
    http: reqwest::Client,
    pub(crate) settings: Settings,
}

/// A request that got no usable answer.
#[derive(derive_more::Into)]
pub(crate) struct Failure {
    #[into]
    error: Error,
    pub(crate) may_have_acted: bool,
}

/// An error from before the request was sent.
impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self { error, may_have_acted: false }
    }
}

pub(crate) struct Reply<'a> {
    settings: &'a Settings,
    pub(crate) status: StatusCode,
    /// The `name=value` of each cookie that it sets.
    pub(crate) cookies: Vec<String>,
    body: Vec<u8>,
}

impl Client {
    pub(crate) fn new(context: &Context) -> Result<Self> {
        let settings = Settings::load(context)?;
        let http = reqwest::Client::builder()
            .no_proxy()
            .redirect(reqwest::redirect::Policy::none())
            .retry(reqwest::retry::never())
            .pool_idle_timeout(IDLE_CONNECTION_LIFE)
            .build()
            .map_err(|error| Error::new(ErrorKind::Io, format!("cannot set up HTTP: {error}")))?;
        Ok(Self { http, settings })
    }

    pub(crate) fn context(&self) -> &Context {
        &self.settings.context
    }

    /// The port, once what listens there has called itself purplemux. No secret is sent to find out.
    pub(crate) async fn identify(&self) -> Result<u16> {
        let port = self.settings.port()?;
        let reply = self.exchange(port, self.http.get(url(port, "/api/health"))).await?;
        if reply.status == StatusCode::FORBIDDEN {
            let hint = "if that is purplemux, allow localhost in its network access setting or its HOST variable";
            let error = Error::new(ErrorKind::Denied, format!("the server on port {port} refuses this address"));
            return Err(reply.quoted_in(error).with_hint(hint));
        }
        if reply.json::<Value>().is_ok_and(|health| health["app"] == NAME) {
            return Ok(port);
        }
        let source = self.settings.port_source();
        let error = Error::new(ErrorKind::Unavailable, format!("what answers on port {port} is not purplemux"));
        Err(reply.quoted_in(error).with_hint(format!("{source} is stale or wrong: start purplemux, or correct it")))
    }

    /// Sends one request with the token. `path` holds no text but checked ids.
    pub(crate) async fn request(&self, method: Method, path: &str, body: Option<Value>) -> Result<Reply<'_>, Failure> {
        let port = if self.settings.port_may_be_stale() { self.identify().await? } else { self.settings.port()? };
        let is_read = method == Method::GET;
        let mut request = self.http.request(method, url(port, path));
        request = request.header("x-pmux-token", secret_header(self.settings.token())?);
        if let Some(body) = body {
            request = request.json(&body);
        }
        self.exchange(port, request).await.map_err(|failure| match failure.error.kind() {
            ErrorKind::Unavailable | ErrorKind::Timeout if is_read || !failure.may_have_acted => {
                Failure { error: failure.error.retryable(), ..failure }
            }
            _ => failure,
        })
    }

    pub(crate) async fn get<T: DeserializeOwned>(&self, path: &str) -> Result<T> {
        Ok(self.request(Method::GET, path, None).await?.json()?)
    }

    pub(crate) async fn post<T: DeserializeOwned>(&self, path: &str, body: Value) -> Result<T, Failure> {
        self.request(Method::POST, path, Some(body)).await?.json()
    }

    async fn exchange(&self, port: u16, request: RequestBuilder) -> Result<Reply<'_>, Failure> {
        let unusable = |error| Failure { error, may_have_acted: true };
        let receive = async {
            let mut response = request.send().await.map_err(|error| self.broken(port, &error))?;
            let set_cookies = response.headers().get_all(SET_COOKIE).iter();
            let cookies = set_cookies.filter_map(|value| Some(value.to_str().ok()?.split(';').next()?.to_owned()));
            let (status, cookies) = (response.status(), cookies.collect());
            let mut body = Vec::new();
            while let Some(chunk) = response.chunk().await.map_err(|error| self.broken(port, &error))? {
                if body.len() + chunk.len() > MAX_REPLY_BYTES {
                    let error = Error::new(ErrorKind::Protocol, "purplemux's reply is over the limit of 16 MiB");
                    return Err(unusable(error.with_hint(CHECK_VERSION)));
                }
                body.extend_from_slice(&chunk);
            }
            Ok(Reply { settings: &self.settings, status, cookies, body })
        };
        let deadline = self.context().call_timeout();
        tokio::time::timeout(deadline, receive).await.unwrap_or_else(|_| {
            let error = Error::new(ErrorKind::Timeout, format!("port {port} gave no answer within {deadline:?}"));
            Err(unusable(error.with_hint("purplemux may be hung: restart it, which its tabs survive")))
        })
    }

    fn broken(&self, port: u16, error: &reqwest::Error) -> Failure {
        let causes = || std::iter::successors(error.source(), |cause| (*cause).source());
        let os_error = causes().find_map(|cause| cause.downcast_ref::<io::Error>()).map(io::Error::kind);
        let source = self.settings.port_source();
        let meaning = if os_error == Some(io::ErrorKind::PermissionDenied) {
            Error::new(ErrorKind::Denied, format!("this process may not connect to purplemux on port {port}"))
                .with_hint("a sandbox is blocking loopback connections: run this command outside it")
        } else if error.is_connect() {
            Error::new(ErrorKind::Unavailable, format!("nothing answers on port {port}, which {source} names"))
                .with_hint(format!("start purplemux; if it is running, {source} is stale"))
        } else {
            Error::new(ErrorKind::Unavailable, format!("the connection to port {port} broke before a whole answer"))
                .with_hint("purplemux may be restarting, which its tabs survive")
        };
        let words = causes().last().map(ToString::to_string).unwrap_or_default();
        Failure { error: meaning.with_host_words(words), may_have_acted: !error.is_connect() }
    }
}

impl Reply<'_> {
    /// The body of any 2xx reply. Other replies are judged by status, as messages differ between versions.
    pub(crate) fn json<T: DeserializeOwned>(&self) -> Result<T, Failure> {
        if !self.status.is_success() {
            return Err(self.failure());
        }
        serde_json::from_slice(&self.body).map_err(|_| self.not_understood())
    }

    pub(crate) fn not_understood(&self) -> Failure {
        let error = Error::new(ErrorKind::Protocol, "purplemux's reply is not what its route should give");
        Failure { error: self.quoted_in(error).with_hint(CHECK_VERSION), may_have_acted: true }
    }

    pub(crate) fn failure(&self) -> Failure {
        let status = self.status.as_u16();
        let error = |kind, message: &str| Error::new(kind, format!("purplemux {message} (HTTP {status})"));
        let meaning = match status {
            401 | 403 => error(ErrorKind::Denied, &format!("refuses the token in {}", self.settings.token_source()))
                .with_hint(
                    "use the token in ~/.purplemux/cli-token of the account that runs purplemux: \
                     correct PMUX_TOKEN, or unset it",
                ),
            // A route that is missing gives a web page, and says nothing about the tab.
            404 if self.message().is_some() => Error::gone(),
            404 | 405 => error(ErrorKind::Protocol, "lacks a route that this needs").with_hint(CHECK_VERSION),
            400 | 413 => error(ErrorKind::InvalidInput, "rejects the request").with_hint(CHECK_VERSION),
            409 | 429 => error(ErrorKind::Refused, "will not do that now").with_hint("look at the tab in purplemux"),
            502..=504 => error(ErrorKind::Unavailable, "is not ready").with_hint("wait for it to start, or restart it"),
            300..=399 => error(ErrorKind::Protocol, "answers with a redirect, which is never followed")
                .with_hint("use purplemux's own port, and not that of a proxy"),
            _ => error(ErrorKind::Protocol, "failed").with_hint(CHECK_VERSION),
        };
        Failure { error: self.quoted_in(meaning), may_have_acted: !self.status.is_client_error() }
    }

    /// Adds the server's own words to `error`.
    pub(crate) fn quoted_in(&self, error: Error) -> Error {
        error.with_host_words(match self.message() {
            Some(message) => self.settings.without_secrets(&message),
            None => {
                let body = self.settings.without_secrets(&String::from_utf8_lossy(&self.body));
                handover_sys::text::shortened(&body, PLAIN_BODY_CHARS)
            }
        })
    }

    fn message(&self) -> Option<String> {
        #[derive(Deserialize)]
        struct Complaint {
            error: String,
            detail: Option<String>,
        }
        let Complaint { error, detail } = serde_json::from_slice(&self.body).ok()?;
        Some(detail.map_or(error.clone(), |detail| format!("{error}: {detail}")))
    }
}

/// An address and not `localhost`, which may resolve to `::1`, where purplemux does not listen.
pub(crate) fn url(port: u16, path: &str) -> String {
    format!("http://127.0.0.1:{port}{path}")
}

/// A header value that HTTP libraries keep out of their logs.
pub(crate) fn secret_header(secret: &str) -> Result<HeaderValue> {
    let mut value = HeaderValue::from_str(secret)
        .map_err(|_| Error::new(ErrorKind::Protocol, "a secret holds characters that HTTP cannot carry"))?;
    value.set_sensitive(true);
    Ok(value)
}

//! Change events from `/api/status` and `/api/sync`.
//!
//! Callers drop `changed` at every poll, so the sockets belong to a task that outlives each call.
//! `/api/terminal` is never opened: attaching to it resizes the user's tab.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use futures_util::{StreamExt, stream};
use handover_display_core::{Error, ErrorKind, MAX_REPLY_BYTES, Result};
use serde::Deserialize;
use tokio::net::TcpStream;
use tokio::sync::{Notify, watch};
use tokio::task::JoinHandle;
use tokio::time::Instant;
use tokio_tungstenite::tungstenite::client::IntoClientRequest;
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;
use tokio_tungstenite::tungstenite::{self, Message};
use tokio_tungstenite::{MaybeTlsStream, WebSocketStream};

use crate::api::{HostTab, Id};
use crate::client::{Client, secret_header};
use crate::login::log_in;

/// A shorter wait is not worth a login. This also paces reconnection.
const LONG_WAIT: Duration = Duration::from_secs(2);
/// Calls that start further apart than this belong to separate waits.
const GAP_BETWEEN_WAITS: Duration = Duration::from_secs(2);

#[derive(Default)]
pub(crate) struct Events {
    watched: Arc<Watched>,
    connection: Mutex<Connection>,
}

#[derive(Default)]
struct Connection {
    /// When the present wait began, and when its latest call did.
    wait: Option<(Instant, Instant)>,
    listener: Option<Listener>,
}

/// The task that holds the sockets, and why it ended once it has.
struct Listener {
    task: JoinHandle<()>,
    failure: watch::Receiver<Option<Error>>,
}

impl Drop for Listener {
    fn drop(&mut self) {
        self.task.abort();
    }
}

impl Events {
    pub(crate) async fn changed(&self, client: &Arc<Client>, tab: &HostTab) -> Result<()> {
        let bell = self.watched.bell(tab);
        tokio::select! {
            biased;
            () = bell.notified() => Ok(()),
            error = self.keep_listening(client) => Err(error),
        }
    }

    async fn keep_listening(&self, client: &Arc<Client>) -> Error {
        tokio::time::sleep_until(self.start_of_wait() + LONG_WAIT).await;
        let mut failure = lock(&self.connection).listener.get_or_insert_with(|| self.spawn(client)).failure.clone();
        let error = failure.wait_for(Option::is_some).await.ok().and_then(|error| error.clone());
        error.unwrap_or_else(|| lost("the listener was stopped"))
    }

    fn start_of_wait(&self) -> Instant {
        let (mut connection, now) = (lock(&self.connection), Instant::now());
        let has_ended = |listener: &mut Listener| listener.failure.borrow().is_some() || listener.task.is_finished();
        let was_lost = connection.listener.take_if(has_ended).is_some();
        let continued = connection.wait.filter(|(_, latest)| !was_lost && now - *latest < GAP_BETWEEN_WAITS);
        connection.wait.insert((continued.map_or(now, |(start, _)| start), now)).0
    }

    fn spawn(&self, client: &Arc<Client>) -> Listener {
        let (report, failure) = watch::channel(None);
        let (client, watched) = (client.clone(), self.watched.clone());
        let task = tokio::spawn(async move {
            report.send_replace(Some(listen(&client, &watched).await));
        });
        Listener { task, failure }
    }
}

/// For each tab that was waited on, its workspace and a bell that keeps a ring between two calls.
#[derive(Default)]
struct Watched(Mutex<HashMap<Id, (Id, Arc<Notify>)>>);

impl Watched {
    fn bell(&self, tab: &HostTab) -> Arc<Notify> {
        lock(&self.0).entry(tab.id.clone()).or_insert_with(|| (tab.workspace.clone(), Arc::default())).1.clone()
    }

    fn ring(&self, concerns: impl Fn(&str, &str) -> bool) {
        for (tab, (workspace, bell)) in lock(&self.0).iter() {
            if concerns(tab.as_str(), workspace.as_str()) {
                bell.notify_waiters();
                bell.notify_one();
            }
        }
    }
}

/// Any message that names a tab or its workspace counts, whatever its type.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Event {
    tab_id: Option<String>,
    workspace_id: Option<String>,
}

async fn listen(client: &Client, watched: &Watched) -> Error {
    let connect = async {
        let cookie = log_in(client).await?;
        tokio::try_join!(open(client, "/api/status", &cookie), open(client, "/api/sync", &cookie))
    };
    let mut messages = match connect.await {
        Ok((status, sync)) => stream::select(status, sync),
        Err(error) => return error,
    };
    // Nothing that happened until now was heard.
    watched.ring(|_, _| true);
    while let Some(Ok(message)) = messages.next().await {
        match message {
            Message::Close(_) => break,
            Message::Text(text) => match serde_json::from_str(&text) {
                Ok(Event { tab_id: Some(id), .. }) => watched.ring(|tab, _| tab == id),
                Ok(Event { workspace_id: Some(id), .. }) => watched.ring(|_, workspace| workspace == id),
                _ => {}
            },
            _ => {}
        }
    }
    lost("the connection closed")
}

async fn open(client: &Client, path: &str, cookie: &str) -> Result<WebSocketStream<MaybeTlsStream<TcpStream>>> {
    let failed = |error: tungstenite::Error| lost(&error.to_string());
    let address = format!("ws://127.0.0.1:{}{path}", client.settings.port()?);
    let mut request = address.into_client_request().map_err(failed)?;
    request.headers_mut().insert("cookie", secret_header(cookie)?);
    let config = WebSocketConfig::default().max_message_size(Some(MAX_REPLY_BYTES));
    let connect = tokio_tungstenite::connect_async_with_config(request, Some(config), true);
    let connected = tokio::time::timeout(client.context().call_timeout(), connect).await;
    Ok(connected.map_err(|_| lost("no answer in time"))?.map_err(failed)?.0)
}

fn lost(why: &str) -> Error {
    Error::new(ErrorKind::Unavailable, format!("purplemux's events cannot be heard: {why}"))
        .with_hint("keep polling; the next long wait connects again")
        .retryable()
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

//! Stands between the adapter and the real server, and spoils the replies to one operation.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use handover_display_testkit::Sandbox;
use serde_json::Value;

/// Turns the real reply into the bytes to send. Without a final newline, the connection is then closed.
type Spoiler = Arc<dyn Fn(Value) -> String + Send + Sync>;

/// What the proxy calls the write of no text that goes before any input.
pub(crate) const EMPTY_WRITE: &str = "empty write";

#[derive(Clone, Default)]
pub(crate) struct Proxy {
    pub(crate) socket: PathBuf,
    fault: Arc<Mutex<Option<(&'static str, Spoiler)>>>,
    requests: Arc<Mutex<Vec<Value>>>,
    keeps_ended_tabs: Arc<AtomicBool>,
}

impl Proxy {
    pub(crate) fn start(sandbox: &Sandbox, server: &Path) -> Self {
        let proxy = Self { socket: sandbox.path("sockets/proxy"), ..Self::default() };
        let (listener, server, shared) = (UnixListener::bind(&proxy.socket).unwrap(), server.to_owned(), proxy.clone());
        std::thread::spawn(move || {
            for client in listener.incoming().flatten() {
                let (proxy, server) = (shared.clone(), server.clone());
                std::thread::spawn(move || proxy.relay(&client, &UnixStream::connect(server)?));
            }
        });
        proxy
    }

    pub(crate) fn spoil(&self, operation: &'static str, spoiler: impl Fn(Value) -> String + Send + Sync + 'static) {
        *self.fault.lock().unwrap() = Some((operation, Arc::new(spoiler)));
    }

    /// Changes a reply and keeps it well-formed.
    pub(crate) fn edit(&self, operation: &'static str, edit: impl Fn(&mut Value) + Send + Sync + 'static) {
        self.spoil(operation, move |mut reply| {
            edit(&mut reply);
            format!("{reply}\n")
        });
    }

    /// New tabs outlast their programs, as one does that a server took back after dying in the middle of its opening.
    pub(crate) fn keep_ended_tabs(&self) {
        self.keeps_ended_tabs.store(true, Ordering::SeqCst);
    }

    pub(crate) fn requests(&self) -> Vec<Value> {
        self.requests.lock().unwrap().clone()
    }

    fn relay(&self, mut client: &UnixStream, mut server: &UnixStream) -> std::io::Result<()> {
        let mut replies = BufReader::new(server);
        for line in BufReader::new(client).lines() {
            let mut line = line?;
            if self.keeps_ended_tabs.load(Ordering::SeqCst) {
                line = line.replace(r#""on_exit":"close""#, r#""on_exit":"keep""#);
            }
            let mut request: Value = serde_json::from_str(&line)?;
            if request["params"]["text"] == "" {
                request["operation"] = EMPTY_WRITE.into();
            }
            self.requests.lock().unwrap().push(request.clone());
            server.write_all(format!("{line}\n").as_bytes())?;
            let mut reply = String::new();
            replies.read_line(&mut reply)?;
            let fault = self.fault.lock().unwrap().clone();
            if let Some((_, spoiler)) = fault.filter(|(operation, _)| request["operation"] == *operation) {
                reply = spoiler(serde_json::from_str(&reply)?);
            }
            client.write_all(reply.as_bytes())?;
            if !reply.ends_with('\n') {
                break;
            }
        }
        Ok(())
    }
}

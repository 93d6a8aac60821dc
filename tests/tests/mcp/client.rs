//! Driving `tests/support/mcp-client`.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Write};
use std::net::Shutdown;
use std::os::unix::net::UnixStream;
use std::process::{Child, Command, Stdio};
use std::sync::OnceLock;
use std::sync::mpsc::{Receiver, channel};

use handover_display_tests::{PATIENCE, World, installed_tool, repository};
use serde_json::{Value, json};

/// The socket of the process that forks each client. It ends with this one, which holds its input.
fn clients_socket() -> Option<&'static str> {
    static STARTED: OnceLock<(Child, String)> = OnceLock::new();
    let mut command = Command::new(installed_tool("mcp-python")?);
    command.env_clear().arg(repository().join("tests/support/mcp-client/client.py"));
    let (_, socket) = STARTED.get_or_init(|| {
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let socket = BufReader::new(process.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        (process, socket)
    });
    Some(socket)
}

pub(crate) struct Client {
    connection: UnixStream,
    lines: Receiver<String>,
    seen: Vec<Value>,
    calls: u64,
    /// The protocol's version, and the tools.
    pub(crate) greeting: Value,
}

impl Client {
    /// `None` means that the test was skipped.
    pub(crate) fn connect(world: &World, flags: &[&str]) -> Option<Self> {
        Self::connect_in("auto", world, flags)
    }

    pub(crate) fn connect_in(mode: &str, world: &World, flags: &[&str]) -> Option<Self> {
        let connection = UnixStream::connect(clients_socket()?).unwrap();
        let (output, (sender, lines)) = (BufReader::new(connection.try_clone().unwrap()), channel());
        std::thread::spawn(move || output.lines().map_while(Result::ok).try_for_each(|line| sender.send(line)));
        let mut client = Self { connection, lines, seen: Vec::new(), calls: 0, greeting: Value::Null };
        let (vars, args) = (world.vars(), [&["mcp"], flags].concat());
        let env: BTreeMap<_, _> = vars.iter().map(|(name, value)| (name.to_str().unwrap(), value.to_str())).collect();
        let (command, cwd) = (world.binary(), world.project());
        client.order(&json!({"mode": mode, "command": command, "args": args, "env": env, "cwd": cwd}));
        client.greeting = client.event(|event| event["tools"].is_array());
        Some(client)
    }

    /// Starts a call, and returns its id.
    pub(crate) fn begin(&mut self, tool: &str, arguments: Value) -> u64 {
        self.calls += 1;
        self.order(&json!({"id": self.calls, "tool": tool, "arguments": arguments}));
        self.calls
    }

    pub(crate) fn cancel(&mut self, call: u64) {
        self.order(&json!({"cancel": call}));
        assert_eq!(self.end(call)["cancelled"], true);
    }

    /// Waits for a progress message that holds `text`, and returns it.
    pub(crate) fn progress(&mut self, call: u64, text: &str) -> String {
        let event =
            self.event(|event| event["id"] == call && event["message"].as_str().is_some_and(|m| m.contains(text)));
        event["message"].as_str().unwrap().to_owned()
    }

    /// The progress values that a call has reported so far.
    pub(crate) fn steps(&self, call: u64) -> Vec<f64> {
        self.seen.iter().filter(|event| event["id"] == call).filter_map(|event| event["progress"].as_f64()).collect()
    }

    /// How a call ended: with a `result`, with an `error`, or `cancelled`.
    pub(crate) fn end(&mut self, call: u64) -> Value {
        self.event(|event| event["id"] == call && event["progress"].is_null())
    }

    /// A call's document, which must be the same as text and as structured content.
    #[track_caller]
    pub(crate) fn document(&mut self, call: u64, is_error: bool) -> Value {
        let end = self.end(call);
        let result = &end["result"];
        assert_eq!(result["isError"], is_error, "{end:#}");
        let document: Value = serde_json::from_str(result["content"][0]["text"].as_str().unwrap()).unwrap();
        assert_eq!(document, result["structuredContent"]);
        document
    }

    #[track_caller]
    pub(crate) fn ok(&mut self, tool: &str, arguments: Value) -> Value {
        let call = self.begin(tool, arguments);
        self.document(call, false)
    }

    #[track_caller]
    pub(crate) fn fails(&mut self, tool: &str, arguments: Value) -> Value {
        let call = self.begin(tool, arguments);
        self.document(call, true)
    }

    /// Asserts an error that says `cause` and gives a remedy.
    #[track_caller]
    pub(crate) fn refused(&mut self, tool: &str, arguments: Value, cause: &str) {
        let error = self.fails(tool, arguments)["error"].take();
        assert!(error["message"].as_str().unwrap().contains(cause) && error["hint"].is_string(), "{cause}: {error}");
    }

    fn order(&mut self, order: &Value) {
        writeln!(self.connection, "{order}").unwrap();
    }

    /// The first line from the client that is wanted, once there is one.
    pub(crate) fn event(&mut self, is_wanted: impl Fn(&Value) -> bool) -> Value {
        let deadline = std::time::Instant::now() + 2 * PATIENCE;
        loop {
            if let Some(event) = self.seen.iter().find(|event| is_wanted(event)) {
                return event.clone();
            }
            let line = self.lines.recv_timeout(deadline.saturating_duration_since(std::time::Instant::now()));
            let event: Value =
                serde_json::from_str(&line.unwrap_or_else(|why| panic!("{why}: {:#?}", self.seen))).unwrap();
            assert!(event["stray"].is_null(), "not protocol: {event}");
            self.seen.push(event);
        }
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        // The client dies, and the server then reads the end of its input.
        let _ = self.connection.shutdown(Shutdown::Write);
        while self.lines.recv_timeout(PATIENCE).is_ok() {}
    }
}

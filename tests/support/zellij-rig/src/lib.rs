//! A private session of the real zellij, driven as its user would: through its own command and an attached client.

// A broken set-up should fail the test that uses it.
#![allow(clippy::unwrap_used, clippy::panic)]

mod client;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::PathBuf;
use std::process::{Command, Output, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;

pub use client::Client;
use handover_display_testkit::{PATIENCE, Sandbox, eventually, holds_within, installed_tool, wait_until};
use handover_sys::process::{Process, ProcessId};
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use serde_json::Value;

/// No dialog takes the focus, and nothing is kept of a session that has ended.
const SETTINGS: &str = "show_startup_tips false\nshow_release_notes false\nsession_serialization false\n";
/// The bars are plugins, which a zellij built without optimisation takes seconds to load.
const WITHOUT_PLUGINS: &str = "load_plugins {\n}\n";

/// Whether somebody looks at a session. zellij opens tabs only then.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Viewing {
    /// A client is attached, on a terminal of 160 columns and 48 rows.
    Attached,
    /// No client has ever been attached.
    Detached,
}

/// A session with a shell in the pane 0. Dropping it ends the server and its panes.
pub struct Zellij {
    program: PathBuf,
    vars: BTreeMap<OsString, OsString>,
    sockets: PathBuf,
    name: String,
    server: Option<ProcessId>,
    client: Option<Client>,
    opened: AtomicUsize,
}

impl Zellij {
    /// Starts the session `main` without zellij's bars, and puts `zellij` on the sandbox's `PATH`.
    /// `None` means that the test was skipped.
    pub fn start(sandbox: &Sandbox, viewing: Viewing) -> Option<Self> {
        Self::named(sandbox, "main", viewing)
    }

    /// The same, under another name.
    pub fn named(sandbox: &Sandbox, name: &str, viewing: Viewing) -> Option<Self> {
        Self::with_layout(sandbox, name, viewing, Some("layout {\n pane\n}\n"))
    }

    /// The same with this layout, or with zellij's own and its bars.
    pub fn with_layout(sandbox: &Sandbox, name: &str, viewing: Viewing, layout: Option<&str>) -> Option<Self> {
        let program = installed_tool("zellij")?;
        sandbox.link("zellij", &program);
        configure(sandbox, layout);
        let vars = sandbox.vars();
        let usual = match cfg!(target_os = "linux") {
            true => sandbox.path("sockets/zellij"),
            false => sandbox.path(format!("tmp/zellij-{}", nix::unistd::getuid())),
        };
        let sockets = vars.get(&OsString::from("ZELLIJ_SOCKET_DIR")).map_or(usual, PathBuf::from);
        let mut rig = Self { program, vars, sockets, name: name.into(), server: None, client: None, opened: 0.into() };
        rig.resume(viewing);
        Some(rig)
    }

    /// Starts a new server under the session's name, and waits until it shows a pane.
    pub fn resume(&mut self, viewing: Viewing) {
        // A server that was renamed, or has lost its socket, keeps its arguments.
        let earlier: Vec<_> = Process::all().unwrap().into_iter().map(|process| process.id).collect();
        self.client = None;
        if viewing == Viewing::Attached {
            self.client = Some(Client::start(&self.program, &self.vars, &["attach", "--create", &self.name]));
        } else {
            let mut start = self.command(&["attach", "--create-background", &self.name]);
            assert!(start.stdout(Stdio::null()).stderr(Stdio::null()).status().unwrap().success());
        }
        let words = ["--server".to_owned(), self.socket().to_str().unwrap().to_owned()];
        let is_server = |process: &Process| {
            process.name == "zellij" && !earlier.contains(&process.id) && process.arguments().ends_with(&words)
        };
        // Any call before its first pane can crash it. Its children look like it until they run their programs, and
        // so does its parent, which still has the client's terminal.
        self.server = Some(eventually("the server to start a pane", || {
            let all = Process::all().unwrap();
            let has_pane = |server: &&Process| all.iter().any(|p| p.parent == server.pid() && p.tty.is_some());
            let mut servers = all.iter().filter(|process| is_server(process) && process.tty.is_none());
            servers.find(has_pane).map(|server| server.id.clone())
        }));
        wait_until("the first pane", || !self.panes().is_empty());
        wait_until("the client to be listed", || self.client.is_none() || self.focused().is_some());
    }

    /// Attaches a client, and waits until the server has taken it in.
    pub fn attach(&mut self) {
        // The server sometimes drops a new connection, when it has given it the id of one that has just ended.
        self.client = Some(eventually("a client to stay attached", || {
            let mut client = Client::start(&self.program, &self.vars, &["attach", &self.name]);
            wait_until("the client to draw", || client.has_ended() || client.output().contains(client::DRAWN));
            wait_until("the client to be listed", || client.has_ended() || self.focused().is_some());
            (!client.has_ended()).then_some(client)
        }));
    }

    /// Ends the client, as closing its window does.
    pub fn detach(&mut self) {
        self.client = None;
        wait_until("the client to leave", || self.focused().is_none());
    }

    /// The attached client.
    pub fn client(&self) -> &Client {
        self.client.as_ref().unwrap()
    }

    /// The session's socket.
    pub fn socket(&self) -> PathBuf {
        self.sockets.join("contract_version_1").join(&self.name)
    }

    /// The id of the server's process.
    pub fn pid(&self) -> u32 {
        self.server.as_ref().unwrap().pid()
    }

    /// Whether the server's process runs.
    pub fn is_running(&self) -> bool {
        self.server.as_ref().is_some_and(ProcessId::is_running)
    }

    /// Sends the server a signal, if it still runs.
    pub fn signal(&self, signal: Signal) {
        if self.is_running() {
            let _ = kill(Pid::from_raw(self.pid().cast_signed()), signal);
        }
    }

    /// Kills the server, which hangs up on its panes and leaves its socket file behind.
    pub fn crash(&mut self) {
        self.signal(Signal::SIGKILL);
        self.client = None;
        holds_within(PATIENCE, || !self.is_running());
    }

    /// Gives the session another name, and with that another socket.
    pub fn rename(&mut self, name: &str) {
        self.action(&["rename-session", "--", name]);
        self.name = name.to_owned();
        wait_until("the socket to be renamed", || self.socket().exists());
    }

    /// Has `zellij action` carried out once, and returns what it printed. zellij loses some replies.
    pub fn action(&self, words: &[&str]) -> String {
        // The command first asks whether the session runs, and sends nothing if that reply is lost.
        let output = eventually("zellij to find its session", || {
            let output = output_in_time(self.command(&[&format!("--session={}", self.name), "action"]).args(words));
            let said = String::from_utf8_lossy(&output.stderr);
            let is_unsent = said.contains("no active session") || said.contains("sessions are active");
            (!is_unsent || !self.is_running()).then_some(output)
        });
        String::from_utf8_lossy(&output.stdout).into_owned()
    }

    /// Repeats an action that changes nothing until it is answered. Under load, a reply that came too late for one
    /// caller goes to the next.
    fn ask(&self, words: &[&str], is_the_answer: impl Fn(&str) -> bool) -> String {
        eventually("zellij to answer", || Some(self.action(words)).filter(|reply| is_the_answer(reply)))
    }

    /// The terminal panes, as `list-panes --json` gives them.
    pub fn panes(&self) -> Vec<Value> {
        self.list("list-panes", "is_plugin").into_iter().filter(|pane| pane["is_plugin"] == false).collect()
    }

    /// The pane with this id, if it is there.
    pub fn pane(&self, id: u64) -> Option<Value> {
        self.panes().into_iter().find(|pane| pane["id"] == id)
    }

    /// The tabs, as `list-tabs --json` gives them.
    pub fn tabs(&self) -> Vec<Value> {
        self.list("list-tabs", "is_fullscreen_active")
    }

    /// The pane that the client's keys go to, if one is attached.
    pub fn focused(&self) -> Option<u64> {
        let table = self.ask(&["list-clients"], |reply| reply.starts_with("CLIENT_ID"));
        table.lines().nth(1)?.split_whitespace().nth(1)?.strip_prefix("terminal_")?.parse().ok()
    }

    /// Runs a program in a new tab, or with no client in a new pane, and returns the pane's id. The focus stays.
    pub fn run(&self, argv: &[&str]) -> u64 {
        self.open(&[if self.client.is_some() { "new-tab" } else { "new-pane" }, "--close-on-exit"], argv)
    }

    /// The same, with any action that opens a pane and its flags.
    pub fn open(&self, action: &[&str], argv: &[&str]) -> u64 {
        let mark = format!("RIG_PANE=-{}-", self.opened.fetch_add(1, Ordering::Relaxed));
        self.action(&[action, &["--no-focus", "--", "/usr/bin/env", &mark], argv].concat());
        let is_it = |pane: &Value| pane["terminal_command"].as_str().is_some_and(|command| command.contains(&mark));
        eventually("the new pane", || self.panes().into_iter().find(is_it)?["id"].as_u64())
    }

    /// Closes a pane, and waits until it has gone.
    pub fn close(&self, id: u64) {
        self.action(&["close-pane", &format!("--pane-id={id}")]);
        wait_until("the pane to close", || self.pane(id).is_none());
    }

    /// A pane's screen.
    pub fn screen(&self, id: u64) -> String {
        let is_a_screen = |reply: &str| {
            !reply.is_empty() && !["terminal_", "[", "CLIENT_ID"].iter().any(|other| reply.starts_with(other))
        };
        self.ask(&["dump-screen", &format!("--pane-id={id}")], is_a_screen).trim_end().to_owned()
    }

    /// Types a line into a pane.
    pub fn type_line(&self, id: u64, line: &str) {
        self.action(&["write-chars", &format!("--pane-id={id}"), "--", &format!("{line}\r")]);
    }

    /// The variables by which zellij tells a process that it is in this pane.
    pub fn variables_naming(&self, id: u64) -> [(&'static str, String); 3] {
        [("ZELLIJ", "0".into()), ("ZELLIJ_SESSION_NAME", self.name.clone()), ("ZELLIJ_PANE_ID", id.to_string())]
    }

    fn list(&self, action: &str, key: &str) -> Vec<Value> {
        serde_json::from_str(&self.ask(&[action, "--json"], |reply| reply.starts_with('[') && reply.contains(key)))
            .unwrap()
    }

    fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(&self.program);
        command.env_clear().envs(&self.vars).current_dir("/").stdin(Stdio::null()).args(args);
        command
    }
}

/// zellij's command spins for ever if the server ends before it has answered.
fn output_in_time(command: &mut Command) -> Output {
    let child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let (pid, (ended, output)) = (Pid::from_raw(child.id().cast_signed()), mpsc::channel());
    std::thread::spawn(move || ended.send(child.wait_with_output().unwrap()));
    output.recv_timeout(PATIENCE).unwrap_or_else(|_| {
        let _ = kill(pid, Signal::SIGKILL);
        output.recv().unwrap()
    })
}

/// Most of a start goes into reading zellij's 41 themes, which a server does twice more if it has a config to watch. So
/// the settings go in the layout, and the config is a dead link: zellij cannot write one there and offer its wizard.
fn configure(sandbox: &Sandbox, layout: Option<&str>) {
    const CONFIG: &str = "home/.config/zellij/config.kdl";
    let Some(layout) = layout else { return drop(sandbox.write(CONFIG, SETTINGS)) };
    sandbox.write("home/.config/zellij/layouts/default.kdl", format!("{layout}{SETTINGS}{WITHOUT_PLUGINS}"));
    let _ = std::os::unix::fs::symlink("absent/config.kdl", sandbox.path(CONFIG));
}

impl Drop for Zellij {
    fn drop(&mut self) {
        self.crash();
    }
}

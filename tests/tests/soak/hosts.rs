//! Each host, driven as its user would and not through the product.

use handover_display_cmux_rig::StandIn;
use handover_display_cmux_tui_rig::Storage;
use handover_display_purplemux_rig::Server;
use handover_display_tests::holders::{Holder, Holders, signal};
use handover_display_tests::{World, system_tool};
use nix::sys::signal::Signal;
use serde_json::json;

use crate::processes;

pub(crate) trait Host: Sized + Send + Sync {
    const BACKEND: &str;
    /// Whether programs go on running while the server is down.
    const TABS_OUTLIVE_IT: bool;
    /// For a command outside any tab, where the host would otherwise add a workspace with a shell that stays.
    const WORKSPACE: Option<&str> = None;

    /// `None` means that the test was skipped.
    fn start(world: &World) -> Option<Self>;

    /// Opens a tab that runs `/bin/sh SCRIPT`, and returns its id.
    fn open(&self, world: &World, script: &str) -> String;

    /// The id and title of every tab.
    fn tabs(&self, world: &World) -> Vec<(String, String)>;

    /// Closes a tab, which may be gone already.
    fn close(&self, world: &World, id: &str);

    /// Kills the server and starts it again. Returns the tabs that it brought back as new shells.
    fn crash(&mut self, world: &World) -> Vec<String>;

    /// As `crash`, but the user's next server is not where the product looks. Also returns the old one's process id.
    fn crash_and_move(&mut self, world: &World) -> (Vec<String>, Option<i32>) {
        (self.crash(world), None)
    }

    /// Leaves the server running without its socket, with or without another in its place. False if it cannot be done.
    fn take_socket_away(&mut self, _: &World, _is_replaced: bool) -> bool {
        false
    }

    /// Ends any server that took its place, and gives the socket back.
    fn give_socket_back(&mut self, _: &World) {}

    fn lacks_its_socket(&self) -> bool {
        false
    }

    /// Whether the server has ended though nobody killed it.
    fn has_stopped(&self) -> bool {
        false
    }

    /// Whether this line about a file or a process is about what the host keeps for the tab `id`.
    fn keeps_for(_line: &str, _id: &str) -> bool {
        false
    }

    /// The process of a server that the product can start, and whose command line then names a run.
    fn server_pid(&self, _: &World) -> Option<i32> {
        None
    }
}

const DEFAULT_SOCKET: &str = "default";
/// The name under which the soak alone reaches a server that has lost its socket.
const TAKEN_SOCKET: &str = "taken";

pub(crate) struct Tmux {
    socket: &'static str,
}

impl Tmux {
    fn run(&self, world: &World, args: &[&str]) -> Result<String, String> {
        // The last `-L` counts.
        world.try_tmux(&[&["-L", self.socket], args].concat())
    }

    fn rename_socket(&mut self, world: &World, name: &'static str) {
        let folder = world.path(format!("sockets/tmux-{}", nix::unistd::getuid()));
        std::fs::rename(folder.join(std::mem::replace(&mut self.socket, name)), folder.join(name)).unwrap();
    }

    fn restart_on(&mut self, world: &World, socket: &'static str) -> (Vec<String>, Option<i32>) {
        let old = self.server_pid(world).unwrap();
        assert!(processes::end(world, old));
        self.socket = socket;
        // A server that a coordinator started meanwhile ends with its last tab, and drops its clients.
        assert!(processes::soon(|| self.run(world, &["new-session", "-d", "-s", "user", "cat"]).is_ok()));
        (vec![self.run(world, &["display-message", "-p", "-t", "=user:^", "#{pane_id}"]).unwrap()], Some(old))
    }
}

impl Host for Tmux {
    const BACKEND: &str = "tmux";
    const TABS_OUTLIVE_IT: bool = false;

    fn start(world: &World) -> Option<Self> {
        system_tool("tmux")?;
        world.tmux(&["new-session", "-d", "-s", "user", "-c", world.project().to_str().unwrap(), "cat"]);
        Some(Self { socket: DEFAULT_SOCKET })
    }

    fn open(&self, world: &World, script: &str) -> String {
        self.run(world, &["new-window", "-d", "-t", "user:", "-P", "-F", "#{pane_id}", "/bin/sh", script]).unwrap()
    }

    fn tabs(&self, world: &World) -> Vec<(String, String)> {
        let listed = self.run(world, &["list-panes", "-a", "-F", "#{pane_id} #{window_name}"]).unwrap();
        listed.lines().filter_map(|line| line.split_once(' ')).map(|(id, title)| (id.into(), title.into())).collect()
    }

    fn close(&self, world: &World, id: &str) {
        let _ = self.run(world, &["kill-pane", "-t", id]);
    }

    fn crash(&mut self, world: &World) -> Vec<String> {
        self.restart_on(world, DEFAULT_SOCKET).0
    }

    fn crash_and_move(&mut self, world: &World) -> (Vec<String>, Option<i32>) {
        self.restart_on(world, "moved")
    }

    fn take_socket_away(&mut self, world: &World, is_replaced: bool) -> bool {
        self.rename_socket(world, TAKEN_SOCKET);
        !is_replaced || processes::soon(|| world.try_tmux(&["new-session", "-d", "-s", "other", "cat"]).is_ok())
    }

    fn give_socket_back(&mut self, world: &World) {
        if let Ok(other) = world.try_tmux(&["display-message", "-p", "#{pid}", ";", "kill-server"]) {
            processes::soon(|| !processes::is_alive(other.parse().unwrap(), "tmux".as_ref()));
        }
        self.rename_socket(world, DEFAULT_SOCKET);
    }

    fn lacks_its_socket(&self) -> bool {
        self.socket == TAKEN_SOCKET
    }

    fn server_pid(&self, world: &World) -> Option<i32> {
        Some(self.run(world, &["display-message", "-p", "#{pid}"]).unwrap().parse().unwrap())
    }
}

/// It has no server. What would hit one hits every holder.
pub(crate) struct Terminal(Holders);

impl Host for Terminal {
    const BACKEND: &str = "terminal";
    const TABS_OUTLIVE_IT: bool = false;

    fn start(world: &World) -> Option<Self> {
        world.write("home/.config/handover-display/config.toml", "backend = 'terminal'\n");
        Some(Self(Holders::of(world)))
    }

    fn open(&self, world: &World, script: &str) -> String {
        self.0.open(world, script)
    }

    fn tabs(&self, _: &World) -> Vec<(String, String)> {
        // A user would read it on the window. Here a holder that has lost its socket must first make it again.
        let title = |holder: &Holder| {
            if !holder.socket.exists() {
                signal(&holder.process, Signal::SIGURG);
                processes::soon(|| !holder.describe().is_null() || !holder.process.is_running());
            }
            holder.describe()["title"].as_str().unwrap_or_default().to_owned()
        };
        self.0.all().iter().map(|holder| (holder.id(), title(holder))).collect()
    }

    fn close(&self, _: &World, id: &str) {
        self.0.find(id).inspect(|holder| holder.end(Signal::SIGTERM));
    }

    fn crash(&mut self, world: &World) -> Vec<String> {
        self.crash_and_move(world).0
    }

    fn crash_and_move(&mut self, _: &World) -> (Vec<String>, Option<i32>) {
        let holders = self.0.all();
        for holder in &holders {
            let is_users = holder.describe()["title"] == "user";
            holder.end(Signal::SIGKILL);
            // The product has no record of these, and so nothing to clear them by.
            if is_users {
                let _ = std::fs::remove_file(&holder.socket);
            }
        }
        (Vec::new(), holders.last().map(|holder| holder.process.pid().try_into().unwrap()))
    }

    fn take_socket_away(&mut self, _: &World, _: bool) -> bool {
        self.0.all().iter().filter(|holder| std::fs::remove_file(&holder.socket).is_ok()).count() > 0
    }

    fn keeps_for(line: &str, id: &str) -> bool {
        line.ends_with(&format!("terminals/{id}"))
    }
}

pub(crate) struct CmuxTui {
    server: handover_display_cmux_tui_rig::CmuxTui,
    workspace: String,
}

impl Host for CmuxTui {
    const BACKEND: &str = "cmux-tui";
    const TABS_OUTLIVE_IT: bool = true;

    fn start(world: &World) -> Option<Self> {
        let server = handover_display_cmux_tui_rig::CmuxTui::start(world, Storage::Durable)?;
        let created = server.cli(&["workspace", "create", "--empty", "--name", "user"]);
        Some(Self { workspace: created["value"]["workspace_id"].as_str().unwrap().to_owned(), server })
    }

    fn open(&self, _: &World, script: &str) -> String {
        let created = self.server.cli(&["workspace", &self.workspace, "run", "--", "/bin/sh", script]);
        created["value"]["terminal_id"].as_str().unwrap().to_owned()
    }

    fn tabs(&self, _: &World) -> Vec<(String, String)> {
        let text = |value: &serde_json::Value| value.as_str().unwrap_or_default().to_owned();
        self.server.list("tab").iter().map(|tab| (text(&tab["content_id"]), text(&tab["name"]))).collect()
    }

    fn close(&self, world: &World, id: &str) {
        world.command("cmux-tui").args(["terminal", id, "close"]).output().unwrap();
    }

    fn crash(&mut self, _: &World) -> Vec<String> {
        self.server.crash();
        self.server.resume();
        Vec::new()
    }

    fn has_stopped(&self) -> bool {
        !self.server.socket().exists()
    }
}

pub(crate) struct Cmux(StandIn);

impl Host for Cmux {
    const BACKEND: &str = "cmux";
    const TABS_OUTLIVE_IT: bool = false;

    fn start(world: &World) -> Option<Self> {
        StandIn::start(world, "0.65.0").map(Self)
    }

    fn open(&self, _: &World, script: &str) -> String {
        let opened = self.0.rpc("surface.create", json!({ "initial_command": format!("/bin/sh '{script}'") }));
        opened["surface_id"].as_str().unwrap().to_owned()
    }

    fn tabs(&self, _: &World) -> Vec<(String, String)> {
        self.0.tabs().into_iter().map(|tab| (tab.id, tab.title)).collect()
    }

    fn close(&self, _: &World, id: &str) {
        self.0.cli(&["rpc", "surface.close", &json!({ "surface_id": id, "force": true }).to_string()]);
    }

    fn crash(&mut self, _: &World) -> Vec<String> {
        self.0.control("restart", json!({}));
        self.0.tabs().into_iter().map(|tab| tab.id).collect()
    }
}

pub(crate) struct Purplemux {
    server: Server,
    workspace: String,
}

impl Host for Purplemux {
    const BACKEND: &str = "purplemux";
    const TABS_OUTLIVE_IT: bool = true;
    const WORKSPACE: Option<&str> = Some("project");

    fn start(world: &World) -> Option<Self> {
        let server = Server::start(world)?;
        Some(Self { workspace: server.add_workspace("project", world.project()).workspace, server })
    }

    fn open(&self, _: &World, script: &str) -> String {
        let tab = self.server.add_tab(&self.workspace);
        self.server.type_line(&tab, &format!("exec /bin/sh '{script}'"));
        tab.id
    }

    fn tabs(&self, _: &World) -> Vec<(String, String)> {
        self.server.tabs().into_iter().map(|tab| (tab.id, tab.name)).collect()
    }

    fn close(&self, _: &World, id: &str) {
        if let Some(tab) = self.server.tabs().into_iter().find(|tab| tab.id == id) {
            self.server.close(&tab);
        }
    }

    fn crash(&mut self, world: &World) -> Vec<String> {
        self.server.crash();
        self.server = Server::start(world).unwrap();
        Vec::new()
    }
}

//! The real tmux.

use handover_display_tests::{World, system_tool};

use super::Host;
use crate::processes;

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
    const HEIRS: usize = 12;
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

//! Real kitty, on a virtual display and a socket of its own.

use std::fs::File;
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::process::{Child, Command};

use handover_display_core::Context;
use handover_display_testkit::{Sandbox, eventually, skip, system_tool, wait_until};
use serde_json::Value;

pub struct Rig {
    /// Ended in this order: kitty, its display, then the folders.
    kitty: Option<Process>,
    _display: Process,
    program: PathBuf,
    pub sandbox: Sandbox,
}

impl Rig {
    /// `None` means that the test was skipped, and said so.
    pub fn start() -> Option<Self> {
        if !std::path::Path::new("/etc/debian_version").exists() {
            skip("kitty under Xvfb is set up only on Debian and systems derived from it");
            return None;
        }
        let (program, xvfb) = (system_tool("kitty")?, system_tool("Xvfb")?);
        let mut sandbox = Sandbox::new();
        // Xvfb takes a display number that is free, and prints it when it is ready.
        let mut command = sandbox.command(xvfb);
        command.args(["-displayfd", "1", "-nolisten", "tcp", "-noreset", "-screen", "0", "800x600x24"]);
        command.stderr(File::create(sandbox.path("xvfb.log")).unwrap());
        let display = Process(command.stdout(File::create(sandbox.path("display")).unwrap()).spawn().unwrap());
        let number = eventually("Xvfb", || Some(sandbox.read("display").strip_suffix('\n')?.to_owned()));
        sandbox.set("DISPLAY", format!(":{number}"));
        sandbox.set("LIBGL_ALWAYS_SOFTWARE", "1");
        sandbox.set("KITTY_LISTEN_ON", format!("unix:{}", sandbox.path("sockets/kitty").display()));
        let mut rig = Self { kitty: None, _display: display, program, sandbox };
        rig.restart("socket-only");
        Some(rig)
    }

    /// Starts a new kitty at the same socket, with this `allow_remote_control`.
    pub fn restart(&mut self, remote_control: &str) {
        self.stop();
        let socket = self.sandbox.path("sockets/kitty");
        let _ = std::fs::remove_file(&socket);
        let mut command = self.sandbox.command(&self.program);
        command.args(["--config=NONE", "-o", "repaint_delay=1000", "-o", "update_check_interval=0", "-o"]);
        command.arg(format!("allow_remote_control={remote_control}"));
        command.arg(format!("--listen-on=unix:{}", socket.display())).arg("cat");
        command.stderr(File::create(self.sandbox.path("kitty.log")).unwrap());
        let kitty = self.kitty.insert(Process(command.spawn().unwrap()));
        wait_until("kitty to listen", || {
            assert!(kitty.0.try_wait().unwrap().is_none(), "kitty ended: {}", self.sandbox.read("kitty.log"));
            UnixStream::connect(&socket).is_ok()
        });
    }

    pub fn stop(&mut self) {
        self.kitty = None;
    }

    pub fn signal(&self, signal: &str) {
        self.kitty.as_ref().unwrap().signal(signal);
    }

    /// A loaded machine can keep kitty busy for longer than the default allows.
    pub fn context(&self) -> Context {
        Context::new(self.sandbox.vars(), self.sandbox.project()).with_call_timeout(handover_display_testkit::PATIENCE)
    }

    /// The tabs, as kitty's own client lists them.
    pub fn tabs(&self) -> Vec<Value> {
        let listed: Value = serde_json::from_str(&self.sandbox.run(&self.program, ["@", "ls"])).unwrap();
        listed[0]["tabs"].as_array().unwrap().clone()
    }
}

struct Process(Child);

impl Process {
    fn signal(&self, signal: &str) {
        let _ = Command::new("kill").args([signal, &self.0.id().to_string()]).status();
    }
}

/// Not SIGKILL, after which Xvfb would leave its socket in `/tmp`.
impl Drop for Process {
    fn drop(&mut self) {
        if let Ok(None) = self.0.try_wait() {
            self.signal("-TERM");
            self.signal("-CONT");
            let _ = self.0.wait();
        }
    }
}

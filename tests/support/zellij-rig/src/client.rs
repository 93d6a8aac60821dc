//! A person's terminal, with `zellij attach` in it.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io::{Read, Write};
use std::path::Path;
use std::process::Child;
use std::sync::{Arc, Mutex};

use pty_process::Size;
use pty_process::blocking::{Command, Pty};

/// Begins each frame that the server sends: the cursor is hidden.
pub(crate) const DRAWN: &str = "\x1b[?25l";

/// zellij passes an ignored SIGHUP on to its panes, so under `nohup` their programs would outlive them.
const HEEDING_HANG_UPS: &str = "$SIG{HUP} = 'DEFAULT'; exec @ARGV";

/// An attached client. Dropping it kills it.
pub struct Client {
    process: Child,
    terminal: Arc<Pty>,
    output: Arc<Mutex<Vec<u8>>>,
}

impl Client {
    pub(crate) fn start(program: &Path, vars: &BTreeMap<OsString, OsString>, arguments: &[&str]) -> Self {
        let (terminal, device) = pty_process::blocking::open().unwrap();
        terminal.resize(Size::new(48, 160)).unwrap();
        let command = Command::new("/usr/bin/perl").args(["-e", HEEDING_HANG_UPS]).arg(program).args(arguments);
        let command = command.env_clear().envs(vars).current_dir("/");
        let client =
            Self { process: command.spawn(device).unwrap(), terminal: terminal.into(), output: Arc::default() };
        let (terminal, output) = (client.terminal.clone(), client.output.clone());
        std::thread::spawn(move || {
            let mut chunk = [0; 1 << 16];
            while let Ok(length @ 1..) = (&*terminal).read(&mut chunk) {
                output.lock().unwrap().extend(&chunk[..length]);
            }
        });
        client
    }

    pub(crate) fn has_ended(&mut self) -> bool {
        self.process.try_wait().unwrap().is_some()
    }

    /// All that the terminal has been sent.
    pub fn output(&self) -> String {
        String::from_utf8_lossy(&self.output.lock().unwrap()).into_owned()
    }

    /// Types on the person's keyboard.
    pub fn press(&self, keys: &str) {
        (&*self.terminal).write_all(keys.as_bytes()).unwrap();
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

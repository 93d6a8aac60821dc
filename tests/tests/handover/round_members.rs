//! A `demo` that can be made slow. Left alone it says `done` before the next coordinator starts, and that one would
//! never have to decide whether to send the message again.

use std::fs::File;
use std::io::{Read, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::sync::Mutex;

use handover_display_tests::hearing::logging_demo;

use super::*;

/// Its output goes into a FIFO. It prints each message before it acts on it, so a full FIFO stops it right there.
pub(super) struct Member {
    output: File,
    log: Mutex<Vec<u8>>,
}

impl Member {
    pub(super) fn define(world: &mut World, name: &str) -> Self {
        let fifo = world.path(name);
        world.run("mkfifo", [&fifo]);
        let demo = logging_demo(world, &format!("demo-{name}"), &fifo);
        world.set(&format!("HANDOVER_{}_COMMAND", name.to_uppercase()), demo);
        let output = File::options().read(true).write(true).custom_flags(nix::libc::O_NONBLOCK).open(fifo).unwrap();
        Self { output, log: Mutex::default() }
    }

    /// Stops it at its next word, until its log is read.
    pub(super) fn hold(&self) {
        for size in [4096, 64, 1] {
            while (&self.output).write(&[0; 4096][..size]).is_ok() {}
        }
    }

    /// All that it has printed.
    pub(super) fn log(&self) -> String {
        let mut log = self.log.lock().unwrap();
        // It ends with the error that there is no more for now.
        let _ = (&self.output).read_to_end(&mut log);
        let text = String::from_utf8_lossy(&log).replace('\0', "");
        *log = text.clone().into_bytes();
        text
    }
}

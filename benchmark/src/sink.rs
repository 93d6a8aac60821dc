//! A program in a tab that passes on every byte of its input, so that arrival is seen and not assumed.

use std::io::{self, Read, Write};
use std::os::unix::net::UnixStream;
use std::sync::mpsc::{Receiver, channel};
use std::time::SystemTime;

use handover_display_core::{Tab, TabSpec};
use handover_display_testkit::PATIENCE;
use handover_display_tmux::TmuxFactory;

use crate::stage::{Stage, accept, this_program};

/// The argument that makes this program the sink.
pub(crate) const ROLE: &str = "--sink";

pub(crate) fn forward(socket: &str) {
    let (mut stream, mut buffer) = (UnixStream::connect(socket).unwrap(), [0; 4096]);
    print!("ready\r\n");
    let mut lines = 0;
    while let Ok(length @ 1..) = io::stdin().read(&mut buffer) {
        stream.write_all(&buffer[..length]).unwrap();
        // tmux-cli presses Enter again unless the screen changes.
        if buffer[..length].contains(&b'\r') {
            lines += 1;
            print!("line {lines}\r\n");
        }
    }
}

pub(crate) struct Sink {
    pub(crate) tab: Tab,
    pieces: Receiver<(Vec<u8>, SystemTime)>,
}

impl Sink {
    pub(crate) fn open(stage: &Stage) -> Self {
        let mut tab = None;
        let mut stream = accept(stage, "sink", |socket| {
            let words = ["sh", "-c", r#"stty raw -echo; exec "$@""#, "sh", &this_program(), ROLE, socket];
            tab = Some(stage.open(TmuxFactory, TabSpec::command(words)));
        });
        // A thread of its own notes the time, as bytes may arrive before the call that sent them returns.
        let (sender, pieces) = channel();
        std::thread::spawn(move || {
            let mut buffer = [0; 4096];
            while let Ok(length @ 1..) = stream.read(&mut buffer) {
                let _ = sender.send((buffer[..length].to_vec(), SystemTime::now()));
            }
        });
        Self { tab: tab.unwrap(), pieces }
    }

    /// Waits for `end`, and returns the bytes before it and when it arrived.
    pub(crate) fn read_until(&self, end: &str) -> (Vec<u8>, SystemTime) {
        let mut bytes = Vec::new();
        loop {
            let (piece, arrived) = self.pieces.recv_timeout(PATIENCE).expect("input for the sink");
            bytes.extend(piece);
            if let Some(before) = bytes.strip_suffix(end.as_bytes()) {
                return (before.to_vec(), arrived);
            }
        }
    }
}

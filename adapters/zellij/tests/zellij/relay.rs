//! A socket in front of the real server, to lose and forge its replies on demand.

use std::io::{Read, Write};
use std::net::Shutdown;
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use handover_display_core::Context;
use handover_display_testkit::Sandbox;
use handover_display_zellij_rig::Zellij;
use prost::Message;
use prost::encoding::{bytes, decode_key, decode_varint};

pub(crate) const NEW_PANE: u32 = 34;
pub(crate) const NEW_TAB: u32 = 42;
pub(crate) const LIST_CLIENTS: u32 = 86;
pub(crate) const LIST_PANES: u32 = 98;
/// All that a connection is sent once the server has taken its number: `Exit`.
pub(crate) const LOST: &[u8] = b"\x02\0\0\0\x1a\0";

pub(crate) struct Relay {
    /// Finds the relay's socket alone.
    pub(crate) context: Context,
    actions: Arc<Mutex<Vec<u32>>>,
}

/// All that one connection sent.
#[derive(Clone)]
pub(crate) struct Call {
    /// The number of its first action.
    pub(crate) action: u32,
    sent: Vec<u8>,
    server: PathBuf,
}

impl Relay {
    /// `reply` gives what each call is sent back. Calls take turns.
    pub(crate) fn start(
        sandbox: &Sandbox,
        host: &Zellij,
        mut reply: impl FnMut(Call) -> Vec<u8> + Send + 'static,
    ) -> Self {
        let (folder, server) = (sandbox.path("sockets/relay"), host.socket());
        std::fs::create_dir_all(folder.join("contract_version_1")).unwrap();
        let listener = UnixListener::bind(folder.join("contract_version_1/main")).unwrap();
        let actions = Arc::<Mutex<Vec<u32>>>::default();
        let seen = actions.clone();
        std::thread::spawn(move || {
            for mut caller in listener.incoming().flatten() {
                let mut sent = Vec::new();
                if let Ok(1..) = caller.read_to_end(&mut sent) {
                    let action = fields(&sent)[2];
                    seen.lock().unwrap().push(action);
                    let _ = caller.write_all(&reply(Call { action, sent, server: server.clone() }));
                }
            }
        });
        Self { context: crate::context(sandbox).with_var("ZELLIJ_SOCKET_DIR", folder), actions }
    }

    pub(crate) fn actions(&self) -> Vec<u32> {
        self.actions.lock().unwrap().clone()
    }

    pub(crate) fn count(&self, action: u32) -> usize {
        self.actions().into_iter().filter(|seen| *seen == action).count()
    }
}

impl Call {
    /// The real server's replies.
    pub(crate) fn pass_on(&self) -> Vec<u8> {
        let (mut server, mut replies) = (UnixStream::connect(&self.server).unwrap(), Vec::new());
        server.write_all(&self.sent).and_then(|()| server.shutdown(Shutdown::Write)).unwrap();
        server.read_to_end(&mut replies).unwrap();
        replies
    }

    /// Replies with `text` for the first action, which is not carried out, and the server's own for the rest.
    pub(crate) fn answered_with(&self, text: &str) -> Vec<u8> {
        let (length, rest) = self.sent.split_first_chunk().unwrap();
        let rest = Self { sent: rest[u32::from_le_bytes(*length) as usize..].to_vec(), ..self.clone() };
        [output(text), rest.pass_on()].concat()
    }
}

/// The frame in which a server sends an action's output.
pub(crate) fn output(text: &str) -> Vec<u8> {
    let mut message = Vec::new();
    bytes::encode(5, &text.to_owned().encode_to_vec(), &mut message);
    [&(message.len() as u32).to_le_bytes(), message.as_slice()].concat()
}

/// The numbers of a frame's first field, of the first in that, and of the first in that.
fn fields(frame: &[u8]) -> [u32; 3] {
    let mut rest = &frame[4..];
    [(); 3].map(|()| (decode_key(&mut rest).unwrap().0, decode_varint(&mut rest).unwrap()).0)
}

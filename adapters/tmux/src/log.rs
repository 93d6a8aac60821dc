//! Keeping a pane's output in a file, through the one pipe that a pane can have.

use std::path::Path;

use handover_display_core::process::ProcessId;
use handover_display_core::{Error, ErrorKind, Poll, Result, shell};

use crate::client::{Client, quoted};
use crate::guard::{branches, describe, described, has_begun};
use crate::pane::Identity;

/// The pane option in which the writer leaves its process id, or [`FAILED`].
pub(crate) const WRITER: &str = "@handover-display-log";
const FAILED: &str = "failed";

pub(crate) async fn start(client: &Client, identity: &Identity, file: &Path) -> Result<ProcessId> {
    let id = &identity.pane_id;
    // A second pipe would replace the first, and with -o would close it.
    let is_free = format!("#{{&&:{},#{{==:#{{pane_pipe}},0}}}}", identity.condition());
    let pipe = format!("pipe-pane -O -t {id} {}", quoted(&unexpanded(&writer_code(client, id, file))));
    let (pipe, otherwise) = branches(identity, &pipe);
    let reply = client.run(&[&["if-shell", "-F", "-t", id, &is_free, &pipe, &otherwise]], b"").await?;
    if !has_begun(&reply) {
        described(identity, &reply, Some).await?;
        return Err(Error::new(
            ErrorKind::Conflict,
            "tmux already pipes the new pane's output, and has one pipe for it",
        )
        .with_hint("a hook of yours runs `pipe-pane`: leave out the log, or use the backend `terminal`"));
    }
    reply.finished().ok_or_else(|| reply.why_unfinished())?;
    writer(client, identity).await?.ok_or_else(|| {
        Error::new(ErrorKind::Io, format!("the tmux server could not start writing to {file:?}"))
            .with_hint("name a file that the server may write, and check that no hook of yours runs `pipe-pane`")
    })
}

/// The shell code that opens the file, says so, and becomes its writer.
fn writer_code(client: &Client, id: &str, file: &Path) -> String {
    let (tell, file) = (client.shell_line(&["set-option", "-p", "-t", id, WRITER]), file.to_string_lossy());
    let write = format!(r#"{tell} $$ </dev/null >&2 && exec "$(command -pv cat)" -u"#);
    format!("umask 077; ( : >>{0} ) && {{ {write}; }} >>{0}; {tell} {FAILED} </dev/null", shell::quote(&file))
}

/// Makes shell code stand for itself where tmux expands times and then formats. Its every `#` is in single quotes.
fn unexpanded(code: &str) -> String {
    // The empty word keeps a `[` from following, before which tmux would leave both.
    code.replace('%', "%%").replace('#', "##''")
}

async fn writer(client: &Client, identity: &Identity) -> Result<Option<ProcessId>> {
    let (poll, format) = (Poll::within(client.call_timeout()), format!("{} #{{{WRITER}}}", Identity::FORMAT));
    loop {
        let reply = client.run(&[&describe(identity, &format)], b"").await?;
        let said = described(identity, &reply, |line| line.rsplit(' ').next()).await?;
        if !said.is_empty() || !poll.again().await {
            return Ok(said.parse().ok().and_then(ProcessId::of));
        }
    }
}

/// The commands that close a pane with a log. `kill-pane` would discard what its writer has not taken yet, whereas
/// tmux keeps a pane whose program has ended until the pipe is empty. So the program is replaced by one that ends.
pub(crate) fn close_commands(id: &str) -> String {
    format!("set-option -p -t {id} remain-on-exit off ; respawn-pane -k -t {id} /bin/sh -c :")
}

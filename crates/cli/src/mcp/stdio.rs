//! The lines between the client and the protocol library, which would pass over one that is not JSON in silence.

use std::io;

use serde::Deserialize;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader, DuplexStream, Stdout, duplex};
use tokio::sync::Mutex;

const PIPE_BYTES: usize = 64 << 10;
/// The library's own limit. It refuses a longer line itself.
const LONGEST_LINE: u64 = 16 << 20;
const PARSE_ERROR: i32 = -32700;

/// The library's input and output, and the work that joins them to ours until the library has dropped them.
pub(super) fn connect() -> ((DuplexStream, DuplexStream), impl Future<Output = ()>) {
    let ((to_library, input), (output, from_library)) = (duplex(PIPE_BYTES), duplex(PIPE_BYTES));
    let relay = async {
        let stdout = Mutex::new(tokio::io::stdout());
        let requests = async {
            let _ = pass_requests(to_library, &stdout).await;
            // Replies may still follow the end of the input.
            std::future::pending().await
        };
        tokio::select! {
            () = requests => {}
            _ = pass_replies(from_library, &stdout) => {}
        }
    };
    ((input, output), relay)
}

async fn pass_requests(mut library: DuplexStream, stdout: &Mutex<Stdout>) -> io::Result<()> {
    let (mut stdin, mut is_within_long_line) = (BufReader::new(tokio::io::stdin()), false);
    loop {
        let mut line = Vec::new();
        let length = (&mut stdin).take(LONGEST_LINE).read_until(b'\n', &mut line).await?;
        if length == 0 {
            return Ok(());
        }
        let is_cut = length as u64 == LONGEST_LINE && !line.ends_with(b"\n");
        let is_whole = !std::mem::replace(&mut is_within_long_line, is_cut) && !is_cut;
        if is_whole && let (text, false) = handover_sys::text::decode(&line) {
            line = text.into_owned().into_bytes();
        }
        match is_whole.then(|| parse_error(&line)).flatten() {
            Some(reply) => write_line(stdout, format!("{reply}\n").as_bytes()).await?,
            None => library.write_all(&line).await?,
        }
    }
}

async fn pass_replies(library: DuplexStream, stdout: &Mutex<Stdout>) -> io::Result<()> {
    let mut library = BufReader::new(library);
    loop {
        let mut line = Vec::new();
        if library.read_until(b'\n', &mut line).await? == 0 {
            return Ok(());
        }
        write_line(stdout, &line).await?;
    }
}

async fn write_line(stdout: &Mutex<Stdout>, line: &[u8]) -> io::Result<()> {
    let mut stdout = stdout.lock().await;
    stdout.write_all(line).await?;
    stdout.flush().await
}

/// The reply to a line that cannot be read.
fn parse_error(line: &[u8]) -> Option<Value> {
    #[derive(Deserialize)]
    struct Request {
        id: Value,
    }
    let line = Some(line.trim_ascii()).filter(|line| !line.is_empty())?;
    let fault = serde_json::from_slice::<Value>(line).err()?;
    // A lone surrogate spoils only its own string, and without the id the client would wait for ever.
    let id = serde_json::from_slice(line).ok().map(|Request { id }| id).filter(|id| id.is_string() || id.is_number());
    Some(
        json!({"jsonrpc": "2.0", "id": id, "error": {"code": PARSE_ERROR, "message": format!("Parse error: {fault}")}}),
    )
}

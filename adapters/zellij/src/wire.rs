//! One exchange with a server, and telling its replies from those that were meant for another caller.
//!
//! A server sends replies by a connection's number, and gives each new connection the lowest that is free. For a run of
//! zellij's own command it frees the number twice, and so can take it from the next connection. That one's requests
//! are still carried out, but its replies are lost, or go to whoever gets the number then.

use std::time::Duration;

use handover_display_core::{Error, ErrorKind, MAX_REPLY_BYTES, Result};
use handover_sys::token::random_bytes;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::UnixStream;

use crate::handle::PaneId;
use crate::messages::Reply;
use crate::requests::Request;

/// Has the server carry out `requests`. After an error it may have done so too.
pub(crate) async fn exchange(mut stream: UnixStream, requests: &[Request], timeout: Duration) -> Result<Vec<Reply>> {
    let mut replies = Vec::new();
    // The server hangs up only after it has worked through all that it was sent.
    let exchange = async {
        for request in requests {
            stream.write_all(&request.0).await?;
        }
        stream.shutdown().await?;
        stream.take(MAX_REPLY_BYTES as u64 + 1).read_to_end(&mut replies).await
    };
    let hint = "check the session, and read the screen";
    match tokio::time::timeout(timeout, exchange).await {
        Ok(Ok(1..=MAX_REPLY_BYTES)) => Ok(Reply::all_in(&replies)),
        Ok(Ok(0) | Err(_)) => Err(Error::new(ErrorKind::Unavailable, "the zellij server hung up").with_hint(hint)),
        Ok(Ok(_)) => Err(Error::new(ErrorKind::Protocol, "the reply of zellij is over the limit of 16 MiB")
            .with_hint("read the screen without its scrollback")),
        Err(_) => {
            Err(Error::new(ErrorKind::Timeout, format!("zellij gave no answer within {timeout:?}")).with_hint(hint))
        }
    }
}

/// The outputs of `request`, and any of another caller's among them. `None` if one may be missing, or it hung up.
pub(crate) async fn outputs(stream: UnixStream, request: Request, timeout: Duration) -> Result<Option<Vec<String>>> {
    // No server has this many panes, so to focus it only draws a complaint that names it.
    let mark = PaneId(u32::from_ne_bytes(random_bytes()?) | 1 << 31);
    match exchange(stream, &[request, Request::focus(mark, None)], timeout).await {
        Err(error) if error.kind() == ErrorKind::Unavailable => Ok(None),
        replies => Ok(whole_outputs(replies?, mark)),
    }
}

/// A number that was taken is never given back, so the complaint about `mark` shows that nothing before it was lost.
/// Any other complaint may stand in place of our output.
fn whole_outputs(replies: Vec<Reply>, mark: PaneId) -> Option<Vec<String>> {
    let first_complaint = replies.iter().find_map(|reply| reply.complaint.as_ref())?;
    let is_whole = first_complaint.lines.concat().contains(&mark.0.to_string());
    is_whole.then(|| replies.into_iter().filter_map(|reply| Some(reply.output?.lines.join("\n"))).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn outputs_count_only_with_the_complaint_that_we_asked_for() {
        let (output, done) = (&b"\x05\0\0\0\x2a\x03\x0a\x01a"[..], &b"\x02\0\0\0\x12\0"[..]);
        let (ours, other) = (&b"\x05\0\0\0\x32\x03\x0a\x017"[..], &b"\x05\0\0\0\x32\x03\x0a\x018"[..]);
        let taken = |frames: &[&[u8]]| whole_outputs(Reply::all_in(&frames.concat()), PaneId(7));
        assert_eq!(taken(&[output, done, ours, done]), Some(vec!["a".to_owned()]));
        assert_eq!(taken(&[output, done]), None);
        assert_eq!(taken(&[output, done, other, done]), None);
        assert_eq!(taken(&[output, other, done, ours]), None);
        assert_eq!(taken(&[output, &ours[..5]]), None);
    }
}

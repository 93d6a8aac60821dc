//! Answering one connection.

use std::io;
use std::path::PathBuf;
use std::rc::Rc;
use std::time::Duration;

use handover_display_core::{Delivery, Error, ErrorKind, Input, Result};
use nix::unistd::geteuid;
use serde::Serialize;
use serde::de::IgnoredAny;
use tokio::io::{AsyncWriteExt, BufReader};
use tokio::net::UnixStream;
use tokio::time::timeout;

use super::feed::{Feed, Next};
use super::log::Log;
use super::tab::Tab;
use crate::wire::{self, Call, Event, Frame, PROTOCOL, Request, Viewer};

/// How long a caller gets to say what it wants, and to take the answer.
const CALLER_PATIENCE: Duration = Duration::from_secs(30);
/// Input that the program has not taken by then is reported as queued.
const WRITE_WAIT: Duration = Duration::from_secs(1);

type Connection = BufReader<UnixStream>;

pub(super) async fn answer(stream: UnixStream, tab: Rc<Tab>) -> io::Result<()> {
    // The folder is private, but its mode can be changed.
    if stream.peer_cred()?.uid() != geteuid().as_raw() {
        return Ok(());
    }
    let connection = &mut BufReader::new(stream);
    let request = match understand(&timeout(CALLER_PATIENCE, Frame::read(connection)).await??, &tab) {
        Ok(request) => request,
        Err(error) => return reply::<()>(connection, Err(error)).await,
    };
    match request {
        Request::Describe => reply(connection, Ok(tab.describe())).await,
        Request::Send { input } => reply(connection, send(&tab, &input).await).await,
        Request::Read { lines, styles } => {
            let text = tab.screen.borrow_mut().text(lines, styles);
            reply(connection, Ok(text)).await
        }
        Request::HasDropped => {
            let has_dropped = tab.screen.borrow().has_dropped();
            reply(connection, Ok(has_dropped)).await
        }
        Request::Position => {
            let position = tab.screen.borrow().position();
            reply(connection, Ok(position)).await
        }
        Request::Rows { above } => {
            let text = tab.screen.borrow_mut().rows(above);
            reply(connection, Ok(text)).await
        }
        Request::Notify { text } => {
            tab.notify(&text);
            reply(connection, Ok(())).await
        }
        Request::Log { file } => reply(connection, start_log(&tab, file).await).await,
        Request::Close { viewer } => {
            let replied = reply(connection, Ok(())).await;
            if viewer.is_none_or(|viewer| viewer == tab.viewers.get()) {
                tab.close.notify_one();
            }
            replied
        }
        Request::Attach(viewer) if tab.is_on(viewer.terminal) => {
            let error = Error::invalid("a tab cannot be shown inside itself", "run this in another terminal");
            reply::<()>(connection, Err(error)).await
        }
        Request::Attach(viewer) => attach(connection, &tab, viewer).await,
    }
}

fn understand(frame: &Frame, tab: &Tab) -> Result<Request> {
    let unknown = |what: String| {
        Error::new(ErrorKind::Unsupported, format!("the tab's holder is of another version, and does not know {what}"))
            .with_hint("open a new tab, or use the version of the program that opened this one")
    };
    match (frame.message::<Call<Request>>(), || frame.message::<Call<IgnoredAny>>()) {
        (Ok(Call { protocol: PROTOCOL, holder, request }), _) => {
            let is_meant = holder.map_or(matches!(request, Request::Describe), |holder| holder == tab.holder);
            if is_meant { Ok(request) } else { Err(Error::gone()) }
        }
        (_, envelope) => Err(unknown(match envelope() {
            Ok(Call { protocol, .. }) if protocol != PROTOCOL => format!("protocol {protocol}, only {PROTOCOL}"),
            _ => "that request".to_owned(),
        })),
    }
}

async fn reply<T: Serialize>(connection: &mut Connection, result: Result<T>) -> io::Result<()> {
    timeout(CALLER_PATIENCE, connection.write_all(&wire::answer(result))).await?
}

async fn send(tab: &Tab, input: &Input) -> Result<Delivery> {
    let bytes = tab.screen.borrow().encode(input);
    let written = tab.keyboard.try_queue(bytes).ok_or_else(|| {
        Error::new(ErrorKind::Refused, "the program has not read the 4 MiB that wait for it")
            .with_hint("nothing was sent; read its screen to see why")
            .retryable()
    })?;
    match timeout(WRITE_WAIT, written).await {
        Ok(Ok(())) => Ok(Delivery::Accepted),
        Ok(Err(_)) => Err(Error::new(ErrorKind::Io, "the terminal took no more input").possibly_delivered()),
        Err(_) => Ok(Delivery::Queued),
    }
}

async fn start_log(tab: &Tab, file: PathBuf) -> Result<()> {
    let taken = |_| Error::new(ErrorKind::Conflict, "the tab has a log already").with_hint("open a new tab");
    tab.log.set(Log::open(file).await?).map_err(taken)
}

async fn attach(connection: &mut Connection, tab: &Tab, viewer: Viewer) -> io::Result<()> {
    let feed = tab.admit(viewer);
    // With no pause since the feed began, so that nothing is shown twice or not at all.
    let greeting = [wire::answer(Ok(tab.viewers.get())), output_frames(tab.snapshot().as_bytes())].concat();
    let (mut from_viewer, mut to_viewer) = tokio::io::split(connection);
    let show = async {
        to_viewer.write_all(&greeting).await?;
        drop(greeting);
        loop {
            let frames = match feed.next().await {
                Next::Output(output) => output_frames(&output),
                Next::Snapshot => [wire::message(&Event::Skipped), output_frames(tab.snapshot().as_bytes())].concat(),
                Next::End(last_word) => return to_viewer.write_all(&wire::message(&last_word)).await,
            };
            to_viewer.write_all(&frames).await?;
        }
    };
    let listen = async {
        loop {
            take(Frame::read(&mut from_viewer).await?, tab, &feed).await;
        }
    };
    let ended = tokio::select! {
        ended = show => ended,
        ended = listen => ended,
    };
    if tab.is_shown_by(&feed) {
        tab.viewer.send_replace(None);
    }
    ended
}

async fn take(frame: Frame, tab: &Tab, feed: &Rc<Feed>) {
    match frame {
        _ if !tab.is_shown_by(feed) => {}
        Frame::Bytes(typed) => tab.keyboard.queue_typed(typed).await,
        event => {
            if let Ok(Event::Resized(size)) = event.message() {
                tab.resize(size);
            }
        }
    }
}

/// A snapshot with its scrollback can be more than one frame holds.
fn output_frames(output: &[u8]) -> Vec<u8> {
    output.chunks(1 << 20).map(wire::bytes).collect::<Vec<_>>().concat()
}

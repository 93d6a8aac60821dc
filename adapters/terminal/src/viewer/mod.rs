//! The viewer: it shows a holder's tab in this process's terminal, and passes on what is typed there.

mod changes;
mod console;
pub(crate) mod detach_key;

use std::io;
use std::time::Duration;

use changes::Changes;
use console::Console;
use handover_display_core::{Context, Error, Result, Surface};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, Stdout};
use tokio::signal::unix::{Signal, SignalKind, signal};

use crate::address::Address;
use crate::wire::{self, Event, Frame, Request, Viewer};
use crate::{client, variables};

/// The flag by which a viewer knows that its window was opened for this tab.
pub(crate) const WINDOW: &str = "--window";
/// How long a terminal gets to take what restores it.
const RESTORE_WAIT: Duration = Duration::from_secs(2);
const SAVE_TITLE: &str = "\x1b[22;0t";
const RESTORE_TITLE: &str = "\x1b[23;0t";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    /// The window is the tab: it has no key to detach, and closing it hangs up on the program.
    Window,
    ByHand,
}

/// Why a viewer no longer shows its tab.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Left {
    /// The user pressed Ctrl-\, or the viewer was told to end. The program runs on.
    Detached,
    /// A newer viewer shows it.
    Replaced,
    /// The tab has ended.
    Ended,
    /// The viewer's own terminal was closed.
    HungUp,
}

/// Shows a tab of this backend in the process's own terminal until Ctrl-\ is pressed, and leaves it as it was.
///
/// Call it outside any async runtime, and end the process afterwards: a read of stdin may still be waiting.
pub fn attach(surface: &Surface, context: &Context) -> Result<Left> {
    run(surface, Role::ByHand, context)
}

pub(crate) fn run(surface: &Surface, role: Role, context: &Context) -> Result<Left> {
    let address = Address::of(surface)?;
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    let runtime = runtime.map_err(|error| Error::io("start", &error))?;
    let left = runtime.block_on(view(&address, role, context));
    runtime.shutdown_background();
    left
}

async fn view(address: &Address, role: Role, context: &Context) -> Result<Left> {
    let catch = |kind| signal(kind).map_err(|error| Error::io("start", &error));
    let (mut hang_up, resized) = (catch(SignalKind::hangup())?, catch(SignalKind::window_change())?);
    let (mut terminate, mut interrupt) = (catch(SignalKind::terminate())?, catch(SignalKind::interrupt())?);
    let console = Console::take()?;
    let viewer = Viewer { size: console.size(), terminal: console.device, app: variables::of_the_app(context) };
    let (number, connection) = client::call_and_stay(address, &Request::Attach(viewer), context.call_timeout()).await?;

    let (from_holder, to_holder) = tokio::io::split(connection);
    let (mut stdout, mut changes) = (tokio::io::stdout(), Changes::default());
    let left = tokio::select! {
        shown = show(from_holder, &mut stdout, &mut changes) => shown.unwrap_or(Left::HungUp),
        left = pass_on(to_holder, &console, resized, role) => left,
        _ = hang_up.recv() => Left::HungUp,
        _ = terminate.recv() => Left::Detached,
        _ = interrupt.recv() => Left::Detached,
    };
    if left != Left::HungUp {
        let below_it = if changes.is_on_main_screen() { "\r\n" } else { "" };
        let restore = format!("{}{RESTORE_TITLE}{below_it}", changes.undo());
        let _ = tokio::time::timeout(RESTORE_WAIT, print(&mut stdout, restore.as_bytes())).await;
    } else if role == Role::Window {
        client::call::<()>(address, &Request::Close { viewer: Some(number) }, context.call_timeout()).await?;
    }
    Ok(left)
}

/// The error is the terminal's.
async fn show(mut from_holder: impl AsyncRead + Unpin, stdout: &mut Stdout, changes: &mut Changes) -> io::Result<Left> {
    print(stdout, SAVE_TITLE.as_bytes()).await?;
    loop {
        match Frame::read(&mut from_holder).await {
            Ok(Frame::Bytes(output)) => {
                changes.note(&output);
                print(stdout, &output).await?;
            }
            Ok(event) => match event.message() {
                Ok(Event::Skipped) => print(stdout, format!("{}\r\n", changes.undo()).as_bytes()).await?,
                Ok(Event::Replaced) => return Ok(Left::Replaced),
                Ok(Event::Ended) => return Ok(Left::Ended),
                Ok(Event::Resized(_)) | Err(_) => {}
            },
            Err(_) => return Ok(Left::Ended),
        }
    }
}

async fn pass_on(mut to_holder: impl AsyncWrite + Unpin, console: &Console, mut resized: Signal, role: Role) -> Left {
    let (mut stdin, mut buffer) = (tokio::io::stdin(), vec![0; 1 << 16]);
    loop {
        let (frame, is_last) = tokio::select! {
            _ = resized.recv() => (wire::message(&Event::Resized(console.size())), false),
            read = stdin.read(&mut buffer) => {
                let Ok(count @ 1..) = read else { return Left::HungUp };
                let before_the_key = detach_key::typed_before(&buffer[..count]).filter(|_| role == Role::ByHand);
                (wire::bytes(before_the_key.unwrap_or(&buffer[..count])), before_the_key.is_some())
            }
        };
        // If the holder has gone, the other direction says why.
        let _ = to_holder.write_all(&frame).await;
        if is_last {
            return Left::Detached;
        }
    }
}

async fn print(stdout: &mut Stdout, bytes: &[u8]) -> io::Result<()> {
    stdout.write_all(bytes).await?;
    stdout.flush().await
}

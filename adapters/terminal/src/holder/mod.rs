//! The holder: one program on a pty, from its start to its end.

mod calls;
mod feed;
mod keyboard;
mod listener;
mod log;
mod tab;
mod window;

use std::io::{self, Read, Write};
use std::os::fd::{AsFd, OwnedFd};
use std::rc::Rc;
use std::time::{Duration, Instant};

use handover_display_core::process::ProcessId;
use handover_display_core::{Context, Error, Result};
use keyboard::Keyboard;
use nix::sys::signal::{SigSet, Signal};
use tab::Tab;
use tokio::io::AsyncReadExt;
use tokio::process::Child;
use tokio::signal::unix::{SignalKind, signal};
use tokio::task::{LocalSet, spawn_local};

use crate::address::{Address, Socket};
use crate::variables::{self, OF_AN_APP, SOCKET};
use crate::wire::{self, Event, Frame, Order, Started};

/// A pty gives at most this much in one read.
const READ_BYTES: usize = 4096;
/// In a flood, callers and the viewer get their turn after this long. A few bytes can cost as much as a screenful.
const TURN: Duration = Duration::from_millis(2);
/// How long the viewer gets to take the last output.
const FAREWELL_WAIT: Duration = Duration::from_millis(500);
/// How long a disk gets to take the end of the log.
const LOG_WAIT: Duration = Duration::from_secs(60);

/// Takes its order from stdin, answers on stdout, and returns when the tab has ended.
pub(crate) fn run(socket: &str, context: &Context) -> Result<()> {
    let socket = Socket::at(socket)?;
    let mut order = Vec::new();
    io::stdin().take(1 << 20).read_to_end(&mut order).map_err(|error| Error::io("read the order", &error))?;
    leave_the_caller();
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    LocalSet::new().block_on(&runtime.map_err(|error| Error::io("start", &error))?, async {
        let misuse = |_| Error::invalid("this is run by the backend `terminal`", "use `open --backend terminal`");
        let order: Order =
            Frame::read(&mut order.as_slice()).await.and_then(|frame| frame.message()).map_err(misuse)?;
        let held = hold(context, order, &socket).await;
        socket.remove();
        held.or_else(|error| report(Err(error)))
    })
}

/// Nothing of the caller's may hold on to the holder, or reach the program through it.
fn leave_the_caller() {
    let _ = nix::unistd::setsid();
    let _ = SigSet::empty().thread_set_mask();
    // A pipe that the caller leaked would never reach its end.
    let open = std::fs::read_dir("/dev/fd").into_iter().flatten().flatten();
    let open: Vec<i32> = open.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect();
    for descriptor in open.into_iter().filter(|descriptor| *descriptor > 2) {
        let _ = nix::unistd::close(descriptor);
    }
}

async fn hold(context: &Context, order: Order, socket: &Socket) -> Result<()> {
    let catch =
        |number: Signal| signal(SignalKind::from_raw(number as i32)).map_err(|error| Error::io("start", &error));
    // A signal that the caller ignored would stay ignored in the program. One that is caught starts afresh there.
    for number in [Signal::SIGHUP, Signal::SIGINT, Signal::SIGQUIT, Signal::SIGTSTP, Signal::SIGTTIN, Signal::SIGTTOU] {
        drop(catch(number)?);
    }
    // A log that outgrows the limit on files must not end the tab.
    drop(catch(Signal::SIGXFSZ)?);
    let (mut terminate, missed) = (catch(Signal::SIGTERM)?, catch(Signal::SIGURG)?);

    let no_pty =
        |error: io::Error| Error::io("open a terminal", &error).with_hint("close some terminals, then try again");
    let (pty, pts) = pty_process::open().map_err(io::Error::other).map_err(no_pty)?;
    let [our_side, programs_side] = [pty.as_fd(), pts.as_fd()].map(|side| side.try_clone_to_owned().map_err(no_pty));
    let (output, input) = pty.into_split();
    let (keyboard, typing) = Keyboard::new(input);
    let unseen = || Error::invalid("the holder cannot see its own process", "run this outside the sandbox");
    let holder = ProcessId::of(std::process::id()).ok_or_else(unseen)?;
    let tab = Rc::new(Tab::new(
        holder.clone(),
        programs_side?.into(),
        keyboard,
        &order.title,
        variables::of_the_app(context),
    ));
    spawn_local(listener::serve(listener::bind(socket)?, socket.clone(), missed, tab.clone()));
    spawn_local(typing);
    let relay = spawn_local(relay(output, tab.clone()));

    // The window comes first, so that the program starts with its size, and the real terminal answers its queries.
    let address = Address { socket: socket.clone(), holder: holder.clone() };
    let why_no_window =
        if order.launchers.is_empty() { None } else { window::open(context, &order, &address, &tab).await.err() };
    let mut program = start(context, &order, socket, pts, &tab)?;
    report(Ok(Started { holder, has_viewer: tab.describe().has_viewer, why_no_window }))?;
    drop(order);

    let our_side = our_side?;
    tokio::select! {
        _ = program.wait() => take_the_rest(&our_side, |output| tab.show(output)),
        () = tab.close.notified() => {}
        _ = terminate.recv() => {}
    }
    relay.abort();
    if let Some(log) = tab.log.get() {
        // Nobody will see a closed tab's screen, and drawing a flood takes long.
        take_the_rest(&our_side, |output| log.add(output));
        let _ = tokio::time::timeout(LOG_WAIT, log.is_written()).await;
    }
    let (feed, mut viewer) = (tab.viewer.borrow().clone(), tab.viewer.subscribe());
    feed.inspect(|feed| feed.end(Event::Ended));
    let _ = tokio::time::timeout(FAREWELL_WAIT, viewer.wait_for(Option::is_none)).await;
    // Our end closes the pty, which hangs up on the program.
    Ok(())
}

fn start(context: &Context, order: &Order, socket: &Socket, pts: pty_process::Pts, tab: &Tab) -> Result<Child> {
    let (program, arguments) =
        order.command.split_first().ok_or_else(|| Error::invalid("the command is empty", "name a program"))?;
    // Without this, a backspace in a line that the terminal edits takes one byte of a character.
    if let Ok(mut settings) = rustix::termios::tcgetattr(&pts) {
        settings.input_modes |= rustix::termios::InputModes::IUTF8;
        let _ = rustix::termios::tcsetattr(&pts, rustix::termios::OptionalActions::Now, &settings);
    }
    let inherited = context.vars().iter().filter(|(name, _)| OF_AN_APP.iter().all(|of_an_app| name != of_an_app));
    let command =
        pty_process::Command::new(program).args(arguments).current_dir(&order.cwd).env_clear().envs(inherited);
    // What any later viewer understands too.
    let command = command.envs(tab.app.borrow().iter()).env("TERM", "xterm-256color").env(SOCKET, socket.path());
    let child = command.spawn(pts).map_err(|error| {
        Error::invalid(format!("cannot run {program:?}: {error}"), "check the program and the directory")
    })?;
    tab.program.set(child.id());
    Ok(child)
}

/// Fails if the opener has gone, and then nobody could learn of this tab.
fn report(started: Result<Started>) -> Result<()> {
    let mut stdout = io::stdout();
    let written = stdout.write_all(&wire::answer(started)).and_then(|()| stdout.flush());
    written.map_err(|error| Error::io("answer the opener", &error))
}

async fn relay(mut output: pty_process::OwnedReadPty, tab: Rc<Tab>) {
    let mut buffer = vec![0; READ_BYTES];
    loop {
        let began = Instant::now();
        while began.elapsed() < TURN {
            let Ok(count @ 1..) = output.read(&mut buffer).await else { return };
            tab.show(&buffer[..count]);
        }
        tokio::task::yield_now().await;
        if let Some(log) = tab.log.get() {
            log.has_room().await;
        }
    }
}

/// What the program wrote last. It or a child that it left may go on writing, so there is a limit.
fn take_the_rest(our_side: &OwnedFd, take: impl Fn(&[u8])) {
    let mut buffer = vec![0; READ_BYTES];
    for _ in 0..256 {
        let Ok(count @ 1..) = nix::unistd::read(our_side, &mut buffer) else { return };
        take(&buffer[..count]);
    }
}

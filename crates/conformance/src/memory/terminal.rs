//! One program on a pseudo-terminal, and the screen that it has drawn.

use std::num::NonZeroU16;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use handover_display_core::{Context, Error, ErrorKind, Input, Result, SurfaceSpec};
use pty_process::Pty;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::process::Child;
use tokio::sync::mpsc::{self, UnboundedReceiver, UnboundedSender};
use tokio::task::AbortHandle;
use vt100::Parser;

const ROWS: NonZeroU16 = NonZeroU16::new(40).unwrap();
const COLUMNS: NonZeroU16 = NonZeroU16::new(120).unwrap();
const SCROLLBACK_ROWS: usize = 2000;

/// Dropping it closes the pseudo-terminal, which hangs up on the program.
pub(super) struct Terminal {
    emulator: Arc<Mutex<vt100::Parser>>,
    /// The program's input, and the task that serves it. An idle terminal has no program.
    program: Option<(UnboundedSender<Vec<u8>>, AbortHandle)>,
    pub(super) root_pid: Option<u32>,
}

impl Terminal {
    pub(super) fn idle() -> Self {
        let emulator = Arc::new(Mutex::new(vt100::Parser::new(ROWS, COLUMNS, SCROLLBACK_ROWS)));
        Self { emulator, program: None, root_pid: None }
    }

    pub(super) fn start(spec: &SurfaceSpec, context: &Context) -> Result<Self> {
        let (program, args) =
            spec.command.split_first().ok_or_else(|| Error::invalid("the command is empty", "name a program"))?;
        let spawn = || -> pty_process::Result<_> {
            let (pty, pts) = pty_process::open()?;
            pty.resize(pty_process::Size::new(ROWS.get(), COLUMNS.get()))?;
            let command = pty_process::Command::new(program).args(args).current_dir(&spec.cwd);
            Ok((pty, command.env_clear().envs(context.vars()).env("TERM", "xterm").spawn(pts)?))
        };
        let (pty, child) = spawn()
            .map_err(|error| Error::new(ErrorKind::Io, format!("cannot run {program} in a terminal: {error}")))?;
        let mut terminal = Self::idle();
        terminal.root_pid = child.id();
        let (input, queued) = mpsc::unbounded_channel();
        let task = tokio::spawn(serve(pty, child, queued, terminal.emulator.clone()));
        terminal.program = Some((input, task.abort_handle()));
        Ok(terminal)
    }

    pub(super) fn has_ended(&self) -> bool {
        self.program.as_ref().is_some_and(|(_, task)| task.is_finished())
    }

    /// Queues the input whole, so that neither a second sender nor a cancelled one can split it.
    pub(super) fn write(&self, input: &Input) {
        if let Some((queue, _)) = &self.program {
            // It fails only if the program has just ended, and a real host drops such input too.
            let _ = queue.send(input.bytes(lock(&self.emulator).screen().bracketed_paste()));
        }
    }

    /// The screen with its styles and with wrapped rows joined, below enough scrollback to make `lines` lines.
    pub(super) fn drawn(&self, lines: usize) -> String {
        let mut emulator = lock(&self.emulator);
        let screen = emulator.screen_mut();
        let mut earlier = Vec::new();
        let mut whole_lines = 0;
        for offset in (1..=screen.scrollback_len()).take_while(|_| lines > 0) {
            screen.set_scrollback(offset);
            let ends_a_line = !screen.row_wrapped(0);
            whole_lines += usize::from(ends_a_line);
            if whole_lines > lines {
                break;
            }
            earlier.push(drawn_row(screen, 0));
        }
        screen.set_scrollback(0);
        earlier.into_iter().rev().chain((0..ROWS.get()).map(|row| drawn_row(screen, row))).collect()
    }
}

/// One row, and a line break unless it was wrapped. The emulator's own formatting moves the cursor over blanks.
fn drawn_row(screen: &vt100::Screen, row: u16) -> String {
    let (mut drawn, mut current) = (String::new(), String::new());
    let cells = (0..COLUMNS.get()).filter_map(|column| screen.cell(row, column));
    for cell in cells.filter(|cell| !cell.is_wide_continuation()) {
        let style = parameters(cell);
        if style != current {
            drawn.extend(["\x1b[0", &style, "m"]);
            current = style;
        }
        drawn.push_str(if cell.has_contents() { cell.contents() } else { " " });
    }
    drawn.extend((!current.is_empty()).then_some("\x1b[0m"));
    drawn.extend((!screen.row_wrapped(row)).then_some('\n'));
    drawn
}

/// A cell's SGR parameters, each after a semicolon.
fn parameters(cell: &vt100::Cell) -> String {
    let flags = [(cell.bold(), 1), (cell.dim(), 2), (cell.italic(), 3), (cell.underline(), 4), (cell.inverse(), 7)];
    let colours = [(cell.fgcolor(), 38), (cell.bgcolor(), 48)].map(|(colour, code)| match colour {
        vt100::Color::Default => String::new(),
        vt100::Color::Idx(index) => format!(";{code};5;{index}"),
        vt100::Color::Rgb(red, green, blue) => format!(";{code};2;{red};{green};{blue}"),
    });
    flags.into_iter().filter(|(is_set, _)| *is_set).map(|(_, code)| format!(";{code}")).chain(colours).collect()
}

impl Drop for Terminal {
    fn drop(&mut self) {
        if let Some((_, task)) = &self.program {
            task.abort();
        }
    }
}

/// Carries bytes both ways until the first process ends.
async fn serve(mut pty: Pty, mut child: Child, mut queued: UnboundedReceiver<Vec<u8>>, emulator: Arc<Mutex<Parser>>) {
    let (mut output, mut input) = pty.split();
    let draw = async {
        let mut bytes = [0; 4096];
        while let Ok(count @ 1..) = output.read(&mut bytes).await {
            lock(&emulator).process(&bytes[..count]);
        }
    };
    let feed = async {
        while let Some(bytes) = queued.recv().await
            && input.write_all(&bytes).await.is_ok()
        {}
    };
    tokio::select! {
        _ = child.wait() => {}
        _ = async { tokio::join!(draw, feed) } => {}
    }
}

/// One test's failed assertion must not turn into a second panic here.
pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

//! Starting a holder.

use std::path::PathBuf;
use std::process::Stdio;

use handover_display_core::{Context, Created, Error, ErrorKind, Result, ServerId, SurfaceSpec, shell};
use handover_sys::files::make_private_folder;
use tokio::io::AsyncWriteExt;

use crate::address::{Address, Socket};
use crate::apps::Window;
use crate::variables;
use crate::wire::{self, Answer, Frame, Order, Started};

/// The first word by which a program is asked to be a holder.
pub(crate) const HOLD: &str = "hold-terminal";
/// The shell ends at once, so the holder is no descendant of ours: Claude Code kills those with a tool call.
const DETACHED: &str = r#"exec 3<&0; "$@" <&3 3<&- &"#;

/// How holders are started.
#[derive(Debug, Clone)]
pub(crate) struct Opener {
    pub(crate) program: PathBuf,
    pub(crate) window: Window,
}

impl Opener {
    pub(crate) async fn open(&self, context: &Context, folder: &ServerId, spec: &SurfaceSpec) -> Result<Created> {
        let program = context.which(&self.program).and_then(|path| path.to_str().map(str::to_owned));
        let program = program.ok_or_else(|| self.no_holder("was not found"))?;
        let socket = Socket::new_in(folder)?;
        make_private_folder(socket.folder().as_ref())?;
        let (launchers, cannot_try) = match self.window.launchers(context, &socket.script().to_string_lossy()) {
            Ok(launchers) => (launchers, None),
            Err(error) => (Vec::new(), Some(error.message().to_owned())),
        };
        let order = Order {
            viewer_program: program.clone(),
            launchers,
            window_wait_ms: context.call_timeout().as_millis().try_into().unwrap_or(u64::MAX),
            title: spec.title.clone(),
            cwd: spec.cwd.clone(),
            command: spec.command.clone(),
        };
        // The window may take one whole timeout.
        let started =
            tokio::time::timeout(context.call_timeout().saturating_mul(2), self.start(context, &socket, &order));
        let late = |_| Error::new(ErrorKind::Timeout, "the holder did not start in time").with_hint("try again");
        let Started { holder, has_viewer, why_no_window } = started.await.map_err(late)??;

        let surface = Address { socket, holder }.surface();
        let attach = (!has_viewer).then(|| shell::join([&program, "attach", &surface.to_string()]));
        let mut created = Created::new(surface, attach);
        created.why_unseen = why_no_window.or(cannot_try);
        Ok(created)
    }

    /// A holder that cannot hand over its answer ends, so dropping this future leaves none.
    async fn start(&self, context: &Context, socket: &Socket, order: &Order) -> Result<Started> {
        let mut shell = variables::for_a_holder(context).command("/bin/sh");
        shell.args(["-c", DETACHED, "sh", &order.viewer_program, HOLD]).arg(socket.path()).process_group(0);
        shell.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut shell = shell.spawn().map_err(|error| Error::io("start /bin/sh", &error))?;
        let (stdin, stdout) = (shell.stdin.take(), shell.stdout.take());
        let exchange = async {
            let (mut stdin, mut stdout) = stdin.zip(stdout).ok_or(std::io::ErrorKind::BrokenPipe)?;
            stdin.write_all(&wire::message(order)).await?;
            drop(stdin);
            Frame::read(&mut stdout).await?.message::<Answer<Started>>()
        };
        let (answer, _) = tokio::join!(exchange, shell.wait());
        answer.map_err(|_| self.no_holder("did not answer as a holder"))?.into_result()
    }

    fn no_holder(&self, fault: &str) -> Error {
        let hint = "name an installed handover-display, or a program whose `main` first calls `run_if_asked`";
        Error::invalid(format!("the holder program {} {fault}", self.program.display()), hint)
    }
}

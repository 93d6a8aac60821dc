//! Calls on a connected plugin.
//!
//! Each call has a process to itself. So a plugin can be a plain loop, and a call that hangs or is
//! cancelled is ended by ending its process, which disturbs no other call.

use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};

use handover_display_core::{
    BackendInfo, Closed, Context, Created, Delivery, DisplayBackend, Error, Health, Input, ReadOptions, Result, Screen,
    Split, Surface, SurfaceSpec, Terminal, async_trait,
};
use serde::de::DeserializeOwned;

use crate::process::{Process, bad_handle};
use crate::wire::{
    CloseOutcome, Done, Focused, Found, Greeting, Handle, Reading, Request, Sent, Session, Shared, Splitting,
    TabsTerminal,
};

const MAX_IDLE_PROCESSES: usize = 4;

pub(crate) struct Plugin {
    program: PathBuf,
    context: Context,
    /// The first request to each of its processes.
    connect: Request,
    info: BackendInfo,
    idle: Mutex<Vec<Process>>,
}

impl Plugin {
    pub(crate) async fn connect(name: &str, program: PathBuf, context: Context, connect: Request) -> Result<Self> {
        let mut process = Process::start(name, &program, &context)?;
        let Greeting { mut capabilities } = process.call(&connect).await??;
        // The protocol has no such call: each wait would be cancelled, and so cost a process.
        capabilities.changed = false;
        capabilities.progress = false;
        capabilities.log = false;
        let info = BackendInfo::new(name, capabilities);
        Ok(Self { program, context, connect, info, idle: Mutex::new(vec![process]) })
    }

    async fn call<T: DeserializeOwned>(&self, request: Request) -> Result<T> {
        let mut process = self.free_process().await?;
        let outcome = process.call(&request).await;
        if process.is_ready() {
            let mut idle = self.idle();
            if idle.len() < MAX_IDLE_PROCESSES {
                idle.push(process);
            }
        }
        outcome
            .map_err(|error| if matches!(request, Request::Send { .. }) { error.possibly_delivered() } else { error })?
    }

    async fn create(&self, request: Request) -> Result<Created> {
        let Found { surface, attach } = self.call(request).await?;
        Ok(Created::new(self.surface(surface)?, attach))
    }

    async fn free_process(&self) -> Result<Process> {
        let reusable = std::iter::from_fn(|| self.idle().pop()).find_map(|mut idle| idle.is_ready().then_some(idle));
        if let Some(process) = reusable {
            return Ok(process);
        }
        let mut process = Process::start(&self.info.name, &self.program, &self.context)?;
        process.call::<Greeting>(&self.connect).await??;
        Ok(process)
    }

    fn idle(&self) -> MutexGuard<'_, Vec<Process>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn handle(&self, surface: &Surface) -> Result<Handle> {
        if surface.backend() != self.info.name {
            return Err(Error::invalid("the handle belongs to another backend", "connect to the one that it names"));
        }
        Ok(surface.into())
    }

    fn surface(&self, handle: Handle) -> Result<Surface> {
        handle.of_backend(&self.info.name).map_err(|why| bad_handle(&self.info.name, &why))
    }
}

/// A plugin is never asked for what it does not claim.
fn claimed(is_claimed: bool, what: &str) -> Result<()> {
    if is_claimed { Ok(()) } else { Err(Error::unsupported(what)) }
}

#[async_trait]
impl DisplayBackend for Plugin {
    fn info(&self) -> &BackendInfo {
        &self.info
    }

    async fn create_surface(&self, spec: &SurfaceSpec) -> Result<Created> {
        self.create(Request::Create(spec.clone())).await
    }

    async fn create_split(&self, beside: &Surface, side: Split, spec: &SurfaceSpec) -> Result<Created> {
        claimed(self.info.capabilities.split, "splits")?;
        self.create(Request::CreateSplit(Splitting { beside: self.handle(beside)?, side, spec: spec.clone() })).await
    }

    async fn notify(&self, surface: &Surface, text: &str) -> Result<()> {
        claimed(self.info.capabilities.notify, "notifications")?;
        self.call(Request::Notify { surface: self.handle(surface)?, text: text.to_owned() }).await.map(|Done {}| ())
    }

    async fn send(&self, surface: &Surface, input: &Input) -> Result<Delivery> {
        self.info.capabilities.require_for(input)?;
        Ok(self.call::<Sent>(Request::Send { surface: self.handle(surface)?, input: input.clone() }).await?.delivery)
    }

    async fn read_screen(&self, surface: &Surface, options: &ReadOptions) -> Result<Screen> {
        let mut asked = Reading { surface: self.handle(surface)?, options: *options };
        let styles = options.styles && self.info.capabilities.styles;
        asked.options.styles = styles;
        let screen: Screen = self.call(Request::Read(asked)).await?;
        let tidied = match screen.styled.filter(|_| styles) {
            Some(styled) => Screen::from_styled(&styled, options),
            None => Screen::new(&screen.text, options),
        };
        Ok(tidied.of_a_host_that_dropped(screen.truncated, options))
    }

    async fn health(&self, surface: &Surface) -> Result<Health> {
        self.call(Request::Health { surface: self.handle(surface)? }).await
    }

    async fn close(&self, surface: &Surface) -> Result<Closed> {
        Ok(self.call::<CloseOutcome>(Request::Close { surface: self.handle(surface)? }).await?.outcome)
    }

    async fn resolve(&self, host_id: &str) -> Result<Surface> {
        claimed(self.info.capabilities.resolve, "resolving ids")?;
        self.surface(self.call::<Found>(Request::Resolve { host_id: host_id.to_owned() }).await?.surface)
    }

    async fn focus(&self, surface: &Surface) -> Result<()> {
        claimed(self.info.capabilities.focus, "focusing tabs")?;
        self.call(Request::Focus { surface: self.handle(surface)? }).await.map(|Done {}| ())
    }

    async fn session_of(&self, surface: &Surface) -> Result<String> {
        claimed(self.info.capabilities.sessions, "sessions")?;
        Ok(self.call::<Session>(Request::SessionOf { surface: self.handle(surface)? }).await?.session)
    }

    async fn shares_session(&self, surface: &Surface, other: &Surface) -> Result<bool> {
        if !self.info.capabilities.linked_tabs {
            return Ok(self.session_of(surface).await? == self.session_of(other).await?);
        }
        let request = Request::SharesSession { surface: self.handle(surface)?, other: self.handle(other)? };
        Ok(self.call::<Shared>(request).await?.shared)
    }

    async fn has_focus(&self, surface: &Surface) -> Result<bool> {
        claimed(self.info.capabilities.has_focus, "telling where the focus is")?;
        Ok(self.call::<Focused>(Request::HasFocus { surface: self.handle(surface)? }).await?.focused)
    }

    async fn terminal_of(&self, surface: &Surface) -> Result<Terminal> {
        claimed(self.info.capabilities.terminals, "naming a tab's terminal")?;
        Ok(self.call::<TabsTerminal>(Request::TerminalOf { surface: self.handle(surface)? }).await?.terminal)
    }
}

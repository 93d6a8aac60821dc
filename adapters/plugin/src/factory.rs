//! Finding a plugin's program, and starting it.

use std::ffi::OsStr;
use std::path::PathBuf;
use std::sync::Arc;

use handover_display_core::{BackendFactory, Context, DisplayBackend, Probe, Result, ServerId, async_trait};

use crate::backend::Plugin;
use crate::process::{Process, bad_handle};
use crate::wire::{Caller, Probed, Request};

/// A backend that is a program of its own.
#[derive(Debug, Clone)]
pub struct PluginFactory {
    name: String,
    program: PathBuf,
}

impl PluginFactory {
    /// The backend `name`, served by the program at this absolute path.
    pub fn new(name: impl Into<String>, program: impl Into<PathBuf>) -> Self {
        Self { name: name.into(), program: program.into() }
    }

    /// Looks for `handover-display-backend-<name>` on the context's `PATH`, without running it.
    ///
    /// Relative entries are passed over, so that a repository cannot supply a plugin by holding one.
    pub fn find(context: &Context, name: &str) -> Option<Self> {
        let file = (!name.contains('/')).then(|| format!("handover-display-backend-{name}"))?;
        let folders = std::env::split_paths(context.vars().get(OsStr::new("PATH"))?);
        let program =
            folders.filter(|folder| folder.is_absolute()).find_map(|folder| context.which(folder.join(&file)));
        Some(Self::new(name, program?))
    }
}

#[async_trait]
impl BackendFactory for PluginFactory {
    fn name(&self) -> &str {
        &self.name
    }

    async fn probe(&self, context: &Context) -> Probe {
        let ask = async {
            let mut process = Process::start(&self.name, &self.program, context)?;
            let probed: Probed = process.call(&Request::Probe { caller: caller(context) }).await??;
            probed.of_backend(&self.name).map_err(|why| bad_handle(&self.name, &why))
        };
        ask.await.unwrap_or_else(|error| Probe::Unavailable { error })
    }

    async fn connect(&self, context: &Context, server: Option<&ServerId>) -> Result<Arc<dyn DisplayBackend>> {
        let connect = Request::Connect { caller: caller(context), server: server.cloned() };
        Ok(Arc::new(Plugin::connect(&self.name, self.program.clone(), context.clone(), connect).await?))
    }
}

fn caller(context: &Context) -> Caller {
    // A plugin that gives up a little sooner can tidy up, and say what it was waiting for.
    let timeout_ms = (context.call_timeout().as_millis() * 4 / 5).try_into().unwrap_or(u64::MAX);
    Caller { cwd: context.cwd().to_owned(), pid: context.pid(), timeout_ms }
}

//! The backend `terminal`, with this program as its holder and the config's way to open a window.

use std::path::PathBuf;
use std::sync::{Arc, LazyLock};

use handover_display_core::{BackendFactory, Context, DisplayBackend, Probe, Result, ServerId, async_trait};
use handover_display_terminal::{NAME, TerminalFactory};

use crate::config::LazyConfig;
use crate::process;

/// For calls that open nothing, which so need neither the config nor this program's path.
static PLAIN: LazyLock<TerminalFactory> = LazyLock::new(|| TerminalFactory::new("handover-display"));

pub(crate) struct OwnTerminal(pub(crate) LazyConfig);

impl OwnTerminal {
    fn configured(&self, context: &Context, holder: PathBuf) -> Result<TerminalFactory> {
        let command = self.0.get(context)?.terminal_command();
        Ok(command.into_iter().fold(TerminalFactory::new(holder), TerminalFactory::with_window_command))
    }
}

#[async_trait]
impl BackendFactory for OwnTerminal {
    fn name(&self) -> &str {
        NAME
    }

    fn variables(&self) -> &[&str] {
        PLAIN.variables()
    }

    async fn probe(&self, context: &Context) -> Probe {
        // A mistake in the config is reported by whoever needs it, and must not hide the caller's own tab.
        self.configured(context, PathBuf::new()).as_ref().unwrap_or(&PLAIN).probe(context).await
    }

    async fn connect(&self, context: &Context, server: Option<&ServerId>) -> Result<Arc<dyn DisplayBackend>> {
        match server {
            Some(_) => PLAIN.connect(context, server).await,
            None => self.configured(context, process::own_path(context)?)?.connect(context, None).await,
        }
    }
}

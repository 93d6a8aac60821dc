//! The user's config, read when it is first needed.

use std::sync::{Arc, OnceLock};

use handover_agents::launch::Config;
use handover_display_core::{Context, Result};

/// Clones share one reading, which lasts for one command or one call of a tool.
#[derive(Clone, Default)]
pub(crate) struct LazyConfig(Arc<OnceLock<Result<Config>>>);

impl LazyConfig {
    pub(crate) fn get(&self, context: &Context) -> Result<&Config> {
        self.0.get_or_init(|| Config::from_vars(context.vars())).as_ref().map_err(Clone::clone)
    }
}

//! The list of built-in backends.

use std::sync::Arc;

use handover_display_artifact::ArtifactFactory;
use handover_display_core::{BackendFactory, Context, Registry, Result};
use handover_display_plugin::PluginFactory;

use crate::config::LazyConfig;
use crate::terminal::OwnTerminal;

/// The hosts that show tabs. purplemux comes before tmux, so that its own tmux counts as purplemux. A window of
/// our own is for those who are looking at no multiplexer.
fn hosts(config: LazyConfig) -> Vec<Arc<dyn BackendFactory>> {
    vec![
        Arc::new(handover_display_cmux::CmuxFactory),
        Arc::new(handover_display_purplemux::PurplemuxFactory),
        Arc::new(handover_display_cmux_tui::CmuxTuiFactory),
        Arc::new(handover_display_zellij::ZellijFactory),
        Arc::new(handover_display_tmux::TmuxFactory),
        Arc::new(OwnTerminal(config)),
    ]
}

/// Their names, for a help text.
pub(crate) fn host_names() -> String {
    hosts(LazyConfig::default()).iter().map(|host| host.name()).collect::<Vec<_>>().join(", ")
}

/// `added`, then the built-in backends whose names are still free, and plugins by name.
pub(crate) fn registry(added: &[Arc<dyn BackendFactory>], context: &Context, config: &LazyConfig) -> Result<Registry> {
    let built_in = hosts(config.clone()).into_iter().chain([Arc::new(ArtifactFactory) as _]);
    let built_in = built_in.filter(|own| added.iter().all(|other| other.name() != own.name()));
    let context = context.clone();
    let registry = added.iter().cloned().chain(built_in).try_fold(Registry::new(), Registry::with)?;
    Ok(registry.with_lookup(move |name| PluginFactory::find(&context, name)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_added_backend_replaces_the_built_in_one_of_its_name() -> Result<()> {
        let context = Context::new([("HOME", "/")], "/");
        let reads_tmux = |registry: &Registry| registry.variables().any(|name| name == "TMUX_TMPDIR");
        let with = |added: &[Arc<dyn BackendFactory>]| registry(added, &context, &LazyConfig::default());
        let (usual, changed) = (with(&[])?, with(&[Arc::new(PluginFactory::new("tmux", "/none"))])?);
        assert_eq!((changed.names().next(), changed.names().count()), (Some("tmux"), usual.names().count()));
        assert_eq!((reads_tmux(&usual), reads_tmux(&changed)), (true, false));
        Ok(())
    }
}

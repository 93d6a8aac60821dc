//! Finding zellij, and the caller's pane in it.

use std::sync::Arc;

use handover_display_core::{
    BackendFactory, Context, Customs, DisplayBackend, Here, Probe, Result, ServerId, async_trait,
};

use crate::backend::Zellij;
use crate::program::{PANE_VARIABLE, Program, SESSION_VARIABLE};
use crate::session::{self, Named};
use crate::sockets::{FOLDER_VARIABLE, Sockets};
use crate::{NAME, terminal};

/// Finds the user's running zellij sessions. It never starts one.
#[derive(Debug, Clone, Copy, Default)]
pub struct ZellijFactory;

#[async_trait]
impl BackendFactory for ZellijFactory {
    fn name(&self) -> &str {
        NAME
    }

    fn variables(&self) -> &[&str] {
        &[SESSION_VARIABLE, PANE_VARIABLE, FOLDER_VARIABLE, "XDG_RUNTIME_DIR", "TMPDIR"]
    }

    fn customs(&self) -> Customs {
        let mut customs = Customs::default();
        // The user's next pane opens in the directory of this one's first process.
        customs.expects_shell_first = true;
        customs
    }

    async fn probe(&self, context: &Context) -> Probe {
        let is_named = context.var(SESSION_VARIABLE).is_some();
        examine(context, is_named).await.unwrap_or_else(|error| Probe::failed(error, is_named))
    }

    async fn version(&self, context: &Context) -> Option<String> {
        Program::find(context, Sockets::locate(context, None).ok()?).ok()?.version().await.ok()
    }

    async fn connect(&self, context: &Context, server: Option<&ServerId>) -> Result<Arc<dyn DisplayBackend>> {
        Ok(Arc::new(Zellij::new(Program::find(context, Sockets::locate(context, server)?)?)))
    }
}

async fn examine(context: &Context, is_named: bool) -> Result<Probe> {
    let sockets = Sockets::locate(context, None)?;
    // Where zellij is not in use, this look at one folder is all that the probe costs.
    if !is_named && !sockets.has_any() {
        return Err(session::none_running());
    }
    let program = Program::find(context, sockets)?;
    program.check_version().await?;
    let sessions = session::running(&program).await?;
    let newest = sessions.first().ok_or_else(session::none_running)?;
    if let Some(own) = session::callers(&sessions)
        && let Some(here) = nominee(own, context).await?
    {
        return Ok(Probe::Attached { here: Some(here) });
    }
    Ok(match session::first_watched(&sessions).await? {
        Some(watched) => Probe::Available { reason: format!("the zellij session {:?} is running", watched.name) },
        None => Probe::Unwatched { reason: format!("the zellij session {:?} is running, with no client", newest.name) },
    })
}

/// The pane that the caller's variables name, if it is still there.
async fn nominee(own: &Named<'_>, context: &Context) -> Result<Option<Here>> {
    let Some(id) = terminal::nominated_pane(context) else { return Ok(None) };
    let panes = own.session.panes().await?;
    let terminal = || terminal::of_nominee(&own.session.server, id, &panes, context.pid());
    Ok(panes.iter().any(|pane| pane.id == id).then(|| Here::new(own.session.surface(id), terminal())))
}

//! Waiting for the programs of tabs to end.

use handover_display_core::{Awaited, Error, ErrorKind, Health, Result, Surface, TabRecord, Until};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::tabs::TabState;
use super::values::duration;
use super::which::Which;
use super::{App, Notice};

#[derive(Deserialize, JsonSchema)]
pub(crate) struct WaitForTabs {
    /// Their handles, or the names given to open_tab
    pub(crate) tabs: Vec<String>,
    /// Return when one has ended
    #[serde(default)]
    pub(crate) any: bool,
    /// Seconds to wait. Default: 600
    pub(crate) timeout: Option<f64>,
    /// Whether they may be tabs that we did not open.
    #[serde(skip)]
    pub(crate) may_be_any: bool,
}

/// What `wait --tab` prints.
#[derive(Serialize, JsonSchema)]
pub(crate) struct Waited {
    pub(crate) tabs: Vec<WaitedTab>,
    /// Whether the time ran out first.
    pub(crate) timed_out: bool,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct WaitedTab {
    pub(crate) surface: Surface,
    pub(crate) name: Option<String>,
    /// That of the program: `exited` even if its tab has gone since, and `gone` if it was cut off with its tab.
    #[serde(flatten)]
    pub(crate) state: TabState,
    /// Why its state is `unknown`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) reason: Option<String>,
    /// Why its log is incomplete.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) log_fault: Option<String>,
    #[serde(skip)]
    has_failed: bool,
}

impl Waited {
    /// Whether all that ended did so with status 0, and in time.
    pub(crate) fn has_succeeded(&self) -> bool {
        !self.timed_out && !self.tabs.iter().any(|tab| tab.has_failed)
    }
}

impl From<Awaited> for WaitedTab {
    fn from(tab: Awaited) -> Self {
        let has_failed = !tab.is_pending() && tab.health != Ok(Health::Exited { code: Some(0) });
        let reason = tab.health.as_ref().err().map(Error::with_remedy);
        let Awaited { surface, name, health, log_fault, .. } = tab;
        Self { surface, name, state: TabState::of(&health), reason, log_fault, has_failed }
    }
}

pub(crate) async fn wait(app: &App, input: WaitForTabs) -> Result<Waited> {
    if input.tabs.is_empty() {
        return Err(Error::invalid("there is no tab to wait for", "name one at least"));
    }
    let (registry, timeout) = (app.registry()?, duration("timeout", input.timeout.unwrap_or(600.0))?);
    let mut surfaces = Vec::new();
    for word in input.tabs {
        let found = registry.surface_once_called(&app.context, &word).await;
        let which = Which { surface: word, may_be_any: input.may_be_any };
        let surface = match found {
            Ok(surface) if which.may_be_any || TabRecord::is_known(&app.context, &surface)? => surface,
            Err(error) if error.kind() != ErrorKind::InvalidInput => return Err(error),
            _ => which.find(app).await?.surface().clone(),
        };
        surfaces.extend((!surfaces.contains(&surface)).then_some(surface));
    }
    app.tell(Notice::Waiting(format!("waiting for {} of the programs to end", if input.any { "one" } else { "all" })));
    let until = if input.any { Until::Any } else { Until::All };
    let tabs = registry.wait_for_tabs(&app.context, &surfaces, until, timeout).await?;
    let timed_out = if input.any { tabs.iter().all(Awaited::is_pending) } else { tabs.iter().any(Awaited::is_pending) };
    Ok(Waited { tabs: tabs.into_iter().map(WaitedTab::from).collect(), timed_out })
}

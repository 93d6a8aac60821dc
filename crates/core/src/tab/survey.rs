//! The health of many tabs of one server, which is asked once.

use super::{Host, Tab};
use crate::launch::Progress;
use crate::{Error, ErrorKind, Health, Listing, Result};

impl Host {
    /// As [`Tab::health`] of each. A server that has missed a deadline is not asked again.
    pub(crate) async fn health_of_each(&self, tabs: &[Tab]) -> Vec<Result<Health>> {
        let noted_before: Vec<_> = tabs.iter().map(|tab| self.customs.suspends().then(|| tab.progress())).collect();
        let surfaces: Vec<_> = tabs.iter().map(Tab::surface).collect();
        let (listings, mut hung) = match self.call("health", self.backend.survey(&surfaces)).await {
            Ok(listings) if listings.len() == tabs.len() => (listings, None),
            // Asked alone, a tab may be known to be gone with its server.
            failed => (vec![Listing::Unclear; tabs.len()], failed.err().filter(is_timeout)),
        };
        let mut healths = Vec::new();
        for ((tab, listing), before) in tabs.iter().zip(listings).zip(noted_before) {
            let noted = tab.progress();
            let shown = tab.shown_by(listing, noted.as_ref()).filter(|_| before.is_none_or(|before| before == noted));
            let health = match (shown, &hung) {
                (Some(shown), _) => Ok(tab.health_from(shown, noted)),
                (None, Some(error)) => Err(error.clone()),
                (None, None) => tab.health().await,
            };
            hung = hung.or(health.clone().err().filter(is_timeout));
            healths.push(health);
        }
        healths
    }
}

impl Tab {
    fn shown_by(&self, listing: Listing, noted: Option<&Progress>) -> Option<Health> {
        match listing {
            Listing::Known(health) => Some(health),
            Listing::Open => self.launch.as_ref()?.root(noted?).is_ok().then_some(Health::Running),
            Listing::Unclear => None,
        }
    }
}

fn is_timeout(error: &Error) -> bool {
    error.kind() == ErrorKind::Timeout
}

//! Following the recorded tabs as they change.

use std::time::Duration;

use super::Registry;
use super::asking::{notes, until_due};
use super::list::TabStatus;
use crate::launch::{Endings, Launch, Progress, Store};
use crate::process::Life;
use crate::{Context, Health, Poll, Result};

/// The tabs of [`Registry::list_tabs`], looked at again and again.
#[derive(Debug)]
pub struct TabWatch {
    registry: Registry,
    context: Context,
    poll: Poll,
    tabs: Vec<TabStatus>,
    /// From just before the last look.
    noted: Option<(Vec<Launch>, Vec<Option<Progress>>)>,
}

impl Registry {
    /// Follows every tab that this user has open or opens later.
    pub fn watch_tabs(&self, context: &Context) -> TabWatch {
        let poll = Poll::within(Duration::MAX);
        TabWatch { registry: self.clone(), context: context.clone(), poll, tabs: Vec::new(), noted: None }
    }
}

impl TabWatch {
    /// Waits for up to a second, and returns the tabs that are new or have changed. The first look gives all at once.
    /// A tab that [is over](TabStatus::is_over) is given once more, and not again.
    pub async fn look(&mut self) -> Result<Vec<TabStatus>> {
        let store = Store::of(&self.context)?;
        let all_notes = || store.launches().map(|launches| (launches.clone(), notes(&launches)));
        if self.noted.is_some() {
            until_due(&self.poll, || all_notes().ok() != self.noted).await;
        }
        let noted = all_notes()?;
        let mut now = self.registry.list_tabs(&self.context).await?.tabs;
        let endings = Endings::of(&self.context)?;
        let is_listed = |before: &&TabStatus| now.iter().any(|tab| tab.record.surface == before.record.surface);
        let closed = self.tabs.iter().filter(|before| !is_listed(before)).map(|before| TabStatus {
            exit_code: endings.by_surface(&before.record.surface).and_then(|it| it.exit_code).or(before.exit_code),
            health: Ok(Health::Gone),
            program: Some(Life::Ended),
            record: before.record.clone(),
        });
        let changes = closed.chain(now.iter().filter(|tab| self.is_news(tab)).cloned()).collect();
        now.retain(|tab| !tab.is_over());
        (self.tabs, self.noted) = (now, Some(noted));
        Ok(changes)
    }

    /// Those that were not over at the last look, oldest first.
    pub fn tabs(&self) -> &[TabStatus] {
        &self.tabs
    }

    fn is_news(&self, tab: &TabStatus) -> bool {
        match self.tabs.iter().find(|before| before.record.surface == tab.record.surface) {
            Some(before) => tab.is_over() || before.health.as_ref().ok() != tab.health.as_ref().ok(),
            None => !tab.is_over(),
        }
    }
}

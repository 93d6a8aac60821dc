//! The recorded tabs and their states, and finding one by what the list shows.

use std::collections::HashMap;
use std::path::PathBuf;

use futures_util::future::join_all;

use super::Registry;
use crate::launch::{Store, TabRecord, forget_hint};
use crate::process::Life;
use crate::surface::looks_like_handle;
use crate::{Context, Error, ErrorKind, Health, Result, Surface, Tab};

/// What [`Registry::list_tabs`] found.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct TabList {
    /// The recorded tabs, oldest first.
    pub tabs: Vec<TabStatus>,
    /// The records that cannot be read.
    pub damaged: Vec<PathBuf>,
}

/// A recorded tab, as its host and the system see it.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct TabStatus {
    /// What was recorded.
    pub record: TabRecord,
    /// Its state, or why its host could not tell.
    pub health: Result<Health>,
    /// As [`Tab::program_life`].
    pub program: Option<Life>,
}

impl TabStatus {
    /// Whether the tab is gone and its program does not run on.
    pub fn is_over(&self) -> bool {
        self.health == Ok(Health::Gone) && matches!(self.program, None | Some(Life::Ended))
    }
}

impl Registry {
    /// Every tab that this user opened and has not closed. Servers are asked side by side, and one
    /// that misses a deadline is not asked again.
    pub async fn list_tabs(&self, context: &Context) -> Result<TabList> {
        let launches = Store::of(context)?.launches()?;
        let damaged = launches.iter().filter(|launch| launch.is_damaged()).map(|launch| launch.record_path()).collect();
        Ok(TabList { tabs: self.statuses(context, TabRecord::all(context)?).await?, damaged })
    }

    pub(super) async fn statuses(&self, context: &Context, records: Vec<TabRecord>) -> Result<Vec<TabStatus>> {
        let store = &Store::of(context)?;
        let mut by_server = HashMap::<_, Vec<_>>::new();
        for record in records {
            let server = (record.surface.backend().to_owned(), record.surface.server().clone());
            by_server.entry(server).or_default().push(record);
        }
        let asked = by_server.into_iter().map(|((backend, server), records)| async move {
            let mut host = self.connect(context, &backend, Some(&server)).await;
            let mut statuses = Vec::new();
            for record in records {
                let health = match &host {
                    Ok(host) => Tab::attach(host.clone(), record.surface.clone()).health().await,
                    Err(error) => Err(error.clone()),
                };
                if let Some(error) = health.as_ref().err().filter(|error| error.kind() == ErrorKind::Timeout) {
                    host = Err(error.clone());
                }
                let program = store.by_surface(&record.surface).and_then(|launch| launch.program_life());
                statuses.push(TabStatus { record, health, program });
            }
            statuses
        });
        let mut statuses: Vec<_> = join_all(asked).await.into_iter().flatten().collect();
        statuses.sort_by_key(|status| status.record.opened_at_ms);
        Ok(statuses)
    }

    /// The tab for a handle's string form, for the name that it was opened with, or else for a title that
    /// no other open tab of ours has.
    pub async fn find(&self, context: &Context, handle_or_name: &str) -> Result<Tab> {
        self.tab(context, &self.surface_called(context, handle_or_name).await?).await
    }

    pub(super) async fn surface_called(&self, context: &Context, word: &str) -> Result<Surface> {
        if looks_like_handle(word.trim()) {
            return word.parse();
        }
        if let Some(launch) = Store::of(context)?.by_name(word) {
            if let Some(record) = launch.record() {
                return Ok(record.surface);
            } else if launch.is_damaged() {
                let message = format!("the record of the tab {word:.80?} is damaged");
                return Err(Error::new(ErrorKind::Io, message).with_hint(forget_hint(word)));
            }
        }
        let mut titled = TabRecord::all(context)?;
        titled.retain(|record| record.title == word);
        if titled.len() > 1 {
            let statuses = self.statuses(context, titled).await?;
            titled = statuses.into_iter().filter(|status| !status.is_over()).map(|status| status.record).collect();
        }
        let how = "`list` shows the open tabs, and `resolve` turns a host's own id into a handle";
        let shared = format!("{} tabs have the title {word:.80?}", titled.len());
        match titled.as_slice() {
            [only] => Ok(only.surface.clone()),
            [] => Err(Error::invalid(format!("{word:.80?} is neither a handle nor the name of an open tab"), how)),
            _ => Err(Error::invalid(shared, "pass the handle that `list` shows")),
        }
    }
}

//! The recorded tabs and their states, and finding one by what the list shows.

use std::path::PathBuf;

use super::Registry;
use crate::launch::{Ending, Launch, Store, TabRecord, forget_hint};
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
    /// As [`Tab::exit_code`], so also for a tab that is gone.
    pub exit_code: Option<i32>,
}

impl TabStatus {
    /// Whether the tab is gone and its program does not run on.
    pub fn is_over(&self) -> bool {
        self.health == Ok(Health::Gone) && matches!(self.program, None | Some(Life::Ended))
    }
}

impl Registry {
    /// Every tab that this user opened and has not closed. Each server is asked once, and all side by side.
    pub async fn list_tabs(&self, context: &Context) -> Result<TabList> {
        let (mut recorded, mut damaged) = (Vec::new(), Vec::new());
        for launch in Store::of(context)?.launches()? {
            match launch.record() {
                Some(record) => recorded.push((record, launch)),
                None => damaged.extend(launch.is_damaged().then(|| launch.record_path())),
            }
        }
        recorded.sort_by_key(|(record, _)| record.opened_at_ms);
        Ok(TabList { tabs: self.statuses(context, recorded).await, damaged })
    }

    async fn statuses(&self, context: &Context, recorded: Vec<(TabRecord, Launch)>) -> Vec<TabStatus> {
        let subjects: Vec<_> = recorded.iter().map(|(record, launch)| (&record.surface, Some(launch))).collect();
        let healths = self.health_of_each(context, &subjects).await;
        let status = |((record, launch), health): ((_, Launch), Result<Health>)| {
            let exit_code = match &health {
                Ok(Health::Exited { code }) => *code,
                Ok(Health::Gone) => launch.progress().and_then(|progress| progress.exit_code),
                _ => None,
            };
            TabStatus { record, health, program: launch.program_life(), exit_code }
        };
        recorded.into_iter().zip(healths).map(status).collect()
    }

    /// The tab for a handle's string form, for the name that it was opened with, or else for a title that
    /// no other open tab of ours has.
    pub async fn find(&self, context: &Context, handle_or_name: &str) -> Result<Tab> {
        if let Some((launch, record)) = named(context, handle_or_name)? {
            let host = self.connect(context, record.surface.backend(), Some(record.surface.server())).await?;
            return Ok(Tab::new(host, record.surface.clone(), Some(launch), Some(record)));
        }
        self.tab(context, &self.unnamed(context, handle_or_name).await?).await
    }

    /// The handle for a word that [`find`](Self::find) takes, or else for the name of a tab that was closed since
    /// the last `prune`. Its host is not needed.
    pub async fn surface_once_called(&self, context: &Context, word: &str) -> Result<Surface> {
        if let Some((_, record)) = named(context, word)? {
            return Ok(record.surface);
        }
        self.unnamed(context, word).await.or_else(|error| match error.kind() {
            ErrorKind::InvalidInput => Ending::named(context, word)?.map(|ending| ending.surface).ok_or(error),
            _ => Err(error),
        })
    }

    /// The handle for a word that is no tab's name: its string form, or a title.
    async fn unnamed(&self, context: &Context, word: &str) -> Result<Surface> {
        if looks_like_handle(word.trim()) {
            return word.parse();
        }
        let store = Store::of(context)?;
        let mut titled = TabRecord::all(context)?;
        titled.retain(|record| record.title == word);
        if titled.len() > 1 {
            let with_folder = |record: TabRecord| store.by_surface(&record.surface).map(|launch| (record, launch));
            let statuses = self.statuses(context, titled.into_iter().filter_map(with_folder).collect()).await;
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

/// The folder and the record of the tab that has this name.
fn named(context: &Context, word: &str) -> Result<Option<(Launch, TabRecord)>> {
    if looks_like_handle(word.trim()) {
        return Ok(None);
    }
    let Some(launch) = Store::of(context)?.by_name(word) else { return Ok(None) };
    match launch.record() {
        None if launch.is_damaged() => {
            let message = format!("the record of the tab {word:.80?} is damaged");
            Err(Error::new(ErrorKind::Io, message).with_hint(forget_hint(word)))
        }
        record => Ok(record.map(|record| (launch, record))),
    }
}

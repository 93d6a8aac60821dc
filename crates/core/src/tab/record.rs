//! What is kept of each tab that this user opened.

use std::path::PathBuf;
use std::time::{SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};

use super::launch::Launch;
use super::store::Store;
use crate::{Context, Created, Result, Surface, TabSpec};

const RECORD_VERSION: u32 = 1;

/// What is kept of a tab that this user opened. It holds no argument and no variable.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct TabRecord {
    version: u32,
    /// Its handle.
    pub surface: Surface,
    /// The name that it was opened with.
    pub name: Option<String>,
    /// Its title when it was opened.
    pub title: String,
    /// The directory that it started in.
    pub cwd: PathBuf,
    /// The command or URL that shows it, if nobody was looking when it was opened.
    pub attach: Option<String>,
    /// When it was opened, in milliseconds since 1970.
    pub opened_at_ms: u64,
}

impl TabRecord {
    pub(super) fn new(spec: &TabSpec, created: Created) -> Self {
        let since_1970 = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
        Self {
            version: RECORD_VERSION,
            surface: created.surface,
            name: spec.name.clone(),
            title: spec.shown_title(),
            cwd: spec.cwd.clone(),
            attach: created.attach,
            opened_at_ms: since_1970.as_millis().try_into().unwrap_or(u64::MAX),
        }
    }

    /// Every tab that this user opened and has not closed through a [`Tab`](crate::Tab), oldest
    /// first. Some may be gone.
    pub fn all(context: &Context) -> Result<Vec<Self>> {
        let mut records: Vec<_> = Store::of(context)?.launches()?.iter().filter_map(Launch::record).collect();
        records.sort_by_key(|record| record.opened_at_ms);
        Ok(records)
    }

    /// The tab that was last opened with this name. It may be gone.
    pub fn named(context: &Context, name: &str) -> Result<Option<Self>> {
        Ok(Store::of(context)?.by_name(name).and_then(|launch| launch.record()))
    }

    /// Removes what openers that were killed left in the state directory.
    #[doc(hidden)]
    pub fn sweep(context: &Context) -> Result<()> {
        Store::of(context)?.sweep()
    }
}

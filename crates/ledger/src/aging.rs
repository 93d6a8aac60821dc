//! What becomes of entries that nobody answers.

use std::time::Duration;

use handover_sys::{Redactor, Sweep};

use crate::entry::Entry;
use crate::{Filter, Handoff, Ledger, NewFeedback, Refusal, Result};

/// How long an open entry is quoted to each session that starts.
const ANNOUNCED_FOR: Duration = Duration::from_secs(24 * 60 * 60);

/// How many handoffs a digest shows, and how many characters of each.
const DIGEST_HANDOFFS: usize = 10;
const DIGEST_CHARACTERS: usize = 200;
/// Far more than those, so that a credential among them is whole when it is looked for.
const ANNOUNCED_BYTES: usize = 8 << 10;

/// What a session that starts is told of the open entries.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct News {
    /// The run.
    pub run_id: String,
    /// Those of the last day, newest first, each with the first 8 KiB of its text.
    pub recent: Vec<Handoff>,
    /// How many older ones somebody sent on purpose.
    pub older: usize,
}

impl News {
    /// A line for each of the ten newest handoffs, with credentials redacted and long texts cut, and a count of the
    /// rest. It stays small enough for an agent's context whatever the run holds.
    pub fn digest(&self, redactor: &Redactor) -> String {
        let line = |handoff: &Handoff| {
            let text = handover_sys::text::shortened(&redactor.text(&handoff.content), DIGEST_CHARACTERS);
            format!("- {}: {text:?}", handoff.headline())
        };
        let mut lines: Vec<_> = self.recent.iter().take(DIGEST_HANDOFFS).map(line).collect();
        if self.recent.len() > DIGEST_HANDOFFS {
            lines.push(format!("- and {} more", self.recent.len() - DIGEST_HANDOFFS));
        }
        lines.join("\n")
    }
}

impl Ledger {
    /// The run's open entries, as a session that starts now is told of them. Writes nothing.
    pub fn news(&self) -> Result<News> {
        let (run_id, open) = self.select(&Filter::open(), ANNOUNCED_BYTES)?;
        let (recent, older): (Vec<_>, Vec<_>) = open.handoffs.into_iter().partition(|open| age(open) < ANNOUNCED_FOR);
        Ok(News { run_id, recent, older: older.iter().filter(|open| !open.is_automatic).count() })
    }

    /// Closes the old open entries that a hook filed, in every run. What somebody sent on purpose stays open.
    ///
    /// Each is reported as removed, by its file's path with `#` and its id. Its text stays in the file.
    pub fn prune(&self, sweep: &mut Sweep) {
        let runs = self.store.runs().unwrap_or_else(|error| {
            sweep.keep(&self.store.folder, Refusal::of(&error).detail);
            Vec::new()
        });
        for run in runs {
            let close = || -> Result<Vec<Handoff>> {
                let mut old = self.clone().with_run(run.as_str()).select(&Filter::open(), 0)?.1.handoffs;
                old.retain(|open| open.is_automatic && age(open) >= sweep.older_than);
                if !sweep.dry_run && !old.is_empty() {
                    let answer = |old: &Handoff| {
                        NewFeedback::new("prune", &old.id, "acknowledge").comments("Closed for its age.")
                    };
                    let answers = old.iter().map(|old| Entry::feedback(&answer(old))).collect::<Result<Vec<_>>>()?;
                    self.store.writer()?.append(&run, &answers)?;
                }
                Ok(old)
            };
            let place = |id: &str| self.store.folder.join(run.file_name() + id);
            match close() {
                Ok(closed) => sweep.removed.extend(closed.iter().map(|old| place(&format!("#{}", old.id)))),
                Err(error) => sweep.keep(&place(""), Refusal::of(&error).detail),
            }
        }
    }
}

/// In doubt it is new.
fn age(handoff: &Handoff) -> Duration {
    let since = handoff.at.parse().map(|at| jiff::Timestamp::now().duration_since(at));
    since.ok().and_then(|since| since.try_into().ok()).unwrap_or_default()
}

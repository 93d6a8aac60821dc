//! Reading a run, without holding the texts that were not asked for.

use std::collections::HashMap;

use indexmap::IndexMap;

use crate::entry::Kind;
use crate::run::RunId;
use crate::store::Store;
use crate::{Feedback, Filter, Handoff, Result};

pub(crate) struct Selection {
    /// Newest first.
    pub(crate) handoffs: Vec<Handoff>,
    /// How much feedback names a handoff that the run does not hold.
    pub(crate) orphans: usize,
    /// How many lines are no entries.
    pub(crate) unreadable: usize,
    /// Whether the run has no handoff at all.
    pub(crate) is_unused: bool,
}

impl Selection {
    /// The handoffs that match `filter`, each with no more than `most_bytes` of its text.
    pub(crate) fn read(store: &Store, run: &RunId, filter: &Filter, most_bytes: usize) -> Result<Self> {
        // A handoff's place stays when it ceases to match, so that its feedback is no orphan.
        let mut handoffs = Vec::<Option<Box<Handoff>>>::new();
        // A `HashMap` visits its keys at random to grow and to drop them, which is slow once they outgrow the cache.
        let mut places = IndexMap::new();
        // In a file that was merged by hand, feedback may stand before its handoff.
        let mut early = HashMap::<String, Vec<Feedback>>::new();
        let unreadable = store.read(run, |mut entry| match entry.kind {
            Kind::Handoff => {
                let mut handoff = entry.into_handoff();
                if handoff.content.len() > most_bytes {
                    handoff.content = handoff.content[..handoff.content.floor_char_boundary(most_bytes)].to_owned();
                }
                handoff.feedback = early.remove(&handoff.id).unwrap_or_default();
                handoff.open = handoff.feedback.is_empty();
                places.entry(handoff.id.clone()).or_insert(handoffs.len());
                handoffs.push(filter.matches(&handoff).then(|| Box::new(handoff)));
            }
            Kind::Feedback => {
                let id = std::mem::take(&mut entry.handoff_id);
                match places.get(&id).map(|&place| &mut handoffs[place]) {
                    None => early.entry(id).or_default().push(entry.into_feedback()),
                    Some(Some(handoff)) if !filter.open => {
                        handoff.open = false;
                        handoff.feedback.reserve_exact(usize::from(handoff.feedback.is_empty()));
                        handoff.feedback.push(entry.into_feedback());
                    }
                    Some(answered) => *answered = None,
                }
            }
            Kind::Unknown => {}
        })?;
        let handoffs = handoffs.into_iter().rev().flatten().map(|handoff| *handoff).collect();
        Ok(Self { handoffs, orphans: early.values().map(Vec::len).sum(), unreadable, is_unused: places.is_empty() })
    }
}

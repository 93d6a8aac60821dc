//! A `start` that repeats an unfinished one continues it.

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::time::Duration;

use handover_brief::Brief;
use handover_sys::files::{Owner, failed, make_folder};
use handover_sys::token::short_digest;
use handover_sys::{Error, ErrorKind, Held, Lock, Result};

use super::Draft;
use crate::directory::Run;
use crate::observer::{Depth, Observer};
use crate::request::incidental_lists;
use crate::site::Site;
use crate::state::{Record, RunState};
use crate::{Event, Request, files};

/// Finding or writing a run takes a moment.
const START_LOCK_TIMEOUT: Duration = Duration::from_secs(30);

impl Draft<'_> {
    /// The unfinished run that this repeats, or else this one, written.
    pub(crate) async fn find_or_publish(mut self, is_live: bool) -> Result<(Run, Record)> {
        match lock_pointer(self.site, &self.fingerprint()).await {
            Ok((pointer, _lock)) => {
                let may_repeat = !self.request.always_new && !self.request.force;
                if let Some(found) = unfinished_run(self.site, &pointer).await.filter(|_| may_repeat) {
                    self.site.voice.tell(Event::Run { dir: found.0.dir.clone(), continued: true });
                    return Ok(found);
                }
                self.check_models()?;
                point(&pointer, &self.run.dir)?;
                self.publish(is_live)?
            }
            Err(error) if is_live => return Err(error),
            Err(_) => self.check_models().and_then(|()| self.publish(false))?,
        };
        Ok((self.run, self.record))
    }

    /// Equal for two drafts with the very same brief, targets, models and source.
    fn fingerprint(&self) -> String {
        let (offer, record) = (&self.run.offer, &self.record);
        let source = (record.source.surface(), &offer.source.tab_digest, record.close_source);
        let place = (&record.cwd, self.run.dir.parent(), &self.request.run_id);
        // Stored pointers are named by these parts, so any other is added only where it is set.
        let parts = (self.lasting_brief(), &record.targets, &offer.targets, offer.handshake, source, place);
        let mut text = serde_json::to_vec(&parts).unwrap_or_default();
        for (kind, told) in [("note", &self.request.note), ("base", &self.request.base)] {
            text.extend(told.iter().flat_map(|told| format!("\0{kind}\0{told}").into_bytes()));
        }
        text.extend(record.sessions.iter().flat_map(|(name, kept)| format!("{name}={}", kept.id).into_bytes()));
        text.extend(offer.review.iter().flat_map(|plan| format!("{plan:?}").into_bytes()));
        text.extend(record.models.iter().flat_map(|model| format!("{model:?}").into_bytes()));
        if self.request.back_to.is_some() {
            text.extend(serde_json::to_vec(&(&offer.parent, &offer.git)).unwrap_or_default());
        }
        short_digest(text, 32)
    }

    /// The brief, less what a repeat of `--back` changes by being run. The parent and the checkout stand in for that.
    fn lasting_brief(&self) -> Cow<'_, Brief> {
        let Request { brief, back_to: Some(_), incidental, .. } = self.request else {
            return Cow::Borrowed(&self.request.brief);
        };
        let mut brief = brief.clone();
        for items in incidental_lists(&mut brief) {
            items.retain(|item| !incidental.contains(item));
        }
        (brief.other_sections, brief.quotes) = Default::default();
        Cow::Owned(brief)
    }
}

/// The file that names the latest run of one kind. Two of the same `start` at once must end up in one run.
pub(crate) async fn lock_pointer(site: &Site, name: &str) -> Result<(PathBuf, Held)> {
    let folder = site.context.state_dir()?.join("briefs");
    make_folder(&folder, Owner::Us)?;
    let pointer = folder.join(name);
    let lock = Lock::file(&pointer).wait(START_LOCK_TIMEOUT).await?;
    let busy = || Error::new(ErrorKind::Conflict, "the same handover is being started elsewhere");
    Ok((pointer, lock.ok_or_else(busy)?))
}

/// In place, as the lock is on this very file. A torn pointer only names no run.
pub(crate) fn point(pointer: &Path, run_dir: &Path) -> Result<()> {
    std::fs::write(pointer, files::path_text(run_dir)?).map_err(failed("write", pointer))
}

/// The run that `pointer` names, if the state directory knows it.
pub(crate) fn pointed_at(site: &Site, pointer: &Path) -> Option<(Run, RunState, Record)> {
    let run = Run::load(Path::new(&std::fs::read_to_string(pointer).ok()?)).ok()?;
    let state = RunState::of(&site.context, &run).ok()?;
    let record = state.record_of(&run).ok()??;
    Some((run, state, record))
}

async fn unfinished_run(site: &Site, pointer: &Path) -> Option<(Run, Record)> {
    let (run, state, record) = pointed_at(site, pointer)?;
    let validation = run.validate();
    // A caller that was cut off never learned that its receivers answered, and must not start more.
    let awaits_its_caller = !run.was_seen_complete() || (record.close_source && !record.source_close_sent);
    let mut is_unfinished = !validation.complete && !validation.aborted || run.is_in_review();
    for name in run.target_names().filter(|_| validation.complete && awaits_its_caller) {
        let seen = Observer::new(site, Some(&state), Some(&run)).look(&record.target(name), Depth::Process).await;
        is_unfinished |= !seen.standing.is_vacant();
    }
    is_unfinished.then_some((run, record))
}

//! A `start` that repeats an unfinished one continues it.

use std::path::{Path, PathBuf};
use std::time::Duration;

use handover_sys::files::{Owner, failed, make_folder};
use handover_sys::token::short_digest;
use handover_sys::{Error, ErrorKind, Held, Lock, Result};

use super::Draft;
use crate::directory::Run;
use crate::observer::{Depth, Observer};
use crate::site::Site;
use crate::state::{Record, RunState};
use crate::{Event, LaunchOptions, files};

/// Finding or writing a run takes a moment.
const START_LOCK_TIMEOUT: Duration = Duration::from_secs(30);

impl Draft<'_> {
    /// The unfinished run that this repeats, or else this one, written.
    pub(crate) async fn find_or_publish(mut self, options: &LaunchOptions, is_live: bool) -> Result<(Run, Record)> {
        if options.backend.is_some() && is_live {
            self.record.backend.clone_from(&options.backend);
        }
        match self.lock_pointer().await {
            Ok((pointer, _lock)) => {
                let may_repeat = !self.request.always_new && !self.request.force;
                if let Some(found) = unfinished_run(self.site, &pointer).await.filter(|_| may_repeat) {
                    self.site.voice.tell(Event::Run { dir: found.0.dir.clone(), continued: true });
                    return Ok(found);
                }
                // In place, as the lock is on this very file. A torn pointer only names no run.
                std::fs::write(&pointer, files::path_text(&self.run.dir)?).map_err(failed("write", &pointer))?;
                self.publish(is_live)?
            }
            Err(error) if is_live => return Err(error),
            Err(_) => self.publish(false)?,
        };
        Ok((self.run, self.record))
    }

    /// The file that names the latest run like this one. Two of the same `start` at once must end up in one run.
    async fn lock_pointer(&self) -> Result<(PathBuf, Held)> {
        let folder = self.site.context.state_dir()?.join("briefs");
        make_folder(&folder, Owner::Us)?;
        let pointer = folder.join(self.fingerprint());
        let lock = Lock::file(&pointer).wait(START_LOCK_TIMEOUT).await?;
        let busy = || Error::new(ErrorKind::Conflict, "the same handover is being started elsewhere");
        Ok((pointer, lock.ok_or_else(busy)?))
    }

    /// Equal for two drafts with the very same brief, targets and source.
    fn fingerprint(&self) -> String {
        let (offer, record) = (&self.run.offer, &self.record);
        let source = (record.source.surface(), &offer.source.tab_digest, record.close_source);
        let place = (&record.cwd, self.run.dir.parent(), &self.request.run_id);
        let told = (&self.request.brief, &self.request.note, &self.request.base);
        let parts = (told, &record.targets, &offer.targets, offer.handshake, source, place);
        let mut text = serde_json::to_vec(&parts).unwrap_or_default();
        text.extend(record.sessions.iter().flat_map(|(name, kept)| format!("{name}={}", kept.id).into_bytes()));
        short_digest(text, 32)
    }
}

async fn unfinished_run(site: &Site, pointer: &Path) -> Option<(Run, Record)> {
    let run = Run::load(Path::new(&std::fs::read_to_string(pointer).ok()?)).ok()?;
    let state = RunState::of(&site.context, &run).ok()?;
    let (record, validation) = (state.record_of(&run).ok()??, run.validate());
    // A caller that was cut off never learned that its receivers answered, and must not start more.
    let awaits_its_caller = !run.was_seen_complete() || (record.close_source && !record.source_close_sent);
    let mut is_unfinished = !validation.complete && !validation.aborted;
    for name in run.target_names().filter(|_| validation.complete && awaits_its_caller) {
        let seen = Observer::new(site, Some(&state), Some(&run)).look(&record.target(name), Depth::Process).await;
        is_unfinished |= !seen.standing.is_vacant();
    }
    is_unfinished.then_some((run, record))
}

//! A `start` that repeats an unfinished one continues it.

use std::path::Path;
use std::time::Duration;

use handover_display_core::{Error, ErrorKind, Result};
use handover_sys::Lock;
use handover_sys::files::{Owner, failed, make_folder};
use handover_sys::token::short_digest;

use crate::directory::Run;
use crate::observer::Depth;
use crate::state::{Record, RunState};
use crate::{Event, Handover, LaunchOptions, files};

use super::Draft;

/// Finding or writing a run takes a moment.
const START_LOCK_TIMEOUT: Duration = Duration::from_secs(30);

impl Handover {
    /// The unfinished run that `draft` repeats, or else `draft` itself, written.
    pub(crate) async fn find_or_publish(
        &self,
        mut draft: Draft<'_>,
        options: &LaunchOptions,
        is_live: bool,
    ) -> Result<(Run, Record)> {
        if options.backend.is_some() && is_live {
            draft.record.backend.clone_from(&options.backend);
        }
        let pointer = self.context.state_dir().and_then(|state| {
            make_folder(&state.join("briefs"), Owner::Us)?;
            Ok(state.join("briefs").join(draft.fingerprint()))
        });
        // Two of the same `start` at once must end up in one run.
        let locked = async {
            let pointer = pointer?;
            let lock = Lock::file(&pointer).wait(START_LOCK_TIMEOUT).await?;
            Ok::<_, Error>((
                pointer,
                lock.ok_or_else(|| Error::new(ErrorKind::Conflict, "the same handover is being started elsewhere"))?,
            ))
        };
        match locked.await {
            Ok((pointer, _lock)) => {
                if let Some(found) =
                    self.unfinished_run(&pointer).await.filter(|_| !draft.request.always_new && !draft.request.force)
                {
                    self.tell(Event::Run { dir: found.0.dir.clone(), continued: true });
                    return Ok(found);
                }
                // In place, as the lock is on this very file. A torn pointer only names no run.
                std::fs::write(&pointer, files::path_text(&draft.run.dir)?).map_err(failed("write", &pointer))?;
                self.publish(&mut draft, is_live)?;
            }
            Err(error) if is_live => return Err(error),
            Err(_) => drop(self.publish(&mut draft, false)?),
        }
        Ok((draft.run, draft.record))
    }

    async fn unfinished_run(&self, pointer: &Path) -> Option<(Run, Record)> {
        let run = Run::load(Path::new(&std::fs::read_to_string(pointer).ok()?)).ok()?;
        let state = RunState::of(&self.context, &run).ok()?;
        let (record, validation) = (state.record_of(&run).ok()??, run.validate());
        // A caller that was cut off never learned that its receivers answered, and must not start more.
        let awaits_its_caller = !run.was_seen_complete() || (record.close_source && !record.source_close_sent);
        let mut is_unfinished = !validation.complete && !validation.aborted;
        for name in run.target_names().filter(|_| validation.complete && awaits_its_caller) {
            let seen = self.observer(Some(&state), Some(&run)).look(&record.target(name), Depth::Process).await;
            is_unfinished |= !seen.standing.is_vacant();
        }
        is_unfinished.then_some((run, record))
    }
}

impl Draft<'_> {
    /// Equal for two drafts with the very same brief, targets and source.
    fn fingerprint(&self) -> String {
        let (offer, record) = (&self.run.offer, &self.record);
        let source = (record.source.surface(), &offer.source.tab_digest, record.close_source);
        let place = (&record.cwd, self.run.dir.parent(), &self.request.run_id);
        let parts = (&self.request.brief, &record.targets, &offer.targets, offer.handshake, source, place);
        short_digest(serde_json::to_vec(&parts).unwrap_or_default(), 32)
    }
}

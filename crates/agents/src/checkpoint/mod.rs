//! A brief made from a transcript, without a model.

mod compose;
mod digest;
mod keep;
mod prune;
mod stored;

use std::path::Path;

use handover_brief::Brief;
use handover_sys::{Error, Redactor, Result, Vars, files};

use self::digest::Digest;
use self::keep::Focus;
pub use self::prune::prune;
pub use self::stored::{Saved, brief_file, entries, folder_of};
use crate::sessions::Session;

/// The usual estimate for English text and code.
const BYTES_PER_TOKEN: usize = 4;

/// What a checkpoint keeps.
#[derive(Clone, Debug, PartialEq, Eq, smart_default::SmartDefault)]
#[non_exhaustive]
pub struct CheckpointOptions {
    /// Messages, commands and files that mention these words are kept first.
    pub focus: String,
    /// About how much of the end of the session is kept word for word.
    #[default(20_000)]
    pub keep_recent_tokens: usize,
}

/// What a session's transcript says about its work, with credentials redacted.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Checkpoint {
    /// The goal, corrections, plan, changed files, commands and failures.
    pub brief: Brief,
    /// The end of the session word for word, as Markdown.
    pub recent: String,
}

impl Checkpoint {
    /// Streams the session's transcript. The values of secret variables in `vars` are redacted too.
    ///
    /// A session with no request and no summary is an error.
    pub fn read(session: &Session, vars: &Vars, options: &CheckpointOptions) -> Result<Self> {
        let tail_bytes = options.keep_recent_tokens.saturating_mul(BYTES_PER_TOKEN);
        let redactor = Redactor::new(vars);
        let mut digest =
            Digest::new(Focus::new(&options.focus), redactor.clone(), session.directory.clone(), tail_bytes);
        session.store.read(session, &mut |event| digest.take(event))?;

        let brief = compose::brief(&digest, session, &options.focus, &redactor);
        if brief.task.is_empty() {
            let why = format!("{} holds no message from the user", session.transcript.display());
            let hint = "name another session, or write the brief yourself with `note save`";
            return Err(Error::invalid(format!("there is nothing to checkpoint: {why}"), hint));
        }
        Ok(Self { brief, recent: compose::tail(&digest, &redactor) })
    }

    /// Writes both files, or neither, into a folder below `.omx/checkpoints` of the project that
    /// holds `directory`. Git ignores that folder.
    ///
    /// The folder is named for the content, so a session that has not changed gives the same brief again.
    pub fn save(self, directory: &Path, vars: &Vars) -> Result<Saved> {
        let parent = folder_of(directory, vars);
        files::uninterrupted(|| stored::write(self.brief, self.recent, &parent))
    }
}

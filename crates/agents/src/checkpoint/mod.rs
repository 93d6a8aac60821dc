//! A brief made from a transcript, without a model.

mod actions;
mod ceremony;
mod compose;
mod digest;
mod hidden_failure;
mod inherit;
mod keep;
mod prune;
mod requests;
mod shown;
mod stored;
mod task;

use std::path::Path;

use handover_brief::Brief;
use handover_brief::handed::{Handed, Hop};
use handover_sys::{Error, Redactor, Result, Vars, files};

use self::digest::Digest;
use self::keep::Sieve;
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
    /// The task, in place of the one that is read.
    pub task: Option<String>,
    /// A request that leads the task, which stays below it.
    pub request: Option<String>,
    /// Leaves out what the session did before its last handover's prompt, for a reader who knows that.
    pub since_takeover: bool,
}

/// What a session's transcript says about its work, with credentials redacted.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Checkpoint {
    /// The task, decisions, plan, changed files, commands and failures.
    pub brief: Brief,
    /// The end of the session word for word, as Markdown.
    pub recent: String,
    /// The handovers by which the work came to the session, oldest first.
    pub chain: Vec<Hop>,
    /// The note that the work was handed over with.
    pub note: Option<String>,
}

impl Checkpoint {
    /// Streams the session's transcript. The values of secret variables in `vars` are redacted too.
    ///
    /// A session that began with a handover's prompt keeps that run's task. Unless the options give a task, it is an
    /// error if that run is gone, or if the session has no request and no summary.
    pub fn read(session: &Session, vars: &Vars, options: &CheckpointOptions) -> Result<Self> {
        let tail_bytes = options.keep_recent_tokens.saturating_mul(BYTES_PER_TOKEN);
        let redactor = Redactor::new(vars);
        let mut digest =
            Digest::new(Sieve::new(&options.focus, redactor.clone()), session.directory.clone(), tail_bytes);
        digest.forgets_at_takeover = options.since_takeover;
        session.store.read(session, &mut |event| digest.take(event))?;

        let mut handed = handed_to(&digest, options)?;
        handed.iter_mut().for_each(|handed| handed.brief.redact(&redactor));
        let receipt = handed.as_ref().and_then(|handed| handed.receipt.clone());
        let verbatim = |text: &str| match digest.handed {
            Some(_) => ceremony::without_handshake(&redactor.clean(text), receipt.as_deref()),
            None => redactor.clean(text),
        };
        let clean = |text: &str| verbatim(text).trim().to_owned();

        let mut brief = Brief::default();
        brief.title = compose::title(session.agent);
        let earlier = handed.as_ref().map(|handed| &handed.brief);
        task::fill(&mut brief, &digest, earlier, options.task.as_deref(), options.request.as_deref(), &clean);
        if brief.task.is_empty() {
            let why = format!("{} holds no message from the user", session.transcript.display());
            let hint = "name another session, or write the brief yourself with `note save`";
            return Err(Error::invalid(format!("there is nothing to checkpoint: {why}"), hint));
        }
        compose::steps(&mut brief, &digest, &clean);
        compose::state(&mut brief, &digest, &clean);
        let (mut chain, mut note) = (Vec::new(), None);
        if let Some(handed) = handed {
            inherit::carry(&mut brief, handed.brief, digest.has_worked);
            (chain, note) = (handed.chain, handed.note);
        }
        compose::stand_in_steps(&mut brief, &digest);
        compose::origin(&mut brief, &digest, session, &options.focus, &clean);
        Ok(Self { brief, recent: compose::tail(&digest, &verbatim), chain, note })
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

/// What the session was handed, if it was handed anything that can still be read.
fn handed_to(digest: &Digest, options: &CheckpointOptions) -> Result<Option<Handed>> {
    let Some(run) = &digest.handed else { return Ok(None) };
    match run.read() {
        None if options.task.is_none() => Err(Error::invalid(
            format!("this session was handed its task by the run {}, which is gone", run.dir.display()),
            "say what the work is for with --task",
        )),
        handed => Ok(handed),
    }
}

//! A brief made from a transcript, without a model.

mod compose;
mod digest;
pub(crate) mod keep;

use std::path::{Path, PathBuf};
use std::{fs, io};

use handover_brief::Brief;
use handover_brief::markdown::inline_code;
use handover_sys::{Error, Redactor, Result, Vars};

use self::digest::Digest;
use self::keep::Focus;
use super::{Session, transcript};
use crate::files::{self, failed, project_root};

/// Where a project's checkpoints are, each in a folder of its own.
pub(crate) const FOLDER: &str = ".omx/checkpoints";
pub(crate) const BRIEF_FILE: &str = "checkpoint.md";
const RECENT_FILE: &str = "recent.md";

/// The usual estimate for English text and code.
const BYTES_PER_TOKEN: usize = 4;

/// What a checkpoint keeps.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CheckpointOptions {
    /// Messages, commands and files that mention these words are kept first.
    pub focus: String,
    /// About how much of the end of the session is kept word for word.
    pub keep_recent_tokens: usize,
}

impl Default for CheckpointOptions {
    fn default() -> Self {
        Self { focus: String::new(), keep_recent_tokens: 20_000 }
    }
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

/// A checkpoint on disk.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Saved {
    /// The brief's file.
    pub path: PathBuf,
    /// The file beside it that holds the end of the session.
    pub recent: PathBuf,
    /// The brief, which now names that file.
    pub brief: Brief,
}

impl Checkpoint {
    /// Streams the session's transcript. The values of secret variables in `vars` are redacted too.
    ///
    /// A session with no request and no summary is an error.
    pub fn read(session: &Session, vars: &Vars, options: &CheckpointOptions) -> Result<Self> {
        let focus = Focus::new(&options.focus);
        let tail_bytes = options.keep_recent_tokens.saturating_mul(BYTES_PER_TOKEN);
        let mut digest = Digest::new(&focus, session.directory.clone(), tail_bytes);
        transcript::read(session, &mut |event| digest.take(event))?;

        let redactor = Redactor::new(vars);
        let brief = compose::brief(&digest, session, &options.focus, &redactor);
        if brief.task.is_empty() {
            return Err(Error::invalid(
                format!(
                    "there is nothing to checkpoint: {} holds no message from the user",
                    session.transcript.display()
                ),
                "name another session, or write the brief yourself with `note save`",
            ));
        }
        Ok(Self { brief, recent: compose::tail(&digest, &redactor) })
    }

    /// Writes both files, or neither, into a folder below `.omx/checkpoints` of the project that
    /// holds `directory`. Git ignores that folder.
    ///
    /// The folder is named for the content, so a session that has not changed gives the same brief again.
    pub fn save(self, directory: &Path) -> Result<Saved> {
        let parent = project_root(directory).join(FOLDER);
        files::uninterrupted(|| self.write(&parent)).map_err(failed("write a checkpoint in", &parent))
    }

    fn write(mut self, parent: &Path) -> io::Result<Saved> {
        // A repository can ship such a link, to send the conversation somewhere else.
        if let Some(link) = parent.ancestors().take(2).find(|folder| folder.is_symlink()) {
            return Err(io::Error::other(format!("{} is a symbolic link", link.display())));
        }
        files::create_private_directory(parent)?;
        files::replace(&parent.join(".gitignore"), b"*\n")?;
        let folder = parent.join(files::checksum(&(self.brief.to_markdown() + &self.recent)));
        let recent = folder.join(RECENT_FILE);
        let pointer = format!("The end of the session, word for word: {}", inline_code(&recent.to_string_lossy()));
        self.brief.artifacts.insert(0, pointer);

        let page = format!("# {}\n\n{}", self.brief.title, self.brief.to_markdown());
        let mut draft = tempfile::tempdir_in(parent)?;
        let contents = [(RECENT_FILE, &self.recent), (BRIEF_FILE, &page)];
        contents.iter().try_for_each(|(name, text)| files::replace(&draft.path().join(name), text.as_bytes()))?;
        match fs::rename(draft.path(), &folder) {
            Ok(()) => draft.disable_cleanup(true),
            // It was saved before, and the user may have edited it since: only what is missing is put back.
            Err(_) if folder.is_dir() && !folder.is_symlink() => {
                for (name, _) in contents.iter().filter(|(name, _)| !folder.join(name).exists()) {
                    fs::rename(draft.path().join(name), folder.join(name))?;
                }
            }
            Err(error) => return Err(error),
        }
        Ok(Saved { path: folder.join(BRIEF_FILE), recent, brief: self.brief })
    }
}

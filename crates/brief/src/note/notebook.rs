//! Saving and resuming the notes of one directory.

use std::fs;
use std::path::{Path, PathBuf};

use super::changes::{self, Repository, is_session_note_name};
use super::{Mode, Note, Resumed, STATUSES, Saved, SessionRef, file, label, write};
use crate::brief::refuse_control_characters;
use crate::{Error, GitSnapshot, Result, Vars, work_tree_top};

const SHARED_NOTE: &str = "HANDOFF.md";
const LONGEST_SESSION_ID: usize = 80;

/// The notes of a working directory. It launches nothing but git, and only to read.
#[derive(Clone, Debug)]
pub struct Notebook<'a> {
    directory: PathBuf,
    vars: &'a Vars,
    path: Option<PathBuf>,
}

impl<'a> Notebook<'a> {
    /// The notes of `directory`, which must exist. Git is looked up in, and run with, `vars`.
    pub fn open(directory: &Path, vars: &'a Vars) -> Result<Self> {
        let directory = directory
            .join(".")
            .canonicalize()
            .map_err(|error| handover_sys::files::failed("enter", directory)(error))?;
        Ok(Self { directory, vars, path: None })
    }

    /// Uses this file, relative to the directory, in place of the usual one.
    #[must_use]
    pub fn at(self, path: Option<&Path>) -> Self {
        Self { path: path.map(|path| self.directory.join(path).components().collect()), ..self }
    }

    /// Picks between saving and resuming for the agent `tool`, and says why.
    ///
    /// Another tool's note is resumed, never overwritten. Otherwise it saves if there is something to save.
    pub fn choose_mode(&self, tool: &str, has_content: bool) -> Result<(Mode, String)> {
        let path = if has_content { self.shared_path() } else { self.path_to_resume() };
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if !path.exists() {
            return Ok(if has_content {
                (Mode::Save, format!("there is no {name} yet"))
            } else {
                (Mode::Resume, "nothing was given to save".into())
            });
        }
        let writer = Note::read(&path)?.tool;
        Ok(match (has_content, writer.is_empty() || same_tool(&writer, tool)) {
            (true, true) => (Mode::Save, format!("{name} was not written by another tool")),
            (true, false) => (
                Mode::Resume,
                format!("{name} was written by another tool, {writer}; nothing was saved, so use `note save` for that"),
            ),
            (false, false) => (Mode::Resume, format!("{name} was written by another tool, {writer}")),
            (false, true) => (Mode::Resume, format!("{name} exists and nothing was given to save")),
        })
    }

    /// Writes `HANDOFF.md` with the time and git's facts, and keeps the note that it replaces.
    ///
    /// Of `note`, the brief, the tool, the model and the status are used.
    pub fn save(&self, note: &Note) -> Result<Saved> {
        let path = self.shared_path();
        let note = self.stamped(note, &path)?;
        let previous = file::write(&path, &write::shared_note(&note), true)?;
        Ok(saved(Mode::Save, path, previous, note))
    }

    /// Writes `handoff-<id>.md` at the top of the work tree, in place of that session's earlier note.
    pub fn save_session(&self, note: &Note, session: &SessionRef) -> Result<Saved> {
        if note.brief.remaining_steps.iter().all(|step| step.trim().is_empty()) {
            let hint = "say what the next session should do first with --remaining";
            return Err(Error::invalid("a session note needs a next step", hint));
        }
        let session_id = file_safe_id(&session.id);
        let path = self.path.clone().unwrap_or_else(|| self.top().join(format!("handoff-{session_id}.md")));
        let note = Note { session_id: session_id.clone(), ..self.stamped(note, &path)? };
        let is_own = Note::read(&path).is_ok_and(|earlier| earlier.session_id == session_id);
        let previous = file::write(&path, &write::session_note(&note, session, &path), !is_own)?;
        let SessionRef { transcript, resume, caution, .. } = session.clone();
        let warnings = caution.into_iter().collect();
        Ok(Saved {
            session_id: Some(session_id),
            transcript,
            resume,
            warnings,
            ..saved(Mode::Session, path, previous, note)
        })
    }

    /// Reads a note and compares it with the repository.
    ///
    /// Unless a file was named, that is `HANDOFF.md` here, else at the top of the work tree, else
    /// the newest per-session note.
    pub fn resume(&self) -> Result<Resumed> {
        let path = self.path_to_resume();
        let nothing = |why: &str| {
            let message = format!("there is nothing to resume: {} {why}", path.display());
            Error::invalid(message, "name a note with --path, or write one with `note save --task`")
        };
        let file = file::open(&path);
        let file = file.map_err(|error| if path.exists() { error } else { nothing("does not exist") });
        let text = file::read_text(file?, &path)?;
        if text.trim().is_empty() {
            return Err(nothing("is empty"));
        }
        let note = Note::parse(&text);
        let repository = Repository::open(&self.directory, self.vars, &path);
        let drift = match &repository {
            Some(repository) => repository.drift(&note, &text),
            None => changes::moved(&note, &GitSnapshot::default(), |_| false),
        };

        let Note { brief, tool, model, timestamp, cwd, status, mut warnings, .. } = note;
        let gaps = [
            (brief.task.is_empty(), "no goal was found in the note"),
            (brief.remaining_steps.is_empty(), "no next step was found in the note"),
            (
                repository.is_none(),
                "this is not a git repository, or git could not read it, so files were not compared",
            ),
            (repository.is_some() && note.git_commit.is_empty(), "the note records no commit to compare with"),
        ];
        warnings.extend(gaps.iter().filter(|(applies, _)| *applies).map(|(_, warning)| (*warning).to_owned()));
        Ok(Resumed {
            mode: Mode::Resume,
            path,
            tool,
            model,
            timestamp,
            cwd,
            status,
            goal: brief.task.clone(),
            state: brief.current_state.clone(),
            next_steps: brief.remaining_steps.clone(),
            drift,
            warnings,
            brief,
        })
    }

    /// The caller's note, checked, with the facts of here and now.
    fn stamped(&self, note: &Note, path: &Path) -> Result<Note> {
        note.brief.check()?;
        refuse_control_characters("the tool", &note.tool)?;
        refuse_control_characters("the model", &note.model)?;
        let status = if note.status.is_empty() { STATUSES[0] } else { &note.status };
        if !STATUSES.contains(&status) {
            return Err(Error::invalid(format!("{status:?} is no status"), format!("use {}", STATUSES.join(", "))));
        }
        let mut stamped = Note {
            tool: note.tool.clone(),
            model: note.model.clone(),
            status: status.into(),
            timestamp: format!("{:.0}", jiff::Timestamp::now()),
            cwd: self.directory.to_string_lossy().into_owned(),
            ..Note::new(note.brief.clone())
        };
        // A brief that came from an earlier note lists the changes of that day.
        stamped.brief.current_state.retain(|item| !item.starts_with(label::UNCOMMITTED));
        if let Some(repository) = Repository::open(&self.directory, self.vars, path) {
            repository.record(&mut stamped);
        }
        Ok(stamped)
    }

    fn top(&self) -> PathBuf {
        work_tree_top(&self.directory).unwrap_or_else(|| self.directory.clone())
    }

    fn shared_path(&self) -> PathBuf {
        self.path.clone().unwrap_or_else(|| self.directory.join(SHARED_NOTE))
    }

    fn path_to_resume(&self) -> PathBuf {
        let (usual, top) = (self.shared_path(), self.top());
        if self.path.is_some() || usual.exists() {
            return usual;
        }
        Some(top.join(SHARED_NOTE)).filter(|path| path.exists()).or_else(|| newest_session_note(&top)).unwrap_or(usual)
    }
}

fn saved(mode: Mode, path: PathBuf, previous: Option<PathBuf>, note: Note) -> Saved {
    let Note { tool, status, brief, .. } = note;
    let lacks_step = brief.remaining_steps.is_empty() && status != "done";
    let warnings =
        lacks_step.then(|| "the note has no next step; add one with --remaining".into()).into_iter().collect();
    Saved { mode, path, tool, status, previous, session_id: None, transcript: None, resume: None, warnings }
}

fn newest_session_note(folder: &Path) -> Option<PathBuf> {
    let is_note = |name: &str| is_session_note_name(name) && !name.ends_with(".prev.md");
    let notes = fs::read_dir(folder).ok()?.flatten().filter(|entry| entry.file_name().to_str().is_some_and(is_note));
    notes.filter_map(|entry| Some((entry.metadata().ok()?.modified().ok()?, entry.path()))).max().map(|(_, path)| path)
}

/// `Claude Code`, `claude-code` and `claude` are one tool.
fn same_tool(a: &str, b: &str) -> bool {
    let first_word = |name: &str| name.split([' ', '-', '_']).next().unwrap_or_default().to_lowercase();
    first_word(a) == first_word(b)
}

fn file_safe_id(id: &str) -> String {
    let safe = id.chars().map(|c| if c.is_ascii_alphanumeric() || c == '_' { c } else { '-' });
    let safe: String = safe.take(LONGEST_SESSION_ID).skip_while(|&c| c == '-').collect();
    if safe.is_empty() {
        return format!("{}-{}", jiff::Timestamp::now().strftime("%Y%m%dT%H%M%SZ"), std::process::id());
    }
    safe
}

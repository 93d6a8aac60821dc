//! Saving and resuming the notes of one directory.

use std::fs;
use std::path::{Path, PathBuf};

use handover_sys::Redactor;
use handover_sys::git::project_of;
use handover_sys::text::printable_line;

use super::changes::{self, Repository, is_session_note_name};
use super::file::Existing;
use super::kept::Kept;
use super::{Mode, Note, Resumed, STATUSES, Saved, SessionRef, file, label, publish, write};
use crate::brief::refuse_control_characters;
use crate::{Error, GitSnapshot, Result, Vars};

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
        let directory = directory.join(".").canonicalize().map_err(handover_sys::files::failed("enter", directory))?;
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
        let name = printable_line(&path.file_name().unwrap_or_default().to_string_lossy());
        if !path.exists() {
            let to_save = (Mode::Save, format!("there is no {name} yet"));
            return Ok(if has_content { to_save } else { (Mode::Resume, "nothing was given to save".into()) });
        }
        let writer = Note::read(&path)?.tool;
        let anothers = format!("{name} was written by another tool, {writer}");
        Ok(match (has_content, writer.is_empty() || same_tool(&writer, tool)) {
            (true, true) => (Mode::Save, format!("{name} was not written by another tool")),
            (true, false) => (Mode::Resume, format!("{anothers}; nothing was saved, so use `note save` for that")),
            (false, false) => (Mode::Resume, anothers),
            (false, true) => (Mode::Resume, format!("{name} exists and nothing was given to save")),
        })
    }

    /// Writes `HANDOFF.md` with the time and git's facts, and keeps the note that it replaces.
    ///
    /// Of `note`, the brief, the tool, the model and the status are used. Unless git ignores the file, credentials are
    /// redacted and quotes are left out. A note that was read from that file, and would only get a new time, stays.
    pub fn save(&self, note: &Note) -> Result<Saved> {
        self.store(Mode::Save, self.shared_path(), note, write::shared_note)
    }

    /// Writes `handoff-<id>.md` at the top of the work tree, in place of that session's earlier note.
    pub fn save_session(&self, note: &Note, session: &SessionRef) -> Result<Saved> {
        if note.brief.remaining_steps.iter().all(|step| step.trim().is_empty()) {
            let hint = "say what the next session should do first with --remaining";
            return Err(Error::invalid("a session note needs a next step", hint));
        }
        let session_id = file_safe_id(&session.id);
        let path = self.path.clone().unwrap_or_else(|| self.top().join(format!("handoff-{session_id}.md")));
        let mut note = Note { session_id: session_id.clone(), ..note.clone() };
        // A brief that was read from this note holds the section that is about to be written afresh.
        let own_line = format!("handoff file: {}\n", path.file_name().unwrap_or_default().to_string_lossy());
        note.brief.other_sections.retain(|kept| !(kept.heading == "Session" && kept.text.starts_with(&own_line)));
        let mut saved =
            self.store(Mode::Session, path.clone(), &note, |note| write::session_note(note, session, &path))?;
        let SessionRef { transcript, resume, caution, .. } = session.clone();
        saved.warnings.splice(..0, caution);
        Ok(Saved { session_id: Some(session_id), transcript, resume, ..saved })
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
        let file = file::open(&path).map_err(|error| if path.exists() { error } else { nothing("does not exist") })?;
        let text = file::read_text(file, &path)?;
        if text.trim().is_empty() {
            return Err(nothing("is empty"));
        }
        let note = Note::parse(&text);
        let (repository, git_warning) = self.repository(&path);
        let drift = match &repository {
            Some(repository) => repository.drift(&note, &text),
            None if git_warning.is_some() => Vec::new(),
            None => changes::moved(&note, &GitSnapshot::default(), |_| false),
        };
        drop(text);

        let Note { brief, tool, model, timestamp, cwd, status, mut warnings, .. } = note;
        let steps_unclear = brief.steps_unclear;
        let gaps = [
            (brief.task.is_empty(), "no goal was found in the note"),
            (steps_unclear, "no next step was found: we cannot tell which items are the next steps, so read the note"),
            (brief.remaining_steps.is_empty() && !steps_unclear, "the note says that there is no next step"),
            (repository.is_none() && git_warning.is_none(), "this is not a git repository, so files were not compared"),
            (repository.is_some() && note.git_commit.is_empty(), "the note records no commit to compare with"),
        ];
        warnings.extend(gaps.iter().filter(|(applies, _)| *applies).map(|(_, warning)| (*warning).to_owned()));
        warnings.extend(git_warning.into_iter().chain(repository.as_ref().and_then(Repository::in_progress)));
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
            steps_unclear,
            drift,
            warnings,
            brief,
        })
    }

    /// The repository, and what git had to say against reading it.
    fn repository(&self, note_path: &Path) -> (Option<Repository<'a>>, Option<String>) {
        match Repository::open(&self.directory, self.vars, note_path) {
            Ok(repository) => {
                let warning = repository.as_ref().and_then(Repository::warning);
                (repository, warning)
            }
            Err(error) => (None, Some(format!("the state of the files is unknown: {}", error.message()))),
        }
    }

    /// Writes what `render` makes of the note, with the facts of here and now.
    fn store(&self, mode: Mode, path: PathBuf, given: &Note, render: impl Fn(&Note) -> String) -> Result<Saved> {
        let mut note = self.stamped(given)?;
        let (repository, git_warning) = self.repository(&path);
        let (kept, redactor) = (Kept::of_project(&self.top()), Redactor::new(self.vars));
        let mut saved = Saved { mode, path, tool: note.tool.clone(), status: note.status.clone(), ..Saved::default() };
        if note.brief.remaining_steps.is_empty() && note.status != "done" {
            saved.warnings.push("the note has no next step; add one with --remaining".into());
        }
        saved.warnings.extend(git_warning);
        // Outside a repository too: the folder may become one, or lie in a home that is one.
        if !repository.as_ref().is_some_and(Repository::ignores_note) {
            saved.redacted = publish::redact(&mut note, &redactor);
            saved.quotes_file = publish::move_quotes(&mut note, &kept)?;
        }
        repository.inspect(|repository| repository.record(&mut note));
        let (path, text) = (&saved.path, render(&note));
        file::check_size(text.len(), path)?;

        let _turn = file::take_turn(path)?;
        kept.remember(path, &text)?;
        let Some(old) = file::existing(path)? else { return file::write(path, &text, None).map(|()| saved) };
        if !given.timestamp.is_empty()
            && old.bytes == render(&Note { timestamp: given.timestamp.clone(), ..note }).as_bytes()
        {
            return Ok(saved);
        }
        let is_own = mode == Mode::Session && Note::read(path).is_ok_and(|old| old.session_id == given.session_id);
        saved.previous = (!is_own).then(|| file::previous_path(path));
        if let Some(previous) = &saved.previous
            && let Some(older) = file::existing(previous)?
        {
            kept.keep_once(path, &older.bytes)?;
        }
        saved.kept = Some(kept.keep(path, &old.bytes)?);
        // Git may take this copy even where it ignores the note.
        let previous = (!is_own).then(|| Existing { bytes: publish::copy_of(old.bytes, &redactor), ..old });
        file::write(path, &text, previous.as_ref()).map(|()| saved)
    }

    /// The caller's note, checked, with the time and the place.
    fn stamped(&self, note: &Note) -> Result<Note> {
        note.brief.check()?;
        refuse_control_characters("the tool", &note.tool)?;
        refuse_control_characters("the model", &note.model)?;
        let status = if note.status.is_empty() { STATUSES[0] } else { &note.status };
        if !STATUSES.contains(&status) {
            return Err(Error::invalid(format!("{status:?} is no status"), format!("use {}", STATUSES.join(", "))));
        }
        let mut stamped = Note {
            status: status.into(),
            timestamp: format!("{:.0}", jiff::Timestamp::now()),
            cwd: self.directory.to_string_lossy().into_owned(),
            git_branch: String::new(),
            git_commit: String::new(),
            ..note.clone()
        };
        // A brief that came from an earlier note lists the changes of that day.
        let is_from_git = |item: &str| item.starts_with(label::UNCOMMITTED) || item.starts_with(label::IN_PROGRESS);
        stamped.brief.current_state.retain(|item| !is_from_git(item));
        Ok(stamped)
    }

    fn top(&self) -> PathBuf {
        project_of(&self.directory, self.vars)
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

//! The flags that make a brief. They are the arguments of the MCP tools too.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use clap::Args;
use handover_agents::checkpoint::{Checkpoint, CheckpointOptions};
use handover_agents::sessions::Session;
use handover_brief::Brief;
use handover_brief::note::{Note, STATUSES};
use handover_display_core::{Error, Result};
use handover_sys::text::printable_line;

use super::{App, Notice};

/// A brief has no status of its own, and its reader must know that the work was blocked or done.
const NOTED_STATUS: &str = "Status when it was noted: ";

#[derive(Args, Default, PartialEq, serde::Deserialize, schemars::JsonSchema)]
#[serde(default)]
pub(crate) struct BriefArgs {
    /// What the work is for
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, required_unless_present_any = ["brief", "from_session"])]
    task: Option<String>,
    /// Start from a note, a checkpoint, omp's brief or a handoff.md; - is stdin
    #[arg(long, value_name = "FILE", conflicts_with = "from_session")]
    #[schemars(description = "Start from this file: a note, a checkpoint, omp's brief or a handoff.md")]
    brief: Option<PathBuf>,
    /// Start from an agent's transcript; `last` is the calling agent's own session, or from a shell the newest
    #[arg(long, value_name = "ID|last")]
    from_session: Option<String>,
    /// A short name for the work
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    title: Option<String>,
    /// What is true once it is done (repeatable)
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    success: Vec<String>,
    /// A step that is done (repeatable)
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    completed: Vec<String>,
    /// Where things stand (repeatable)
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    state: Vec<String>,
    /// A step that remains, in order (repeatable)
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    remaining: Vec<String>,
    /// A decision and its reason (repeatable)
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    decision: Vec<String>,
    /// A file or other evidence to look at (repeatable)
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    artifact: Vec<String>,
    /// What may go wrong (repeatable)
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    risk: Vec<String>,
    /// What is not known yet (repeatable)
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    question: Vec<String>,
    /// How to run or check the work (repeatable)
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    verify: Vec<String>,
    /// A constraint, or anything else (repeatable)
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    note: Vec<String>,
}

impl BriefArgs {
    pub(crate) fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// For a tool's arguments, which clap has not checked, and whose stdin carries the protocol.
    pub(crate) fn check_sources(&self) -> Result<()> {
        match (&self.brief, &self.from_session) {
            (Some(_), Some(_)) => Err(Error::invalid("`brief` and `from_session` exclude each other", "give one")),
            (Some(file), _) if file == Path::new("-") => Err(Error::invalid("a tool has no stdin", "name a file")),
            (None, None) if self.task.is_none() => {
                Err(Error::invalid("the brief has no task", "give `task`, `brief` or `from_session`"))
            }
            _ => Ok(()),
        }
    }

    /// The brief of the project in `cwd`, or else of the caller's, and the id of the session that it was read from.
    /// A dry run saves no checkpoint.
    pub(super) fn into_brief(self, app: &App, cwd: Option<&Path>, dry_run: bool) -> Result<(Brief, Option<String>)> {
        let (mut note, session) = self.read_source(app, cwd, dry_run)?;
        if note.status != STATUSES[0] {
            state_status(&mut note);
        }
        self.add_to(&mut note.brief);
        Ok((note.brief, session))
    }

    /// The same for a note, which keeps the facts of the note that it starts from.
    pub(super) fn into_note(self, app: &App, cwd: Option<&Path>) -> Result<Note> {
        let (mut note, _) = self.read_source(app, cwd, false)?;
        if !STATUSES.contains(&note.status.as_str()) {
            state_status(&mut note);
        }
        self.add_to(&mut note.brief);
        Ok(note)
    }

    /// What `--brief` or `--from-session` gives, and the id of that session.
    fn read_source(&self, app: &App, cwd: Option<&Path>, dry_run: bool) -> Result<(Note, Option<String>)> {
        match (&self.brief, &self.from_session) {
            (Some(file), _) => Ok((self.read_file(app, file)?, None)),
            (None, Some(name)) => {
                let project = app.directory(cwd);
                let session = Session::find(app.context.vars(), &project, name)?;
                Ok((read_session(app, &project, &session, dry_run)?, Some(session.id.clone())))
            }
            (None, None) => Ok((Note::default(), None)),
        }
    }

    fn add_to(self, brief: &mut Brief) {
        for (field, text) in [(&mut brief.task, self.task), (&mut brief.title, self.title)] {
            if let Some(text) = text {
                *field = without_final_return(text);
            }
        }
        for (field, texts) in [
            (&mut brief.success_criteria, self.success),
            (&mut brief.completed_steps, self.completed),
            (&mut brief.current_state, self.state),
            (&mut brief.remaining_steps, self.remaining),
            (&mut brief.decisions, self.decision),
            (&mut brief.artifacts, self.artifact),
            (&mut brief.risks, self.risk),
            (&mut brief.open_questions, self.question),
            (&mut brief.how_to_verify, self.verify),
            (&mut brief.notes, self.note),
        ] {
            // What was read may come from an earlier run of this very command.
            let read: HashSet<_> = field.iter().cloned().collect();
            let is_new = |text: &String| !text.trim().is_empty() && !read.contains(text.trim());
            field.extend(texts.into_iter().filter(is_new).map(without_final_return));
        }
    }

    fn read_file(&self, app: &App, file: &Path) -> Result<Note> {
        let note = match file.to_str() {
            Some("-") => Note::read_from(std::io::stdin().lock(), Path::new("standard input")),
            _ => Note::read(&app.context.cwd().join(file)),
        };
        let (mut note, name) = (note?, printable_line(&file.to_string_lossy()));
        if note.brief.task.is_empty() && self.task.is_none() {
            let message = format!("no goal was found in {name}");
            return Err(Error::invalid(message, "give it a `## Goal` section, or add --task"));
        }
        note.warnings.iter().for_each(|warning| app.tell(Notice::Warning(format!("{name}: {warning}"))));
        if note.brief.remaining_steps.is_empty() && self.remaining.is_empty() {
            app.tell(Notice::Warning(format!("no next step was found in {name}; --remaining adds one")));
        }
        // The note's own status is the later word.
        let is_outdated = |item: &String| item.strip_prefix(NOTED_STATUS).is_some_and(|old| STATUSES.contains(&old));
        if !note.status.is_empty() {
            note.brief.current_state.retain(|item| !is_outdated(item));
        }
        Ok(note)
    }
}

/// Moves a note's status into its brief.
fn state_status(note: &mut Note) {
    let status = std::mem::take(&mut note.status);
    note.brief.current_state.extend((!status.is_empty()).then(|| format!("{NOTED_STATUS}{status}")));
}

fn read_session(app: &App, project: &Path, session: &Session, dry_run: bool) -> Result<Note> {
    app.tell(Notice::Note(format!("Brief from the {session}")));
    let checkpoint = Checkpoint::read(session, app.context.vars(), &CheckpointOptions::default())?;
    if dry_run {
        return Ok(Note::new(checkpoint.brief));
    }
    let saved = checkpoint.save(project, app.context.vars())?;
    let mut note = Note::new(saved.brief);
    note.quotes_file = Some(saved.path);
    Ok(note)
}

/// `"$(cat file)"` takes the newline off a Windows line end, and leaves the rest of it.
fn without_final_return(mut text: String) -> String {
    text.truncate(text.trim_end_matches('\r').len());
    text
}

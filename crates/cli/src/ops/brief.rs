//! The flags that make a brief. They are the arguments of the MCP tools too.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use clap::Args;
use handover_agents::checkpoint::{Checkpoint, CheckpointOptions};
use handover_agents::sessions::{Caller, Session};
use handover_brief::Brief;
use handover_brief::handed::Lineage;
use handover_brief::note::{Document, Note, STATUSES};
use handover_display_core::{Error, Result};
use handover_run::{Back, Request};
use handover_sys::Redactor;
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
    /// Start from a session's transcript: its id or the start of it, an agent for its newest, or `last`, which is the
    /// calling agent's own, or from a shell the newest
    #[arg(long, value_name = "SESSION")]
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

    /// A handover of the project in `cwd`, or else of the caller's, with all that it tells its receivers.
    /// A dry run saves no checkpoint.
    pub(super) fn into_request(self, app: &App, cwd: Option<&Path>, dry_run: bool) -> Result<Request> {
        let (project, mut request) = (app.directory(cwd), Request::default());
        let mut note = Note::default();
        if let Some(name) = &self.from_session {
            let (session, checkpoint) = self.read_session(app, &project, name)?;
            request.lineage = session.lineage(checkpoint.chain.clone());
            (request.briefed_session, request.note) = (Some(session.id.clone()), checkpoint.note.clone());
            note.brief = if dry_run { checkpoint.brief } else { checkpoint.save(&project, app.context.vars())?.brief };
        } else {
            request.lineage = callers_lineage(app);
        }
        if let Some(file) = &self.brief {
            let mut document = self.read_file(app, file)?;
            document.redact(&Redactor::new(app.context.vars()));
            (note, request.note) = (document.note, document.text);
        }
        if note.status != STATUSES[0] {
            state_status(&mut note);
        }
        self.add_to(&mut note.brief);
        request.brief = note.brief;
        Ok(request)
    }

    /// The same for work that goes back to the session that it came from.
    pub(super) fn into_request_back(mut self, app: &App, cwd: Option<&Path>, dry_run: bool) -> Result<Request> {
        if self.brief.is_some() {
            return Err(Error::invalid("`back` and `brief` exclude each other", "name the file in `artifact`"));
        }
        let mut back = Back::default();
        (back.task, back.from_session) = (self.task.take().map(without_final_return), self.from_session.take());
        (back.cwd, back.dry_run) = (cwd.map(Path::to_owned), dry_run);
        let mut request = app.handover()?.request_back(&back)?;
        if let Some((from, to)) = request.briefed_session.as_ref().zip(request.back_to.as_ref()) {
            app.tell(Notice::Note(printable_line(&format!("The work goes back from the session {from} to {to}"))));
        }
        self.add_to(&mut request.brief);
        Ok(request)
    }

    /// A note, which keeps the facts of the note that it starts from.
    pub(super) fn into_note(self, app: &App, cwd: Option<&Path>) -> Result<Note> {
        let mut note = match &self.brief {
            Some(file) => self.read_file(app, file)?.note,
            None => Note::default(),
        };
        if let Some(name) = &self.from_session {
            let project = app.directory(cwd);
            let saved = self.read_session(app, &project, name)?.1.save(&project, app.context.vars())?;
            (note.brief, note.quotes_file) = (saved.brief, Some(saved.path));
        }
        if !STATUSES.contains(&note.status.as_str()) {
            state_status(&mut note);
        }
        self.add_to(&mut note.brief);
        Ok(note)
    }

    fn read_session(&self, app: &App, project: &Path, name: &str) -> Result<(Session, Checkpoint)> {
        let (session, _) = Session::find(app.context.vars(), project, name)?;
        app.tell(Notice::Note(format!("Brief from the {session}")));
        let mut options = CheckpointOptions::default();
        options.task.clone_from(&self.task);
        let checkpoint = Checkpoint::read(&session, app.context.vars(), &options)?;
        Ok((session, checkpoint))
    }

    fn add_to(self, brief: &mut Brief) {
        for (field, text) in [(&mut brief.task, self.task), (&mut brief.title, self.title)] {
            if let Some(text) = text {
                *field = without_final_return(text);
            }
        }
        for (field, mut texts) in [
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
            let read: HashSet<_> = field.iter().map(String::as_str).collect();
            texts.retain(|text| !text.trim().is_empty() && !read.contains(text.trim()));
            field.extend(texts.into_iter().map(without_final_return));
        }
    }

    fn read_file(&self, app: &App, file: &Path) -> Result<Document> {
        let mut document = match file.to_str() {
            Some("-") => Document::read_from(std::io::stdin().lock(), Path::new("standard input")),
            _ => Document::read(&app.context.cwd().join(file)),
        }?;
        let (note, name) = (&mut document.note, printable_line(&file.to_string_lossy()));
        if note.brief.task.is_empty() && self.task.is_none() {
            let message = format!("no goal was found in {name}");
            // A title that is only a date, or "Handoff", still heads a whole note.
            if !document.text.iter().flat_map(|text| text.lines()).any(|line| line.starts_with("# ")) {
                return Err(Error::invalid(message, "give it a `## Goal` section, or add --task"));
            }
            app.tell(Notice::Warning(format!("{message}; --task gives one")));
            note.brief.task = "Continue the work that the note describes.".into();
        }
        note.warnings.iter().for_each(|warning| app.tell(Notice::Warning(format!("{name}: {warning}"))));
        note.brief.steps_unclear &= self.remaining.is_empty();
        if note.brief.remaining_steps.is_empty() && self.remaining.is_empty() {
            let why = if note.brief.steps_unclear { ": we cannot tell which items they are" } else { "" };
            app.tell(Notice::Warning(format!("no next step was found in {name}{why}; --remaining adds one")));
        }
        // The note's own status is the later word.
        let is_outdated = |item: &String| item.strip_prefix(NOTED_STATUS).is_some_and(|old| STATUSES.contains(&old));
        if !note.status.is_empty() {
            note.brief.current_state.retain(|item| !is_outdated(item));
        }
        Ok(document)
    }
}

/// Moves a note's status into its brief.
fn state_status(note: &mut Note) {
    let status = std::mem::take(&mut note.status);
    note.brief.current_state.extend((!status.is_empty()).then(|| format!("{NOTED_STATUS}{status}")));
}

/// An agent that writes its own brief is a link of the chain too.
pub(super) fn callers_lineage(app: &App) -> Lineage {
    let caller = Caller::detect(app.context.vars(), app.context.cwd());
    match caller.session {
        Some(session) => session.lineage(session.last_handed().and_then(|run| run.read()).unwrap_or_default().chain),
        None => {
            let agent = caller.agent.map(|agent| agent.name().to_owned());
            Lineage { agent, session_id: caller.id, earlier: Vec::new() }
        }
    }
}

/// `"$(cat file)"` takes the newline off a Windows line end, and leaves the rest of it.
fn without_final_return(mut text: String) -> String {
    text.truncate(text.trim_end_matches('\r').len());
    text
}

//! The flags that make a brief. They are the arguments of the MCP tools too.

use std::path::{Path, PathBuf};

use clap::Args;
use handover_agents::sessions::{Checkpoint, CheckpointOptions, Session};
use handover_brief::Brief;
use handover_brief::note::{Note, STATUSES};
use handover_display_core::{Error, Result};

use crate::app::App;
use crate::output;

// The short aliases keep prefixes that `handover.py` accepts from becoming ambiguous with newer flags.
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
    /// Start from an agent's transcript; `last` is this project's newest session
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
    #[arg(long, alias = "re", value_name = "TEXT", allow_hyphen_values = true)]
    remaining: Vec<String>,
    /// A decision and its reason (repeatable)
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    decision: Vec<String>,
    /// A file or other evidence to look at (repeatable)
    #[arg(long, alias = "a", value_name = "TEXT", allow_hyphen_values = true)]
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

/// A brief, and the id of the session that it was read from.
pub(crate) struct Briefed {
    pub(crate) brief: Brief,
    pub(crate) session: Option<String>,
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

    /// The brief of the project in `cwd`, or else of the caller's. A dry run saves no checkpoint.
    pub(crate) fn into_brief(self, app: &App, cwd: Option<&Path>, dry_run: bool) -> Result<Briefed> {
        let mut session = None;
        let mut brief = match (&self.brief, &self.from_session) {
            (Some(file), _) => self.read_file(app, file)?,
            (None, Some(name)) => {
                let project = cwd.map_or_else(|| app.context.cwd().to_owned(), |cwd| app.context.cwd().join(cwd));
                let found = session.insert(Session::find(app.context.vars(), &project, name)?);
                read_session(app, &project, found, dry_run)?
            }
            (None, None) => Brief::default(),
        };
        brief.task = self.task.map_or(brief.task, without_final_return);
        brief.title = self.title.map_or(brief.title, without_final_return);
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
            field.extend(texts.into_iter().filter(|text| !text.trim().is_empty()).map(without_final_return));
        }
        Ok(Briefed { brief, session: session.map(|session| session.id) })
    }

    fn read_file(&self, app: &App, file: &Path) -> Result<Brief> {
        let note = match file.to_str() {
            Some("-") => Note::read_from(std::io::stdin().lock(), Path::new("standard input")),
            _ => Note::read(&app.context.cwd().join(file)),
        };
        let Note { mut brief, status, warnings, .. } = note?;
        if brief.task.is_empty() && self.task.is_none() {
            let message = format!("no goal was found in {}", file.display());
            return Err(Error::invalid(message, "give it a `## Goal` section, or add --task"));
        }
        warnings.iter().for_each(|warning| output::warn(&format!("{}: {warning}", file.display())));
        if brief.remaining_steps.is_empty() && self.remaining.is_empty() {
            output::warn(&format!("no next step was found in {}; --remaining adds one", file.display()));
        }
        // A brief has no status of its own, and its reader must know that the work was blocked or done.
        if !status.is_empty() && status != STATUSES[0] {
            brief.current_state.push(format!("Status when it was noted: {status}"));
        }
        Ok(brief)
    }
}

fn read_session(app: &App, project: &Path, session: &Session, dry_run: bool) -> Result<Brief> {
    output::note(&output::printable(&format!("Brief from the {session}")));
    let checkpoint = Checkpoint::read(session, app.context.vars(), &CheckpointOptions::default())?;
    Ok(if dry_run { checkpoint.brief } else { checkpoint.save(project, app.context.vars())?.brief })
}

/// `"$(cat file)"` takes the newline off a Windows line end, and leaves the rest of it.
fn without_final_return(mut text: String) -> String {
    text.truncate(text.trim_end_matches('\r').len());
    text
}

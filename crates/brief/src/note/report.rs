//! What saving and resuming report, as data and as text.

use std::fmt;
use std::path::{Path, PathBuf};

use handover_sys::text::printable_line;
use serde::Serialize;

use super::write::numbered;
use crate::markdown::{self, bullets};
use crate::{Brief, Drift};

/// What is done with a note.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Default)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Mode {
    /// Write the shared note.
    #[default]
    Save,
    /// Read a note and compare it with the repository.
    Resume,
    /// Write this session's own note.
    Session,
}

/// A note was written.
#[derive(Clone, Debug, Serialize, Default)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Saved {
    /// `save` or `session`.
    pub mode: Mode,
    /// The note's absolute path.
    pub path: PathBuf,
    /// The agent that it names as its writer, or empty.
    pub tool: String,
    /// The status that it records.
    pub status: String,
    /// Where the note that it replaced was kept.
    pub previous: Option<PathBuf>,
    /// That note's exact copy, out of git's way, which stays until `prune` clears it.
    pub kept: Option<PathBuf>,
    /// Whether credentials were redacted, because git may take the note.
    pub redacted: bool,
    /// The file that holds the quoted output that was left out, because git may take the note.
    pub quotes_file: Option<PathBuf>,
    /// The id in a per-session note.
    pub session_id: Option<String>,
    /// That session's transcript.
    pub transcript: Option<PathBuf>,
    /// The shell command that resumes that session.
    pub resume: Option<String>,
    /// What the writer should know.
    pub warnings: Vec<String>,
}

/// A note was read and compared with the repository. Unknown facts are empty.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Resumed {
    /// Always `resume`.
    pub mode: Mode,
    /// The note's absolute path.
    pub path: PathBuf,
    /// The agent that handed off.
    pub tool: String,
    /// Its model.
    pub model: String,
    /// When it handed off.
    pub timestamp: String,
    /// Where it was working.
    pub cwd: String,
    /// The status that it recorded.
    pub status: String,
    /// What the work is for.
    pub goal: String,
    /// Where things stand.
    pub state: Vec<String>,
    /// What to do, in order.
    pub next_steps: Vec<String>,
    /// Whether there are none only because the reader cannot tell which items they are.
    pub steps_unclear: bool,
    /// How the repository differs from the note.
    pub drift: Vec<Drift>,
    /// What is missing from the note, or could not be checked.
    pub warnings: Vec<String>,
    /// Everything that the note says.
    pub brief: Brief,
}

fn shown(path: &Path) -> String {
    printable_line(&path.to_string_lossy())
}

impl fmt::Display for Saved {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "Saved {}\nStatus: {}", shown(&self.path), self.status)?;
        if let Some(previous) = self.previous.as_ref().or(self.kept.as_ref()) {
            writeln!(f, "The previous note is kept as {}", shown(previous))?;
        }
        if let Some(transcript) = &self.transcript {
            writeln!(f, "Transcript: {}", shown(transcript))?;
        }
        match &self.resume {
            Some(command) => writeln!(f, "Resume this session with: {}", printable_line(command))?,
            None if self.mode == Mode::Session => writeln!(f, "There is no resume command for this session.")?,
            None => {}
        }
        self.warnings.iter().try_for_each(|warning| writeln!(f, "Warning: {}", printable_line(warning)))
    }
}

impl fmt::Display for Resumed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let brief = &self.brief;
        let tool = if self.tool.is_empty() { "an unnamed tool" } else { &self.tool };
        writeln!(f, "Resuming {}\nHanded off by {tool}", shown(&self.path))?;
        let facts =
            [("Title", &brief.title), ("Model", &self.model), ("Written", &self.timestamp), ("Status", &self.status)];
        for (name, value) in facts.iter().filter(|(_, value)| !value.is_empty()) {
            writeln!(f, "{name}: {}", printable_line(value))?;
        }
        self.warnings.iter().try_for_each(|warning| writeln!(f, "Warning: {}", printable_line(warning)))?;

        let drift: Vec<_> = self.drift.iter().map(ToString::to_string).collect();
        let headings = brief.other_sections.iter().map(|section| &section.heading);
        let rest: Vec<_> = headings.chain(brief.quotes.iter().map(|quote| &quote.label)).collect();
        let parts = [
            ("Goal", if self.goal.is_empty() { String::new() } else { markdown::text(&self.goal) }),
            ("Success criteria", bullets(&brief.success_criteria)),
            ("Done", bullets(&brief.completed_steps)),
            ("State", bullets(&self.state)),
            ("Decisions", bullets(&brief.decisions)),
            ("Files", bullets(&brief.artifacts)),
            ("Risks", bullets(&brief.risks)),
            ("Open questions", bullets(&brief.open_questions)),
            ("Notes", bullets(&brief.notes)),
            ("How to verify", bullets(&brief.how_to_verify)),
            ("More in the note", bullets(&rest)),
            ("Next steps", brief.steps_as(numbered)),
            ("Drift", if drift.is_empty() { markdown::NONE.into() } else { bullets(&drift) }),
        ];
        parts.iter().filter(|(_, body)| !body.is_empty()).try_for_each(|(name, body)| write!(f, "\n{name}:\n{body}"))
    }
}

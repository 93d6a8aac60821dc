//! The two templates.

use std::path::Path;

use handover_sys::text::printable_line;

use super::{Note, SessionRef, label, read};
use crate::Brief;
use crate::markdown::{self, NONE, inline_code, list_item, one_line};

const LONGEST_MADE_UP_TITLE: usize = 72;

/// `HANDOFF.md`: front matter, a title and seven sections.
pub(super) fn shared_note(note: &Note) -> String {
    let brief = &note.brief;
    let front_matter = [
        ("tool", &note.tool),
        ("model", &note.model),
        ("timestamp", &note.timestamp),
        ("cwd", &note.cwd),
        ("git_branch", &note.git_branch),
        ("git_commit", &note.git_commit),
        ("status", &note.status),
    ];
    let front_matter: String = front_matter.iter().map(|(key, value)| fact_line(key, value)).collect();
    let sections = markdown::sections(&[
        ("Goal", goal(brief)),
        ("Done so far", list(&[("", &brief.completed_steps)])),
        ("Current state", list(&[("", &brief.current_state), (label::DECISION, &brief.decisions)])),
        ("Next steps", brief.steps_as(next_steps)),
        ("Key files & references", list(&[("", &brief.artifacts)])),
        (
            "Open questions / gotchas",
            list(&[("", &brief.open_questions), (label::RISK, &brief.risks), (label::NOTE, &brief.notes)]),
        ),
        ("How to verify / run", list(&[("", &brief.how_to_verify)])),
        ("Other sections", brief.other_sections_markdown()),
        ("Quoted data", brief.quotes_markdown()),
    ]);
    format!("---\n{front_matter}---\n\n# Handoff: {}\n\n{sections}", title(brief))
}

/// `handoff-<id>.md`: two lines and eight sections.
pub(super) fn session_note(note: &Note, session: &SessionRef, path: &Path) -> String {
    let brief = &note.brief;
    let (mut finished, mut notes) = (Vec::new(), Vec::new());
    for item in &brief.notes {
        match item.strip_prefix(label::DO_NOT_REDO) {
            Some(work) => finished.push(work.to_owned()),
            None => notes.push(item.clone()),
        }
    }
    let facts =
        [("Status", &note.status), ("Model", &note.model), ("Branch", &note.git_branch), ("Commit", &note.git_commit)];
    let known = facts.iter().filter(|(_, value)| !value.is_empty());
    let facts: Vec<_> = known.map(|(key, value)| format!("{key}: {}", inline_code(value))).collect();
    let context = list(&[
        (label::DECISION, &brief.decisions),
        (label::FILE, &brief.artifacts),
        (label::RISK, &brief.risks),
        (label::QUESTION, &brief.open_questions),
        (label::NOTE, &notes),
        ("", &facts),
    ]);
    let sections = markdown::sections(&[
        ("Session", session_lines(note, session, path)),
        ("Goal", goal(brief)),
        ("Done", list(&[("", &brief.completed_steps)])),
        ("In flight", list(&[("", &brief.current_state)])),
        ("Next steps", brief.steps_as(next_steps)),
        ("Verify", list(&[("", &brief.how_to_verify)])),
        ("Do not redo", list(&[("", &finished)])),
        ("Context", context),
        ("Other sections", brief.other_sections_markdown()),
        ("Quoted data", brief.quotes_markdown()),
    ]);
    let Note { session_id, timestamp, .. } = note;
    let date = timestamp.split('T').next().unwrap_or_default();
    format!("# Handoff — {} @ {date}\nwritten by session {session_id} @ {timestamp}\n\n{sections}", title(brief))
}

fn session_lines(note: &Note, session: &SessionRef, path: &Path) -> String {
    let transcript = session.transcript.as_ref().map(|transcript| transcript.to_string_lossy());
    let mut lines = fact_line("handoff file", &path.file_name().unwrap_or_default().to_string_lossy());
    lines += &fact_line("harness", &note.tool);
    lines += &fact_line("session file", &transcript.unwrap_or_default());
    lines += &match &session.resume {
        Some(command) => fact_line("resume", command),
        None => fact_line("note", "no resume command is known for this session; continue from this note and git"),
    };
    lines.extend(session.caution.iter().map(|caution| fact_line("caution", caution)));
    lines
}

fn fact_line(key: &str, value: &str) -> String {
    let value = printable_line(value);
    format!("{key}: {}\n", if value.trim().is_empty() { "n/a" } else { value.trim() })
}

fn title(brief: &Brief) -> String {
    if !brief.title.trim().is_empty() {
        return one_line(&brief.title);
    }
    let first_line = one_line(brief.task.trim().lines().next().unwrap_or_default());
    match first_line.char_indices().nth(LONGEST_MADE_UP_TITLE) {
        Some((cut, _)) => format!("{}…", first_line[..cut].trim_end()),
        None => first_line,
    }
}

fn goal(brief: &Brief) -> String {
    let task = markdown::text(&brief.task);
    if brief.success_criteria.is_empty() {
        return task;
    }
    format!("{task}\n{}", list(&[(label::SUCCESS, &brief.success_criteria)]))
}

fn list(groups: &[(&str, &Vec<String>)]) -> String {
    let labelled = groups.iter().flat_map(|(label, items)| items.iter().map(move |item| format!("{label}{item}")));
    let items: String = labelled.map(|item| list_item("- ", &item)).collect();
    if items.is_empty() { NONE.into() } else { items }
}

/// People tick and strike steps in these files, so a step that only looks marked gets a label.
fn next_steps(steps: &[String]) -> String {
    let read_back =
        |step: &str| read::parse(&format!("## Next steps\n{}", list_item("1. ", step))).brief.remaining_steps;
    let safe = |step: &String| {
        let labelled = format!("{}{}", label::AS_WRITTEN, step.trim());
        if read_back(step) == read_back(&labelled) { step.clone() } else { labelled }
    };
    numbered(&steps.iter().map(safe).collect::<Vec<_>>())
}

pub(super) fn numbered(steps: &[String]) -> String {
    if steps.is_empty() {
        return NONE.into();
    }
    steps.iter().enumerate().map(|(index, step)| list_item(&format!("{}. ", index + 1), step)).collect()
}

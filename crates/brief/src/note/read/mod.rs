//! One lenient reader for every format, because real notes rarely follow their template.
//!
//! It finds headings, items and fences itself. `pulldown-cmark` reads CommonMark alone, and loses those of notes as
//! people type them: `a_commonmark_parser_loses_what_people_type` in this crate's tests shows which.
//!
//! A note passes through these stages:
//!
//! 1. `lines` tells prose from code, and `outline` cuts the lines into parts, each with the `topic` of its heading.
//! 2. `plan` gives each part its use, and `candidates` chooses those that hold the current steps.
//! 3. `steps` and `list` read those, `fill` reads all others, and `assemble` drops every step at a doubt.
//! 4. `goal` finds a task if no section gave one.

mod assemble;
mod block;
mod candidates;
mod dates;
mod facts;
mod fill;
mod goal;
mod items;
mod lines;
mod list;
mod log;
mod marks;
mod outline;
mod plan;
mod prose;
mod step;
mod steps;
mod table;
mod title;
mod topic;
mod vocabulary;

use handover_sys::text::shortened;
use lines::{Line, Role};
use outline::Part;
use vocabulary::Topic;

use super::Note;
use crate::Section;

/// Sections of `handoff.md` that belong to its run, and would mislead the receiver of another.
const RUN_SECTIONS: [&str; 6] =
    ["Targets", "Launch commands", "Git snapshot", "Required handshake", "Changes to review", "The writer's note"];

/// A line takes memory however short it is. Later ones are kept as one text, as are those that `lines` leaves.
const MOST_LINES: usize = 250_000;

pub(super) fn parse(text: &str) -> Note {
    let mut note = Note::default();
    let text = normalise(text, &mut note.warnings);
    let texts: Vec<_> = text.lines().take(MOST_LINES).collect();
    let lines::Classified { lines, unclosed, left } = lines::classify(facts::front_matter(&texts, &mut note));
    let rest = &text[text.split_inclusive('\n').take(texts.len() - left).map(str::len).sum()..];
    let is_whole = rest.trim().is_empty();
    if let Some(opener) = unclosed.filter(|_| is_whole) {
        let opener = shortened(opener.trim(), 80);
        note.warnings.push(format!("the fence {opener:?} is never closed, so all after it is code"));
    }

    let mut parts = outline::parts(&lines);
    let (title, introduction) = take_introduction(&mut parts, &mut note);
    let is_run_brief = is_run_brief(&text);
    take_facts(&mut parts, &mut note);
    if note.git_branch.is_empty() {
        note.git_branch = stated_branch(&introduction, &parts).into();
    }
    let mut is_the_runs = false;
    parts.retain(|part| {
        if part.level <= 2 {
            is_the_runs = is_run_brief && RUN_SECTIONS.contains(&part.heading);
        }
        !is_the_runs
    });
    assemble::fill(title.as_ref(), &parts, is_whole, &mut note);
    if !is_whole {
        keep_rest(rest, is_run_brief, is_the_runs, &mut note);
    }

    let brief = &mut note.brief;
    if brief.task.is_empty() {
        brief.task = goal::stand_in(&brief.title, &introduction, &parts);
    }
    let introduction = lines::verbatim(&introduction);
    if !is_run_brief && !brief.task.ends_with(&introduction) {
        brief.other_sections.insert(0, Section::new("Introduction", introduction));
    }
    note
}

/// Undoes what editors, web pages and terminals add to a text.
fn normalise(text: &str, warnings: &mut Vec<String>) -> String {
    let text = text.replace("\r\n", "\n").replace('\r', "\n").replace('\u{a0}', " ");
    let is_unprintable = |c: char| c.is_control() && !matches!(c, '\n' | '\t');
    let Some(line) = text.lines().position(|line| line.contains(is_unprintable)) else { return text };
    warnings.push(format!("colour codes or control characters were left out, the first on line {}", line + 1));
    let pieces = text.split("\x1b[").enumerate().map(|(index, piece)| {
        let after_colour = piece.trim_start_matches(|c: char| c.is_ascii_digit() || c == ';').strip_prefix('m');
        after_colour.filter(|_| index > 0).unwrap_or(piece)
    });
    pieces.collect::<String>().replace(is_unprintable, " ")
}

/// Removes the title and the text before the first section. Returns the title, and what of the text is no fact.
fn take_introduction<'a>(parts: &mut Vec<Part<'a>>, note: &mut Note) -> (Option<Part<'a>>, Vec<Line<'a>>) {
    let mut body = parts.remove(0).body.to_vec();
    let title = title::starts_with_title(parts).then(|| parts.remove(0));
    if let Some(title) = &title {
        note.brief.title = title::without_opening(title.heading).into();
        body.extend(title.body.iter());
    }
    let mut previous = "";
    body.retain(|line| {
        let is_wrapped = facts::continues_sentence(std::mem::replace(&mut previous, line.text), line.text);
        line.role != Role::Prose || is_wrapped || !(lines::is_rule(line.text) || facts::take_all(line.text, note))
    });
    if !note.session_id.is_empty()
        && let Some((title, _date)) = note.brief.title.rsplit_once(" @ ")
    {
        note.brief.title = title.into();
    }
    (title, body)
}

/// Reads the branch, the commit and the like from the sections in which the formats put them.
fn take_facts(parts: &mut [Part], note: &mut Note) {
    let is_session_note = !note.session_id.is_empty();
    let mut take = |line: &Line| line.role == Role::Prose && facts::take(line.text, note);
    for part in parts {
        match part.heading {
            "Context" if is_session_note => {
                // Those at the end are the ones that we put there, and will write afresh.
                let is_fact = |line: &&Line| line.is_blank() || (line.text.starts_with("- ") && take(line));
                let facts = part.body.iter().rev().take_while(is_fact).count();
                part.body = &part.body[..part.body.len() - facts];
            }
            "Session" | "Git snapshot" => part.body.iter().for_each(|line| _ = take(line)),
            _ => {}
        }
    }
}

/// The branch that the introduction or the first section on the state of the work gives, if they give only one.
fn stated_branch<'a>(introduction: &[Line<'a>], parts: &[Part<'a>]) -> &'a str {
    let is_state = |part: &&Part| part.topic == Some(Topic::State) || part.heading.split(' ').any(|word| word == "Git");
    let state = parts.iter().filter(|part| part.level <= 2 && !part.is_history()).find(is_state);
    let lines = introduction.iter().chain(state.map_or(&[][..], |part| part.body));
    let mut branches = lines.filter(|line| line.role == Role::Prose).filter_map(|line| facts::branch(line.text));
    let first = branches.next().unwrap_or_default();
    if branches.all(|other| other == first) { first } else { "" }
}

/// Keeps the lines that were not read as one section. `is_the_runs` tells of the section in which they start.
fn keep_rest(rest: &str, is_run_brief: bool, mut is_the_runs: bool, note: &mut Note) {
    let kept = rest.trim_end().split_inclusive('\n').filter(|line| {
        if let Some(heading) = line.strip_prefix("## ") {
            is_the_runs = is_run_brief && RUN_SECTIONS.contains(&heading.trim_end());
        }
        !is_the_runs
    });
    note.brief.other_sections.push(Section::new("The rest of the note", kept.collect::<String>()));
    note.warnings.push("the note has too many lines to be sorted, so its end is kept as it is".into());
}

/// Whether `text` is the `handoff.md` of a run.
pub(super) fn is_run_brief(text: &str) -> bool {
    let has = |heading: &str| text.split(['\n', '\r']).any(|line| line.trim_end() == heading);
    has("## Required handshake") && has("## Launch commands")
}

//! One lenient reader for every format, because real notes rarely follow their template.
//!
//! It finds headings, items and fences itself. `pulldown-cmark` reads CommonMark alone, and loses those of notes as
//! people type them: `a_commonmark_parser_loses_what_people_type` in this crate's tests shows which.

mod facts;
mod fill;
mod items;
mod lines;
mod outline;
mod vocabulary;

use std::collections::HashMap;

use fill::Filler;
use lines::{Line, Role};
use outline::Part;
use vocabulary::Topic;

use super::Note;

/// Sections of `handoff.md` that belong to its run, and would mislead the receiver of another.
const RUN_SECTIONS: [&str; 4] = ["Targets", "Launch commands", "Git snapshot", "Required handshake"];

/// Words that open a title and say nothing about the work.
const TITLE_OPENINGS: [&str; 9] =
    ["session handoff", "handoff", "hand-off", "handover", "交接文档", "交接", "인수인계", "핸드오프", "checkpoint"];

pub(super) fn parse(text: &str) -> Note {
    let mut note = Note::default();
    let text = normalise(text, &mut note.warnings);
    let texts: Vec<_> = text.lines().collect();
    let (lines, unclosed) = lines::classify(facts::front_matter(&texts, &mut note));
    if let Some(opener) = unclosed {
        note.warnings.push(format!("the fence {:?} is never closed, so all after it is code", opener.trim()));
    }

    let mut parts = outline::parts(&lines);
    let introduction = take_introduction(&mut parts, &mut note);
    let is_run_brief = parts.iter().any(|part| part.heading == "Required handshake");
    take_facts(&mut parts, &mut note);
    parts.retain(|part| !(is_run_brief && RUN_SECTIONS.contains(&part.heading)));

    let mut filler = Filler { brief: std::mem::take(&mut note.brief), later: Vec::new() };
    distribute(&parts, &mut filler);
    note.brief = filler.finish();
    let brief = &mut note.brief;
    if brief.task.is_empty() {
        brief.task = [brief.title.as_str(), &introduction].join("\n\n").trim().into();
    } else if !introduction.is_empty() && !is_run_brief {
        brief.other_sections.insert(0, crate::Section::new("Introduction", introduction));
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

/// Removes the title and the text before the first section, and returns what of it is no fact.
fn take_introduction(parts: &mut Vec<Part>, note: &mut Note) -> String {
    let mut body = parts.remove(0).body;
    if parts.first().is_some_and(|first| first.topic.is_none() && (first.level == 1 || title(first.heading).is_some()))
    {
        let first = parts.remove(0);
        note.brief.title = title(first.heading).unwrap_or(first.heading).into();
        body.extend(first.body);
    }
    body.retain(|line| line.role != Role::Prose || !(items::is_rule(line.text) || facts::take(line.text, note)));
    if !note.session_id.is_empty()
        && let Some((title, _date)) = note.brief.title.rsplit_once(" @ ")
    {
        note.brief.title = title.into();
    }
    lines::verbatim(&body)
}

/// What follows `Handoff:` or the like.
fn title(heading: &str) -> Option<&str> {
    let heading = heading.trim_start_matches(|c: char| !c.is_alphanumeric());
    let rest = TITLE_OPENINGS.iter().find_map(|opening| {
        heading.split_at_checked(opening.len()).filter(|(start, _)| start.eq_ignore_ascii_case(opening))
    });
    let rest = rest?.1.trim_start();
    let after_mark = rest.strip_prefix([':', '：', '—', '–', '-']);
    // A run's brief is titled with the run's id, which names no work.
    let names_nothing = rest.is_empty() || rest.eq_ignore_ascii_case(".md") || rest.starts_with("handover-");
    after_mark.map(str::trim_start).or(names_nothing.then_some(""))
}

/// Reads the branch, the commit and the like from the sections in which the formats put them.
fn take_facts(parts: &mut [Part], note: &mut Note) {
    let is_session_note = !note.session_id.is_empty();
    let mut take = |line: &Line| line.role == Role::Prose && facts::take(line.text, note);
    for part in parts {
        match part.heading {
            "Context" if is_session_note => part.body.retain(|line| !(line.text.starts_with("- ") && take(line))),
            "Session" | "Git snapshot" => part.body.iter().for_each(|line| _ = take(line)),
            _ => {}
        }
    }
}

/// Decides for each section which topic it fills, from its heading and those above it.
fn distribute(parts: &[Part], filler: &mut Filler) {
    let mut outermost = HashMap::new();
    for (topic, level) in parts.iter().filter_map(|part| Some((part.topic?, part.level))) {
        outermost.entry(topic).and_modify(|known: &mut usize| *known = level.min(*known)).or_insert(level);
    }
    let mut above: Vec<(usize, Option<Topic>)> = Vec::new();
    for part in parts {
        above.retain(|(level, _)| *level < part.level);
        let parent = above.last().map(|(_, topic)| *topic);
        let own = part.topic.filter(|topic| match parent {
            None => true,
            // "Next steps" under "Last week" are not this note's, if it has its own.
            Some(None) => outermost.get(topic) == Some(&part.level),
            Some(Some(Topic::KeptSections | Topic::Quotes)) => false,
            // Under "Next steps", "2. Verify" and "Task: add a test" are steps.
            Some(Some(Topic::Next | Topic::Done)) => part.remark.is_empty() && !part.heading.contains(char::is_numeric),
            Some(Some(_)) => true,
        });
        match (own, parent.flatten()) {
            (Some(topic), _) => filler.section(topic, part),
            (None, Some(topic)) => filler.subsection(topic, part),
            (None, None) => filler.keep(part.heading, lines::verbatim(&part.body)),
        }
        above.push((part.level, own.or(parent.flatten())));
    }
}

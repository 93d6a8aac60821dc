//! Putting the sections together into a brief, with its steps or with none.

use std::collections::HashMap;

use super::candidates::{Candidate, choose};
use super::fill::Filler;
use super::outline::Part;
use super::plan::{Plan, Use};
use super::step::has_open_box;
use super::steps::StepReader;
use crate::Brief;
use crate::note::Note;

/// Together, these headings show that a program wrote the brief: a run's, or a checkpoint.
const PROGRAM_SECTIONS: [&str; 3] = ["Completed steps", "Remaining / next steps", "Decisions and provenance"];

/// Puts every section into the note's brief, and says whether its steps are clear.
pub(super) fn fill(title: Option<&Part>, parts: &[Part], note: &mut Note) {
    let plan = Plan::of(title, parts);
    let chosen = choose(&plan.candidates, parts, plan.has_hint);
    let Some((brief, says_none)) = chosen.as_ref().and_then(|chosen| with_steps(parts, &plan, chosen, &note.brief))
    else {
        // Half a list would mislead, so one doubt leaves every list as it was written.
        let mut filler = Filler::new(std::mem::take(&mut note.brief));
        parts.iter().zip(&plan.places).for_each(|(part, place)| put(part, place.used_as, &mut filler));
        note.brief = Brief { steps_unclear: true, ..filler.finish() };
        return;
    };
    note.brief = brief;

    // "None" is not the whole truth beside an unticked box, or a list that was passed over.
    let is_passed_over = chosen.is_some_and(|chosen| chosen.len() < plan.candidates.len());
    let mut current = parts.iter().zip(&plan.places).filter(|(_, place)| place.is_current);
    let has_other_work = is_passed_over || current.any(|(part, _)| part.body.iter().any(has_open_box));
    let is_finished = !has_other_work && (says_none || note.status == "done");
    note.brief.steps_unclear = note.brief.remaining_steps.is_empty() && !is_finished;
}

/// The brief with the steps of the `chosen` sections, and whether those say that there are none. `None` at a doubt.
fn with_steps(parts: &[Part], plan: &Plan, chosen: &[&Candidate], start: &Brief) -> Option<(Brief, bool)> {
    let is_literal = PROGRAM_SECTIONS.iter().all(|heading| parts.iter().any(|part| part.heading == *heading));
    let outranks_log = chosen.iter().any(|candidate| candidate.entry.is_none());
    let mut filler = Filler::new(start.clone());
    let (mut index, mut says_none, mut steps) = (0, false, HashMap::new());
    while let Some((part, place)) = parts.get(index).zip(plan.places.get(index)) {
        let Some(candidate) = chosen.iter().find(|candidate| candidate.parts.start == index) else {
            filler.takes_unticked = place.is_current && !(place.is_in_entry && outranks_log);
            put(part, place.used_as, &mut filler);
            index += 1;
            continue;
        };
        filler.takes_unticked = false;
        let mut reader = StepReader::new(&mut filler);
        match &parts[index + 1..candidate.parts.end] {
            [] if is_literal => reader.literal(part),
            below => reader.section(part, below),
        }
        if reader.findings.has_doubt {
            return None;
        }
        says_none |= reader.findings.says_none;
        steps.insert(index, std::mem::take(&mut filler.brief.remaining_steps));
        index = candidate.parts.end;
    }
    for candidate in chosen {
        filler.add_steps(steps.remove(&candidate.parts.start).unwrap_or_default());
    }
    Some((filler.finish(), says_none))
}

fn put(part: &Part, used_as: Use, filler: &mut Filler) {
    match used_as {
        Use::Section(topic) => filler.section(topic, part),
        Use::Subsection(topic) => filler.subsection(topic, part),
        Use::Kept => filler.keep(part),
    }
}

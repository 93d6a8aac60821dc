//! Putting the sections together into a brief, with its steps or with none.

use std::collections::HashMap;

use super::candidates::choose;
use super::fill::Filler;
use super::items::has_open_box;
use super::list::ListReader;
use super::outline::Part;
use super::plan::{Candidate, Plan, Use};
use super::steps;
use super::vocabulary::Topic;
use crate::Brief;
use crate::note::Note;

/// Together, these headings show that a program wrote the brief: a run's, or a checkpoint.
const PROGRAM_SECTIONS: [&str; 3] = ["Completed steps", "Remaining / next steps", "Decisions and provenance"];

/// Puts every section into the note's brief, and says whether its steps are clear. Of a part of a note they are not.
pub(super) fn fill(title: Option<&Part>, parts: &[Part], is_whole: bool, note: &mut Note) {
    let plan = Plan::of(title, parts);
    let read = |chosen: &[&Candidate]| with_steps(parts, &plan, chosen, note);
    let clear = choose(&plan, parts).filter(|_| is_whole).and_then(|chosen| {
        // A doubt about what comes later leaves the next steps as clear as they are.
        let next = chosen.iter().take_while(|candidate| candidate.topic == Topic::Next).count();
        read(&chosen).or_else(|| (1..chosen.len()).contains(&next).then(|| read(&chosen[..next]))?)
    });
    note.brief = clear.unwrap_or_else(|| without_steps(parts, &plan, note));
}

/// Half a list would mislead, so every list stays as it was written.
fn without_steps(parts: &[Part], plan: &Plan, note: &Note) -> Brief {
    let mut filler = Filler::new(note.brief.clone());
    parts.iter().zip(&plan.places).for_each(|(part, place)| put(part, place.used_as, &mut filler));
    Brief { steps_unclear: true, ..filler.finish() }
}

/// The brief with the steps of the `chosen` sections. `None` at a doubt.
fn with_steps(parts: &[Part], plan: &Plan, chosen: &[&Candidate], note: &Note) -> Option<Brief> {
    let is_literal = PROGRAM_SECTIONS.iter().all(|heading| parts.iter().any(|part| part.heading == *heading));
    let outranks_log = chosen.iter().any(|candidate| candidate.entry.is_none());
    let mut filler = Filler::new(note.brief.clone());
    let (mut index, mut says_none, mut lists) = (0, false, HashMap::new());
    while let Some((part, place)) = parts.get(index).zip(plan.places.get(index)) {
        let Some(candidate) = chosen.iter().find(|candidate| candidate.parts.start == index) else {
            filler.takes_unticked = place.is_current && !(place.is_in_entry && outranks_log);
            put(part, place.used_as, &mut filler);
            index += 1;
            continue;
        };
        filler.takes_unticked = false;
        let mut reader = ListReader::new(&mut filler);
        match &parts[index + 1..candidate.parts.end] {
            [] if is_literal => reader.literal(part),
            below => steps::read(part, below, &mut reader),
        }
        if reader.has_doubt {
            return None;
        }
        says_none |= reader.says_none;
        lists.insert(index, std::mem::take(&mut filler.brief.remaining_steps));
        index = candidate.parts.end;
    }
    for candidate in chosen {
        filler.add_steps(lists.remove(&candidate.parts.start).unwrap_or_default());
    }
    let mut brief = filler.finish();

    // "None" is not the whole truth beside an unticked box, or a list that was passed over.
    let mut read_lines = chosen.iter().flat_map(|candidate| &parts[candidate.parts.clone()]).flat_map(|part| part.body);
    let has_other_work =
        chosen.len() < plan.candidates.len() || plan.has_unticked(parts) || read_lines.any(has_open_box);
    let is_finished = !has_other_work && (says_none || note.status == "done");
    brief.steps_unclear = brief.remaining_steps.is_empty() && !is_finished;
    Some(brief)
}

fn put(part: &Part, used_as: Use, filler: &mut Filler) {
    match used_as {
        Use::Section(topic) => filler.section(topic, part),
        Use::Subsection(topic) => filler.subsection(topic, part),
        Use::Kept => filler.keep(part),
    }
}

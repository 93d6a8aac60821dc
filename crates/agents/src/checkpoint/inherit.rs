//! What a checkpoint takes over from the brief that its session was handed.
//!
//! It is taken by value, since that run may be pruned. What only described the earlier session stays behind, so a
//! brief grows with what people say and not with the number of handovers.

use std::collections::HashSet;

use handover_brief::handed::MEANWHILE;
use handover_brief::markdown::bullets;
use handover_brief::{Brief, Section};

use super::compose::{CHANGED, FAILED, FILES_LEFT_OUT, ORIGIN_NOTES, STAND_IN_STEPS, STOPPED};
use super::stored::POINTER;

const EARLIER_STEPS: &str = "Next steps of an earlier brief, which may be done by now";
/// How many of the earlier completed steps are kept.
const COMPLETED: usize = 10;

/// Puts the lasting parts of `earlier` before those of `brief`. `has_worked` says that the session went beyond the
/// handshake, so that the earlier steps and state may no longer hold.
pub(super) fn carry(brief: &mut Brief, mut earlier: Brief, has_worked: bool) {
    let starts_with = |text: &String, starts: &[&str]| starts.iter().any(|start| text.starts_with(start));
    earlier.notes.retain(|note| !starts_with(note, &ORIGIN_NOTES));
    if has_worked {
        earlier.artifacts.retain(|artifact| !starts_with(artifact, &[CHANGED, FILES_LEFT_OUT, POINTER]));
        earlier.risks.retain(|risk| !risk.contains(FAILED));
        earlier.completed_steps.drain(..earlier.completed_steps.len().saturating_sub(COMPLETED));
        earlier.current_state.clear();
        earlier.quotes.clear();
        earlier.other_sections.retain(|section| section.heading != MEANWHILE);
        set_steps_aside(brief, &mut earlier);
    } else {
        earlier.artifacts.retain(|artifact| !artifact.starts_with(POINTER));
        earlier.quotes.retain(|quote| brief.quotes.iter().all(|own| own.label != quote.label));
        earlier.current_state.retain(|item| !item.starts_with(STOPPED));
        brief.steps_unclear = earlier.steps_unclear;
    }
    earlier.other_sections.retain(|section| brief.other_sections.iter().all(|own| own.heading != section.heading));
    brief.other_sections.splice(..0, earlier.other_sections);
    brief.quotes.extend(earlier.quotes);
    for (own, carried) in [
        (&mut brief.success_criteria, earlier.success_criteria),
        (&mut brief.completed_steps, earlier.completed_steps),
        (&mut brief.remaining_steps, earlier.remaining_steps),
        (&mut brief.current_state, earlier.current_state),
        (&mut brief.artifacts, earlier.artifacts),
        (&mut brief.risks, earlier.risks),
        (&mut brief.open_questions, earlier.open_questions),
        (&mut brief.how_to_verify, earlier.how_to_verify),
        (&mut brief.notes, earlier.notes),
    ] {
        own.splice(..0, carried);
        keep_last_of_each(own);
    }
    keep_last_of_each(&mut brief.decisions);
}

/// Nothing shows which of them are finished, and finished work must not be given as a step.
fn set_steps_aside(brief: &Brief, earlier: &mut Brief) {
    let mut steps = std::mem::take(&mut earlier.remaining_steps);
    let is_accounted_for = |step: &String| {
        let step = step.trim_end_matches(" (in progress)").trim_end_matches(" (blocked)");
        brief.completed_steps.iter().chain(&brief.remaining_steps).any(|own| own.starts_with(step))
    };
    steps.retain(|step| !is_accounted_for(step) && !STAND_IN_STEPS.iter().any(|start| step.starts_with(start)));
    if !steps.is_empty() {
        earlier.other_sections.retain(|section| section.heading != EARLIER_STEPS);
        earlier.other_sections.push(Section::new(EARLIER_STEPS, bullets(&steps).trim_end()));
    }
}

/// The last, because a later decision overrides an earlier one.
fn keep_last_of_each(items: &mut Vec<String>) {
    let mut seen = HashSet::new();
    items.reverse();
    items.retain(|item| seen.insert(item.clone()));
    items.reverse();
}

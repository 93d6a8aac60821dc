//! Any brief comes back from a note as it went in, however often it is passed on, and no line of a note is lost.

#![allow(clippy::unwrap_used)]

use handover_brief::note::{Document, Note, Notebook, SessionRef};
use handover_brief::{Brief, Quote};
use handover_display_testkit::Sandbox;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

/// Markdown's syntax, the formats' own words and other scripts, between two plain words. Some texts start as a
/// checkbox does.
fn text() -> impl Strategy<Value = String> {
    let pieces = "\n|\n\n| |\t|## |Next steps|Goal|```|`|~~~|- |1. |> |---|*|\\|<!--|[x] |Risk: |tool: |None|下一步|한|🎯\
        |~~|✅| (done) |: |Do not |2026-03-02|(12) |**|To do, as written: ";
    let start =
        select(&["", "", "", "[x] ", "[ ] ", r"\[X] ", "✅ ", "~~", "Do not ", "None. ", "2026-03-02 ", "Done: "]);
    (start, vec(select(pieces.split('|').collect::<Vec<_>>()), 0..8)).prop_map(|(start, pieces)| {
        // A note keeps no space at the end of a line.
        format!("{start}from{}to", pieces.concat()).lines().map(str::trim_end).collect::<Vec<_>>().join("\n")
    })
}

/// Each field is empty or filled on its own.
fn brief() -> impl Strategy<Value = Brief> {
    (text(), vec(vec(text(), 0..3), 10), vec(text(), 0..2)).prop_map(|(task, lists, quotes)| {
        let mut brief = Brief::new(task);
        brief.title = "Importer".into();
        brief.quotes = quotes.into_iter().map(|text| Quote::new("Output", text)).collect();
        [
            brief.success_criteria,
            brief.completed_steps,
            brief.remaining_steps,
            brief.decisions,
            brief.artifacts,
            brief.risks,
            brief.notes,
            brief.current_state,
            brief.how_to_verify,
            brief.open_questions,
        ] = lists.try_into().unwrap();
        brief
    })
}

/// Lines of a note that follows no template. Each `@` becomes a word of its own.
const SHAPES: &str = ";;---;Prose @;Prose @:;**Bold @**;**1. Bold @**;- @;1. @;  - @;- [ ] @;- [x] @;  - [x] @;\
    \x20   - [ ] @;- ~~@~~;- @ ✅;- Do not @;## @;### @;### 2. @;#### @ ✅;### Priority 1;### Out of scope;Done:;\
    ### Notes;## Next steps;## TODO;## Done;## Status;## 2026-03-02 @;## Next: @;| @ | b |\n|--|--|;| @ | ✅ |";

fn seeded() -> ProptestConfig {
    let mut config = ProptestConfig { cases: 150, failure_persistence: None, ..ProptestConfig::default() };
    // `PROPTEST_RNG_SEED` picks another.
    if config.rng_seed == RngSeed::Random {
        config.rng_seed = RngSeed::Fixed(1);
    }
    config
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_note_of_any_shape_loses_no_line(shapes in vec(select(SHAPES.split(';').collect::<Vec<_>>()), 0..16)) {
        let lines = shapes.iter().enumerate().map(|(index, shape)| shape.replace('@', &format!("w{index}z")));
        let text = lines.collect::<Vec<_>>().join("\n");
        let brief = Note::parse(&format!("## Goal\nShip\n## Next steps\n{text}")).brief;
        let everything = format!("{brief:?}");
        for (index, shape) in shapes.iter().enumerate().filter(|(_, shape)| shape.contains('@')) {
            let word = format!("w{index}z");
            prop_assert!(everything.contains(&word), "{word} of {text}");
            let is_offered = brief.remaining_steps.iter().any(|step| step.contains(&word));
            prop_assert!(!(is_offered && shape.contains("[x]")), "{word} of {text}");
        }
        prop_assert!(!brief.steps_unclear || brief.remaining_steps.is_empty());
    }

    #[test]
    fn a_brief_survives_any_chain_of_formats(brief in brief(), formats in vec(0..5, 1..5)) {
        let sandbox = Sandbox::new();
        // Only a note that git ignores is written whole.
        sandbox.git(&["init", "-q"]);
        sandbox.write("project/.gitignore", "*\n");
        let vars = sandbox.vars();
        let (notebook, mut note) = (Notebook::open(&sandbox.project(), &vars).unwrap(), Note::new(brief.clone()));
        for format in formats {
            let markdown = format!("# Importer\n\n{}", note.brief.to_markdown());
            let read = |text: String| Document::read_from(text.as_bytes(), "note".as_ref()).map(|read| read.note);
            let mut passed_on = match format {
                0 => read(markdown),
                1 => read(format!("\u{feff}{}", markdown.replace('\n', "\r\n"))),
                2 => read(serde_json::to_string(&note.brief).unwrap()),
                // A session note needs a next step.
                3 if !brief.remaining_steps.is_empty() => {
                    Note::read(&notebook.save_session(&note, &SessionRef::default()).unwrap().path)
                }
                _ => Note::read(&notebook.save(&note).unwrap().path),
            }
            .unwrap()
            .brief;
            passed_on.other_sections.retain(|section| section.heading != "Session");
            prop_assert_eq!(&passed_on, &brief, "format {}", format);
            note = Note::new(passed_on);
        }
    }
}

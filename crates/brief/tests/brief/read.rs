use std::fs;
use std::path::Path;
use std::time::{Duration, Instant};

use handover_brief::note::{Document, Note, Notebook, SessionRef};
use handover_brief::{Brief, MAX_BYTES, Quote, Section};
use handover_display_testkit::{Sandbox, repository};
use proptest::prelude::*;
use pulldown_cmark::{Event, Parser, Tag};

use crate::model::awkward_text;

const ENGLISH: [&str; 4] =
    ["Import CSV files with quoted newlines", "Wrote the tokenizer", "Fix the last row", "Add a test"];
const SAMPLES: [(&str, [&str; 4]); 8] = [
    ("shared", ENGLISH),
    ("session", ENGLISH),
    ("omp", ENGLISH),
    ("handover-py", ENGLISH),
    ("freeform", ENGLISH),
    ("plain", ENGLISH),
    ("chinese", ["导入带引号换行的 CSV 文件", "写好了分词器", "修复最后一行", "补一个测试"]),
    ("korean", ["따옴표 안에 줄바꿈이 있는 CSV 파일 가져오기", "토크나이저 작성", "마지막 행 고치기", "테스트 추가"]),
];

fn sample_text(name: &str) -> String {
    fs::read_to_string(repository().join(format!("fixtures/notes/{name}.md"))).unwrap()
}

pub(crate) fn sample(name: &str) -> Note {
    Note::parse(&sample_text(name))
}

pub(crate) fn steps(text: &str) -> Vec<String> {
    Note::parse(text).brief.remaining_steps
}

/// No step is offered, the note says so, and the brief still holds `kept`.
pub(crate) fn assert_unclear(text: &str, kept: &str) {
    let brief = Note::parse(text).brief;
    assert!(brief.steps_unclear && brief.remaining_steps.is_empty(), "{text}: {:?}", brief.remaining_steps);
    assert!(brief.to_markdown().contains(kept), "{text}");
}

fn from_bytes(bytes: &[u8]) -> handover_sys::Result<Note> {
    Ok(Document::read_from(bytes, Path::new("note.md"))?.note)
}

#[test]
fn every_format_gives_its_goal_and_steps() {
    for (name, [goal, done, first, second]) in SAMPLES {
        let Note { brief, warnings, .. } = sample(name);
        assert_eq!((&*brief.task, &*brief.completed_steps[0]), (goal, done), "{name}");
        assert_eq!(brief.remaining_steps[..2], [first, second], "{name}");
        assert!(warnings.is_empty(), "{name}: {warnings:?}");
    }
}

#[test]
fn the_way_an_editor_saved_it_changes_nothing() {
    for (name, _) in SAMPLES {
        let text = sample_text(name);
        let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        let forms: [Vec<u8>; 8] = [
            windows.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            windows.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            windows.into(),
            text.replace('\n', "\r").into(),
            text.replace('\n', "  \n").into(),
            text.trim_end().into(),
            text.replace(' ', "\u{a0}").into(),
            format!("\n\n{text}\n\n").into(),
        ];
        for (index, bytes) in forms.iter().enumerate() {
            assert_eq!(from_bytes(bytes).unwrap(), sample(name), "{name}, form {index}");
        }
    }
}

#[test]
fn front_matter_values_stay_strings() {
    let note = sample("shared");
    assert_eq!(
        [&note.git_commit, &note.model, &note.cwd, &note.git_branch, &note.brief.title],
        ["0012e45", "model: large, PR #2", r"C:\app", "fix/csv", "CSV import"]
    );
    assert_eq!(note.brief.other_sections, [Section::new("Front matter", "reviewer: [unclosed")]);
    assert_eq!(note.brief.current_state, ["The reader compiles,\nbut drops the last row"]);
    assert_eq!(note.brief.how_to_verify, ["`cargo test csv`"]);
    assert!(note.brief.open_questions.is_empty());

    let unclosed = Note::parse("---\ntool: codex\n\n## Goal\nShip\n\n---\n## Next\n- Test\n");
    assert_eq!([&unclosed.tool, &unclosed.brief.task, &unclosed.brief.remaining_steps[0]], ["codex", "Ship", "Test"]);
}

#[test]
fn unknown_sections_are_kept_and_fences_hide_headings() {
    let note = sample("freeform");
    let rig = "Run it like this:\n\n~~~sh\n## Next steps\n# not a heading\n./bench\n~~~";
    assert_eq!(note.brief.other_sections, [Section::new("3. Benchmark rig", rig)]);
    assert_eq!(note.brief.remaining_steps[2], "Release\n- tag it\n- announce it");
    assert_eq!(note.brief.completed_steps[1], "Read the RFC");
    assert_eq!(note.brief.notes, ["On the next steps: Do these in order:"]);
    assert_eq!(note.git_branch, "`fix/csv` (pushed)");
    assert_eq!(sample("korean").brief.other_sections, [Section::new("배포 일정", "아직 없음.")]);
}

#[test]
fn each_formats_own_sections_find_their_place() {
    let omp = sample("omp").brief;
    assert_eq!(omp.remaining_steps, ["Fix the last row", "Add a test", "Update the manual"]);
    assert_eq!(omp.artifacts, ["# src/\ncsv.rs (RW)"]);
    assert_eq!(omp.notes, ["No new dependencies", "The last row has no newline"]);

    let session = sample("session");
    assert_eq!([&session.session_id, &session.brief.title], ["7f3a", "CSV import"]);
    assert_eq!(session.brief.notes, ["Do not redo: Splitting on commas", "No new dependencies"]);
    assert!(session.brief.other_sections[0].text.contains("resume: claude --resume 7f3a"));

    let run = sample("handover-py");
    let mut expected = Brief::new(ENGLISH[0]);
    expected.completed_steps = vec![ENGLISH[1].into()];
    expected.remaining_steps = vec![ENGLISH[2].into(), ENGLISH[3].into()];
    assert_eq!((run.brief, &*run.git_commit), (expected, "0012e45"));
}

#[test]
fn an_old_sessions_steps_are_not_this_notes() {
    let brief = Note::parse("## Next steps\n- New\n## Last week\n### Next steps\n- Old\n").brief;
    assert_eq!(brief.remaining_steps, ["New"]);
    assert_eq!(brief.other_sections[1], Section::new("Next steps", "- Old"));
}

#[test]
fn headings_below_next_steps_are_steps_or_groups_of_them() {
    let text = "## Goal\nShip\n## Next steps\n### Task 2: API\n- api.py\n### 3. Verify\n### Optional\n- Docs\n- Demo\n";
    let brief = Note::parse(text).brief;
    assert_eq!(brief.task, "Ship");
    assert_eq!(brief.remaining_steps, ["Task 2: API\n- api.py", "Verify", "Optional: Docs", "Optional: Demo"]);
}

#[test]
fn what_cannot_be_read_is_named() {
    let fault = |bytes: &[u8]| from_bytes(bytes).unwrap_err().to_string();
    assert_eq!(fault(b"## Goal\ncaf\xe9\n"), "note.md is not UTF-8 text");
    assert!(fault(&vec![b'x'; MAX_BYTES + 1]).contains("4 MiB"));
    assert!(fault(b"{\"task\": ").contains("not a brief in JSON"));
    assert!(Note::parse("## Goal\n```\nx\n## Next\n- a").warnings[0].contains("never closed"));
    let coloured = Note::parse("\n\x1b[1;31m## Goal\x1b[0m\nShip\x07");
    assert!(coloured.warnings[0].contains("line 2") && coloured.brief.task == "Ship");
}

fn full_brief(text: &str) -> Brief {
    let one = |name: &str| vec![format!("{name}:{text}end"), format!("{name}\n{text}end")];
    let mut brief = Brief::new(format!("Task\n{text}end"));
    brief.title = "Title".into();
    brief.success_criteria = one("success");
    brief.completed_steps = one("done");
    brief.remaining_steps = one("next");
    brief.decisions = one("decision");
    brief.artifacts = one("file");
    brief.risks = one("risk");
    brief.notes = one("note");
    brief.current_state = one("state");
    brief.how_to_verify = one("verify");
    brief.open_questions = one("question");
    brief.other_sections = vec![Section::new("Next steps", format!("{text}end"))];
    brief.quotes = vec![Quote::new("Output", format!("{text}end"))];
    brief
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 100, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn what_we_write_reads_back_field_for_field(text in awkward_text()) {
        let text = text.split('\n').map(str::trim_end).collect::<Vec<_>>().join("\n");
        let brief = full_brief(&text);
        prop_assert_eq!(&Note::parse(&format!("# Title\n\n{}", brief.to_markdown())).brief, &brief);

        let sandbox = Sandbox::new();
        // Only a note that git ignores is written whole.
        sandbox.git(&["init", "-q"]);
        sandbox.write("project/.gitignore", "*\n");
        let vars = sandbox.vars();
        let (notebook, note) = (Notebook::open(&sandbox.project(), &vars).unwrap(), Note::new(brief.clone()));
        prop_assert_eq!(&Note::read(&notebook.save(&note).unwrap().path).unwrap().brief, &brief);
        let saved = notebook.save_session(&note, &SessionRef::default()).unwrap();
        let mut session = Note::read(&saved.path).unwrap().brief;
        prop_assert_eq!(session.other_sections.remove(0).heading, "Session");
        prop_assert_eq!(&session, &brief);
    }

    #[test]
    fn any_text_can_be_read(pieces in proptest::collection::vec(awkward_text(), 0..8), noise in any::<String>()) {
        let brief = Note::parse(&format!("## Goal\nShip\n## Notes\n{}", pieces.join(&noise))).brief;
        prop_assert!(brief.task.starts_with("Ship") && brief.check().is_ok());
    }
}

#[test]
fn a_fifo_is_refused_and_not_waited_for() {
    let sandbox = Sandbox::new();
    sandbox.run("mkfifo", ["HANDOFF.md"]);
    assert!(Note::read(&sandbox.path("project/HANDOFF.md")).unwrap_err().message().contains("not a regular file"));
}

#[test]
fn a_step_with_a_very_long_paragraph_is_read_in_linear_time() {
    // In quadratic time, this takes several minutes.
    let started = Instant::now();
    assert_eq!(steps(&format!("## Next steps\n### 1. Port it\n{}", "more\n".repeat(30_000))).len(), 1);
    assert!(started.elapsed() < Duration::from_secs(60));
}

#[test]
fn a_long_log_is_read_past_and_too_many_lines_are_kept_with_no_step() {
    let with = |middle: &str| format!("## Goal\nShip\n## Next steps\n- Fix\n## Notes\n{middle}## Risks\n- Last\n");
    let logged = Note::parse(&with(&format!("```\n{}```\n", "x\n".repeat(60_000))));
    assert_eq!((logged.brief.remaining_steps, logged.brief.risks), (vec!["Fix".to_owned()], vec!["Last".to_owned()]));

    let Note { brief, warnings, .. } = Note::parse(&with(&"- x\n".repeat(50_000)));
    assert!(brief.task == "Ship" && brief.steps_unclear && brief.remaining_steps.is_empty());
    let rest = Section::new("The rest of the note", format!("{}## Risks\n- Last", "- x\n".repeat(5)));
    assert_eq!((brief.notes.len(), brief.other_sections), (49_995, vec![Section::new("Next steps", "- Fix"), rest]));
    assert!(warnings[0].contains("too many lines"));
}

#[test]
fn the_receipt_is_no_part_of_the_rest_of_a_runs_brief() {
    let own = "## Launch commands\n- demo\n## Required handshake\nReceipt: 0123\n";
    let brief = Note::parse(&format!("## Task\nShip{}Last\n{own}", "\n".repeat(249_999))).brief;
    assert_eq!(brief.other_sections, [Section::new("The rest of the note", "Last\n")]);
}

#[test]
fn a_mark_counts_at_either_end_of_a_very_long_step() {
    let long = "word ".repeat(10_000);
    let open = steps(&format!("## Next steps\n- ✅ {long}\n- {long}✅\n- {long}end\n"));
    assert_eq!(open, [format!("{long}end")]);
}

#[test]
fn a_heading_that_says_nothing_is_no_step() {
    let note = Note::parse("## Next steps\n### 1.\n### 2. TBD\n### 3. Add a test\n");
    assert_eq!(note.brief.remaining_steps, ["Add a test"]);
}

#[test]
fn a_checkbox_in_a_steps_own_text_does_not_move_it() {
    let mut brief = Brief::new("Ship");
    brief.remaining_steps.push("[x] is drawn for a ticked row".into());
    brief.completed_steps.push("[ ] is drawn for the others".into());
    assert_eq!(Note::parse(&brief.to_markdown()).brief, brief);
}

#[test]
fn a_commonmark_parser_loses_what_people_type() {
    for (what, text) in [
        ("a heading with no space", "##下一步\n- Fix\n- Test\n"),
        ("a heading in bold", "**Next steps**\n- Fix\n- Test\n"),
        ("a word processor's bullets", "## Next steps\n• Fix\n• Test\n"),
        ("a CJK keyboard's numbers", "## 下一步\n1、Fix\n2、Test\n"),
        ("a step's code at the margin", "## Next steps\n1. Fix\n   ```\nmake\n   ```\n2. Test\n"),
        ("a fence inside HTML", "<details>\n```sh\nmake\n\n# all\n```\n\n## Next steps\n- Fix\n- Test\n"),
    ] {
        let steps = Note::parse(text).brief.remaining_steps;
        assert_eq!(steps.iter().filter_map(|step| step.lines().next()).collect::<Vec<_>>(), ["Fix", "Test"], "{what}");
        let count = |is: fn(&Tag) -> bool| {
            Parser::new(text).filter(|event| matches!(event, Event::Start(tag) if is(tag))).count()
        };
        let found = (count(|tag| matches!(tag, Tag::Heading { .. })), count(|tag| *tag == Tag::Item));
        assert_ne!(found, (1, 2), "the library now reads {what}");
    }
}

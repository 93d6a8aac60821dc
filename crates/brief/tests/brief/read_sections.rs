//! Which sections hold the next steps.

use handover_brief::note::Note;
use handover_brief::{Brief, Section};

use crate::read::{assert_unclear, sample, steps};

#[test]
fn the_samples_give_their_one_step() {
    for (name, step) in [
        ("heading-ko-unfinished", "페이지 나누기 추가"),
        ("heading-zh-hant", "加上分頁"),
        ("heading-priorities", "Fix the basket page"),
        ("heading-recommended", "Fix the basket page"),
        ("history-heading-zh", "给报表加上分页"),
        ("non-steps", "Remove the old save code\nIt is in `editor.js`."),
    ] {
        let note = sample(&format!("kinds/{name}"));
        assert_eq!(note.brief.remaining_steps, [step], "{name}");
        assert!(!note.brief.steps_unclear);
    }
    let brief = sample("kinds/non-steps").brief;
    assert_eq!(brief.notes, ["Time needed\nOne hour"]);
    assert_eq!(brief.other_sections, [Section::new("Missing docs", "None at present.")]);
}

#[test]
fn the_common_ways_to_say_next() {
    let headings = "Immediate next actions|Next Suggested Frontend Tasks|What to work on next|What's left to do|\
        Remaining work|Outstanding items|Next session|For the next session|Next steps after the merge|Top priorities|\
        Still to do|What needs to happen next|TODO list|✅ Next steps|Next steps — in priority order|Up next|\
        다음 할 일|다음 세션에서 할 일|남은 작업|향후 계획|해야 할 일|앞으로 할 일|미완료 항목|이어서 할 작업|\
        下一步建议|接下来要做的事|待办事项|未完成的工作|后续计划|剩餘工作|待辦清單|後續步驟|接下來的任務|尚未完成|\
        次のステップ|次工程|次にやること|次回やること|残タスク|今後の予定|やること|未完了のタスク|残作業|\
        Próximos pasos|Siguientes pasos|Tareas pendientes|Qué falta|Lo que sigue|Proximos pasos recomendados|\
        Nächste Schritte|Naechste Schritte|Offene Punkte|Was noch zu tun ist|Wie es weitergeht|Als Nächstes|\
        Plan for next session|What you need to do when you are back|Recommended next areas|Pasos pendientes|미완료 과제|\
        接下來要做什麼|下一步优先级|还需要做的|Próximos pasos de desarrollo|Nächste Arbeitsschritte";
    for heading in headings.split('|') {
        for line in [format!("## {heading}"), format!("### 4. {heading}"), format!("**{heading}**")] {
            assert_eq!(steps(&format!("# Shop\n\n{line}\n\n1. One\n2. Two\n")), ["One", "Two"], "{line}");
        }
    }
}

#[test]
fn a_title_that_only_looks_like_a_heading_gives_no_step() {
    let headings = "Next.js upgrade|Next.js migration tasks|TODO app|TODO アプリ|Remaining budget|Next steps (done)|\
        ~~Next steps~~|Next steps ✅|Completed next steps|Previous next steps|Next steps (old)|Next step button|\
        Left to right text|Tips for the next steps|Notes for the next agent|Next steps (do not start)|\
        Pending orders page|다음 작업자를 위한 팁|화면 테스트 (TODO)|下一步按钮|待办应用|次のステップ（完了）|\
        Próximos pasos (hecho)|To do / done|No next steps|下一步不要做的事|다음에 하지 말아야 할 일|Not done (on purpose)|\
        Remaining (deferred until May)|Tasks";
    for heading in headings.split('|') {
        assert_unclear(&format!("## Goal\nShip\n## {heading}\n- Item\n"), "Item");
    }
}

#[test]
fn other_headings_find_their_fields_in_each_language() {
    for [goal, done, state, decisions, constraints] in [
        ["目的", "完了した作業", "現在の状況", "決定事項", "制約"],
        ["Objetivo", "Lo que se hizo", "Estado actual", "Decisiones tomadas", "Restricciones"],
        ["Ziel", "Bereits erledigt", "Aktueller Stand", "Entscheidungen", "Einschränkungen"],
        ["專案目標", "已完成的工作", "目前狀態", "關鍵決策", "注意事項"],
        ["작업 목표", "완료한 작업", "진행 상황", "결정 사항", "제약 사항"],
    ] {
        let text =
            format!("## {goal}\nA\n## {done}\n- B\n## {state}\n- C\n## {decisions}\n- D\n## {constraints}\n- E\n");
        let brief = Note::parse(&text).brief;
        let fields = [vec![brief.task], brief.completed_steps, brief.current_state, brief.decisions, brief.notes];
        assert_eq!(fields, [["A"], ["B"], ["C"], ["D"], ["E"]], "{goal}");
    }
}

#[test]
fn of_a_log_only_the_newest_entrys_steps_count() {
    for (old, new) in [
        ("2026-03-01", "2026-03-02"),
        ("2026-03-02 09:15", "2026-03-02 14:05"),
        ("Session 9", "Session 10"),
        ("28 February 2026", "March 1, 2026"),
        ("Stand 28.02.2026", "Stand 01.03.2026"),
        ("2026年2月28日", "2026年3月1日"),
        ("Previous session", "Current work"),
        ("이전 세션", "2026-03-02"),
    ] {
        for level in ["#", "##"] {
            let entry = |heading: &str, step: &str| format!("{level} {heading}\n{level}# Next steps\n- {step}\n");
            let (old, new) = (entry(old, "Old"), entry(new, "New"));
            for text in [format!("# Log\n{old}{new}"), format!("# Log\n{new}{old}")] {
                let brief = Note::parse(&text).brief;
                assert_eq!(brief.remaining_steps, ["New"], "{text}");
                assert!(brief.other_sections.contains(&Section::new("Next steps", "- Old")), "{text}");
            }
        }
    }
    assert_eq!(steps("# Handoff 2026-03-01\n## Next\n- Old\n# Handoff 2026-03-02\n## Next\n- New\n"), ["New"]);
    assert_eq!(steps("## Next\n- New\n## 2026-03-01\n### Next\n- Old\n### Done\n- [ ] Older\n"), ["New"]);
    assert_eq!(steps("## Next\n- New\n## History\n### Progress\n- [ ] Old\n"), ["New"]);
    assert_eq!(steps("## 2026-03-01 follow-up: the export\n- Old\n## Remaining\n- New\n"), ["New"]);
}

#[test]
fn where_the_current_list_is_in_doubt_none_is_offered() {
    for text in [
        "## Next steps\n- Item\n## Then we met\n## Next steps\n- Other\n",
        "## Importer\n### Next steps\n- Item\n## Exporter\n### Next steps\n- Other\n",
        "## 2026-03-01\n### Next steps\n- Item\n## 2026-03-02\nWe did all that.\n",
        "## 03/04/2026\n### Next steps\n- Item\n## 04/03/2026\n### Next steps\n- Other\n",
        "## Next steps\n- Item\n## Update 2026-03-02\n### Next steps\n- Other\n",
        "# Handoff 2026-03-09\n## Session 2026-03-02\n### Next steps\n- Item\n",
        "## Phase 1 ✅\n### Next steps\n- Item\n",
        "## What the next person should tackle\n- Other\n## TODO\n- Item\n",
        "## Next steps\nAll done.\n\n- Item\n",
        "## Next steps\n### 2026-03-02\n- Item\n",
        "## Next steps\n### Backend\n- Item\n### Deployment notes\n- Other\n",
        "## Next: the importer\nWhy.\n### Schema\nItem\n",
        "# Handoff 2026-03-01\n## Next steps\n- Item\n## 2026-03-02\nWe did all that.\n",
        "## Importer\n### TODO\n- Item\n",
        "## Next steps\n### Backend\n1. Item\n### Task 2: tests\n",
        "## Next steps\n- Other\n\n<details><summary>Done earlier</summary>\n\n- Item\n",
        "## 次の話\n- Item\n",
        "## 2026-03-02 11:00 am\n### Next\n- Item\n## 2026-03-02 3:00 pm\n### Next\n- Other\n",
        "## Next steps\n- Item\n## Checklist, updated 2026-03-02\n- Other\n",
        "## Next steps\n- Item\n## Addendum\nIt has shipped.\n",
        "## Next steps\n- Item\n### Update\n- It has shipped\n",
        "## Next steps\n- Item\n\n**Update:** it went out on the train.\n",
        "## Next steps\n- Item\n\nAll of this is done.\n",
        "## Remaining rough edges\n- Item\n\nNext: see above\n",
        "## What the next person should tackle\n- Other\n## Importer\n### Next steps\n- Item\n",
        "## To build\n- [ ] Other\n## Next steps after the build\n- Item\n",
        "## Next session\n- Main is green\n- Next actions:\n  - Item\n",
        "## Next steps\n### Backend\n- Other\n### If it fails\n- Item\n",
        "## Next steps\n### Week 2 progress\n- Item\n",
        "## Next steps: Monday\n- Item\n## Next steps: Tuesday\n- Other\n",
        "## Tasks\n- Item\n- [ ] Other\n",
        "## Status\n- Next session: Tuesday\n- Item\n",
    ] {
        assert_unclear(text, "Item");
    }
    let log: String = (1..10).rev().map(|day| format!("## 2026-03-0{day}\nWork.\n")).collect();
    assert_unclear(&format!("{log}## Next steps\n- Item\n"), "Item");
}

#[test]
fn what_stands_beside_a_clear_list_leaves_it_clear() {
    for text in [
        "## Next steps\n- New\n## TODO\n- 2026-03-01: other\n",
        "## Next steps\n- New\n## Then — blocked on the API\n- Other\n",
        "## Next steps\n- New\n## Last updated: 2026-03-02\n",
        "## Next steps\n- New\n\nUpdated: 2 March 2026, by Ann\n",
        "## Done (2026-03-01)\n- Old\n## Next steps\n- New\n## Decisions (2026-03-02)\n- Other\n",
        "## Status\n### Still open\n- In short\n## Open tasks\n- New\n",
        "## Next steps\n- New\n### Skipped for the beta\n- Other\n",
        "## Next steps\n- New\n### Later / parked\n- Other\n",
        "## Next steps\n- New\n- Blockers: none\n",
    ] {
        assert_eq!(steps(text), ["New"], "{text}");
    }
}

#[test]
fn a_section_that_we_only_pass_on_overtakes_no_step() {
    let mut brief = Brief::new("Ship");
    brief.remaining_steps = vec!["New".into()];
    brief.other_sections = vec![Section::new("Update", "One"), Section::new("2026-04-01", "Two")];
    assert_eq!(steps(&format!("# Shop @ 2026-03-02\n\n{}", brief.to_markdown())), ["New"]);
}

#[test]
fn steps_are_found_in_other_shapes() {
    for (text, expected) in [
        ("## Status\n- Green\n- Next: One\n- Slow\n", &["One"][..]),
        ("# Shop\n- **Next steps:**\n  - One\n- **Risks:**\n  - Slow\n", &["One"]),
        ("## Tasks\n- [x] Old\n- [ ] One\n", &["One"]),
        ("## Next\n### In progress\n- [ ] One\n", &["In progress: One"]),
        ("## Next steps — backend\n- One\n## Next steps — frontend\n- Two\n", &["One", "Two"]),
        ("## Next: port the chart\n### Schema\nAs it is.\n", &["port the chart\nSchema\nAs it is."]),
        ("## Next\n### Verify\nLook.\n### Optional\n- One\n", &["Verify\nLook.", "Optional: One"]),
    ] {
        assert_eq!(steps(text), expected, "{text}");
    }
}

#[test]
fn what_explains_a_step_is_no_step() {
    assert_eq!(steps("## Next\n1. One\n- How\n2. Two\n"), ["One\n- How", "Two"]);
    let one = "Port the chart\nIt is slow.\n\nExpected output:\n1. A bar";
    assert_eq!(steps(&format!("## Next task: {one}\n")), [one]);
    assert_eq!(steps("## Next\n1. One\n\nUseful links:\n- A\n\nAfter that:\n- Two\n"), ["One", "Two"]);
    assert_eq!(steps("## Next\n### Estimated effort\n- A day\n### Backend\n- One\n"), ["Backend: One"]);
    assert_eq!(steps("## Status\nGreen.\n\n**Next steps**\n- One\n\n**Servers**\n- A\n"), ["One"]);
}

#[test]
fn a_number_in_brackets_on_a_wrapped_line_is_kept() {
    let done = sample("kinds/number-in-brackets").brief.completed_steps;
    assert!(done[0].ends_with("the smaller one\n(4096) would save memory."), "{done:?}");
    assert_eq!(steps("## Next\n- Try the limit\n(12) again\n- Two\n"), ["Try the limit\n(12) again", "Two"]);
    assert_eq!(steps("## Next\nWait until\n2027. Then ship.\n"), ["Wait until\n2027. Then ship."]);
    assert_eq!(steps("## Next\nTry the default\n(1) again\n"), ["Try the default\n(1) again"]);
    assert_eq!(steps("## Next\nIn order\n(1) One\n(2) Two\n"), ["One", "Two"]);
}

#[test]
fn a_runs_own_sections_are_left_out_and_its_doubt_is_passed_on() {
    let mut brief = Brief::new("Ship");
    brief.steps_unclear = true;
    let own = "## Changes to review\n- a.rs\n## The writer's note\n### Next steps\n- Old\n## Launch commands\n\
        ## Required handshake\nREADY\n";
    assert_eq!(Note::parse(&format!("{}\n{own}", brief.to_markdown())).brief, brief);
}

#[test]
fn a_list_is_not_offered_where_the_real_one_may_follow() {
    for text in [
        "## Open work\n- Item\n## What I would tackle first\n1. Other\n",
        "## Next steps\n- Item\n## First task next session\n- Other\n",
        "## Round 1\nBuilt it.\n## Next steps\n- Item\n## Round 2\nShipped it.\n",
        "## Limits / to do\n- Item\n",
        "## Toolchain\nNext steps:\n1. Item\n## The client\nIt connects.\n",
        "## Login\n### Next steps\n- Item\n## Search\n### Next steps\n- Other\n## Next steps\n- Third\n",
        "## Next steps\n- Item\n- The importer now skips empty rows\n",
    ] {
        assert_unclear(&format!("# Shop\n{text}"), "Item");
    }
    assert_eq!(steps("# Shop\n## Toolchain\nNext steps:\n1. Item\n## Key files\n- a.rs\n"), ["Item"]);
    assert_eq!(steps("# Shop\n## Open work\n- Item\n## Files to read first\n- a.rs\n"), ["Item"]);
    for step in ["Check that the importer now skips empty rows", "We now need to port the chart"] {
        assert_eq!(steps(&format!("## Next steps\n- {step}\n")), [step]);
    }
}

#[test]
fn what_stands_below_a_step_is_no_further_step() {
    assert_eq!(steps("## Next steps\nSketch:\n1. One\n2. Two\n\nWhat good looks like:\n- It loads\n"), ["One", "Two"]);
    let by_worker = steps("## Next steps\n### Worker 1: Port it\n- Bars\n- Lines\n### Worker 2: Test it\n- Fast\n");
    assert_eq!(by_worker, ["Worker 1: Port it\n- Bars\n- Lines", "Worker 2: Test it\n- Fast"]);
}

#[test]
fn a_long_list_of_later_work_follows_the_next_steps_only_with_boxes() {
    let with = |item: &str| {
        let later: String = (1..=8).map(|number| format!("{item} {number}\n")).collect();
        Note::parse(&format!("## Next steps\n- One\n## Not done\n{later}")).brief
    };
    assert_eq!(with("- [ ] Idea").remaining_steps.len(), 9);
    let brief = with("- Idea");
    assert_eq!((brief.remaining_steps, &*brief.other_sections[0].heading), (vec!["One".to_owned()], "Not done"));
}

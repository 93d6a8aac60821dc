//! Finished work and prohibitions among the next steps.

use handover_brief::Brief;
use handover_brief::note::Note;

use crate::read::{assert_unclear, sample, steps};

fn under_next(body: &str) -> Note {
    Note::parse(&format!("## Goal\nShip\n## Next steps\n{body}\n"))
}

/// Ways to say that "Old" is finished.
const FINISHED: &str = "[x] Old|[X] Old|[x]Old|[✓] Old|~~Old~~|**~~Old~~**|~~Old~~ Built, see above|<del>Old</del>|\
    P1: ~~Old~~|✅ Old|Old ✅|**Old** ✔️ (2026-03-02)|Old — ✅ merged as a1b2c3|Old ✅ done|DONE: Old|DONE Old|Old DONE|\
    [DONE] Old|Old (done)|Old (done in #12)|Old - done|Old: completed 2026-03-02|**Old**. Done.|(Completed) Old|\
    Old → already fixed|[ ] ~~Old~~|Old（完了）|【済】Old|Old 対応済み|Old 완료|(완료) Old|Old（已完成）|已完成 Old|\
    Old (hecho)|Old — completado|Old (erledigt)|Erledigt: Old|~Old~|Old ✅, and tested|\
    ~~Old~~ Fixed: it now loads at once";

#[test]
fn the_samples_give_their_one_open_step() {
    let struck = sample("kinds/struck-through").brief;
    assert_eq!(struck.remaining_steps, ["Add the desktop entry"]);
    assert_eq!(struck.completed_steps, ["~~Write the install script~~ ✅ done"]);

    let ticked = sample("kinds/ticked-under-subheading").brief;
    assert_eq!(ticked.remaining_steps, ["Add sharing by link"]);
    assert_eq!(ticked.completed_steps, ["Add the login page", "Store recipes in the database", "Export to PDF"]);
}

#[test]
fn a_finished_item_is_completed_at_any_depth() {
    for item in FINISHED.split('|') {
        for (body, open) in [
            (format!("1. {item}\n2. New"), "New"),
            (format!("- New\n  - {item}\n  - Detail"), "New\n- Detail"),
            (format!("- New\n  - Detail\n    - {item}\n    - More"), "New\n- Detail\n  - More"),
            (format!("### 1. {item}\nHow it went.\n### 2. New"), "New"),
            (format!("### 1. New\n- {item}\n- Detail"), "New\n- Detail"),
            (format!("### Phase 1\n#### Step 1\n- {item}\n- New"), "New"),
            (format!("| # | Task |\n|---|---|\n| 1 | {item} |\n| 2 | New |"), "New"),
        ] {
            let brief = under_next(&body).brief;
            assert_eq!(brief.remaining_steps, [open], "{body}");
            assert!(brief.completed_steps.len() == 1 && brief.completed_steps[0].contains("Old"), "{body}");
        }
    }
}

#[test]
fn a_mark_may_stand_apart_from_its_item() {
    for body in [
        "1. Old, which runs over\n   two lines (done)\n2. New",
        "1. Old\n   - Status: done\n2. New",
        "1. Old\n   - [x] One\n   - [x] Two\n2. New",
        "### 1. Old\n**Status:** ✅ Complete\n### 2. New",
        "### Phase 1 complete\n- Old\n### Phase 2\n- New",
        "### ~~Backend~~\n- Old\n### Priority 2\n- New",
        "- New\n\n**Already done:**\n- Old",
        "### 1. Backend\n- [x] Old\n### 2. New",
        "1. :white_check_mark: Old\n2. New",
        "[x] Old\n[ ] New",
        "### v1.0\n- [x] Old\n### v1.1\n- [ ] New",
        "### Completed features\n- [x] Old\n### Planned\n- [ ] New",
        "### Login (mostly done)\n- [x] Old\n- [ ] New",
        "✅ Old\n⬜ New",
        "### Setup (2026-03-01)\n- [x] Old\n### Sharing\n- [ ] New",
        "- New\n### Completed\n- Old",
        "**1. Old** ✅\n- How\n\n**2. New**",
        "| Task | Status |\n|--|--|\n| Old | 完了 |\n| New | |",
        "| Task | Done |\n|--|--|\n| Old | yes |\n| New | |",
    ] {
        let brief = under_next(body).brief;
        assert!(brief.remaining_steps.len() == 1 && brief.remaining_steps[0].contains("New"), "{body}: {brief:?}");
        assert!(!brief.remaining_steps[0].contains("Old") && brief.completed_steps[0].contains("Old"), "{body}");
    }
}

#[test]
fn a_word_for_finished_in_a_steps_own_sentence_is_no_mark() {
    let open = "Complete the form|Once merged, deploy|Mark the ticket as done|Set it to DONE|Export (not done)|\
        Export (to be done)|Fixed header covers the menu|Print `✅ done` at the end|Show \"Done\" on the button|\
        Rename ~~one~~ the other two modules|Don't forget the manual|Fix rows that don't load|完成登录页面|로그인 (미완료)|\
        ログイン未完了|Nicht vergessen: das Handbuch|Copy ~/a to ~/b|\
        Nothing loads on Safari, so find out why|[x](y) is a bad link|Show a ✅ beside saved rows|\
        Make sure the export is done|Deploy once the review is done|Never-ending spinner";
    for step in open.split('|') {
        assert_eq!(under_next(&format!("- {step}")).brief.remaining_steps, [step]);
    }
    let expected = "Run it\n**Expected:**\n- ✅ Green\n- ✅ Fast";
    assert_eq!(under_next(&format!("### 1. {expected}")).brief.remaining_steps, [expected]);
}

#[test]
fn a_partly_finished_step_that_says_it_is_open_is_offered_as_written() {
    for item in ["Login ✅ done, but logout is still open", "API: done; UI pending", "[ ] Deploy (staging ✅)"] {
        assert_eq!(under_next(&format!("- {item}")).brief.remaining_steps, [item.trim_start_matches("[ ] ")]);
    }
}

#[test]
fn what_is_only_partly_finished_is_not_guessed_at() {
    for item in [
        "Login ✅, but not logout",
        "Login (done), no longer pending",
        "✅ Login (review pending)",
        "Add paging. The query is ready ✅",
        "Open a PR: tests ✅, lint ✅",
        "Check that the row shows ✅",
        "[-] Export",
        "~~Schema~~ Done: now write the API",
        "~~Use files~~ Use a database instead",
        "Deploy (staging ✅)",
        "The export is done",
        "Find why it shows (done) too early",
        "Deploy the fix (already merged)",
        "Wire the form (API: done)",
        "배포 (백엔드 완료)",
        "[x] Export\n  - [ ] PDF",
        "Release\n  - [x] Tag it",
        "2026-03-02: shipped the export",
    ] {
        assert_unclear(&format!("## Next steps\n- {item}\n- Other\n"), "Other");
    }
}

#[test]
fn a_list_of_things_not_to_do_is_never_steps() {
    let bans = "Do not do|Don't touch|Out of scope|Won't do|Non-goals|What NOT to do|Things to avoid|🚫 Do NOT|\
        Limits (do not break)|하지 말 것|하지 말아야 할 일|금지 사항|不要做|不要做的事|禁止事項|やらないこと|やってはいけないこと|\
        Qué no hacer|Fuera de alcance|Nicht tun|Was nicht zu tun ist";
    for ban in bans.split('|') {
        for heading in [format!("## {ban}"), format!("### {ban}"), format!("**{ban}**"), format!("{ban}:")] {
            for body in
                [format!("1. New\n\n{heading}\n- [ ] Rewrite"), format!("### Backend\n- New\n{heading}\n- Rewrite")]
            {
                let brief = under_next(&body).brief;
                assert!(brief.remaining_steps.len() == 1 && brief.remaining_steps[0].ends_with("New"), "{body}");
                assert!(format!("{brief:?}").contains("Rewrite") && brief.completed_steps.is_empty(), "{body}");
            }
        }
    }
    let notes = under_next("- New\n### Out of scope\n- Rewrite").brief.notes;
    assert_eq!(notes, ["Out of scope: Rewrite"]);
}

#[test]
fn a_prohibition_or_a_remark_among_the_steps_is_a_note() {
    for item in [
        "Do not push",
        "**Never** rebase",
        "Rewrite (won't do)",
        "不要改配置",
        "푸시하지 말 것",
        "Note: it is slow",
        "🚫 Force pushes",
        "Rewrite (deferred)",
    ] {
        let brief = under_next(&format!("- {item}\n- New")).brief;
        assert_eq!(brief.remaining_steps, ["New"], "{item}");
        assert!(brief.notes[0].ends_with(item));
    }
}

#[test]
fn a_note_that_has_no_step_left_is_clear() {
    for body in
        ["- (none)", "None. It has shipped.", "- [x] One\n- [x] Two", "1. ~~One~~", "特になし", "없음", "Keine."]
    {
        let note = under_next(body);
        assert!(note.brief.remaining_steps.is_empty() && !note.brief.steps_unclear, "{body}");
    }
    assert!(!Note::parse("---\nstatus: done\n---\n## Goal\nShip\n").brief.steps_unclear);
    for body in [
        "",
        "TBD",
        "The export is finished and deployed.",
        "No further work is planned.",
        "_(to be filled in)_",
        "- [x] One\n## Launch\n- [ ] Two",
        "- [x] One\n### Notes\n- [ ] Two",
    ] {
        let note = under_next(body);
        assert!(note.brief.remaining_steps.is_empty() && note.brief.steps_unclear, "{body}");
    }
}

#[test]
fn a_step_of_a_runs_brief_is_a_step_whatever_it_says() {
    let mut brief = Brief::new("Ship");
    brief.remaining_steps =
        FINISHED.split('|').chain(["None", "Do not push", "New\n- [x] Old"]).map(Into::into).collect();
    assert_eq!(steps(&brief.to_markdown()), brief.remaining_steps);
}

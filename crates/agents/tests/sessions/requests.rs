//! Which of the user's words are the task, and what comes with them.

use serde_json::{Value, json};

use crate::claude::{command, edit, prompt, reply};
use crate::{brief_of, brief_of_case, task};

const SORT: &str = "Sort the list by date";

/// The user and the agent speak in turn.
fn dialogue(turns: &[&str]) -> Vec<Value> {
    turns.iter().enumerate().map(|(index, text)| if index % 2 == 0 { prompt(text) } else { reply(text) }).collect()
}

#[test]
fn a_slash_command_or_a_stray_line_is_not_the_task() {
    assert_eq!(brief_of_case("init-then-request.jsonl").task, "Now replace the old audio calls");
    for stray in ["hi", "ls -la", "asdf", "?", "/cost", "Warmup", "안녕", "Unknown slash command: sort", "Thanks!"] {
        let brief = brief_of(&dialogue(&[stray, "How can I help?", SORT, "Sorted."]));
        assert_eq!((&*brief.task, brief.decisions), (SORT, vec![]), "{stray}");
    }
    for stray in ["continue", "exit", "/commit", "Great job, thanks"] {
        assert_eq!(brief_of(&dialogue(&[SORT, "Sorted.", stray])).task, SORT, "{stray}");
    }
}

#[test]
fn a_session_with_no_request_still_says_what_it_was_at() {
    let brief = brief_of(&dialogue(&["/implement", "Shall I start with the schema?", "yes"]));
    let begun = "Continue the work that the user began with the command `/implement`.";
    assert_eq!(
        brief.task,
        format!("{begun}\n\nSince then: Asked “Shall I start with the schema?”, the user said: yes")
    );

    let worked_on = [&[prompt("refactor")][..], &edit("a.py"), &[prompt(SORT)]].concat();
    assert_eq!(brief_of(&worked_on).task, task(SORT, "refactor"));
    assert_eq!(brief_of(&[prompt("Sort the"), prompt(SORT)]).task, SORT);
}

#[test]
fn what_an_editor_puts_around_a_request_is_left_out() {
    let opened = "<ide_opened_file>The user opened list.py</ide_opened_file>";
    let reminder = "<system-reminder>Be brief</system-reminder>";
    for message in [format!("{opened}\n{SORT}"), format!("{reminder}{opened}{SORT}\n{reminder}")] {
        assert_eq!(brief_of(&[prompt(&message)]).task, SORT);
    }
    let own_markup = "<api_spec>GET /list</api_spec>\nBuild this";
    assert_eq!(brief_of(&[prompt(own_markup)]).task, own_markup);
}

#[test]
fn a_request_brings_the_output_that_it_points_at() {
    let brief = brief_of_case("fix-these.jsonl");
    assert_eq!(brief.task, "fix those please");
    assert_eq!(brief.quotes[0].label, "What the user saw before their first request: the output of `make lint`");
    assert_eq!(brief.quotes[0].text, "list.py:7: unused name total");

    let linted =
        [&[prompt("Run the linter")][..], &command("lint", "a.py:1: warning", false), &[reply("One warning.")]];
    let after = |request| {
        let brief = brief_of(&[&linted.concat()[..], &[prompt(request), reply("Looking.")]].concat());
        brief.quotes.into_iter().map(|quote| quote.text).collect::<Vec<_>>()
    };
    assert_eq!(after("이거 고쳐줘"), ["a.py:1: warning", "One warning.", "Looking."]);
    assert_eq!(after("Now write a page in the manual on how a list can be sorted by date or by name"), ["Looking."]);
}

#[test]
fn a_short_answer_comes_with_its_question() {
    let options = "I see two ways.\n\n1. In SQL\n2. In the view\n\nWhich do you prefer?";
    let brief = brief_of(&dialogue(&[SORT, options, "the second one", "Done. I can also add an index.", "ok"]));
    assert_eq!(
        brief.decisions,
        ["Asked “1. In SQL 2. In the view Which do you prefer?”, the user said: the second one"]
    );
    assert_eq!(brief.task, format!("{SORT}\n\nSince then: Asked “Done. I can also add an index.”, the user said: ok"));

    let brief = brief_of(&dialogue(&[SORT, "See http://x/?a=1\nNewest first, or oldest?", "Put the newest on top"]));
    assert_eq!(
        brief.task,
        task("Put the newest on top\n\n(The agent had just asked: “Newest first, or oldest?”)", SORT)
    );
}

#[test]
fn a_choice_in_a_dialog_is_a_decision() {
    let chosen = ["Asked “Which format?”, the user chose: Parquet"];
    assert_eq!(brief_of_case("answered-question.jsonl").decisions, chosen);
    let only_in_words = r#"User has answered your questions: "Which format?"="Parquet". You can now continue."#;
    let asked = crate::claude::call("AskUserQuestion", json!({}), only_in_words, false);
    assert_eq!(brief_of(&[&[prompt(SORT)][..], &asked].concat()).decisions, chosen);

    let details = json!({"question": "Which format?", "selectedOptions": ["Parquet"]});
    let said = |message| json!({"type": "message", "message": message});
    let in_omp = [
        json!({"type": "session"}),
        said(json!({"role": "user", "content": SORT})),
        said(json!({"role": "toolResult", "toolName": "ask", "details": details})),
    ];
    assert_eq!(brief_of(&in_omp).decisions, chosen);
}

#[test]
fn asking_for_the_handover_is_not_the_work_to_hand_over() {
    let start = command("/opt/bin/handover-display start --from-session last --target codex", "", false);
    let brief_after = |request, work: &[Value]| {
        brief_of(&[&dialogue(&[SORT, "Half done.", request])[..], work, &start[..1]].concat())
    };
    for request in ["Hand this over to Codex", "코덱스로 넘겨줘", "/handover codex"] {
        let brief = brief_after(request, &[]);
        assert_eq!(brief.task, SORT);
        assert_eq!(brief.decisions, [format!("The user asked for a handover, which needs no repeating: {request}")]);
        assert!(!brief.to_markdown().contains("--from-session"));
    }
    assert_eq!(brief_after("Add paging too", &[]).task, task("Add paging too", SORT));
    let both = "Add paging, then hand over";
    assert_eq!(brief_after(both, &edit("paging.py")).task, task(both, SORT));
}

#[test]
fn a_first_message_of_megabytes_without_spaces_keeps_its_ends() {
    for filler in ["x", "한", "漢字。", "{\"a\":\"\\\"},"] {
        let task = brief_of(&[prompt(&format!("START{}END", filler.repeat((3 << 20) / filler.len())))]).task;
        assert!(task.starts_with(&format!("START{}", filler.repeat(300))), "{filler}: {task:.80}");
        assert!(task.ends_with(&format!("{}END", filler.repeat(300))) && task.len() < 13_000, "{filler}");
    }
}

#[test]
fn only_a_prompt_in_the_place_of_another_hides_what_lay_between() {
    let brief = brief_of_case("shell-line-reparented.jsonl");
    assert_eq!((&*brief.task, brief.artifacts), (SORT, vec!["Changed `list.py`".to_owned()]));

    let after = |parent: Value, last: &[Value]| {
        let mut records = [&dialogue(&[SORT, "Sorted.", "Add paging too", "Paged."])[..], last].concat();
        for (index, record) in records.iter_mut().enumerate() {
            (record["uuid"], record["parentUuid"]) =
                (json!(index.to_string()), json!(index.wrapping_sub(1).to_string()));
        }
        records[4]["parentUuid"] = parent;
        brief_of(&records).to_markdown().contains("Add paging too")
    };
    let (typed, next) = (prompt("<bash-input>ls</bash-input>"), prompt("Now filter by name"));
    assert!(!after(json!("1"), std::slice::from_ref(&next)), "a rewind");
    for odd in [json!("1"), json!(null)] {
        assert!(after(odd.clone(), &[typed.clone(), next.clone()]), "a shell line under {odd}");
        assert!(after(odd.clone(), &[reply("Late."), next.clone()]), "a reply under {odd}");
        assert!(after(odd.clone(), &[json!({"type": "system"}), json!({"type": "system"})]), "a notice under {odd}");
    }
    for odd in ["0", "4", "5", "missing"] {
        assert!(after(json!(odd), &[next.clone(), reply("Filtered.")]), "a prompt under {odd}");
    }
}

#[test]
fn a_message_that_was_told_is_a_request_and_another_sessions_is_not() {
    let told = |fixture: &str, cue: &str, sender: &str| {
        let path = handover_display_testkit::repository().join("fixtures/running/claude").join(fixture);
        let text = std::fs::read_to_string(path).unwrap().replace(cue, SORT).replace("\"unknown\"", sender);
        let records = text.lines().map(|line| serde_json::from_str(line).unwrap());
        brief_of(&[prompt("Fix the importer")].into_iter().chain(records).collect::<Vec<_>>()).task
    };
    assert_eq!(told("held.jsonl", "[[say h1]]", "\"unknown\""), task(SORT, "Fix the importer"));
    assert_eq!(told("plugin.jsonl", "[[say a]]", "\"unknown\""), task(SORT, "Fix the importer"));
    assert_eq!(told("held.jsonl", "[[say h1]]", "\"uds:/run/1.sock\""), "Fix the importer");
}

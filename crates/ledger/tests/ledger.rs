//! The ledger through its public interface.

#![allow(clippy::unwrap_used, clippy::panic)]

use std::collections::BTreeSet;
use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::time::Duration;

use handover_display_testkit::Sandbox;
use handover_ledger::{Ledger, NewFeedback, NewHandoff, Refusal, State, VERDICTS};
use handover_sys::{Redactor, Sweep, Vars};

fn project() -> (Sandbox, Ledger) {
    let sandbox = Sandbox::new();
    let ledger = Ledger::in_project(&sandbox.project(), &sandbox.vars());
    (sandbox, ledger)
}

fn note(text: &str) -> NewHandoff {
    NewHandoff::new("claude-code", "codex", text)
}

fn contents(ledger: &Ledger) -> Vec<String> {
    ledger.list().unwrap().handoffs.into_iter().map(|handoff| handoff.content).collect()
}

#[test]
fn every_verdict_closes_its_handoff_and_no_other() {
    let (_sandbox, ledger) = project();
    let ids = VERDICTS.map(|verdict| ledger.send(&note(verdict)).unwrap().handoff_id);
    for (answered, (id, verdict)) in ids.iter().zip(VERDICTS).enumerate() {
        assert_eq!(ledger.list_open().unwrap().handoffs.len(), 4 - answered);
        ledger.feedback(&NewFeedback::new("codex", id, verdict).comments("why")).unwrap();
    }
    assert!(ledger.list_open().unwrap().handoffs.is_empty());
    let newest = &ledger.list().unwrap().handoffs[0];
    assert_eq!((&*newest.content, &*newest.action, newest.open), ("acknowledge", "continue", false));
    assert_eq!((&*newest.feedback[0].verdict, &*newest.feedback[0].comments), ("acknowledge", "why"));
}

#[test]
fn reading_and_refusals_write_nothing() {
    let (sandbox, ledger) = project();
    assert_eq!(refusal(ledger.list_open()).state, State::NoRun);
    assert_eq!(refusal(ledger.feedback(&NewFeedback::new("a", "ho-1", "approve"))).state, State::NoRun);
    for (request, state) in [
        (NewHandoff::new("a", " ", "text"), State::NoRecipient),
        (note(" \n"), State::Empty),
        (note("text").action("merge"), State::BadAction),
        (note("text").task("a\nb"), State::InvalidRequest),
        (note(&"x".repeat((4 << 20) + 1)), State::InvalidRequest),
    ] {
        assert_eq!(refusal(ledger.send(&request)).state, state);
    }
    for (run, state) in [("default", State::PoisonedRun), ("../out", State::InvalidRequest)] {
        assert_eq!(refusal(ledger.clone().with_run(run).send(&note("text"))).state, state);
    }
    assert_eq!(fs::read_dir(sandbox.project()).unwrap().count(), 0);
}

#[test]
fn a_named_run_leaves_the_current_one_alone() {
    let (_sandbox, ledger) = project();
    let other = ledger.clone().with_run("other");
    ledger.send(&note("first")).unwrap();
    let elsewhere = other.send(&note("elsewhere")).unwrap();
    ledger.send(&note("second")).unwrap();
    assert_eq!(contents(&ledger), ["second", "first"]);
    assert_eq!(contents(&other), ["elsewhere"]);
    let refusal = refusal(ledger.feedback(&NewFeedback::new("codex", &elsewhere.handoff_id, "approve")));
    assert_eq!(refusal.state, State::NoHandoff);
    assert!(refusal.detail.contains("--run other"), "{refusal:?}");
}

#[test]
fn several_named_runs_and_no_current_one_are_ambiguous() {
    let (_sandbox, ledger) = project();
    ledger.clone().with_run("pr").send(&note("one")).unwrap();
    assert_eq!(ledger.list().unwrap().run_id, "pr");
    ledger.clone().with_run("PR").send(&note("two")).unwrap();
    for refusal in [refusal(ledger.list()), refusal(ledger.send(&note("three")))] {
        assert_eq!(refusal.state, State::AmbiguousRun);
        assert_eq!(refusal.candidates, ["PR", "pr"]);
    }
}

#[test]
fn it_is_shared_from_subdirectories_private_and_hidden_from_git() {
    let (sandbox, ledger) = project();
    sandbox.init_repository();
    fs::create_dir(sandbox.path("project/sub")).unwrap();
    let sent = Ledger::in_project(&sandbox.path("project/sub"), &sandbox.vars()).send(&note("text")).unwrap();
    assert_eq!(contents(&ledger), ["text"]);
    assert_eq!(sandbox.git(&["status", "--short"]), "");
    let file = sandbox.path(format!("project/.omx/ledger/{}.jsonl", sent.run_id));
    assert_eq!(fs::metadata(file).unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn a_write_cut_off_at_any_byte_costs_no_other_entry() {
    let (sandbox, ledger) = project();
    let (ledger, file) = (ledger.with_run("r"), sandbox.path("project/.omx/ledger/r.jsonl"));
    ledger.send(&note("before")).unwrap();
    let intact = fs::read(&file).unwrap().len();
    ledger.send(&note("끊긴")).unwrap();
    let whole = fs::read(&file).unwrap();
    for cut in intact..whole.len() - 1 {
        fs::write(&file, &whole[..cut]).unwrap();
        assert_eq!(contents(&ledger), ["before"]);
        ledger.send(&note("after")).unwrap();
        assert_eq!(contents(&ledger), ["after", "before"]);
    }
}

#[test]
fn fifty_first_senders_share_one_run() {
    let (_sandbox, ledger) = project();
    let runs: BTreeSet<_> = std::thread::scope(|scope| {
        let senders: Vec<_> = (0..50).map(|_| scope.spawn(|| ledger.send(&note("text")).unwrap().run_id)).collect();
        senders.into_iter().map(|sender| sender.join().unwrap()).collect()
    });
    assert_eq!((runs.len(), contents(&ledger).len()), (1, 50));
}

#[test]
fn later_keys_and_kinds_are_tolerated_and_orphans_counted() {
    let (sandbox, ledger) = project();
    let lines = r#"{"schema_version":1,"kind":"handoff","id":"h","content":"kept","priority":1}
        {"schema_version":1,"kind":"reminder","id":"x"}
        {"schema_version":1,"kind":"feedback","id":"f","handoff_id":"gone","verdict":"block"}"#;
    sandbox.write("project/.omx/ledger/r.jsonl", lines);
    assert_eq!(contents(&ledger), ["kept"]);
    assert_eq!(ledger.list().unwrap().orphans, 1);
}

#[test]
fn feedback_counts_on_either_side_of_its_handoff_and_under_any_filter() {
    let (sandbox, ledger) = project();
    let lines = r#"{"kind":"feedback","id":"f1","handoff_id":"late"}
        {"kind":"handoff","id":"late"}
        {"kind":"handoff","id":"open"}
        {"kind":"feedback","id":"f2","handoff_id":"late"}"#;
    sandbox.write("project/.omx/ledger/r.jsonl", lines);
    let (all, open) = (ledger.list().unwrap(), ledger.list_open().unwrap());
    assert_eq!(all.handoffs[1].feedback.iter().map(|it| &it.id).collect::<Vec<_>>(), ["f1", "f2"]);
    assert_eq!((open.handoffs, open.orphans, all.orphans), (all.handoffs[..1].to_vec(), 0, 0));
}

#[test]
fn a_link_in_place_of_a_run_is_not_written_through() {
    let (sandbox, ledger) = project();
    let target = sandbox.write("home/settings", "mine\n");
    fs::create_dir_all(sandbox.path("project/.omx/ledger")).unwrap();
    symlink(target, sandbox.path("project/.omx/ledger/r.jsonl")).unwrap();
    assert_eq!(refusal(ledger.send(&note("text"))).state, State::StorageError);
    assert_eq!(sandbox.read("home/settings"), "mine\n");
}

#[test]
fn texts_for_people_are_printable_and_the_digest_is_bounded() {
    let (_sandbox, ledger) = project();
    let text = format!("\x1b[2Jone\ntwo{}", "x".repeat(10_000));
    for _ in 0..12 {
        ledger.send(&note(&text)).unwrap();
    }
    let listed = ledger.list_open().unwrap();
    let digest = ledger.news().unwrap().digest(&Redactor::new(&Vars::new()));
    assert_eq!(listed.handoffs[0].content, text);
    assert!(!listed.detail.contains('\x1b') && !digest.contains('\x1b'));
    assert_eq!(digest.lines().count(), 11);
    assert!(digest.len() < 4000 && digest.ends_with("- and 2 more"));
}

#[test]
fn pruning_closes_only_old_entries_that_a_hook_filed() {
    let (sandbox, ledger) = project();
    let ledger = ledger.with_run("r");
    let unmarked = |id: &str, from: &str, task: &str| {
        let keys = format!(r#""id":"{id}","content":"{id}","from":"{from}","task_id":"{task}""#);
        format!(r#"{{"kind":"handoff","at":"2020-01-01T00:00:00Z","to":"claude-code","action":"review",{keys}}}"#)
            + "\n"
    };
    let lines = [
        unmarked("old hook", "finder", "a0123456789abcdef"),
        unmarked("old agent", "codex", "a0123456789abcdef"),
        unmarked("old person", "ann", "T-1"),
    ];
    sandbox.write("project/.omx/ledger/r.jsonl", lines.concat());
    let review = |text| NewHandoff::new("Explore", "claude-code", text).action("review").task("a0123456789abcdef");
    ledger.send(&review("new hook").automatic()).unwrap();
    ledger.send(&review("on purpose")).unwrap();

    let prune = |seconds, dry_run| {
        let mut sweep = Sweep::new(Duration::from_secs(seconds), dry_run);
        ledger.prune(&mut sweep);
        let open: Vec<_> = ledger.list_open().unwrap().handoffs.into_iter().map(|handoff| handoff.content).collect();
        (sweep.removed.len(), open.join(", "))
    };
    assert_eq!(prune(0, true), (2, "on purpose, new hook, old person, old agent, old hook".into()));
    assert_eq!(prune(3600, false), (1, "on purpose, new hook, old person, old agent".into()));
    assert_eq!(prune(0, false), (1, "on purpose, old person, old agent".into()));
    assert_eq!(contents(&ledger).len(), 5);
}

#[test]
fn a_rule_that_the_repository_ships_does_not_show_the_ledger_to_git() {
    let (sandbox, ledger) = project();
    sandbox.write("project/.omx/ledger/.gitignore", "");
    sandbox.init_repository();
    ledger.send(&note("text")).unwrap();
    assert!(!sandbox.git(&["status", "--short"]).contains("??"));
}

fn refusal<T: std::fmt::Debug>(result: handover_sys::Result<T>) -> Refusal {
    Refusal::of(&result.unwrap_err())
}

#[test]
fn a_failure_of_its_files_keeps_its_kind_and_source_beside_the_reply() {
    let sandbox = Sandbox::new();
    sandbox.write("project/data/ledger", "a file in place of the folder");
    let error = Ledger::in_data_dir(&sandbox.path("project/data")).with_run("r").send(&note("text")).unwrap_err();
    assert_eq!(error.kind(), handover_sys::ErrorKind::Io);
    assert!(std::error::Error::source(&error).is_some_and(|source| source.is::<std::io::Error>()));
    let Refusal { state, run_id, .. } = Refusal::of(&error);
    assert_eq!((state, run_id.as_deref()), (State::StorageError, Some("r")));
}

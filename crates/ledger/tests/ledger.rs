//! The ledger through its public interface.

#![allow(clippy::unwrap_used, clippy::panic)]

use std::collections::BTreeSet;
use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use handover_display_testkit::Sandbox;
use handover_ledger::{Ledger, NewFeedback, NewHandoff, State, VERDICTS};
use handover_sys::{Redactor, Vars};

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
    assert_eq!(ledger.list_open().unwrap_err().state, State::NoRun);
    assert_eq!(ledger.feedback(&NewFeedback::new("a", "ho-1", "approve")).unwrap_err().state, State::NoRun);
    for (request, state) in [
        (NewHandoff::new("a", " ", "text"), State::NoRecipient),
        (note(" \n"), State::Empty),
        (note("text").action("merge"), State::BadAction),
        (note("text").task("a\nb"), State::InvalidRequest),
        (note(&"x".repeat((4 << 20) + 1)), State::InvalidRequest),
    ] {
        assert_eq!(ledger.send(&request).unwrap_err().state, state);
    }
    for (run, state) in [("default", State::PoisonedRun), ("../out", State::InvalidRequest)] {
        assert_eq!(ledger.clone().with_run(run).send(&note("text")).unwrap_err().state, state);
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
    let refusal = ledger.feedback(&NewFeedback::new("codex", &elsewhere.handoff_id, "approve")).unwrap_err();
    assert_eq!(refusal.state, State::NoHandoff);
    assert!(refusal.detail.contains("--run other"), "{refusal}");
}

#[test]
fn several_named_runs_and_no_current_one_are_ambiguous() {
    let (_sandbox, ledger) = project();
    ledger.clone().with_run("pr").send(&note("one")).unwrap();
    assert_eq!(ledger.list().unwrap().run_id, "pr");
    ledger.clone().with_run("PR").send(&note("two")).unwrap();
    for refusal in [ledger.list().unwrap_err(), ledger.send(&note("three")).unwrap_err()] {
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
fn a_link_in_place_of_a_run_is_not_written_through() {
    let (sandbox, ledger) = project();
    let target = sandbox.write("home/settings", "mine\n");
    fs::create_dir_all(sandbox.path("project/.omx/ledger")).unwrap();
    symlink(target, sandbox.path("project/.omx/ledger/r.jsonl")).unwrap();
    assert_eq!(ledger.send(&note("text")).unwrap_err().state, State::StorageError);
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

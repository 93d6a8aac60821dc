//! Which session `last`, an id and a caller's variables name.

use std::fs::{self, File};
use std::path::Path;
use std::time::{Duration, SystemTime};

use handover_agents::sessions::{Caller, Harness, Session};
use handover_display_testkit::Sandbox;
use serde_json::json;

use crate::{ALL, append, place};

const HOUR: Duration = Duration::from_secs(3600);

/// Places a session, as last written to at `time`.
fn place_at(sandbox: &Sandbox, harness: Harness, time: SystemTime) -> Session {
    let path = place(sandbox, harness);
    if harness == Harness::Opencode {
        let millis = time.duration_since(SystemTime::UNIX_EPOCH).unwrap().as_millis();
        let update = format!("UPDATE session SET time_updated = {millis}; UPDATE message SET time_created = 1");
        rusqlite::Connection::open(&path).unwrap().execute_batch(&update).unwrap();
    }
    for file in fs::read_dir(path.parent().unwrap()).unwrap() {
        touch(&file.unwrap().path(), time);
    }
    Session::from_transcript(&path, &sandbox.project()).unwrap()
}

fn touch(path: &Path, time: SystemTime) {
    File::open(path).unwrap().set_modified(time).unwrap();
}

#[test]
fn last_is_the_newest_of_any_agent_from_anywhere_in_the_project() {
    let sandbox = Sandbox::new();
    sandbox.init_repository();
    let deep = sandbox.write("project/src/deep/file", "").with_file_name("");
    for (age, harness) in (1..=4).rev().zip(ALL) {
        let session = place_at(&sandbox, harness, SystemTime::now() - age * HOUR);
        assert_eq!(session.harness, harness);
        assert_eq!(Session::find(&sandbox.vars(), &deep, "last").unwrap(), session);
        assert_eq!(Session::find(&sandbox.vars(), Path::new("/"), &session.id).unwrap(), session);
        assert!(Session::find(&sandbox.vars(), &deep, &session.id[..20]).is_err(), "{harness}");
    }
    for elsewhere in [sandbox.path("home"), sandbox.path("")] {
        let error = Session::find(&sandbox.vars(), &elsewhere, "last").unwrap_err();
        assert!(error.message().starts_with("found no Claude Code, Codex, opencode or omp session in /"), "{error}");
    }
}

#[test]
fn last_passes_over_subagents_empty_sessions_and_other_projects() {
    let sandbox = Sandbox::new();
    sandbox.init_repository();
    let wanted = place_at(&sandbox, Harness::ClaudeCode, SystemTime::now() - HOUR);
    let project = sandbox.project();
    let said = |cwd: &Path, text: &str| json!({"type": "user", "cwd": cwd, "message": {"content": text}});
    let beside = |name| wanted.transcript.with_file_name(name);
    append(&beside("cleared.jsonl"), &[said(&project, "<command-name>/clear</command-name>")]);
    append(&beside("same-folder-name.jsonl"), &[said(&project.with_extension("old"), "Other work")]);
    sandbox.write("project/nested/.git", "gitdir: elsewhere");
    append(&beside("nested.jsonl"), &[said(&project.join("nested"), "Other work")]);
    let header = json!({"type": "session_meta", "payload": {"id": "sub", "cwd": project, "source": {"subagent": {}}}});
    let prompt = json!({"type": "response_item", "payload": {"type": "message", "role": "user", "content": "Look"}});
    append(&sandbox.write("home/.codex/sessions/2026/01/02/rollout-x-sub.jsonl", ""), &[header, prompt]);

    assert_eq!(Session::find(&sandbox.vars(), &project, "last").unwrap(), wanted);
}

#[test]
fn a_caller_is_bound_by_its_id_and_never_to_another_session() {
    for (harness, variable, resume) in [
        (Harness::ClaudeCode, "CLAUDE_CODE_SESSION_ID", "claude --resume"),
        (Harness::Codex, "CODEX_THREAD_ID", "codex resume"),
    ] {
        let mut sandbox = Sandbox::new();
        let session = place_at(&sandbox, harness, SystemTime::now() - 100 * HOUR);
        sandbox.set(variable, &session.id);
        let caller = Caller::detect(&sandbox.vars(), &sandbox.project());
        assert_eq!((caller.session.as_ref(), caller.took_newest), (Some(&session), false));
        assert_eq!(caller.resume.unwrap(), format!("{resume} {}", session.id));

        touch(&session.transcript, SystemTime::now());
        sandbox.set(variable, "no such; id");
        let caller = Caller::detect(&sandbox.vars(), &sandbox.project());
        assert_eq!((caller.transcript, caller.resume), (None, Some(format!("{resume} 'no such; id'"))));
    }
}

#[test]
fn a_caller_without_an_id_gets_the_newest_recent_session_and_is_told() {
    let marks = [&["CLAUDECODE"][..], &["CODEX_SANDBOX"], &["OPENCODE"], &["CLAUDECODE", "OMPCODE"]];
    for (harness, marks) in ALL.into_iter().zip(marks) {
        for (age, found) in [(5, true), (7, false)] {
            let mut sandbox = Sandbox::new();
            let session = place_at(&sandbox, harness, SystemTime::now() - age * HOUR);
            assert_eq!(Caller::detect(&sandbox.vars(), &sandbox.project()), Caller::default());
            marks.iter().for_each(|mark| sandbox.set(mark, "1"));
            let caller = Caller::detect(&sandbox.vars(), &sandbox.project());
            assert_eq!((caller.harness, caller.took_newest), (Some(harness), found));
            assert_eq!(caller.id, found.then_some(session.id), "{harness}");
        }
    }
}

#[test]
fn of_nested_agents_the_caller_is_the_one_that_wrote_last() {
    let mut sandbox = Sandbox::new();
    let outer = place_at(&sandbox, Harness::ClaudeCode, SystemTime::now() - HOUR);
    let inner = place_at(&sandbox, Harness::Codex, SystemTime::now());
    sandbox.set("CLAUDE_CODE_SESSION_ID", &outer.id);
    sandbox.set("CODEX_THREAD_ID", &inner.id);
    assert_eq!(Caller::detect(&sandbox.vars(), &sandbox.project()).session, Some(inner));
}

#[test]
fn variables_override_the_id_and_the_file() {
    let mut sandbox = Sandbox::new();
    sandbox.set("HANDOFF_SESSION_ID", "mine");
    sandbox.set("HANDOFF_SESSION_FILE", "log.txt");
    let caller = Caller::detect(&sandbox.vars(), &sandbox.project());
    assert_eq!((caller.id.as_deref(), caller.resume), (Some("mine"), None));
    assert_eq!(caller.transcript, Some(sandbox.path("project/log.txt")));
}

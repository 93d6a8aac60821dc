//! Which session `last`, an id and a caller's variables name.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use handover_agents::Kind;
use handover_agents::running::session_of_process;
use handover_agents::sessions::{Caller, Session, list, own_session_id};
use handover_display_testkit::Sandbox;
use handover_sys::process::Process;
use serde_json::json;

use crate::{ALL, append, place};

const HOUR: Duration = Duration::from_secs(3600);

/// Places a session, all of whose records are of `time`. Each recorded session ends at a usage limit.
fn place_at(sandbox: &Sandbox, agent: &str, time: SystemTime) -> Session {
    let path = place(sandbox, agent);
    if agent == "opencode" {
        let millis = time.duration_since(SystemTime::UNIX_EPOCH).unwrap().as_millis();
        let update = |table| format!("UPDATE {table} SET time_created = {millis}, time_updated = {millis};");
        let in_order = "UPDATE message SET time_created = time_created + rowid - 1000";
        let updates = update("session") + &update("message") + in_order;
        rusqlite::Connection::open(&path).unwrap().execute_batch(&updates).unwrap();
    } else {
        let times = regex::Regex::new(r#""timestamp":"[^"]+""#).unwrap();
        for file in fs::read_dir(path.parent().unwrap()).unwrap().map(|file| file.unwrap().path()) {
            let text = fs::read_to_string(&file).unwrap();
            fs::write(file, &*times.replace_all(&text, format!(r#""timestamp":"{}""#, stamp(time)))).unwrap();
        }
    }
    Session::from_transcript(&path, &sandbox.project(), &sandbox.vars()).unwrap()
}

fn stamp(time: SystemTime) -> String {
    format!("{:.3}", jiff::Timestamp::try_from(time).unwrap())
}

/// A Claude Code session that was asked something and answered, so many hours ago.
fn claude(sandbox: &Sandbox, id: &str, asked: u32, answered: u32) -> PathBuf {
    let (project, ago) = (sandbox.project(), |hours| stamp(SystemTime::now() - hours * HOUR));
    let path =
        sandbox.write(format!("home/.claude/projects/{}/{id}.jsonl", project.to_str().unwrap().replace('/', "-")), "");
    let record =
        |kind, time, text| json!({"type": kind, "cwd": project, "timestamp": time, "message": {"content": text}});
    append(
        &path,
        &[record("user", ago(asked), format!("Task of {id}")), record("assistant", ago(answered), "Yes".into())],
    );
    path
}

fn last(sandbox: &Sandbox) -> Result<String, String> {
    Session::find(&sandbox.vars(), &sandbox.project(), "last")
        .map(|(found, _)| found.id.clone())
        .map_err(|error| error.to_string())
}

fn touch(path: &Path, time: SystemTime) {
    File::open(path).unwrap().set_modified(time).unwrap();
}

#[test]
fn from_a_shell_the_last_record_decides_and_not_the_files_time() {
    let sandbox = Sandbox::new();
    touch(&claude(&sandbox, "spoke-last", 9, 1), SystemTime::now() - 100 * HOUR);
    append(&claude(&sandbox, "copied-just-now", 3, 2), &[json!({"type": "mode"})]);
    assert_eq!(last(&sandbox).unwrap(), "spoke-last");
    assert_eq!(own_session_id(&sandbox.vars(), &sandbox.project()), None);
}

#[test]
fn from_a_shell_a_limit_met_since_the_newest_began_is_a_refusal_that_lists_both() {
    for agent in ALL {
        let sandbox = Sandbox::new();
        let stopped = place_at(&sandbox, agent, SystemTime::now() - 3 * HOUR);
        claude(&sandbox, "newest", 4, 1);
        let refusal = last(&sandbox).unwrap_err();
        assert!(refusal.contains(&format!("{stopped}, stopped at a limit")), "{refusal}");
        assert!(refusal.contains("session newest") && refusal.contains("Task of newest"), "{refusal}");

        claude(&sandbox, "newest", 2, 1);
        assert_eq!(last(&sandbox).unwrap(), "newest", "{agent}");
    }
}

#[test]
fn throttling_and_a_limit_that_was_got_over_are_no_reason_to_refuse() {
    let time = stamp(SystemTime::now() - 2 * HOUR);
    let error = |is_transient| json!({"type": "assistant", "timestamp": time, "isApiErrorMessage": true, "error": "rate_limit", "apiErrorIsTransient": is_transient});
    let (answer, exit) = (json!({"type": "assistant", "timestamp": time}), json!({"type": "user", "timestamp": time}));
    for (ending, is_refused) in
        [(vec![error(true)], false), (vec![error(false), answer], false), (vec![error(false), exit], true)]
    {
        let sandbox = Sandbox::new();
        claude(&sandbox, "newest", 4, 1);
        append(&claude(&sandbox, "other", 5, 3), &ending);
        assert_eq!(last(&sandbox).is_err(), is_refused, "{ending:?}");
    }
}

#[test]
fn run_by_an_agent_last_is_its_own_session_though_another_spoke_later() {
    let mut sandbox = Sandbox::new();
    claude(&sandbox, "a", 3, 2);
    claude(&sandbox, "b", 3, 1);
    let own = |sandbox: &Sandbox| own_session_id(&sandbox.vars(), &sandbox.project());
    sandbox.set("CLAUDECODE", "1");
    let refusal = last(&sandbox).unwrap_err();
    assert!(refusal.contains("Task of a") && refusal.contains("Task of b"), "{refusal}");
    assert_eq!((own(&sandbox), Caller::detect(&sandbox.vars(), &sandbox.project()).resume), (None, None));

    sandbox.set("CLAUDE_CODE_SESSION_ID", "a");
    assert_eq!((last(&sandbox).unwrap(), own(&sandbox).unwrap()), ("a".into(), "a".into()));
}

#[test]
fn an_agent_with_no_recent_session_never_gets_another_agents() {
    let mut sandbox = Sandbox::new();
    claude(&sandbox, "a", 2, 1);
    sandbox.set("OPENCODE", "1");
    assert!(last(&sandbox).unwrap_err().contains("opencode runs this, and has no session"));
    let own = place_at(&sandbox, "opencode", SystemTime::now() - 5 * HOUR);
    assert_eq!(last(&sandbox).unwrap(), own.id);
}

#[test]
fn claudes_status_file_counts_for_the_very_process_that_wrote_it() {
    let mut sandbox = Sandbox::new();
    let this = Process::of(std::process::id()).unwrap();
    // As an MCP server has it after `/clear`.
    sandbox.set("CLAUDE_CODE_SESSION_ID", "before-clear");
    let file = format!("home/.claude/sessions/{}.json", this.pid());
    sandbox.write(&file, json!({"sessionId": "now", "procStart": this.id.started().replace('-', " ")}).to_string());
    assert_eq!(session_of_process(&this, &sandbox.vars()).unwrap(), "now");
    assert_eq!(own_session_id(&sandbox.vars(), &sandbox.project()).unwrap(), "now");
    sandbox.write(&file, json!({"sessionId": "now", "procStart": "1"}).to_string());
    assert_eq!(session_of_process(&this, &sandbox.vars()), None);
}

#[test]
fn last_is_the_newest_of_any_agent_from_anywhere_in_the_project() {
    let sandbox = Sandbox::new();
    sandbox.init_repository();
    let deep = sandbox.write("project/src/deep/file", "").with_file_name("");
    for (age, agent) in (1..=4).rev().zip(ALL) {
        let session = place_at(&sandbox, agent, SystemTime::now() - age * HOUR);
        assert_eq!(session.agent.name(), agent);
        assert_eq!(Session::find(&sandbox.vars(), &deep, "last").unwrap().0, session);
        assert_eq!(Session::find(&sandbox.vars(), Path::new("/"), &session.id).unwrap(), (session.clone(), false));
        assert_eq!(Session::find(&sandbox.vars(), &deep, &session.id[..20]).unwrap().0, session);
        assert_eq!(Session::find(&sandbox.vars(), &deep, agent).unwrap(), (session, true));
    }
    for elsewhere in [sandbox.path("home"), sandbox.path("")] {
        let error = Session::find(&sandbox.vars(), &elsewhere, "last").unwrap_err();
        assert!(error.message().starts_with("found no Claude Code, Codex, opencode or omp session in /"), "{error}");
    }
}

#[test]
fn the_start_of_an_id_names_one_session_or_lists_those_that_it_could() {
    let sandbox = Sandbox::new();
    for (id, age) in [("ab12", 3), ("ab34", 2), ("ab", 4), ("cd56", 1)] {
        claude(&sandbox, id, age, age);
    }
    let find = |name, directory: &str| {
        Session::find(&sandbox.vars(), &sandbox.path(directory), name).map(|(found, _)| found.id.clone())
    };
    for (name, id) in [("ab1", "ab12"), ("ab", "ab"), (" c ", "cd56"), ("Claude", "cd56")] {
        assert_eq!(find(name, "project").unwrap(), id);
    }
    assert_eq!(find("ab3", "home").unwrap(), "ab34");
    let several = find("a", "project").unwrap_err().to_string();
    let listed: Vec<_> = several.lines().skip(1).filter_map(|line| line.split_once(": Task of ")).collect();
    assert_eq!(listed.iter().map(|(_, id)| *id).collect::<Vec<_>>(), ["ab34", "ab12", "ab"], "{several}");
    for (name, cause) in [("omx", "found no Codex session in"), ("b1", "with the id"), ("", "with the id")] {
        assert!(find(name, "project").unwrap_err().message().contains(cause), "{name}");
    }
}

#[test]
fn every_agents_sessions_are_listed_newest_first_with_their_tasks() {
    let sandbox = Sandbox::new();
    for (age, agent) in (1..=4).zip(ALL) {
        place_at(&sandbox, agent, SystemTime::now() - age * HOUR);
    }
    let listed = list(&sandbox.vars(), Some(&sandbox.project()));
    assert_eq!(listed.iter().map(|session| session.agent.name()).collect::<Vec<_>>(), ALL);
    for session in &listed {
        assert_eq!(session.task.trim_matches('"'), "Make the importer accept quoted commas", "{}", session.agent);
    }
    assert_eq!(list(&sandbox.vars(), Some(&sandbox.path("home"))), []);
    assert_eq!(list(&sandbox.vars(), None), listed);
}

#[test]
fn last_passes_over_subagents_empty_sessions_and_other_projects() {
    let sandbox = Sandbox::new();
    sandbox.init_repository();
    let wanted = place_at(&sandbox, "claude-code", SystemTime::now() - HOUR);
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

    assert_eq!(Session::find(&sandbox.vars(), &project, "last").unwrap().0, wanted);
}

#[test]
fn a_caller_is_bound_by_its_id_and_never_to_another_session() {
    for (agent, variable, resume) in
        [("claude-code", "CLAUDE_CODE_SESSION_ID", "claude --resume"), ("codex", "CODEX_THREAD_ID", "codex resume")]
    {
        let mut sandbox = Sandbox::new();
        let session = place_at(&sandbox, agent, SystemTime::now() - 100 * HOUR);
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
fn a_caller_without_an_id_gets_its_only_recent_session_and_is_told() {
    let marks = [&["CLAUDECODE"][..], &["CODEX_SANDBOX"], &["OPENCODE"], &["CLAUDECODE", "OMPCODE"]];
    for (agent, marks) in ALL.into_iter().zip(marks) {
        for (age, found) in [(5, true), (7, false)] {
            let mut sandbox = Sandbox::new();
            let session = place_at(&sandbox, agent, SystemTime::now() - age * HOUR);
            assert_eq!(Caller::detect(&sandbox.vars(), &sandbox.project()), Caller::default());
            marks.iter().for_each(|mark| sandbox.set(mark, "1"));
            let caller = Caller::detect(&sandbox.vars(), &sandbox.project());
            assert_eq!((caller.agent.map(Kind::name), caller.took_newest), (Some(agent), found));
            assert_eq!(caller.id, found.then_some(session.id.clone()), "{agent}");
        }
    }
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

#[test]
fn an_opencode_that_was_only_throttled_has_not_stopped_at_a_limit() {
    let sandbox = Sandbox::new();
    let session = place_at(&sandbox, "opencode", SystemTime::now());
    assert!(session.stopped_at_limit().is_some());
    let throttled = r#"UPDATE message SET data = json_replace(data, '$.error.data',
        json('{"statusCode": 429, "message": "Quota exceeded for requests per minute"}'))"#;
    rusqlite::Connection::open(&session.transcript).unwrap().execute_batch(throttled).unwrap();
    assert_eq!(session.stopped_at_limit(), None);
}

#[test]
fn the_database_of_another_channels_opencode_is_found() {
    let sandbox = Sandbox::new();
    let session = place_at(&sandbox, "opencode", SystemTime::now());
    fs::rename(&session.transcript, session.transcript.with_file_name("opencode-stable.db")).unwrap();
    assert_eq!(last(&sandbox).unwrap(), session.id);
}

//! Recorded rollouts, as they grow and when they are damaged, and a stand-in for the daemon.

use std::fs::File;
use std::io::Write;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};

use futures_util::future::join_all;
use futures_util::{SinkExt, StreamExt};
use handover_display_testkit::{Sandbox, repository};
use serde_json::{Value, json};
use tempfile::NamedTempFile;
use tokio::net::UnixListener;

use super::daemon::{self, Question};
use super::home::Home;
use super::rollout::{Rollout, is_a_persons};
use super::server::{Server, refused};
use super::trace::Trace;
use crate::codex::records::answer_is_limit;
use crate::live::{Fate, State};
use crate::transcript::records::{parse, text};

const REFUSED: &str = "56ecb0a5-6bd5-44ef-9e1c-58e7935222e6";
const LIMITED: &str = "00a741a1-5ecf-41cc-a55e-276f25fc71eb";

fn recorded(name: &str) -> Vec<String> {
    let all = std::fs::read_to_string(repository().join(format!("fixtures/running/codex/{name}.jsonl"))).unwrap();
    all.split_inclusive('\n').map(str::to_owned).collect()
}

fn file_of(content: &str) -> NamedTempFile {
    let mut file = NamedTempFile::new().unwrap();
    file.write_all(content.as_bytes()).unwrap();
    file
}

fn age(file: &File) {
    file.set_modified(SystemTime::now() - Duration::from_secs(60)).unwrap();
}

/// One letter: blank, working, in a call, idle, parked, limited or failed.
fn state(rollout: &mut Rollout) -> Result<char, String> {
    rollout.update()?;
    let Some(turn) = &rollout.turn else { return Ok('b') };
    Ok(match &turn.end {
        None if turn.call.is_some() => 'c',
        None => 'w',
        Some(_) if turn.was_interrupted => 'p',
        Some(end) => end.state.as_str().chars().next().unwrap(),
    })
}

fn state_of(file: &NamedTempFile) -> Result<char, String> {
    state(&mut Rollout::new(file.path().into()))
}

#[test]
fn a_follower_and_a_first_look_agree_after_every_record() {
    let mut file = file_of("");
    let (mut follower, mut states) = (Rollout::new(file.path().into()), String::new());
    for line in recorded("endings") {
        let (before, (start, rest)) = (state(&mut follower), line.split_at(20));
        file.write_all(start.as_bytes()).unwrap();
        file.as_file().set_modified(SystemTime::now()).unwrap();
        assert_eq!(state(&mut follower), before);
        file.write_all(rest.as_bytes()).unwrap();
        states.push(state(&mut follower).unwrap());
        assert_eq!(state_of(&file), state(&mut follower));
    }
    assert_eq!(states, "bwwwwiwwccwwpwwwlwwfwwf");
}

#[test]
fn a_limit_has_the_time_of_its_reset_only_if_a_window_is_used_up() {
    let resets_at = |content: &str| {
        let file = file_of(content);
        let mut rollout = Rollout::new(file.path().into());
        assert_eq!(state(&mut rollout), Ok('l'));
        rollout.turn.unwrap().end.unwrap().resets_at
    };
    let limited = recorded("endings")[..17].concat();
    assert_eq!(resets_at(&limited), Some(UNIX_EPOCH + Duration::from_secs(1_900_000_000)));
    assert_eq!(resets_at(&limited.replace("100.0", "40.0")), None);
    assert_eq!(resets_at(&limited.replace("1900000000", &u64::MAX.to_string())), None);
}

#[test]
fn a_spend_limit_is_a_limit_and_throttling_is_none() {
    let limited = recorded("endings")[..17].concat();
    for (code, expected) in [
        ("api_key_spend_limit_exceeded", 'l'),
        ("project_spend_limit_exceeded", 'l'),
        ("organization_spend_limit_exceeded", 'l'),
        ("rate_limit_exceeded", 'f'),
    ] {
        let content = limited.replace("usage_limit_exceeded", code);
        assert_eq!(state_of(&file_of(&content)), Ok(expected), "{code}");
        let end = serde_json::from_str(content.lines().last().unwrap()).unwrap();
        assert_eq!(answer_is_limit(&end), Some(expected == 'l'), "{code}");
    }
}

#[test]
fn a_thread_of_a_custom_client_is_a_persons_and_a_subagents_is_not() {
    let sources = [json!("cli"), json!({"custom": "editor"}), json!({"subagent": "review"})];
    assert_eq!(sources.map(|source| is_a_persons(&source, &json!("user"))), [true, true, false]);
}

#[test]
fn only_an_unknown_call_asks_for_a_newer_codex() {
    let asks = |words| refused("thread/queue/add", words).with_remedy().contains("update Codex");
    assert!(asks("Invalid request: unknown variant `thread/queue/add`, expected one of `initialize`"));
    assert!(!asks("queue cannot contain more than 100 submissions"));
}

#[test]
fn a_typed_turn_is_found_behind_those_from_the_queue() {
    let file = file_of(&[&recorded("endings")[..6], &recorded("queued")[1..]].concat().concat());
    let mut rollout = Rollout::new(file.path().into());
    rollout.update().unwrap();
    assert_eq!(rollout.typed_at(), Some(UNIX_EPOCH + Duration::from_millis(1_798_685_736_431)));
}

#[test]
fn a_rollout_that_is_not_understood_tells_no_state() {
    let whole = recorded("endings")[..6].concat();
    for (content, cause) in [
        ("", "cut off"),
        (&whole[..whole.len() - 9], "cut off"),
        (&format!("{whole}not JSON\n"), "does not know"),
        (&format!("{whole}[]\n"), "does not know"),
        (&whole.replace("session_meta", "header"), "does not know"),
        (&whole.replace("\"task_", "\"job_"), "does not know"),
        (&whole.replace("\"task_started\"", "\"task_started\"}"), "does not know"),
    ] {
        let file = file_of(content);
        age(file.as_file());
        assert!(state_of(&file).is_err_and(|fault| fault.contains(cause)), "{content}");
    }
}

#[test]
fn only_the_end_of_a_huge_rollout_is_read_and_a_huge_turn_tells_no_state() {
    let lines = recorded("endings");
    let mut file = file_of(&lines[..3].concat());
    file.as_file().set_len(8 << 30).unwrap();
    let mut end = File::options().append(true).open(file.path()).unwrap();
    end.write_all(["\n", &lines[3]].concat().as_bytes()).unwrap();
    assert!(state_of(&file).is_err_and(|fault| fault.contains("too long")));
    end.write_all(lines[6..9].concat().as_bytes()).unwrap();
    assert_eq!(state_of(&file), Ok('c'));

    // One that is written anew is read anew.
    let mut follower = Rollout::new(file.path().into());
    follower.update().unwrap();
    file.as_file_mut().set_len(lines[0].len() as u64).unwrap();
    assert_eq!(state(&mut follower), Ok('b'));
}

#[test]
fn a_rollout_that_is_no_file_of_this_users_is_not_read() {
    let folder = tempfile::tempdir().unwrap();
    let fifo = folder.path().join("fifo");
    nix::unistd::mkfifo(&fifo, nix::sys::stat::Mode::S_IRWXU).unwrap();
    assert!(Rollout::new(fifo).update().unwrap_err().contains("not a regular file"));
    // Only root can give a file away, and to anybody else the system's own are another's.
    let file = file_of(&recorded("queued").concat());
    let is_given_away = nix::unistd::geteuid().is_root() && std::os::unix::fs::chown(&file, Some(1), None).is_ok();
    let anothers = if is_given_away { file.path() } else { "/etc/passwd".as_ref() };
    assert!(Rollout::new(anothers.into()).update().unwrap_err().contains("another user"));
}

fn fate(key: &str, content: &str, mark: u64) -> std::io::Result<Option<Fate>> {
    let (file, mut trace) = (file_of(content), Trace::new(key));
    trace.update(&[file.path().into()], mark).map(|()| trace.fate)
}

#[test]
fn a_message_gets_the_end_of_its_own_turn() {
    let (queued, endings) = (recorded("queued"), recorded("endings"));
    let after = |count: usize| fate("k1", &queued[..count].concat(), queued[0].len() as u64).unwrap();
    assert_eq!([after(2), after(3), after(6)], [None, Some(Fate::Taken), Some(Fate::Answered("heard a".into()))]);
    let end = |key, content: &str| match fate(key, content, 0).unwrap() {
        Some(Fate::Unanswered(end)) => end.state,
        other => panic!("{other:?}"),
    };
    assert_eq!([REFUSED, LIMITED].map(|key| end(key, &endings.concat())), [State::Idle, State::Limited]);
    // Codex was killed in the turn, and answered another prompt after a resume.
    assert_eq!(end("k1", &[&queued[..3], &endings[1..6]].concat().concat()), State::Idle);
}

#[test]
fn a_message_is_not_taken_for_absent_from_records_that_name_it() {
    let queued = recorded("queued").concat();
    assert!(fate("k1", &queued.replace("client_id", "sender_id"), 0).is_err());
    assert_eq!(fate("k2", &queued.replace("[[say a]]", r#"about \"k2\""#), 0).unwrap(), None);
    assert!(fate("k1", &queued, 1 << 30).unwrap().is_some());
}

#[test]
fn a_turn_from_the_queue_may_be_any_messages_until_it_names_one() {
    let is_taking = |count: usize| {
        let file = file_of(&recorded("queued")[..count].concat());
        let mut rollout = Rollout::new(file.path().into());
        rollout.update().unwrap();
        rollout.turn.unwrap().is_taking()
    };
    assert_eq!([2, 3].map(is_taking), [true, false]);
}

#[test]
fn a_later_search_for_rollouts_finds_new_ones_and_leaves_old_days_alone() {
    let sandbox = Sandbox::new();
    let (home, name) = (Home::new(sandbox.path("home")), |time| format!("rollout-{time}-thread.jsonl"));
    let first = sandbox.write(format!("home/sessions/2020/01/02/{}", name(1)), "");
    let known = home.rollouts("thread", None);
    let unsought = sandbox.write(format!("home/sessions/2020/01/03/{}", name(2)), "");
    let new = sandbox.write(home.days(SystemTime::now()).next().unwrap().join(name(3)), "");
    assert_eq!(home.rollouts("thread", Some(known.clone())), [first.clone(), new.clone()]);
    std::fs::remove_file(first).unwrap();
    assert_eq!(home.rollouts("thread", Some(known)), [unsought, new]);
}

/// A stand-in for the daemon, in which each thread's id is the port of its Codex. Gives the methods that it is called by.
fn serve(home: &Home, threads: Vec<String>) -> Arc<Mutex<Vec<String>>> {
    let (listener, calls) = (UnixListener::bind(home.daemon_socket()).unwrap(), Arc::<Mutex<Vec<_>>>::default());
    let noted = calls.clone();
    let answer = move |call: Value| {
        noted.lock().unwrap().push(text(&call["method"]).to_owned());
        let origin = format!("http://127.0.0.1:{}", text(&call["params"]["threadId"]));
        let data = match text(&call["method"]) {
            "thread/loaded/list" => json!(threads),
            _ => json!([{"name": "codex_tui", "httpOrigin": origin}]),
        };
        json!({"id": call["id"], "result": {"data": data}}).to_string()
    };
    tokio::spawn(async move {
        while let Ok((stream, _)) = listener.accept().await {
            let (mut socket, answer) = (tokio_tungstenite::accept_async(stream).await.unwrap(), answer.clone());
            tokio::spawn(async move {
                while let Some(Ok(call)) = socket.next().await {
                    socket.send(answer(parse(&call.into_data()).unwrap()).into()).await.unwrap();
                }
            });
        }
    });
    calls
}

#[tokio::test]
async fn the_codexes_of_one_daemon_share_one_survey_of_its_threads() {
    let (sandbox, ports) = (Sandbox::new(), Vec::from_iter(1..=20u16));
    let home = Home::new(sandbox.path("h"));
    sandbox.write(home.daemon_socket().with_extension("log"), "");
    ports.iter().for_each(|port| drop(sandbox.write(home.locks().join(format!("{port}.lock")), "")));
    let (calls, visits) = (serve(&home, ports.iter().map(u16::to_string).collect()), Default::default());
    for round in 1..=2 {
        let since = Instant::now();
        let look = async |port: &u16| {
            let mut server = Server::daemon(&home).await.unwrap().unwrap();
            let question = Question { ports: &[*port], visits: &visits, since };
            let (own, _) = daemon::threads(&mut server, &home, question).await.unwrap();
            assert_eq!(Vec::from_iter(own.into_iter().map(|thread| thread.id)), [port.to_string()]);
        };
        join_all(ports.iter().map(look)).await;
        let count = |method| calls.lock().unwrap().iter().filter(|call| *call == method).count();
        assert_eq!(["thread/loaded/list", "mcpServerStatus/list"].map(count), [round, ports.len()]);
    }
}

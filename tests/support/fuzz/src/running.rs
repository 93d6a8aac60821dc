//! What agents say of themselves while they run.

use std::fs::File;
use std::io::Write;
use std::path::Path;
use std::time::{Duration, SystemTime};

use futures_util::{SinkExt, StreamExt};
use handover_agents::fuzzing::{CodexRollout, codex_threads, opencode_activity, opencode_fate};
use handover_agents::live::{Activity, Address, Fate, Message, Reading, State};
use handover_agents::{Kind, StatusLine, census};
use handover_sys::Vars;
use handover_sys::process::{Process, ProcessId};
use serde_json::Value;
use tokio::net::UnixListener;
use tokio_tungstenite::tungstenite;

use crate::setting::{block_on, holds, home_with, records, text_under, write};

const IDLE: &[u8] = br#"{"sessionId": "session", "cwd": "/work", "status": "idle"}"#;
const TRANSCRIPT: &str = ".claude/projects/-work/session.jsonl";

/// Only a limit has a time of reset, which a calendar can show. An unknown state has its reason.
fn check(activity: &Activity) {
    let is_sound = |reset| activity.state == State::Limited && jiff::Timestamp::try_from(reset).is_ok();
    assert!(activity.resets_at.is_none_or(is_sound), "{activity:?}");
    assert!(activity.state != State::Unknown || activity.detail.is_some(), "{activity:?}");
}

fn check_fate(fate: Option<&Fate>) {
    if let Some(Fate::Unanswered(end)) = fate {
        check(end);
        assert!(end.state.is_between_turns(), "{end:?}");
    }
}

/// Has `file` grow to `input` in two steps, with `look` after each. Returns the second.
fn as_it_grows<T>(file: &Path, input: &[u8], mut look: impl FnMut() -> T) -> T {
    let (mut file, (start, rest)) = (File::create(file).unwrap(), input.split_at(input.len() / 2));
    let mut add = |piece| file.write_all(piece).map(|()| look()).unwrap();
    add(start);
    add(rest)
}

/// One look at a Claude Code, for which this process stands, once it has written `status`.
fn look_at_claude(home: &Path, vars: &Vars, status: &[u8]) -> Reading {
    let file = home.join(format!(".claude/sessions/{}.json", std::process::id()));
    write(&file, IDLE);
    let mut found = census::at_or_below(Process::of(std::process::id()).unwrap(), vars).unwrap();
    write(&file, status);
    // A bad one that is newer would be waited for.
    File::open(&file).unwrap().set_modified(SystemTime::now() - Duration::from_millis(500)).unwrap();
    block_on(found.live.look())
}

/// A session's id is safe in a path, and nothing but a record that says so makes Claude Code idle.
pub(crate) fn claude_status(input: &[u8]) {
    let (home, vars, _) = home_with(TRANSCRIPT, b"");
    let Reading { session, activity, .. } = look_at_claude(home.path(), &vars, input);
    check(&activity);
    assert!(session.is_none_or(|id| Path::new(&id).file_name() == Some(id.as_ref())));
    // It skips the keys that it does not know, however deep they go.
    if let Ok(status) = serde_json::from_str::<Value>(&handover_sys::text::decode(input).0) {
        assert!(activity.state != State::Idle || holds(&status, "idle") || holds(&status, "shell"));
    }
}

/// Who follows a message as the transcript grows learns what a first look does.
pub(crate) fn claude_tail(input: &[u8]) {
    let (home, vars, file) = home_with(TRANSCRIPT, input);
    check(&look_at_claude(home.path(), &vars, IDLE).activity);

    let all = Value::from(records(input));
    let [key, text] = ["msg_id", "content"].map(|name| text_under(&all, name).unwrap_or_default());
    let (process, home) = (ProcessId::new(std::process::id(), "0"), home.path().join(".claude"));
    let address = Address { agent: "claude-code".into(), process, session: "session".into(), home };
    let follow = || {
        let mut channel = census::channel(&address, &vars).unwrap();
        move || block_on(channel.fate(Message { key, text, mark: 0 })).ok()
    };
    let fate = as_it_grows(&file, input, follow());
    assert_eq!(fate, follow()());
    check_fate(fate.as_ref());
}

/// Who follows a rollout as it grows learns what a first look does, where both understand it.
pub(crate) fn codex_rollout(input: &[u8]) {
    let (_home, _, file) = home_with("rollout.jsonl", b"");
    let all = Value::from(records(input));
    let follow = || {
        let mut rollout = CodexRollout::new(&file, text_under(&all, "client_id").unwrap_or("key"));
        move || (rollout.activity(), rollout.fate())
    };
    let ((activity, fate), at_first_look) = (as_it_grows(&file, input, follow()), follow()());
    assert_eq!(fate, at_first_look.1);
    check_fate(fate.as_ref());
    if let Some((followed, first)) = activity.zip(at_first_look.0) {
        assert_eq!((followed.state, &followed.detail), (first.state, &first.detail));
        check(&followed);
        check(&first);
    }
}

/// A thread counts as a Codex's own only with its lock and its port, and a message as queued only with its key.
///
/// A stand-in for the daemon says each line of the input, whatever it is asked.
pub(crate) fn codex_daemon(input: &[u8]) {
    let (home, vars, _) = home_with("thread-writer-locks/thread.lock", b"");
    let folder = home.path().join("app-server-control");
    std::fs::create_dir(&folder).unwrap();
    let process = ProcessId::new(std::process::id(), "0");
    let address = Address { agent: "codex".into(), process, session: "thread".into(), home: home.path().into() };
    let ask = async {
        let threads = codex_threads(home.path(), 4711).await;
        (threads, census::channel(&address, &vars).unwrap().fate(Message { key: "key", text: "", mark: 0 }).await)
    };
    let (threads, fate) = block_on(async {
        let listener = UnixListener::bind(folder.join("app-server-control.sock")).unwrap();
        tokio::select! {
            answers = ask => answers,
            () = recite(&listener, input) => unreachable!(),
        }
    });
    let said = Value::from(records(String::from_utf8_lossy(input).as_bytes()));
    for (id, waits) in threads.into_iter().flatten() {
        assert!(home.path().join("thread-writer-locks").join(format!("{id}.lock")).is_file(), "{id}");
        assert!(waits != Some(true) || holds(&said, "waitingOnApproval") || holds(&said, "waitingOnUserInput"));
    }
    assert!(fate != Ok(Fate::Queued) || holds(&said, "key"));
}

async fn recite(listener: &UnixListener, input: &[u8]) {
    loop {
        let mut socket = tokio_tungstenite::accept_async(listener.accept().await.unwrap().0).await.unwrap();
        for line in String::from_utf8_lossy(input).split('\n').take(100) {
            let _ = socket.feed(tungstenite::Message::text(line)).await;
        }
        let _ = socket.close(None).await;
        while let Some(Ok(_)) = socket.next().await {}
    }
}

/// An open dialog is never missed, and a message that a session holds is never taken for absent.
pub(crate) fn opencode(input: &[u8]) {
    // Just after the recorded sessions, where the times in them still matter.
    const NOW: u64 = 1_798_632_691_000;
    let reply: Value = serde_json::from_slice(input).unwrap_or_default();
    if let Some(activity) = opencode_activity(&reply["done"], NOW) {
        check(&activity);
        assert!(reply["done"]["dialogs"][0].is_null() || activity.state == State::Waiting, "{activity:?}");
    }
    for session in [&reply["done"], &reply["done"]["session"]] {
        let parts = session["messages"].as_array().into_iter().flatten().map(|message| &message["parts"][0]);
        for key in parts.filter(|part| part["type"] == "text").filter_map(|it| it["metadata"]["handoverKey"].as_str()) {
            let fate = opencode_fate(session, key, NOW);
            assert_ne!(fate, Some(Fate::NoTrace));
            check_fate(fate.as_ref());
        }
    }
}

/// A window that has reset is not reported, by Claude Code's status line or by Codex's rollout.
pub(crate) fn usage(input: &[u8]) {
    let (now, (_home, _, file)) = (jiff::Timestamp::now().as_second(), home_with("rollout.jsonl", input));
    let line = StatusLine::parse(input);
    assert!(!line.text().contains(char::is_control));
    let recorded = Kind::all().filter_map(|agent| Some(agent.hooks()?.usage?(&file)));
    for usage in recorded.chain(line.limits().map(|limits| StatusLine::usage(line.context(), limits))) {
        assert!([usage.five_hour, usage.seven_day].iter().flatten().all(|window| window.resets_at > now));
    }
}

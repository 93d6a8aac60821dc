//! Recorded replies of the plugin, and bad ones, from a stand-in that listens in this process.

use std::time::{Duration, Instant};

use handover_display_testkit::{Sandbox, repository};
use handover_sys::process::Process;
use handover_sys::{ErrorKind, MAX_REPLY_BYTES, Vars};
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::UnixListener;

use super::Interfaces;
use super::running::Equipped;
use crate::live::{Activity, Address, Channel, Fate, Live, Message, Sight, Source, State};

fn recorded(name: &str) -> String {
    std::fs::read_to_string(repository().join(format!("fixtures/running/opencode/{name}.json"))).unwrap()
}

/// The recorded look, with one value replaced.
fn idle_with(pointer: &str, value: Value) -> String {
    let mut reply: Value = serde_json::from_str(&recorded("idle")).unwrap();
    let (parent, key) = pointer.rsplit_once('/').unwrap();
    reply["done"].pointer_mut(parent).unwrap()[key] = value;
    format!("{reply}\n")
}

fn this_process() -> Process {
    Process::of(std::process::id()).unwrap()
}

/// Listens under the id `pid`, and gives each connection one reply. After an empty one it hangs.
fn stand_in(pid: u32, replies: Vec<String>) -> TempDir {
    let folder = tempfile::tempdir_in("/tmp").unwrap();
    let listener = UnixListener::bind(folder.path().join(format!("{pid}.sock"))).unwrap();
    tokio::spawn(async move {
        let mut hanging = Vec::new();
        for reply in replies {
            let mut stream = BufReader::new(listener.accept().await.unwrap().0);
            stream.read_line(&mut String::new()).await.unwrap();
            let _ = stream.write_all(reply.as_bytes()).await;
            hanging.extend(reply.is_empty().then_some(stream));
        }
        std::future::pending::<()>().await;
    });
    folder
}

async fn activity(reply: String) -> Activity {
    let folder = stand_in(std::process::id(), vec![reply]);
    Equipped::new(&this_process(), folder.path().into()).look().await.activity
}

fn channel(process: &Process, folder: &TempDir) -> Box<dyn Channel> {
    let (process, home) = (process.id.clone(), folder.path().into());
    Interfaces.channel(&Address { agent: "opencode".into(), process, session: "ses_1".into(), home }, &Vars::default())
}

const fn message(key: &str) -> Message<'_> {
    Message { key, text: "hello", mark: 0 }
}

async fn fate(reply: String, key: &str) -> handover_sys::Result<Fate> {
    let folder = stand_in(std::process::id(), vec![reply]);
    channel(&this_process(), &folder).fate(message(key)).await
}

#[tokio::test]
async fn a_bad_reply_is_unknown_in_time_and_the_next_look_is_right_again() {
    let bad = [
        String::new(),
        recorded("idle")[..500].to_owned(),
        " ".repeat(MAX_REPLY_BYTES) + &recorded("idle"),
        "<html>\n".to_owned(),
        "{\"failed\": \"no such route\"}\n".to_owned(),
        "{\"done\": {\"dialogs\": [], \"isStarting\": false, \"hasMenu\": false}}\n".to_owned(),
        idle_with("/session/status", json!({"type": "dreaming"})),
        idle_with("/session/messages/1/info/role", json!("narrator")),
        idle_with("/dialogs", json!([{"riddle": "why"}])),
    ];
    for reply in bad {
        let (folder, started) = (stand_in(std::process::id(), vec![reply.clone()]), Instant::now());
        let mut agent = Equipped::new(&this_process(), folder.path().into());
        let reading = agent.look().await;
        assert_eq!((reading.activity.state, reading.sight), (State::Unknown, Sight::Whole), "{reply:.200}");
        assert!(reading.activity.detail.is_some() && agent.address().is_err());
        // With room for a loaded machine.
        assert!(started.elapsed() < Duration::from_secs(3));
        if !reply.is_empty() {
            assert!(fate(reply, "any").await.is_err());
        }
    }
    let folder = stand_in(std::process::id(), vec![String::new(), recorded("idle")]);
    let mut agent = Equipped::new(&this_process(), folder.path().into());
    assert_eq!([agent.look().await.activity.state, agent.look().await.activity.state], [State::Unknown, State::Idle]);
    assert!(agent.address().unwrap().session.starts_with("ses_"));
}

#[tokio::test]
async fn a_socket_of_another_process_is_not_believed_and_gets_no_message() {
    let mut child = Sandbox::new().command("/bin/sleep").arg("600").spawn().unwrap();
    let process = Process::of(child.id()).unwrap();
    let folder = stand_in(child.id(), vec![recorded("idle"), "{\"done\": \"sent\"}\n".into()]);
    let reading = Equipped::new(&process, folder.path().into()).look().await;
    let sent = channel(&process, &folder).send(message("any")).await;
    child.kill().and_then(|()| child.wait()).unwrap();
    assert_eq!((reading.session, reading.sight), (None, Sight::Silent));
    assert_eq!(sent.map_err(|error| (error.kind(), error.may_have_arrived())), Err((ErrorKind::Gone, false)));
}

#[tokio::test]
async fn only_a_send_that_got_no_clear_answer_may_have_arrived() {
    for (reply, may_have_arrived) in [("{\"done\": \"not_shown\"}\n", false), ("{\"done\": \"se", true)] {
        let folder = stand_in(std::process::id(), vec![reply.into()]);
        let error = channel(&this_process(), &folder).send(message("any")).await.unwrap_err();
        assert_eq!(error.may_have_arrived(), may_have_arrived, "{reply}");
    }
}

#[tokio::test]
async fn a_limit_needs_words_that_no_throttling_has() {
    for (words, body, state) in [
        ("You exceeded your current quota", r#"{"code": "insufficient_quota"}"#, State::Limited),
        ("You exceeded your current quota", r#"{"quotaId": "RequestsPerMinute"}"#, State::Failed),
        ("Too Many Requests", r#"{"type": "FreeUsageLimitError"}"#, State::Limited),
        ("Too Many Requests", "", State::Failed),
    ] {
        let error = json!({"name": "APIError", "data": {"statusCode": 429, "message": words, "responseBody": body}});
        let found = activity(idle_with("/session/messages/1/info/error", error)).await;
        assert_eq!((found.state, found.detail.as_deref()), (state, Some(words)), "{body}");
    }
}

#[tokio::test]
async fn a_reply_belongs_only_to_the_messages_of_its_own_turn() {
    let refused = fate(recorded("parked"), "refused").await;
    assert!(matches!(refused, Ok(Fate::Unanswered(Activity { state: State::Idle, .. }))), "{refused:?}");
    assert!(matches!(fate(recorded("answered"), "refused").await, Ok(Fate::Unanswered(_))));
    assert!(matches!(fate(recorded("parked"), "parked").await, Ok(Fate::Parked(_))));
    assert_eq!(fate(recorded("parked"), "later").await, Ok(Fate::NoTrace));
    for key in ["parked", "later"] {
        assert_eq!(fate(recorded("answered"), key).await, Ok(Fate::Answered("heard three".into())));
    }
}

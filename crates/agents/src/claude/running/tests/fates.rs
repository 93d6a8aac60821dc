//! The fate that each record gives a message.

use handover_display_testkit::skip;
use handover_sys::{ErrorKind, Result};
use serde_json::json;
use tokio::net::UnixListener;

use super::super::inbox::Inbox;
use super::{Home, SESSION, recorded, this_process};
use crate::live::{Address, Channel, Fate, Message};

const TWO: Message<'_> = Message { key: "8569956c-3f9f-48c0-9ba7-ba67d8e0f010", text: "[[say two]]", mark: 0 };

fn inbox(home: &Home) -> Inbox {
    Inbox::new(Address { agent: String::new(), process: this_process(), session: SESSION.into(), home: home.path() })
}

async fn fate(home: &Home, lines: &[String], message: Message<'_>) -> Result<Fate> {
    home.set_transcript(lines);
    inbox(home).fate(message).await
}

/// The fate after each line of a fixture, as one channel sees it while Claude Code is busy.
async fn course(name: &str, message: Message<'_>) -> Vec<String> {
    let (home, lines, mut fates) = (Home::new(), recorded(name), Vec::new());
    home.set_status(json!({"status": "waiting"}));
    let mut inbox = inbox(&home);
    for count in 1..=lines.len() {
        // The next line is half written.
        let half = lines.get(count).map(|line| line[..20].to_owned());
        home.set_transcript(&[&lines[..count], half.as_slice()].concat());
        fates.push(match inbox.fate(message).await.unwrap() {
            Fate::Answered(reply) => reply,
            Fate::Unanswered(end) => end.state.to_string(),
            Fate::Held(_) => "Held".into(),
            other => format!("{other:?}"),
        });
    }
    fates.dedup();
    fates
}

#[tokio::test]
async fn a_message_has_the_end_of_its_own_turn() {
    let sent = |key, text| Message { key, text, mark: 0 };
    // The interrupt between its two records is of the turn before.
    assert_eq!(course("shared.jsonl", TWO).await, ["NoTrace", "Queued", "Taken", "heard three"]);
    let held = sent("854edf9c-5878-4aa4-9c43-47a3f377916b", "[[say h1]]");
    assert_eq!(course("held.jsonl", held).await, ["Held", "Queued", "Taken", "heard h1"]);
    assert_eq!(course("held.jsonl", TWO).await, ["NoTrace"]);
    assert_eq!(course("plugin.jsonl", sent("any", "[[say a]]\t ")).await, ["Queued", "Taken", "heard a"]);
    let continued = sent("76cd138d-25aa-4ad3-854e-e62f4026a4c6", "[[say first]]");
    assert_eq!(course("hooks.jsonl", continued).await, ["NoTrace", "Queued", "Taken", "heard again"]);
    let limited = sent("d8e06cc3-0ecf-4b85-80c0-4aa9d58ec086", "[[limit]]");
    assert_eq!(course("limit.jsonl", limited).await, ["Queued", "Taken", "limited"]);
}

#[tokio::test]
async fn the_same_text_from_before_the_mark_is_another_message() {
    let (home, lines) = (Home::new(), recorded("shared.jsonl"));
    let again = Message { key: "another", mark: lines[..3].concat().len() as u64, ..TWO };
    assert_eq!(fate(&home, &lines, again).await, Ok(Fate::NoTrace));
}

#[tokio::test]
async fn a_message_that_is_dropped_has_claude_codes_reason() {
    let Ok(Fate::Dropped(error)) = fate(&Home::new(), &recorded("dropped.jsonl"), TWO).await else { panic!() };
    assert!(error.message().ends_with(": identical to the previous message from this sender"), "{error}");
}

#[tokio::test]
async fn what_leaves_no_record_is_known_once_claude_code_has_come_to_rest() {
    let home = Home::new();
    let cause =
        |fate| if let Ok(Fate::Dropped(error)) = fate { error.message().to_owned() } else { format!("{fate:?}") };
    let blocked = fate(&home, &recorded("hooks.jsonl")[..3], Message { text: "blockme", ..TWO }).await;
    assert!(cause(blocked).contains("did not give it to the model"));
    let denied = fate(&home, &recorded("held.jsonl")[..1], Message { text: "[[say h1]]", ..TWO }).await;
    assert!(cause(denied).contains("denied"));
    let lines = recorded("shared.jsonl");
    assert_eq!(fate(&home, &lines[..11], TWO).await, Ok(Fate::Answered("heard three".into())));
    assert!(matches!(fate(&home, &lines[..10], TWO).await, Ok(Fate::Unanswered(_))));
}

#[tokio::test]
async fn records_that_cannot_be_relied_on_never_say_that_there_is_no_trace() {
    let (home, lines) = (Home::new(), recorded("limit.jsonl"));
    assert!(inbox(&home).fate(TWO).await.unwrap_err().message().contains("keeps no transcript"));
    home.set_status(json!({"status": "waiting"}));
    assert_eq!(inbox(&home).fate(TWO).await.unwrap_err().kind(), ErrorKind::Timeout);
    let beyond = Message { mark: 1 << 30, ..TWO };
    assert!(inbox(&home).fate(beyond).await.unwrap_err().message().contains("gone"));
    assert!(fate(&home, &lines, beyond).await.unwrap_err().message().contains("shorter"));
    assert!(fate(&home, &["<row/>\n".into()], TWO).await.unwrap_err().message().contains("not JSON"));
}

#[tokio::test]
async fn nothing_is_sent_to_another_session_or_to_a_socket_that_is_not_the_users() {
    let home = Home::new();
    let refusal = async || inbox(&home).open().await.unwrap_err().with_remedy();
    assert!(refusal().await.contains("--resume"));
    let _listener = UnixListener::bind(home.0.path("sockets/inbox")).unwrap();
    inbox(&home).open().await.unwrap();
    home.set_status(json!({"sessionId": "after-clear"}));
    assert!(refusal().await.contains("/clear") && inbox(&home).why_no_trace().message().contains("/clear"));
    home.set_status(json!({"messagingSocketPath": null}));
    assert!(refusal().await.contains("has no inbox"));
    home.set_status(json!({}));
    if std::os::unix::fs::chown(home.0.path("sockets/inbox"), Some(54_321), None).is_err() {
        return skip("only root can give a file away");
    }
    assert!(refusal().await.contains("another user"));
}

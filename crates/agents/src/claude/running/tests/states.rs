//! The state that each record gives.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use handover_display_testkit::skip;
use handover_sys::ErrorKind;
use handover_sys::process::Process;
use serde_json::json;

use super::super::Records;
use super::super::follower::Follower;
use super::{Home, SESSION, ago, milliseconds, recorded, this_process};
use crate::live::{Activity, Live, Source, State};

fn follower(home: &Home) -> Follower {
    Follower::new(this_process(), home.path())
}

async fn activity(home: &Home) -> Activity {
    follower(home).look().await.activity
}

async fn assert_unknown(home: &Home, why: &str) {
    let Activity { state, detail, .. } = activity(home).await;
    assert!(state == State::Unknown && detail.as_ref().unwrap().contains(why), "{state}: {detail:?}");
}

fn limit_until(seconds: u128) -> Vec<String> {
    recorded("limit.jsonl").iter().map(|line| line.replace("1798692958", &seconds.to_string())).collect()
}

#[tokio::test]
async fn a_limit_stands_until_it_resets_or_the_session_is_resumed() {
    let (home, reset) = (Home::new(), milliseconds(SystemTime::now()) / 1000 + 3600);
    home.set_transcript(&limit_until(reset));
    let limited = activity(&home).await;
    let resets_at = UNIX_EPOCH + Duration::from_secs(reset.try_into().unwrap());
    assert_eq!((limited.state, limited.resets_at), (State::Limited, Some(resets_at)));
    home.set_status(json!({"status": "waiting", "waitingFor": "dialog open"}));
    assert_eq!(activity(&home).await, limited);

    home.set_status(json!({"startedAt": milliseconds(ago(90))}));
    assert_eq!(activity(&home).await.state, State::Idle);
    home.set_status(json!({}));
    home.set_transcript(&limit_until(reset - 3700));
    assert_eq!(activity(&home).await.state, State::Idle);
    home.set_transcript(&limit_until(u64::MAX.into()));
    assert_eq!(activity(&home).await.resets_at, None);
}

#[tokio::test]
async fn an_idle_status_waits_a_moment_for_the_record_of_how_the_turn_ended() {
    let (home, lines) = (Home::new(), recorded("throttled.jsonl"));
    home.set_transcript(&lines[..3]);
    assert_eq!(activity(&home).await.state, State::Idle);
    // A little ahead, so that a slow machine still looks within that moment.
    home.set_status(json!({"statusUpdatedAt": milliseconds(SystemTime::now()) + 900}));
    let mut follower = follower(&home);
    assert_eq!(follower.look().await.activity.state, State::Working);
    home.set_transcript(&lines);
    assert_eq!(follower.look().await.activity.state, State::Failed);
}

#[tokio::test]
async fn an_approval_is_of_the_first_call_that_has_no_result() {
    let (home, lines) = (Home::new(), recorded("shared.jsonl"));
    let call = |id: &str| lines[1].replace("toolu_3", id).replace("touch x1", &format!("touch {id}"));
    home.set_status(json!({"status": "waiting", "waitingFor": "permission prompt"}));
    home.set_transcript(&[lines[0].clone(), lines[1].clone(), call("second"), call("third"), lines[6].clone()]);
    assert_eq!(activity(&home).await.detail.unwrap(), "Bash: touch second");
}

#[tokio::test]
async fn the_transcript_of_a_session_that_was_resumed_elsewhere_is_found() {
    let home = Home::new();
    home.write(&home.path().join(format!("projects/-other/{SESSION}.jsonl")), recorded("throttled.jsonl").concat());
    assert_eq!(activity(&home).await.state, State::Failed);
}

#[tokio::test]
async fn a_bad_status_file_gives_unknown_and_no_address() {
    let home = Home::new();
    let whole = recorded("status.json").concat();
    for content in [&whole[..whole.len() / 2], "", "[]", "{}", &format!("{}{whole}", " ".repeat(2 << 20))] {
        home.write(&home.status_path(), content);
        assert_unknown(&home, "status file cannot be read").await;
    }
    for fields in [json!({"sessionId": "../../x"}), json!({"status": {"busy": true}}), json!({"startedAt": -1})] {
        home.set_status(fields);
        let mut follower = follower(&home);
        assert_eq!(follower.look().await.activity.state, State::Unknown);
        assert_eq!(follower.address().unwrap_err().kind(), ErrorKind::Unavailable);
    }
    home.set_status(json!({"status": "dreaming"}));
    assert_unknown(&home, "dreaming").await;
    std::fs::remove_file(home.status_path()).unwrap();
    home.0.run("mkfifo", [home.status_path()]);
    assert_unknown(&home, "not a regular file").await;
}

#[tokio::test]
async fn a_bad_transcript_gives_unknown_where_the_state_rests_on_it() {
    let (home, lines) = (Home::new(), recorded("throttled.jsonl"));
    let cut = lines[3][..200].to_owned();
    let filler = format!("{}\n", json!({"type": "progress", "data": "x ".repeat(50_000)})).repeat(90);
    for (last, why) in [(cut.clone(), "cut off"), (cut + "\n", "form"), ("[1]\n".into(), "form"), (filler, "form")] {
        home.set_transcript(&[lines[2].clone(), last]);
        assert_unknown(&home, why).await;
    }
    home.set_status(json!({"status": "busy"}));
    assert_eq!(activity(&home).await.state, State::Working);
}

#[tokio::test]
async fn another_users_record_gives_unknown() {
    for path in [Home::status_path, Home::transcript_path] {
        let home = Home::new();
        home.set_transcript(&recorded("shared.jsonl"));
        if std::os::unix::fs::chown(path(&home), Some(54_321), None).is_err() {
            return skip("only root can give a file away");
        }
        assert_unknown(&home, "another user").await;
    }
}

#[test]
fn a_status_file_of_an_earlier_process_or_of_a_run_without_a_terminal_names_no_agent() {
    let (home, process) = (Home::new(), Process::of(std::process::id()).unwrap());
    let is_followed = || Records.follow(&process, &home.0.vars()).is_some();
    assert!(Records.recorded(&home.0.vars()) == [process.pid()] && is_followed());
    for fields in [json!({"procStart": "1"}), json!({"pid": 1}), json!({"entrypoint": "sdk-cli"})] {
        home.set_status(fields);
        assert!(!is_followed());
    }
    // Without a start time, the file's own time tells.
    home.set_status(json!({"procStart": null}));
    let file = std::fs::File::options().write(true).open(home.status_path()).unwrap();
    for (written, is_current) in [(ago(86_400), false), (ago(0), true)] {
        file.set_modified(written).unwrap();
        assert_eq!(is_followed(), is_current);
    }
}

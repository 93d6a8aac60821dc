use std::time::{Duration, SystemTime};

use handover_agents::launch::Target;
use handover_agents::sessions::Progress;

use super::decision::Decision::{Close, Continue, HandOver, Leave, Nothing, Notify, TellToGoOn, Wait};
use super::decision::{Claim, Decision, Facts, Standing, Substitute, decide};
use crate::state::limits::waking_delay;
use crate::state::{Attempt, Case, Limit};

fn at(seconds: u64) -> SystemTime {
    SystemTime::UNIX_EPOCH + Duration::from_secs(seconds)
}

fn limit(met_at: u64, resets_at: Option<u64>, (requests, answers): (u64, u64)) -> Limit {
    let (met_at, resets_at, progress) = (at(met_at), resets_at.map(at), Progress { requests, answers });
    Limit { agent: "claude".into(), session: "s".into(), process: None, met_at, resets_at, progress }
}

/// A Claude that met its limit at 100, which resets at 1000.
fn case() -> Case {
    Case::new(limit(100, Some(1000), (1, 1)), "claude-s".into(), "/project".into())
}

fn facts(case: &Case) -> Facts<'_> {
    let (standing, claim) = (Standing::Limited, Claim::Nobody);
    Facts { case, standing, claim, waking_delay: waking_delay("codex"), limited: Vec::new(), now: at(101) }
}

/// A target's profile stands for its kind.
fn decided(list: &str, facts: &Facts<'_>) -> Decision {
    let read = |word| match Target::parse(word).unwrap() {
        _ if word == "wait" => Substitute::Wait,
        target => Substitute::Agent { kind: target.profile().to_owned(), target },
    };
    decide(&list.split(',').map(read).collect::<Vec<_>>(), facts)
}

fn to(target: &str) -> Decision {
    HandOver(Target::parse(target).unwrap())
}

#[test]
fn the_first_free_target_of_another_kind_gets_the_work() {
    let mut case = case();
    assert_eq!(decided("claude,other=claude,codex,opencode", &facts(&case)), to("codex"));
    let codex_limited = Facts { limited: vec![("codex".into(), at(500))], ..facts(&case) };
    assert_eq!(decided("codex,opencode", &codex_limited), to("opencode"));
    assert_eq!(decided("codex,claude", &codex_limited), Notify);
    assert_eq!(decided("codex,claude", &Facts { now: at(501), ..codex_limited.clone() }), Notify);
    assert_eq!(decided("codex,claude", &Facts { now: at(505), ..codex_limited }), to("codex"));
    case.failed.push("codex".into());
    assert_eq!(decided("codex,second=codex", &facts(&case)), to("second=codex"));
    assert_eq!(decided("codex", &facts(&case)), Notify);
}

#[test]
fn waiting_holds_its_place_in_the_list_and_needs_a_reset_time() {
    let mut case = case();
    assert_eq!(decided("wait,codex", &facts(&case)), Wait(at(1005)));
    assert_eq!(decided("wait,codex", &Facts { now: at(1005), ..facts(&case) }), TellToGoOn);
    let codex_limited = Facts { limited: vec![("codex".into(), at(500))], ..facts(&case) };
    assert_eq!(decided("codex,wait", &codex_limited), Wait(at(1005)));
    assert_eq!(decided("codex,wait", &Facts { now: at(600), ..codex_limited }), to("codex"));
    case.limit.resets_at = None;
    assert_eq!(decided("wait,codex", &facts(&case)), to("codex"));
    assert_eq!(decided("wait", &facts(&case)), Notify);
}

#[test]
fn an_agent_that_goes_on_by_itself_is_told_only_if_it_has_not() {
    let case = case();
    let after = |now, standing| Facts { now: at(now), standing, waking_delay: waking_delay("claude"), ..facts(&case) };
    assert_eq!(decided("codex,wait", &after(1060, Standing::Stopped)), Wait(at(1120)));
    assert_eq!(decided("codex,wait", &after(1120, Standing::Stopped)), TellToGoOn);
    assert_eq!(decided("wait", &after(1120, Standing::Unseen)), Nothing);
    assert_eq!(decided("wait", &after(1120, Standing::WentOn)), Close);
    assert_eq!(decided("codex", &after(1120, Standing::Stopped)), Nothing);
}

#[test]
fn work_that_is_somebody_elses_is_neither_moved_nor_woken() {
    let case = case();
    let claimed = |claim| Facts { claim, now: at(2000), ..facts(&case) };
    assert_eq!(decided("codex,wait", &claimed(Claim::Moved)), Nothing);
    assert_eq!(decided("codex,wait", &claimed(Claim::Review)), Leave(Claim::Review));
    assert_eq!(decided("codex,wait", &claimed(Claim::Starter)), Leave(Claim::Starter));
    assert_eq!(decided("codex", &claimed(Claim::Role)), Leave(Claim::Role));
    assert_eq!(decided("codex,wait", &claimed(Claim::Role)), TellToGoOn);
}

#[test]
fn a_handover_that_was_begun_goes_on_whatever_has_changed_and_none_follows_it() {
    let (mut begun, mut over) = (case(), case());
    begun.attempt = Some(Attempt { target: "codex".into(), run_id: "run".into(), is_given_up: false });
    over.is_over = true;
    for standing in [Standing::Limited, Standing::Stopped, Standing::WentOn, Standing::Unseen] {
        for claim in [Claim::Nobody, Claim::Moved, Claim::Review] {
            assert_eq!(decided("opencode", &Facts { standing, claim, ..facts(&begun) }), Continue);
            assert_eq!(decided("opencode,wait", &Facts { standing, claim, now: at(2000), ..facts(&over) }), Nothing);
        }
    }
}

#[test]
fn a_limit_is_known_by_its_reset_or_else_by_the_models_silence() {
    let first = limit(100, Some(1000), (1, 1));
    assert!(first.is_still(&limit(200, Some(1000), (2, 1))));
    assert!(first.is_still(&limit(200, Some(1002), (2, 1))));
    assert!(!first.is_still(&limit(1010, Some(1100), (1, 1))));
    let endless = limit(100, None, (1, 1));
    assert!(endless.is_still(&limit(90_000, None, (5, 1))));
    assert!(!endless.is_still(&limit(200, None, (2, 2))));
    assert!(endless.is_still(&limit(200, Some(1000), (1, 1))));
    assert!(!endless.is_still(&limit(200, Some(1000), (2, 1))));
}

#[test]
fn work_that_has_moved_does_not_move_again_when_a_second_limit_follows_the_first() {
    let first = limit(100, Some(1000), (1, 1));
    assert!(first.has_the_work_of(&limit(1060, Some(90_000), (1, 1))));
    assert!(!first.has_the_work_of(&limit(1060, Some(90_000), (2, 1))));
}

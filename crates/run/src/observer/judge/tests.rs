use Life::{Ended, Running, Unknown};
use proptest::prelude::*;
use proptest::sample::select;

use super::*;

const ALIVE: TabFact = TabFact::Is(Health::Running);
const GONE: TabFact = TabFact::Is(Health::Gone);

fn facts(origin: Origin, program: Option<Life>, agent: Option<Life>, tab: TabFact) -> Facts {
    let (screen, recorded, post, awaits_paste, stands_still) = (None, None, Post::Clear, false, false);
    Facts { origin, has_answered: true, program, agent, tab, screen, recorded, post, awaits_paste, stands_still }
}

#[test]
fn presence_follows_the_best_evidence() {
    use Origin::{Lost, Pasted, Started, Unrecorded};
    let (held, away) = (TabFact::Is(Health::Exited { code: Some(0) }), TabFact::Unreachable);
    // Whether the source may close, and whether the target may be launched or pruned.
    let (closes, is_vacant, neither) = ((true, false), (false, true), (false, false));
    for (what, facts, presence, allows) in [
        ("at work", facts(Started, Some(Running), Some(Running), ALIVE), Presence::Running, closes),
        ("in a sandbox of its own", facts(Started, Some(Running), None, ALIVE), Presence::Running, closes),
        ("its shell outlives it", facts(Started, Some(Running), Some(Ended), ALIVE), Presence::Ended, is_vacant),
        ("exited", facts(Started, Some(Ended), None, held), Presence::Ended, is_vacant),
        ("its terminal outlives its tab", facts(Started, Some(Running), None, GONE), Presence::Running, neither),
        ("its host hangs", facts(Started, Some(Running), None, away), Presence::Running, neither),
        ("it ignored the hang-up", facts(Started, Some(Ended), Some(Running), GONE), Presence::Running, neither),
        ("it died with its host", facts(Started, Some(Ended), None, away), Presence::Ended, is_vacant),
        ("we are in a sandbox", facts(Started, Some(Unknown), Some(Unknown), ALIVE), Presence::Unknown, neither),
        ("nothing can be asked", facts(Started, Some(Unknown), None, away), Presence::Unknown, neither),
        ("a held tab with no record", facts(Started, None, None, ALIVE), Presence::Unknown, neither),
        ("closed and forgotten", facts(Started, None, None, GONE), Presence::Ended, is_vacant),
        ("no record", facts(Lost, None, None, TabFact::NotAsked), Presence::Unknown, neither),
        ("no record, and a claim", facts(Lost, None, Some(Running), TabFact::NotAsked), Presence::Unknown, neither),
        ("pasted into", facts(Pasted, None, Some(Running), ALIVE), Presence::Running, closes),
        ("back at its shell", facts(Pasted, None, Some(Ended), ALIVE), Presence::Ended, is_vacant),
        ("on a host with no terminals", facts(Pasted, None, None, ALIVE), Presence::Unseen, closes),
        ("the same, out of reach", facts(Pasted, None, None, away), Presence::Unknown, neither),
        ("a script answered", facts(Unrecorded, None, None, TabFact::NotAsked), Presence::Unseen, closes),
        ("by hand, and quit", facts(Unrecorded, None, Some(Ended), TabFact::NotAsked), Presence::Ended, is_vacant),
        (
            "nobody yet",
            Facts { has_answered: false, ..facts(Unrecorded, None, None, TabFact::NotAsked) },
            Presence::NotLaunched,
            is_vacant,
        ),
    ] {
        let standing = judge(&facts);
        assert_eq!(standing.presence, presence, "{what}");
        assert_eq!((standing.lets_the_source_close(), standing.is_vacant()), allows, "{what}");
    }
}

#[test]
fn a_screen_says_only_why_a_live_receiver_waits() {
    let live = Facts { has_answered: false, ..facts(Origin::Started, Some(Running), None, ALIVE) };
    let showing = |screen| Facts { screen: Some(screen), ..live };
    for (facts, waiting) in [
        (Facts { tab: TabFact::Is(Health::Starting), ..live }, Some(Waiting::StartUpFile)),
        (showing(ScreenState::Dialog), Some(Waiting::Dialog)),
        (showing(ScreenState::Idle), Some(Waiting::Idle)),
        (showing(ScreenState::Draft), Some(Waiting::Draft)),
        (showing(ScreenState::Busy), None),
        (showing(ScreenState::Unknown), None),
        (Facts { awaits_paste: true, ..showing(ScreenState::Unknown) }, Some(Waiting::NeverIdle)),
        (Facts { stands_still: true, ..showing(ScreenState::Unknown) }, Some(Waiting::Unsubmitted)),
        (Facts { has_answered: true, ..showing(ScreenState::Idle) }, None),
        (Facts { has_answered: true, ..showing(ScreenState::Dialog) }, Some(Waiting::Dialog)),
        (Facts { agent: Some(Ended), ..showing(ScreenState::Idle) }, None),
    ] {
        assert_eq!(judge(&facts).waiting, waiting, "{facts:?}");
    }
}

#[test]
fn an_agents_records_outrank_its_screen() {
    use {super::Waiting as Why, ScreenState as Screen, State::*};
    let live = Facts { has_answered: false, ..facts(Origin::Started, Some(Running), None, ALIVE) };
    for (recorded, screen, post, waiting, activity) in [
        (Some(Limited), Some(Screen::Idle), Post::Clear, Some(Why::Limit), Some(Limited)),
        (Some(Limited), Some(Screen::Dialog), Post::Clear, Some(Why::Limit), Some(Limited)),
        (Some(Limited), Some(Screen::Idle), Post::Queued, None, Some(Limited)),
        (Some(Failed), Some(Screen::Idle), Post::Clear, Some(Why::Error), Some(Failed)),
        (Some(Working), Some(Screen::Idle), Post::Clear, None, Some(Working)),
        (Some(Waiting), None, Post::Queued, Some(Why::Dialog), Some(Waiting)),
        (Some(Waiting), Some(Screen::Dialog), Post::Stuck, Some(Why::Message), Some(Waiting)),
        (Some(Idle), None, Post::Clear, Some(Why::Idle), Some(Idle)),
        (Some(Idle), Some(Screen::Draft), Post::Queued, None, Some(Idle)),
        (Some(Starting), Some(Screen::Dialog), Post::Clear, Some(Why::Dialog), Some(Waiting)),
        (Some(Starting), Some(Screen::Unknown), Post::Clear, None, Some(Starting)),
        (None, Some(Screen::Busy), Post::Clear, None, Some(Working)),
        (None, Some(Screen::Unknown), Post::Clear, None, None),
    ] {
        let standing = judge(&Facts { recorded, screen, post, ..live });
        assert_eq!((standing.waiting, standing.activity), (waiting, activity), "{recorded:?} {screen:?} {post:?}");
    }
    let after_a_reset = Facts { has_answered: true, recorded: Some(Idle), screen: Some(Screen::Dialog), ..live };
    assert_eq!(judge(&after_a_reset).waiting, None);
    assert_eq!(judge(&Facts { agent: Some(Ended), recorded: Some(Limited), ..live }).activity, Some(Exited));
}

fn any_screen() -> impl Strategy<Value = Option<ScreenState>> {
    use ScreenState::{Busy, Dialog, Draft, Idle, Unknown};
    prop::option::of(select(&[Busy, Dialog, Draft, Idle, Unknown][..]))
}

fn any_facts() -> impl Strategy<Value = Facts> {
    let life = || prop::option::of(select(&[Running, Ended, Unknown][..]));
    let origin = select(&[Origin::Unrecorded, Origin::Lost, Origin::Started, Origin::Pasted][..]);
    let (starting, held) = (TabFact::Is(Health::Starting), TabFact::Is(Health::Exited { code: None }));
    let tab = select(vec![TabFact::NotAsked, TabFact::Unreachable, ALIVE, GONE, starting, held]);
    let recorded = prop::option::of(select(&State::ALL[..]));
    let post = select(&[Post::Clear, Post::Untold, Post::Queued, Post::Stuck, Post::Suspended, Post::Taken][..]);
    (origin, life(), life(), tab, any_screen(), recorded, post, any::<[bool; 3]>()).prop_map(
        |(origin, program, agent, tab, screen, recorded, post, [has_answered, awaits_paste, stands_still])| {
            // Only what we started has a program.
            let program = program.filter(|_| origin == Origin::Started);
            Facts { origin, has_answered, program, agent, tab, screen, recorded, post, awaits_paste, stands_still }
        },
    )
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(20_000))]

    #[test]
    fn every_action_has_its_positive_evidence(facts in any_facts(), other_screen in any_screen()) {
        let standing = judge(&facts);
        let saw = |life| facts.program == Some(life) || facts.agent == Some(life);
        let tab_has_ended = matches!(facts.tab, TabFact::Is(health) if health.has_ended());
        let is_by_hand = matches!(facts.origin, Origin::Unrecorded | Origin::Pasted);
        if standing.lets_the_source_close() {
            prop_assert!(saw(Running) || is_by_hand && facts.has_answered && facts.agent.is_none());
            prop_assert!(facts.agent != Some(Ended) && !tab_has_ended && facts.tab != TabFact::Unreachable);
        }
        if standing.is_vacant() {
            prop_assert!(saw(Ended) || tab_has_ended || facts.origin == Origin::Unrecorded && !facts.has_answered);
            prop_assert!(facts.agent != Some(Running) && (facts.program != Some(Running) || facts.agent == Some(Ended)));
        }
        if facts.origin == Origin::Lost {
            prop_assert_eq!(standing.presence, Presence::Unknown);
        }
        if standing.takes_a_paste || standing.is_at_rest {
            prop_assert!(!matches!(facts.post, Post::Queued | Post::Untold | Post::Suspended) && !standing.is_vacant());
            prop_assert!(!matches!(facts.recorded, Some(State::Working | State::Waiting)));
        }
        prop_assert!(!standing.takes_a_paste || facts.screen == Some(ScreenState::Idle));
        prop_assert_eq!(judge(&Facts { screen: other_screen, recorded: None, ..facts }).presence, standing.presence);
    }
}

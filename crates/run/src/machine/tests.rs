//! The machine in a world of which any order of things may happen.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use proptest::prelude::*;

use super::*;
use crate::verdicts::Ending;
use crate::verdicts::Verdict::{self, Approve, Block, RequestChanges};

const NAMES: [&str; 4] = ["writer", "second-writer", "reviewer", "verifier"];
const PATIENCE: Duration = Duration::from_secs(30);

#[derive(Debug, Clone)]
enum Happening {
    /// The coordinator takes one step.
    Step,
    /// It is killed and started again, having sent the message that it was at, or not.
    Kill {
        has_sent: bool,
    },
    /// A target runs `done`, with this verdict if it gives one.
    Done(usize, Verdict),
    Becomes(usize, Condition),
    Edit(u8),
    Pass(u64),
    /// The calling executor runs `review`.
    Call,
}

/// What has really happened, kept apart from what the machine makes of it.
struct World {
    cast: Cast,
    stored: Vec<Event>,
    rounds: Rounds,
    tree: u8,
    now: u64,
    conditions: BTreeMap<String, (Condition, u64)>,
    /// The `done` markers, by round and target.
    markers: BTreeMap<(u32, String), Option<Verdict>>,
    /// What the agents were given, by id. The roster sends an id once.
    given: BTreeMap<usize, (u32, String, Letter, u64)>,
    /// The tree at the start and at the end of each round's review.
    trees: BTreeMap<u32, Vec<u8>>,
}

impl World {
    fn new(cast: Cast) -> Self {
        let (rounds, stored) = (Rounds::after(cast.clone(), []), Vec::new());
        let (conditions, markers, given, trees) = Default::default();
        Self { cast, stored, rounds, tree: 0, now: 0, conditions, markers, given, trees }
    }

    fn next(&self) -> Step {
        let of_round = self.markers.iter().filter(|((round, _), _)| *round == self.rounds.latest.number);
        let seen = |(condition, since)| Seen { condition, lasted: Duration::from_secs(self.now - since) };
        self.rounds.next(&Facts {
            done: of_round.map(|((_, target), verdict)| (target.clone(), *verdict)).collect(),
            seen: self.conditions.iter().map(|(name, it)| (name.clone(), seen(*it))).collect(),
            now: self.now,
            patience: PATIENCE,
        })
    }

    fn record(&mut self, event: Event) {
        let judged = self.rounds.latest.number;
        self.rounds.apply(&event);
        match event {
            Event::Submitted { .. } => self.trees.entry(self.rounds.latest.number).or_default().push(self.tree),
            Event::Judged { .. } => self.trees.entry(judged).or_default().push(self.tree),
            _ => {}
        }
        self.stored.push(event);
    }

    fn submit(&mut self) {
        self.record(Event::Submitted { tree: self.tree.to_string(), note: None });
    }

    fn send(&mut self, target: &str, post: Post) {
        let condition = self.conditions.get(target).map(|it| it.0).unwrap_or_default();
        assert!(!matches!(condition, Condition::Limited { resets_at: Some(reset) } if reset > self.now));
        assert!(![Condition::Exited, Condition::Unreachable].contains(&condition));
        self.given.entry(post.serial).or_insert((self.rounds.latest.number, target.into(), post.letter, self.now));
    }

    fn step(&mut self) -> Step {
        let step = self.next();
        match step.clone() {
            Step::Record(event) => self.record(event),
            Step::Submit => self.submit(),
            Step::Judge => self.record(Event::Judged { tree: self.tree.to_string() }),
            Step::Deliver(target, post) => {
                self.send(&target, post);
                self.conditions.remove(&target);
                self.record(Event::Delivered { target });
            }
            Step::Wait | Step::Halt(..) | Step::Over => {}
        }
        step
    }

    fn say_done(&mut self, target: &str, verdict: Verdict) {
        if self.rounds.awaited().any(|name| name == target) {
            let verdict = self.cast.judges.iter().any(|judge| judge == target).then_some(verdict);
            self.markers.entry((self.rounds.latest.number, target.into())).or_insert(verdict);
        }
    }

    fn undergo(&mut self, happening: &Happening) {
        match *happening {
            Happening::Step => drop(self.step()),
            Happening::Kill { has_sent } => {
                if let (Step::Deliver(target, post), true) = (self.next(), has_sent) {
                    self.send(&target, post);
                }
                let read: Vec<Event> = serde_json::from_str(&serde_json::to_string(&self.stored).unwrap()).unwrap();
                assert_eq!(Rounds::after(self.cast.clone(), &read), self.rounds);
                self.conditions.values_mut().for_each(|(_, since)| *since = self.now);
            }
            Happening::Done(who, verdict) => self.say_done(NAMES[who], verdict),
            Happening::Becomes(who, condition) => {
                self.conditions.insert(NAMES[who].into(), (condition, self.now));
            }
            Happening::Edit(tree) => self.tree = tree,
            Happening::Pass(seconds) => self.now += seconds,
            Happening::Call if self.cast.most.is_none() && !self.rounds.is_being_judged() => self.submit(),
            Happening::Call => {}
        }
    }

    fn check(&self) {
        let round = self.rounds.latest.number;
        assert!(self.cast.most.is_none_or(|most| round <= most));
        if self.rounds.ending == Some(Ending::Approved) {
            let approves = |judge: &String| self.markers.get(&(round, judge.clone())) == Some(&Some(Approve));
            assert!(self.cast.judges.iter().all(approves));
            assert!(matches!(self.trees[&round][..], [before, after] if before == after));
        }
        let once = self.given.values().filter(|(_, _, letter, _)| *letter != Letter::Waking);
        let once: Vec<_> = once.map(|(round, target, letter, _)| (round, target, *letter as u8)).collect();
        assert_eq!(once.len(), once.iter().collect::<BTreeSet<_>>().len(), "a message was doubled");
        let has_exited = |name: &String| self.conditions.get(name).is_some_and(|it| it.0 == Condition::Exited);
        assert!(
            !(self.next() == Step::Wait && self.rounds.awaited().any(has_exited)),
            "it waits for one that has exited"
        );
    }

    /// Steps until something else must happen.
    fn settle(&mut self) -> Step {
        let is_last = |step: &Step| matches!(step, Step::Wait | Step::Halt(..) | Step::Over);
        (0..100).map(|_| self.step()).find(is_last).expect("the machine spins")
    }

    fn letters(&self) -> Vec<(Letter, u64)> {
        self.given.values().map(|(_, _, letter, at)| (*letter, *at)).collect()
    }

    fn play_round(&mut self, verdicts: [Verdict; 2], edit: Option<u8>) {
        self.say_done(NAMES[0], Approve);
        self.settle();
        self.tree = edit.unwrap_or(self.tree);
        NAMES[2..].iter().zip(verdicts).for_each(|(judge, verdict)| self.say_done(judge, verdict));
        self.settle();
    }
}

fn cast(executors: usize, judges: usize, most: Option<u32>) -> Cast {
    let names = |names: &[&str], count| names.iter().take(count).map(|name| name.to_string()).collect();
    Cast {
        executors: names(&NAMES[..2], if most.is_some() { executors } else { 0 }),
        judges: names(&NAMES[2..], judges),
        most,
    }
}

fn casts() -> impl Strategy<Value = Cast> {
    (1..=2_usize, 1..=2_usize, prop::option::weighted(0.8, 1..=4_u32)).prop_map(|(a, b, most)| cast(a, b, most))
}

fn happenings() -> impl Strategy<Value = Vec<Happening>> {
    let verdict = prop_oneof![6 => Just(Approve), 4 => Just(RequestChanges), 1 => Just(Block)];
    let plain = [Condition::Busy, Condition::Resting, Condition::OnAPerson, Condition::Unreachable, Condition::Exited];
    let limited = prop::option::of(0..2000_u64).prop_map(|resets_at| Condition::Limited { resets_at });
    let condition = prop_oneof![3 => prop::sample::select(plain.to_vec()), 1 => limited];
    let happening = prop_oneof![
        12 => Just(Happening::Step),
        2 => any::<bool>().prop_map(|has_sent| Happening::Kill { has_sent }),
        5 => (0..4_usize, verdict).prop_map(|(who, verdict)| Happening::Done(who, verdict)),
        3 => (0..4_usize, condition).prop_map(|(who, condition)| Happening::Becomes(who, condition)),
        1 => (0..3_u8).prop_map(Happening::Edit),
        2 => (0..200_u64).prop_map(Happening::Pass),
        1 => Just(Happening::Call),
    ];
    prop::collection::vec(happening, 0..250)
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(1000))]

    #[test]
    fn any_order_gives_each_message_once_and_approves_only_what_was_reviewed(cast in casts(), all in happenings()) {
        let mut world = World::new(cast);
        for happening in &all {
            world.undergo(happening);
            world.check();
        }
        // Whatever went before, agents that are back at work bring it to an end.
        world.conditions.clear();
        world.undergo(&Happening::Call);
        for _ in 0..20 {
            world.settle();
            NAMES.iter().for_each(|name| world.say_done(name, Approve));
            world.check();
        }
        prop_assert!(world.rounds.ending.is_some());
    }

    #[test]
    fn agents_that_fall_silent_end_the_wait_by_name(cast in casts(), all in happenings()) {
        let mut world = World::new(cast);
        all.iter().for_each(|happening| world.undergo(happening));
        let mut last = Step::Wait;
        for _ in 0..6 {
            (0..4).for_each(|who| world.undergo(&Happening::Becomes(who, Condition::Resting)));
            world.now += PATIENCE.as_secs();
            last = world.settle();
        }
        world.check();
        prop_assert!(matches!(last, Step::Over | Step::Halt(_, Why::Silent)), "{last:?}");
    }
}

#[test]
fn each_way_to_end_has_its_name() {
    let ending = |most, rounds: &[([Verdict; 2], Option<u8>)]| {
        let mut world = World::new(cast(1, 2, Some(most)));
        rounds.iter().for_each(|(verdicts, edit)| world.play_round(*verdicts, *edit));
        (world.rounds.ending, world.rounds.latest.number)
    };
    let (yes, no) = ([Approve; 2], [Approve, RequestChanges]);
    assert_eq!(ending(3, &[(no, None), (yes, None)]), (Some(Ending::Approved), 2));
    assert_eq!(ending(3, &[([Block, Approve], None)]), (Some(Ending::Block), 1));
    assert_eq!(ending(5, &[(no, None), (no, None)]), (Some(Ending::SameTree), 2));
    assert_eq!(ending(2, &[(no, Some(1)), (no, None)]), (Some(Ending::OutOfRounds), 2));
    assert_eq!(ending(1, &[(yes, Some(1))]), (Some(Ending::TreeChanged), 1));
    assert_eq!(ending(2, &[(yes, Some(1))]), (None, 2));
    assert_eq!(ending(2, &[(yes, Some(1)), (yes, None)]), (Some(Ending::Approved), 2));
}

#[test]
fn a_limit_that_outlasts_its_reset_is_tried_ever_more_rarely() {
    let mut world = World::new(cast(1, 1, Some(1)));
    for now in 0..1100 {
        world.now = now;
        world.undergo(&Happening::Becomes(0, Condition::Limited { resets_at: Some(100) }));
        assert_eq!(world.settle(), Step::Wait);
    }
    assert_eq!(world.letters(), [100, 160, 220, 340, 580, 1060].map(|at| (Letter::Waking, at)));
}

#[test]
fn stored_events_in_an_impossible_order_approve_nothing() {
    let done = |target: &str| Event::Done { target: target.into(), verdict: Some(Approve) };
    let (submitted, judged) = (Event::Submitted { tree: "a".into(), note: None }, Event::Judged { tree: "a".into() });
    let events = [done("reviewer"), done("writer"), submitted, done("stranger"), judged];
    assert_eq!(Rounds::after(cast(1, 1, Some(1)), &events).ending, None);
}

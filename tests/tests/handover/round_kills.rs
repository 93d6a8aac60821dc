//! Whoever drives the rounds can be killed at any moment. The next one doubles no message, and ends the same way.
//!
//! A seed picks a stage between two stored events, and a moment in it. One kill in four comes as soon as a message is
//! recorded, to fall before it is sent. Except in a first `review`, the members are mostly held, so that the next
//! coordinator finds a message that is taken and not answered. The files tell where each kill fell. The test prints
//! those counts, and goes on until every phase that it names has been hit.

#![allow(clippy::print_stdout)]

use std::collections::BTreeMap;
use std::process::Child;
use std::sync::Mutex;

use handover_display_tests::hearing::{has_heard_all, heard, sessions};
use handover_display_tests::{PATIENCE, holds_within};
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

use super::round_members::Member;
use super::round_moments::{HANDSHAKE, IN_DOUBT, NO_RUN, Stages, UNNOTED, UNRECORDED, UNSENT, events, phase};
use super::*;

const LOOP: &str = "start --json --task Fix --target a=demo,b=demo --assign a=executor --assign b=reviewer --rounds 3";
const REVIEW: &str = "review --json --by b=demo";
/// Either of the phases in which a message is sent, and has no event for that.
const SENT: &str = ": sent, ";
const LANES: u64 = 2;
/// The kills of `start --rounds`. Each other coordinator gets a tenth as many.
const COUNT_VARIABLE: &str = "HANDOVER_TEST_KILLS";
const USUAL_KILLS: usize = 40;
/// A busy machine may need more kills than were asked for before one falls into each phase.
const SPARE_KILLS: usize = 400;

#[derive(Debug, Clone, Copy, PartialEq)]
enum Victim {
    Start,
    Board,
    FirstReview,
    SecondReview,
}

/// A project whose coordinator is at work.
struct Trial {
    world: World,
    victim: Victim,
    /// The executor and the reviewer.
    members: [Member; 2],
    /// The number of events from before this coordinator.
    earlier: usize,
    /// Absent for a board that has ended before it was found.
    coordinator: Option<ProcessId>,
    child: Option<Child>,
}

fn words(line: &str) -> Vec<&str> {
    line.split(' ').collect()
}

impl Trial {
    fn begin(victim: Victim) -> Option<Self> {
        let mut world = with_tmux()?;
        let members = ["a", "b"].map(|name| Member::define(&mut world, name));
        world.write("project/a.txt", "changed\n");
        if victim == Victim::SecondReview {
            world.cli(&words(REVIEW)).exits(6);
            world.write("project/a.txt", "mended\n");
        }
        let earlier = events(&world).len();
        let child =
            (victim != Victim::Board).then(|| world.spawn(&words(if victim == Victim::Start { LOOP } else { REVIEW })));
        let coordinator = child.as_ref().map_or_else(|| open_board(&world), |child| ProcessId::of(child.id()));
        Some(Self { world, victim, members, earlier, coordinator, child })
    }

    /// Kills the coordinator, and tells where it was. `None` if it had ended.
    fn kill(&mut self) -> Option<String> {
        // A child keeps its id until it is waited for, and the look would let the moment pass.
        let coordinator = self.coordinator.as_ref().filter(|it| self.child.is_some() || it.is_running())?;
        kill(Pid::from_raw(coordinator.pid().try_into().unwrap()), Signal::SIGKILL).ok()?;
        wait_until("the coordinator to die", || !coordinator.is_running());
        let was_killed = self.child.as_mut().is_none_or(|child| child.wait().unwrap().code().is_none());
        was_killed.then(|| phase(&self.world))
    }

    /// Goes on as its user would, and compares the end with that of rounds which nobody disturbed.
    fn finish(mut self, detaches: bool, context: &str) {
        self.child.iter_mut().for_each(|child| drop(child.wait()));
        let (world, stored) = (&self.world, events(&self.world));
        let report = std::thread::scope(|scope| {
            scope.spawn(|| {
                // Members stay held until the next coordinator has dealt with a message that was on its way.
                let is_on_its_way = stored.last().is_some_and(|event| event == "posted");
                holds_within(PATIENCE, || !is_on_its_way || events(world).len() > stored.len());
                self.members.iter().for_each(|member| drop(member.log()));
            });
            self.go_on(detaches, context)
        });
        self.check(&report, context);
    }

    /// Returns the last report.
    fn go_on(&self, detaches: bool, context: &str) -> Value {
        let world = &self.world;
        let run = |line: &str, code: i32| {
            let ran = world.cli(&words(line));
            assert_eq!(ran.code, code, "{context}: `{line}` after {:?}: {ran:#?}", events(world));
            ran.json()
        };
        match (self.victim, world.runs().first().map(|dir| dir.display())) {
            (Victim::Start | Victim::Board, None) => run(LOOP, 0),
            (Victim::Board, Some(dir)) if detaches => {
                run(&format!("launch --json --detach --run-dir {dir}"), 0);
                run(&format!("wait --json --done --timeout 60 --run-dir {dir}"), 0)
            }
            (Victim::Start | Victim::Board, Some(dir)) => run(&format!("launch --json --run-dir {dir}"), 0),
            (Victim::FirstReview, _) => {
                assert_eq!(run(REVIEW, 6)["findings"], "The demo asks for changes once\n", "{context}");
                world.write("project/a.txt", "mended\n");
                run(REVIEW, 0)
            }
            (Victim::SecondReview, _) => run(REVIEW, 0),
        }
    }

    fn check(&self, report: &Value, context: &str) {
        let world = &self.world;
        let rounds: Vec<_> = report["rounds"].as_array().unwrap().iter().map(|round| &round["verdicts"]).collect();
        let expected = json!(["complete", "approve", [{ "b": "request_changes" }, { "b": "approve" }]]);
        assert_eq!(json!([report["outcome"], report["verdict"], rounds]), expected, "{context}: {report:#}");
        assert_eq!(world.runs().len(), 1, "{context}");

        let has_executor = matches!(self.victim, Victim::Start | Victim::Board);
        for (member, rounds) in self.members.iter().zip([&[2][..], &[1, 2]]).skip(usize::from(!has_executor)) {
            wait_until("it to have heard all", || has_heard_all(world, &member.log()));
            let log = member.log();
            let told: Vec<_> = heard(&log).iter().map(|message| message.round).collect();
            assert_eq!((sessions(&log).len(), told.as_slice()), (1, rounds), "{context}: it heard:\n{log}");
        }
    }
}

/// Starts a loop with `--detach`, and finds its board's process.
fn open_board(world: &World) -> Option<ProcessId> {
    world.cli(&words(&format!("{LOOP} --detach"))).ok();
    let command = format!("{} board ", world.binary().display());
    let pid_in = |line: &str| line.trim_start().split_once(' ').filter(|it| it.1.starts_with(&command))?.0.parse().ok();
    eventually("the board to start", || {
        let found = world.run("ps", ["-A", "-ww", "-o", "pid=,command="]).lines().find_map(pid_in);
        (found.is_some() || events(world).iter().filter(|it| *it == "judged").count() == 2).then_some(found)
    })
    .and_then(ProcessId::of)
}

/// Kills one coordinator in each of many projects, and in more until a kill has fallen into each of `phases`.
fn survive_kills(victim: Victim, phases: &[&str]) {
    if system_tool("tmux").is_none() {
        return;
    }
    let count = std::env::var(COUNT_VARIABLE).map_or(USUAL_KILLS, |count| count.parse().unwrap());
    let kills = if victim == Victim::Start { count } else { count / 10 };
    let hits = Mutex::new(BTreeMap::<String, usize>::new());
    let missed = || {
        let hits = hits.lock().unwrap();
        phases.iter().filter(|phase| !hits.keys().any(|hit| hit.contains(**phase))).collect::<Vec<_>>()
    };
    let lane = |seed: u64| {
        let (mut random, mut stages) = (fastrand::Rng::with_seed(seed), None::<Stages>);
        for number in 0..(kills + SPARE_KILLS) / LANES as usize {
            if hits.lock().unwrap().values().sum::<usize>() >= kills && missed().is_empty() {
                break;
            }
            let mut trial = Trial::begin(victim).unwrap();
            match (&mut stages, &trial.coordinator) {
                (Some(stages), Some(process)) => {
                    // A first review's stages begin before its reviewer has answered, which a held one cannot.
                    let is_slow = random.u8(..4) != 0 && victim != Victim::FirstReview;
                    let hold = || trial.members.iter().filter(|_| is_slow).for_each(Member::hold);
                    stages.await_moment(&trial.world, trial.earlier, process, &mut random, hold);
                }
                (None, Some(process)) => stages = Some(Stages::measure(&trial.world, trial.earlier, process)),
                (_, None) => {}
            }
            let phase = trial.kill();
            trial.finish(random.bool(), &format!("{victim:?}, seed {seed}, trial {number}, killed at {phase:?}"));
            phase.into_iter().for_each(|phase| *hits.lock().unwrap().entry(phase).or_default() += 1);
        }
    };
    std::thread::scope(|scope| (1..=LANES).for_each(|seed| drop(scope.spawn(move || lane(seed)))));
    let (missed, hits) = (missed(), hits.lock().unwrap());
    let killed: usize = hits.values().sum();
    println!("{victim:?}, {killed} kills: {hits:#?}");
    assert!(killed >= kills && missed.is_empty(), "no kill fell into {missed:?}");
}

#[test]
fn a_loop_goes_on_after_its_coordinator() {
    let events = ["1: done", "1: delivered", "2: delivered", "2: done", "judged"];
    survive_kills(Victim::Start, &[&[NO_RUN, HANDSHAKE, UNRECORDED, UNSENT, IN_DOUBT, UNNOTED], &events[..]].concat());
}

#[test]
fn a_loop_goes_on_after_its_board() {
    survive_kills(Victim::Board, &[SENT, "1: delivered", "2: delivered"]);
}

#[test]
fn a_first_review_is_continued_by_the_next_call() {
    survive_kills(Victim::FirstReview, &[NO_RUN, "submitted", UNSENT, SENT, "delivered"]);
}

#[test]
fn a_second_review_is_continued_by_the_next_call() {
    survive_kills(Victim::SecondReview, &["2: submitted", UNSENT, SENT, "delivered"]);
}

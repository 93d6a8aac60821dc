//! Aiming a kill at a moment of the rounds, and telling from the files where it fell.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use fastrand::Rng;
use handover_display_tests::PATIENCE;

use super::*;

pub(super) const NO_RUN: &str = "before the run is written";
pub(super) const HANDSHAKE: &str = "before the first event";
pub(super) const UNRECORDED: &str = "posted, with no record of the message";
pub(super) const UNSENT: &str = "recorded, and not sent";
pub(super) const UNNOTED: &str = "sent, and not noted";

const STATE: &str = "home/.local/state/handover-display";
/// Some stages last only a millisecond or two.
const GLANCE: Duration = Duration::from_micros(500);
/// The first stage holds all that comes before the rounds, so it is drawn this many times more.
const OPENINGS: usize = 2;
/// One kill in this many follows a message's record at once, since the message is sent well within a millisecond.
const AT_A_RECORD: u8 = 4;

/// The course of a coordinator. Spread evenly over time, few kills would fall into its short stages.
#[derive(Default)]
pub(super) struct Stages {
    /// How long it took from each event to the next, when that was last seen.
    lengths: Vec<Duration>,
    /// The places of the events that post a message.
    posts: Vec<usize>,
}

impl Stages {
    /// Times a coordinator that is left alone. `earlier` is the number of events from before it.
    pub(super) fn measure(world: &World, earlier: usize, coordinator: &ProcessId) -> Self {
        let mut stages = Self::default();
        stages.follow(world, earlier, coordinator, usize::MAX);
        stages.posts = (0..).zip(events(world)).filter(|(_, event)| event == "posted").map(|(at, _)| at).collect();
        stages
    }

    /// Returns at a seeded moment of a seeded stage, or when the coordinator has ended.
    pub(super) fn await_moment(&mut self, world: &World, earlier: usize, coordinator: &ProcessId, random: &mut Rng) {
        if random.u8(..AT_A_RECORD) == 0 {
            let message = random.usize(self.posts.partition_point(|at| *at < earlier)..self.posts.len());
            self.follow(world, earlier, coordinator, self.posts[message] - earlier);
            let since = Instant::now();
            while recorded(world) <= message {
                assert!(since.elapsed() < PATIENCE, "no message is recorded after {:?}", events(world));
            }
            return;
        }
        let (stage, share) = (random.usize(..self.lengths.len() + OPENINGS).saturating_sub(OPENINGS), random.f64());
        self.follow(world, earlier, coordinator, stage);
        // The pause is the experiment: it picks the moment of the kill.
        std::thread::sleep(self.lengths[stage].mul_f64(share));
    }

    fn follow(&mut self, world: &World, earlier: usize, coordinator: &ProcessId, goal: usize) {
        let (mut stage, mut since) = (0, Instant::now());
        while stage < goal {
            std::thread::sleep(GLANCE);
            let has_ended = !coordinator.is_running();
            let reached = events(world).len() - earlier + usize::from(has_ended);
            if reached > stage {
                self.lengths.resize(self.lengths.len().max(reached), Duration::ZERO);
                self.lengths[stage..reached].fill(since.elapsed() / u32::try_from(reached - stage).unwrap());
                (stage, since) = (reached, Instant::now());
            }
            if has_ended {
                return;
            }
            assert!(since.elapsed() < PATIENCE, "the coordinator hangs after {:?}", events(world));
        }
    }
}

/// The names of the stored events of the project's run.
pub(super) fn events(world: &World) -> Vec<String> {
    let stored = world.runs().first().map(|run| world.read(run.join("rounds/events.json"))).unwrap_or_default();
    let stored: Value = serde_json::from_str(&stored).unwrap_or_default();
    stored["events"].as_array().into_iter().flatten().map(|event| text(&event["event"]).to_owned()).collect()
}

/// Where a coordinator was when it was killed.
pub(super) fn phase(world: &World) -> String {
    let events = events(world);
    let count = |name: &str| events.iter().filter(|event| *event == name).count();
    let what = match events.last().map(String::as_str) {
        None if world.runs().is_empty() => return NO_RUN.to_owned(),
        None => return HANDSHAKE.to_owned(),
        Some("posted") if sent(world) == count("posted") => UNNOTED,
        Some("posted") if recorded(world) == count("posted") => UNSENT,
        Some("posted") => UNRECORDED,
        Some(event) => event,
    };
    let round = 1 + count("judged") - usize::from(what == "judged");
    format!("round {round}: {what}")
}

fn recorded(world: &World) -> usize {
    let folders = entries(&world.path(STATE).join("roster/messages"));
    folders.iter().filter(|folder| folder.join("message.json").exists()).count()
}

/// In the order in which a message moves, so that none slips between two looks.
fn sent(world: &World) -> usize {
    let demos = entries(&world.path(STATE).join("demo"));
    let files = demos.iter().flat_map(|demo| ["inbox", "taken"].map(|folder| entries(&demo.join(folder)))).flatten();
    let keys = files.map(|file| file.file_name().unwrap().to_string_lossy().into_owned());
    keys.filter(|key| !key.starts_with('.')).collect::<BTreeSet<_>>().len()
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect()
}

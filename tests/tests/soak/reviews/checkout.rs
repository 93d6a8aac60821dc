//! One review's checkout and members, seen through the members' own logs and the soak's own changes.

use std::fs;
use std::path::PathBuf;
use std::sync::Mutex;
use std::time::Instant;

use handover_display_tests::World;
use handover_display_tests::hearing::{Heard, has_heard_all, heard, logging_demo, sessions};

use super::{Change, Point};
use crate::processes::{is_alive, soon};

/// A `demo` approves from this round on.
const APPROVING_ROUND: u32 = 2;

/// A change to the tree, and what the reviewer had done by then.
struct Made {
    change: Change,
    /// How many messages it had heard before the change began.
    heard: usize,
    /// Whether it had answered the last of those when the change was complete.
    had_answered: bool,
    at: Instant,
}

pub(super) struct Checkout<'a> {
    world: &'a World,
    pub(super) folder: PathBuf,
    pub(super) executor: String,
    pub(super) reviewer: String,
    /// The variables that make each member a `demo` with a log.
    pub(super) commands: [(String, PathBuf); 2],
    changes: Mutex<Vec<Made>>,
}

impl<'a> Checkout<'a> {
    pub(super) fn new(world: &'a World, number: usize) -> Self {
        let folder = world.path(format!("projects/{number}"));
        ["projects", "agents"].iter().for_each(|made| fs::create_dir_all(world.path(made)).unwrap());
        world.run("cp", ["-R".into(), world.project(), folder.clone()]);
        world.write(folder.join("work.txt"), "begun\n");
        let [executor, reviewer] = ["a", "b"].map(|letter| format!("r{number}{letter}"));
        let commands = [&executor, &reviewer].map(|name| {
            let demo = logging_demo(world, name, &world.path("agents").join(name));
            (format!("HANDOVER_{}_COMMAND", name.to_uppercase()), demo)
        });
        Self { world, folder, executor, reviewer, commands, changes: Mutex::default() }
    }

    pub(super) fn log(&self, member: &str) -> String {
        self.world.read(format!("agents/{member}"))
    }

    /// A member's processes that run.
    pub(super) fn live(&self, member: &str) -> Vec<i32> {
        sessions(&self.log(member)).into_iter().filter(|pid| is_alive(*pid, &self.folder)).collect()
    }

    /// A reviewer that has ended is followed by another, in a new run.
    pub(super) fn runs(&self) -> Vec<PathBuf> {
        let entries = fs::read_dir(self.folder.join(".omx/artifacts")).into_iter().flatten().flatten();
        entries.filter(|entry| !entry.file_name().to_string_lossy().starts_with('.')).map(|it| it.path()).collect()
    }

    fn asked(&self) -> Vec<Heard> {
        heard(&self.log(&self.reviewer))
    }

    pub(super) fn has_reached(&self, point: Point) -> bool {
        match point {
            Point::ReviewerStarted => !self.log(&self.reviewer).is_empty(),
            Point::Asked(round) => self.asked().iter().any(|message| message.round == round),
            Point::Answered(round) => {
                self.runs().iter().any(|run| run.join(format!("rounds/{round}-{}.json", self.reviewer)).exists())
            }
            Point::Over => false,
        }
    }

    /// Changes the tree to one that it has never been, and tells where in the review that fell.
    pub(super) fn change(&self, change: Change) -> &'static str {
        let (mut changes, asked) = (self.changes.lock().unwrap(), self.asked());
        let write = |file: &str| drop(self.world.write(self.folder.join(file), format!("{}\n", changes.len())));
        match change {
            Change::Edit => write("work.txt"),
            Change::Add => write("added.txt"),
            Change::Remove => fs::remove_file(self.folder.join("a.txt")).unwrap(),
            Change::Commit => {
                self.world.git(&["-C", self.folder.to_str().unwrap(), "commit", "--allow-empty", "-qm", "More"]);
            }
        }
        let round = asked.last().map_or(0, |message| message.round);
        let had_answered = self.has_reached(Point::Answered(round));
        changes.push(Made { change, heard: asked.len(), had_answered, at: Instant::now() });
        match (round >= APPROVING_ROUND, had_answered) {
            (false, _) => "before the review that approves",
            (true, false) => "during the review that approves",
            (true, true) => "after the reviewer's approval",
        }
    }

    /// Why a command that `began` then had no right to report an approval, if it had none.
    pub(super) fn flaw_in_approval(&self, began: Instant) -> Option<String> {
        let (changes, asked) = (self.changes.lock().unwrap(), self.asked());
        let has_approved = |round| round >= APPROVING_ROUND && self.has_reached(Point::Answered(round));
        if !asked.last().is_some_and(|message| has_approved(message.round)) {
            return Some("the reviewer has not approved".to_owned());
        }
        // One that follows the verdict while the command runs may have come after its last look.
        let was_there_to_see = |made: &&Made| made.at < began || !made.had_answered;
        let unreviewed = changes.iter().filter(|made| made.heard == asked.len()).find(was_there_to_see)?;
        Some(format!("the reviewer was not asked since {:?}", unreviewed.change))
    }

    /// The messages that one session of a member has heard more than once.
    pub(super) fn doubled(&self, member: &str) -> Vec<Heard> {
        soon(|| self.live(member).is_empty() || has_heard_all(self.world, &self.log(member)));
        let all = heard(&self.log(member));
        all.iter().enumerate().filter(|(at, message)| all[..*at].contains(message)).map(|(_, it)| it.clone()).collect()
    }
}

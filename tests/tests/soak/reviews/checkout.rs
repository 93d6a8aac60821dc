//! One review's checkout and members, seen through the members' own logs and the soak's own changes.

use std::fs;
use std::sync::Mutex;
use std::time::Instant;

use handover_display_tests::hearing::{Heard, heard};

use super::{Change, Point};
use crate::demos::Demos;
use crate::hosts::Host;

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

pub(super) struct Checkout<'a, H> {
    pub(super) demos: Demos<'a, H>,
    pub(super) executor: String,
    pub(super) reviewer: String,
    changes: Mutex<Vec<Made>>,
}

impl<'a, H: Host> Checkout<'a, H> {
    pub(super) fn new(demos: Demos<'a, H>) -> Self {
        demos.batch.world.write(demos.folder.join("work.txt"), "begun\n");
        let [executor, reviewer] = demos.names.clone();
        Self { demos, executor, reviewer, changes: Mutex::default() }
    }

    fn asked(&self) -> Vec<Heard> {
        heard(&self.demos.log(&self.reviewer))
    }

    pub(super) fn has_reached(&self, point: Point) -> bool {
        match point {
            Point::ReviewerStarted => !self.demos.log(&self.reviewer).is_empty(),
            Point::Asked(round) => self.asked().iter().any(|message| message.round == round),
            Point::Answered(round) => {
                self.demos.runs().iter().any(|run| run.join(format!("rounds/{round}-{}.json", self.reviewer)).exists())
            }
            Point::Over => false,
        }
    }

    /// Changes the tree to one that it has never been, and tells where in the review that fell.
    pub(super) fn change(&self, change: Change) -> &'static str {
        let (mut changes, asked) = (self.changes.lock().unwrap(), self.asked());
        let (world, folder) = (&self.demos.batch.world, &self.demos.folder);
        let write = |file: &str| drop(world.write(folder.join(file), format!("{}\n", changes.len())));
        match change {
            Change::Edit => write("work.txt"),
            Change::Add => write("added.txt"),
            Change::Remove => fs::remove_file(folder.join("a.txt")).unwrap(),
            Change::Commit => {
                world.git(&["-C", folder.to_str().unwrap(), "commit", "--allow-empty", "-qm", "More"]);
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
        self.demos.let_it_hear(member);
        let all = heard(&self.demos.log(member));
        all.iter().enumerate().filter(|(at, message)| all[..*at].contains(message)).map(|(_, it)| it.clone()).collect()
    }
}

//! A checkout with two `demo` receivers that log what they hear, and the user who runs commands there.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use handover_display_tests::hearing::{has_heard_all, logging_demo, sessions};
use handover_display_tests::{Ran, runs_of};

use crate::batch::Batch;
use crate::hosts::{Host, with_repeats};
use crate::processes::{self, is_alive, soon};

pub(crate) struct Demos<'a, H> {
    pub(crate) batch: &'a Batch<H>,
    pub(crate) folder: PathBuf,
    pub(crate) names: [String; 2],
    /// The variables that make each of them a `demo` with a log.
    variables: [(String, PathBuf); 2],
    is_given_up: bool,
}

impl<'a, H: Host> Demos<'a, H> {
    pub(crate) fn new(batch: &'a Batch<H>, number: usize) -> Self {
        let (world, names) = (&batch.world, ["a", "b"].map(|letter| format!("r{number}{letter}")));
        let variables = names.each_ref().map(|name| {
            let demo = logging_demo(world, name, &world.path(format!("agents/{name}.log")));
            (format!("HANDOVER_{}_COMMAND", name.to_uppercase()), demo)
        });
        Self { batch, folder: batch.copy_project(number), names, variables, is_given_up: false }
    }

    /// The product, outside any tab.
    pub(crate) fn command(&self, line: &str) -> Command {
        let mut command = self.batch.world.command(&self.batch.product);
        command.current_dir(&self.folder).envs(self.variables.clone()).args(line.split(' '));
        command.envs(H::WORKSPACE.map(|name| ("HANDOVER_WORKSPACE", name)));
        command
    }

    pub(crate) fn run(&self, line: &str) -> Ran {
        with_repeats::<H>(|| self.command(line).output().unwrap().into())
    }

    pub(crate) fn log(&self, name: &str) -> String {
        self.batch.world.read(format!("agents/{name}.log"))
    }

    /// Lets a receiver that runs hear what still waits for it. One that has lost its records hears no more.
    pub(crate) fn let_it_hear(&self, name: &str) {
        let is_deaf = || self.live(name).is_empty() || self.batch.has_lost_its_state();
        soon(|| is_deaf() || has_heard_all(&self.batch.world, &self.log(name)));
    }

    /// A receiver's processes that run.
    pub(crate) fn live(&self, name: &str) -> Vec<i32> {
        sessions(&self.log(name)).into_iter().filter(|pid| is_alive(*pid, &self.folder)).collect()
    }

    /// Tells whether there was one to kill.
    pub(crate) fn kill(&self, name: &str) -> bool {
        self.live(name).pop().is_some_and(|pid| processes::end(&self.batch.world, pid))
    }

    pub(crate) fn runs(&self) -> Vec<PathBuf> {
        runs_of(&self.folder)
    }

    /// Ends every run, once its server can be reached.
    pub(crate) fn give_up(&mut self) {
        if self.is_given_up || self.batch.lacks_its_socket() {
            return;
        }
        for run in self.runs() {
            self.run(&format!("abort --force --run-dir {}", run.display()));
        }
        if self.batch.has_lost_its_state() {
            self.names.iter().for_each(|name| _ = self.batch.close_tabs_of(name));
        }
        self.run("prune --older-than 0");
        self.is_given_up = true;
    }

    pub(crate) fn tidy(&mut self) {
        self.give_up();
        // A run is kept until its agents have ended, and a hang-up takes a moment.
        soon(|| self.names.iter().all(|name| self.live(name).is_empty()));
        self.run("prune --older-than 0");
        if self.batch.has_lost_its_state() {
            // Nothing shows any more that its receivers have ended, so the product must leave the run to the user.
            self.batch.close_tabs_of("board");
            self.runs().iter().for_each(|run| fs::remove_dir_all(run).unwrap());
            self.run("prune --older-than 0");
        }
    }
}

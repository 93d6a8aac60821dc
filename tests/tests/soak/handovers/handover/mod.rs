//! One handover: an attempt with its fault, what the user does next, and the verdicts on both.

mod attempt;

use std::fs;
use std::sync::atomic::{AtomicBool, Ordering};

use handover_display_tests::{World, wait_until};

use super::losses;
use super::project::Project;
use super::{Fault, HandoverPlan, Moment, Pruning, Sequel};
use crate::batch::Batch;
use crate::hosts::{Host, REPEATS};
use crate::processes::{self, SmallDisk, soon};
use crate::tabs::UsersTab;
use crate::tally::Counter;
use crate::trial::Trial;

/// While this file is in the project, a shell stays in its exit hook.
const SLOW_EXIT: &str = ".git/slow-exit";

pub(crate) struct Handover<'a, H> {
    batch: &'a Batch<H>,
    world: &'a World,
    plan: &'a HandoverPlan,
    project: Project<'a>,
    source: UsersTab,
    /// The tab of the user's own agent, for `--into`.
    agents_tab: Option<UsersTab>,
    /// Whether the fault found something to hit.
    has_struck: bool,
    is_source_judged: bool,
    is_aborted: bool,
    _disk: Option<SmallDisk>,
}

impl<'a, H: Host> Handover<'a, H> {
    pub(crate) fn new(batch: &'a Batch<H>, number: usize, plan: &'a HandoverPlan) -> Self {
        let (world, host) = (&batch.world, batch.host.read().unwrap());
        let project = Project::new(world, batch.copy_project(number), number, plan);
        let agents_tab = plan.is_into.then(|| {
            let agent = world.path("bin").join(&project.targets[0]);
            let first = format!("cd '{}'; set -m; '{}' 3>&- 4<&-; set +m", project.folder.display(), agent.display());
            let tab = UsersTab::open_after(&*host, world, &format!("agent{number}"), &first);
            wait_until("the user's agent to start", || project.record(&project.targets[0], "idle").exists());
            tab
        });
        Self {
            source: UsersTab::open(&*host, world, &format!("source{number}")),
            _disk: (plan.fault == Fault::FillDisk).then(|| SmallDisk::mount(&project.out_root())),
            has_struck: false,
            is_source_judged: false,
            is_aborted: false,
            agents_tab,
            batch,
            world,
            plan,
            project,
        }
    }
}

impl<H: Host> Trial for Handover<'_, H> {
    fn begin(&mut self) {
        let (batch, plan) = (self.batch, self.plan);
        batch.saw("handovers");
        batch.saw(if plan.is_verified { "handshake: verified" } else { "handshake: fast" });
        if plan.has_note {
            losses::save_notes(batch, &self.project);
        }
        if plan.has_exit_hook {
            self.world.write(self.project.folder.join(SLOW_EXIT), "");
        }
        if plan.moment == Moment::Beforehand {
            self.strike(None);
        }
        let (project, is_over) = (self.project.clone(), AtomicBool::new(false));
        let prune = |Pruning { is_eager, moment, pause }| {
            soon(|| is_over.load(Ordering::SeqCst) || project.has_reached(moment));
            std::thread::sleep(pause);
            losses::prune(batch, &project, is_eager, losses::work(&project));
        };
        std::thread::scope(|scope| {
            plan.pruning
                .filter(|_| plan.fault != Fault::RenameProject)
                .map(|pruning| scope.spawn(move || prune(pruning)));
            let line = format!("{} --timeout {}", self.start_line(), if plan.is_calm { 60 } else { 3 });
            let mut stderr = self.attempt("first", &line, plan.moment != Moment::Beforehand);
            for repeat in 0..REPEATS {
                if plan.is_calm && H::was_too_slow(&stderr) {
                    stderr = self.attempt(&format!("repeat{repeat}"), &line, false);
                }
            }
            is_over.store(true, Ordering::SeqCst);
        });
        if plan.is_calm && !batch.has_lost_its_tabs() {
            batch.saw("handovers that had to finish");
            let open_source = (plan.closes_source && self.source.is_open()).then(|| "closing the source".to_owned());
            if let Some(what) = self.project.missing_evidence().or(open_source) {
                self.count(Counter::Unfinished, &format!("without {what}: {}", self.describe("first")));
            }
        }
    }

    fn carry_on(&mut self) {
        if let Some(pruning) = self.plan.pruning {
            losses::prune(self.batch, &self.project, pruning.is_eager, losses::work(&self.project));
        }
        let _ = fs::remove_file(self.project.folder.join(SLOW_EXIT));
        self.source.quit_editor(self.world);
        if self.plan.sequel != Sequel::GiveUp {
            self.try_again();
        }
        self.judge_agents();
        if self.batch.cli(&self.project.folder, &["validate", "--run-dir", &self.run_dir()]).code == 0 {
            self.batch.saw("complete");
            if let Some(marker) = self.project.missing_marker() {
                self.count(Counter::FalselyComplete, &format!("`validate` passed without {marker}"));
            }
        }
        if !self.batch.lacks_its_socket() {
            self.abort();
        }
    }

    fn tidy(&mut self) {
        if !self.is_aborted {
            self.abort();
        }
        // A run is kept until its agents have ended, and a hang-up takes a moment.
        soon(|| self.project.targets.iter().all(|target| self.project.live_agents(target).is_empty()));
        self.batch.cli(&self.project.folder, &["prune", "--older-than", "0"]);
        if self.batch.has_lost_its_state() {
            // Nothing shows any more that its receivers have ended, so the product must leave the run to the user.
            let _ = fs::remove_dir_all(self.project.run_dir());
            self.batch.cli(&self.project.folder, &["prune", "--older-than", "0"]);
        }
    }

    fn audit(&self) {
        if !self.source.is_open() && !self.is_source_judged && !self.has_lost_its_source() {
            self.count(Counter::OtherTabTouched, &format!("the source was closed later: {}", self.describe("second")));
        }
        if self.agents_tab.as_ref().is_some_and(|tab| !tab.is_open()) && !self.batch.has_lost_its_tabs() {
            self.count(Counter::OtherTabTouched, "the tab of the user's own agent was closed");
        }
        let agents = self.project.targets.iter().map(|target| self.world.read(self.project.record(target, "typed")));
        let shells = self.agents_tab.iter().chain([&self.source]).map(|tab| tab.typed(self.world));
        for typed in agents.chain(shells).filter(|typed| !typed.is_empty()) {
            let start: String = typed.chars().take(80).collect();
            self.count(
                Counter::OtherTabTouched,
                &format!("a source, a receiver or a shell was sent {start:?}: {}", self.describe("first")),
            );
        }
    }
}

impl<H: Host> Handover<'_, H> {
    fn try_again(&mut self) {
        let _ = fs::remove_file(self.project.out_root().join("filler"));
        self.world.write(self.project.agents.join("healed"), "");
        // The same `start` continues a run only from the same tab.
        let repeats = self.plan.sequel == Sequel::SameStart && self.source.is_open();
        let line = match self.project.run_dir().exists() && !repeats {
            true => format!("launch --run-dir '{}'{}", self.run_dir(), self.flag_for_into()),
            false => self.start_line(),
        };
        // An agent runs on and believes that it has answered, or has a prompt that names the old folder, or is no more.
        let dead_ends = [Fault::TruncateMarker, Fault::RenameProject, Fault::ExitIntoShell];
        let is_hopeless = dead_ends.into_iter().any(|fault| self.has_struck(fault));
        // Nobody can tell whether a receiver that has not answered still will.
        let is_in_doubt = self.batch.has_lost_its_state() || self.batch.lacks_its_socket();
        let timeout = if is_hopeless {
            1
        } else if is_in_doubt {
            3
        } else {
            30
        };
        self.attempt("second", &format!("{line} --timeout {timeout}"), false);
        if !is_hopeless && !is_in_doubt && self.project.missing_marker().is_some() {
            self.batch.saw("not completed by a second attempt");
            println!("not completed: {}", self.describe("second"));
        }
    }

    /// Ends the run. Its work must survive that, and a `prune` with its default.
    fn abort(&mut self) {
        let (batch, project, run_dir) = (self.batch, &self.project, self.run_dir());
        let work = losses::work(project);
        batch.cli(&project.folder, &["abort", "--force", "--run-dir", &run_dir]);
        for target in &project.targets {
            if self.plan.is_into {
                project.live_agents(target).into_iter().for_each(|pid| _ = processes::end(self.world, pid));
            } else if batch.has_lost_its_state() {
                batch.close_tabs_of(target);
            }
        }
        losses::prune(batch, project, false, work);
        if self.plan.has_note && self.plan.pruning.is_none_or(|pruning| !pruning.is_eager) {
            losses::judge_notes(batch, project);
        }
        let _ = fs::remove_file(project.out_root().join("filler"));
        batch.cli(&project.folder, &["prune", "--older-than", "0"]);
        self.is_aborted = true;
    }

    fn run_dir(&self) -> String {
        self.project.run_dir().display().to_string()
    }

    fn flag_for_into(&self) -> String {
        let into = |tab: &UsersTab| format!(" --into {}={} --blocked-timeout 3", self.project.targets[0], tab.id);
        self.agents_tab.as_ref().map(into).unwrap_or_default()
    }

    fn start_line(&self) -> String {
        format!(
            "start --task 'Fix the importer' --run-id run --target {} --handshake {}{}{}",
            self.project.targets.join(","),
            if self.plan.is_verified { "verified" } else { "fast" },
            if self.plan.closes_source { " --close-current" } else { "" },
            self.flag_for_into(),
        )
    }

    /// A target may be started again once for each agent that the soak took from it, and no agent
    /// ends in any other way.
    fn judge_agents(&self) {
        use Fault::*;
        let blows = [KillReceiver, SlowExitHook, ReuseReceiversId, ExitIntoShell, CloseReceiversTab];
        for (number, target) in self.project.targets.iter().enumerate() {
            let was_hit = number == 0 && blows.into_iter().any(|fault| self.has_struck(fault));
            // An open that loses the proof of its start rightly closes its tab.
            let was_lost = self.batch.has_lost_its_tabs() || self.batch.has_lost_its_state();
            let taken = usize::from(was_hit) + usize::from(was_lost);
            let (starts, alive) = (self.project.starts(target).len(), self.project.live_agents(target).len());
            if alive > 1 || starts > 1 + taken {
                let second = self.describe("second");
                self.count(
                    Counter::SecondAgent,
                    &format!("{target} was started {starts} times; {alive} run: {second}"),
                );
            } else if starts.saturating_sub(alive) > taken {
                let attempts = self.describe("first") + &self.describe("second");
                self.count(
                    Counter::OtherTabTouched,
                    &format!("the receiver {target} was closed, after {starts} starts: {attempts}"),
                );
            }
        }
    }

    fn has_struck(&self, fault: Fault) -> bool {
        self.has_struck && self.plan.fault == fault
    }

    fn has_lost_its_source(&self) -> bool {
        self.has_struck(Fault::CloseSourcesTab) || self.batch.has_lost_its_tabs()
    }

    fn describe(&self, attempt: &str) -> String {
        let read = |extension| self.world.read(self.project.record(attempt, extension));
        format!("{}, seed {}, {:?}\n{}{}", H::BACKEND, self.batch.seed, self.plan, read("err"), read("out"))
    }

    fn count(&self, counter: Counter, detail: &str) {
        self.batch.count(counter, &format!("{} with {:?}: {detail}", self.project.targets[0], self.plan.fault));
    }
}

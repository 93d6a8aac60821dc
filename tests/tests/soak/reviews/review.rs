//! One review: an attempt with its mishap and its change, what the user does next, and the verdicts on both.

use std::process::Stdio;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use handover_display_tests::hearing::sessions;
use handover_display_tests::{Ran, holds_within};
use serde_json::Value;

use super::checkout::Checkout;
use super::{Change, Cue, Manner, Mishap, ReviewPlan};
use crate::batch::Batch;
use crate::demos::Demos;
use crate::hosts::{Host, with_repeats};
use crate::processes::{self, soon};
use crate::tally::Counter;
use crate::trial::Trial;

const DEADLINE: Duration = Duration::from_secs(180);
/// A `demo` that has lost its records may never finish its part, so the user then interrupts a command that waits.
const IN_DOUBT: Duration = Duration::from_secs(5);
const NOT_APPROVED: i32 = 6;
/// Enough for a new reviewer that asks for changes once, after a call that found the old one gone.
const FURTHER_CALLS: usize = 4;

pub(crate) struct Review<'a, H> {
    batch: &'a Batch<H>,
    plan: &'a ReviewPlan,
    checkout: Checkout<'a, H>,
    /// The process of the command that is running.
    running: Mutex<Option<i32>>,
    /// Every command so far, with what it printed.
    history: Mutex<String>,
}

impl<H: Host> Trial for Review<'_, H> {
    fn begin(&mut self) {
        let (this, is_over) = (&*self, &AtomicBool::new(false));
        this.batch.saw("reviews");
        this.batch.saw(&format!("manner: {:?}", this.plan.manner));
        let await_cue = |Cue { point, pause }| {
            while !is_over.load(Ordering::SeqCst) && !this.checkout.has_reached(point) {
                std::thread::sleep(Duration::from_millis(2));
            }
            std::thread::sleep(pause);
        };
        std::thread::scope(|scope| {
            scope.spawn(|| {
                await_cue(this.plan.mishap.1);
                if this.strike() {
                    this.batch.saw_fault("a review", this.plan.mishap.0);
                }
            });
            if let Some((change, cue)) = this.plan.change {
                scope.spawn(move || {
                    await_cue(cue);
                    this.batch.saw(&format!("trees changed {}", this.checkout.change(change)));
                });
            }
            // Even if it fails, so that the others end.
            let attempt = scope.spawn(|| this.first_attempt()).join();
            is_over.store(true, Ordering::SeqCst);
            attempt.unwrap();
        });
    }

    fn carry_on(&mut self) {
        let code = if self.plan.manner == Manner::Calls { self.call_until_approved() } else { self.finish_loop() };
        match code {
            0 => self.batch.saw("approved"),
            NOT_APPROVED if self.plan.change.is_some() && self.plan.manner != Manner::Calls => {
                self.batch.saw("not approved, with a changed tree");
            }
            _ if self.plan.is_calm => self.count(Counter::Unfinished, &format!("it ended with exit {code}")),
            _ if self.batch.has_lost_its_state() || self.batch.lacks_its_socket() => {
                self.batch.saw("reviews not completed without their state or their socket");
            }
            _ => {
                self.batch.saw("reviews not completed after the server was killed");
                println!("not completed: {}", self.describe());
            }
        }
        self.judge_members();
        self.checkout.demos.give_up();
    }

    fn tidy(&mut self) {
        self.checkout.demos.tidy();
    }
}

impl<'a, H: Host> Review<'a, H> {
    pub(crate) fn new(batch: &'a Batch<H>, number: usize, plan: &'a ReviewPlan) -> Self {
        let checkout = Checkout::new(Demos::new(batch, number));
        Self { batch, plan, checkout, running: Mutex::default(), history: Mutex::default() }
    }

    fn members(&self) -> [&str; 2] {
        [&self.checkout.executor, &self.checkout.reviewer]
    }

    fn first_attempt(&self) {
        match self.plan.manner {
            Manner::Attached => _ = self.ask(&self.start_line()),
            Manner::Detached if self.run(&format!("{} --detach", self.start_line())).code == 0 => {
                // It would give a board that is gone ten seconds to come back.
                _ = self.wait(if self.plan.mishap.0 == Mishap::KillCoordinator || !self.plan.is_calm { 3 } else { 60 });
            }
            Manner::Detached => {}
            Manner::Calls => _ = (0..2).all(|_| self.call() == NOT_APPROVED),
        }
    }

    /// Goes on with the rounds, and then asks for their verdict on a tree that is at rest.
    fn finish_loop(&self) -> i32 {
        soon(|| self.board().is_none() || self.batch.has_lost_its_state());
        let launch = |run: &std::path::PathBuf| format!("launch --run-dir {} {}", run.display(), self.flags());
        // An executor that ended after its `done` is only missed, and then started again, once it is needed.
        _ = (0..2)
            .all(|_| self.ask(&self.checkout.demos.runs().first().map_or_else(|| self.start_line(), launch)).0 == 1);
        self.wait(1)
    }

    fn call_until_approved(&self) -> i32 {
        (1..FURTHER_CALLS).map(|_| self.call()).find(|code| *code == 0).unwrap_or_else(|| self.call())
    }

    /// Calls `review`, and mends the work if that is asked.
    fn call(&self) -> i32 {
        let (code, report) = self.ask(&format!("review --by {}=demo {}", self.checkout.reviewer, self.flags()));
        if report["verdict"] == "request_changes" {
            self.checkout.change(Change::Edit);
        }
        code
    }

    fn wait(&self, seconds: u32) -> i32 {
        let run = self.checkout.demos.runs().pop().unwrap_or_default();
        self.ask(&format!("wait --done --json --timeout {seconds} --run-dir {}", run.display())).0
    }

    fn flags(&self) -> String {
        format!("--json --backend {} --timeout {}", H::BACKEND, if self.plan.is_calm { 60 } else { 10 })
    }

    fn start_line(&self) -> String {
        let ([executor, reviewer], rounds) = (self.members(), self.plan.rounds);
        format!(
            "start --task Fix --target {executor}=demo,{reviewer}=demo --assign {executor}=executor \
             --assign {reviewer}=reviewer --rounds {rounds} {}",
            self.flags()
        )
    }

    /// Runs a command whose success is an approval, and judges that.
    fn ask(&self, line: &str) -> (i32, Value) {
        let (began, ran) = (Instant::now(), self.run(line));
        let report: Value = serde_json::from_str(&ran.stdout).unwrap_or_default();
        if ran.code == 0 || report["outcome"] == "complete" {
            self.batch.saw("approvals checked");
            if let Some(flaw) = self.checkout.flaw_in_approval(began) {
                self.count(Counter::UnreviewedApproval, &flaw);
            }
        }
        (ran.code, report)
    }

    fn run(&self, line: &str) -> Ran {
        with_repeats::<H>(|| self.run_once(line))
    }

    /// Runs the product where the mishap can hit it.
    fn run_once(&self, line: &str) -> Ran {
        let (world, output) = (&self.batch.world, format!("agents/{}.out", self.checkout.reviewer));
        let files = [&output, &format!("{output}.err")].map(|file| world.write(file, ""));
        let open = |file| Stdio::from(std::fs::File::create(file).unwrap());
        let began = Instant::now();
        let mut child =
            self.checkout.demos.command(line).stdout(open(&files[0])).stderr(open(&files[1])).spawn().unwrap();
        *self.running.lock().unwrap() = child.id().try_into().ok();
        let has_ended = holds_within(DEADLINE, || {
            // Its id is only free for another process once nobody can aim at it.
            let mut running = self.running.lock().unwrap();
            let is_in_vain = self.batch.has_lost_its_state() && began.elapsed() > IN_DOUBT;
            let is_over = child.try_wait().unwrap().is_some() || is_in_vain;
            running.take_if(|_| is_over).is_some()
        });
        let _ = child.kill();
        let [stdout, stderr] = files.map(|file| world.read(file));
        let ran = Ran { code: child.wait().unwrap().code().unwrap_or(-1), stdout, stderr };
        *self.history.lock().unwrap() += &format!("$ {line}\n{}{}exit {}\n", ran.stderr, ran.stdout, ran.code);
        assert!(has_ended, "a command hangs: {}", self.describe());
        ran
    }

    fn board(&self) -> Option<i32> {
        let world = &self.batch.world;
        let command = format!("{} board ", world.binary().display());
        let lines = processes::naming(world, &[self.checkout.demos.folder.to_str().unwrap()]);
        lines
            .iter()
            .find_map(|line| line.trim_start().split_once(' ').filter(|it| it.1.starts_with(&command))?.0.parse().ok())
    }

    /// Applies the plan's mishap, and tells whether there was anything for it to hit.
    fn strike(&self) -> bool {
        let end = |pid: Option<i32>| pid.is_some_and(|pid| processes::end(&self.batch.world, pid));
        match self.plan.mishap.0 {
            Mishap::None => false,
            Mishap::KillCoordinator if self.plan.manner == Manner::Detached && end(self.board()) => true,
            Mishap::KillCoordinator => end(*self.running.lock().unwrap()),
            Mishap::KillExecutor => self.checkout.demos.kill(&self.checkout.executor),
            Mishap::KillReviewer => self.checkout.demos.kill(&self.checkout.reviewer),
            Mishap::KillServer => {
                self.batch.crash_the_server(false);
                true
            }
        }
    }

    /// A member may be started again once for each time that the soak ended it.
    fn judge_members(&self) {
        for (member, blow) in self.members().into_iter().zip([Mishap::KillExecutor, Mishap::KillReviewer]) {
            for message in self.checkout.doubled(member) {
                self.count(Counter::DoubledMessage, &format!("{member} heard {:?} again", message.opening));
            }
            // With the state goes what leads `review` to its run, so it begins another beside that.
            let forgotten = usize::from(self.batch.has_lost_its_state() && self.plan.manner == Manner::Calls);
            let was_lost = self.batch.has_lost_its_tabs() || self.batch.has_lost_its_state();
            let taken = usize::from(self.plan.mishap.0 == blow) + usize::from(was_lost);
            let (starts, alive) =
                (sessions(&self.checkout.demos.log(member)).len(), self.checkout.demos.live(member).len());
            if alive > 1 + forgotten || starts > 1 + taken {
                self.count(Counter::SecondAgent, &format!("{member} was started {starts} times; {alive} run"));
            }
        }
    }

    fn describe(&self) -> String {
        format!("{}, seed {}, {:?}\n{}", H::BACKEND, self.batch.seed, self.plan, self.history.lock().unwrap())
    }

    fn count(&self, counter: Counter, detail: &str) {
        self.batch.count(counter, &format!("{}: {detail}: {}", self.checkout.reviewer, self.describe()));
    }
}

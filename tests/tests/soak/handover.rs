//! One handover: an attempt with its fault, what the user does next, and the verdicts on both.

use std::fs;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use handover_display_tests::World;
use serde_json::Value;

use crate::batch::Batch;
use crate::hosts::Host;
use crate::plan::{Fault, Moment, Plan, Sequel};
use crate::processes::{self, SmallDisk, ids_in, is_alive, soon};
use crate::tabs::UsersTab;
use crate::tally::Counter;

/// The product logs that the run is complete, waits this long, and looks once more before it closes
/// the source. A fault that lands later than that may rightly go unseen.
const DELAY: Duration = Duration::from_millis(300);
const ANNOUNCEMENT: &str = "wait_complete";
const ATTEMPT_DEADLINE: Duration = Duration::from_secs(180);

/// Answers, tries again once the fault is over, and then records what is typed.
const AGENT: &str = r#"me=${0%.sh}; echo $$ >>"$me.starts"; stty -icanon -echo
answer() { "$1" demo-receiver -- "$2" </dev/null; }
if [ -e "$me.silent" ] || ! answer "$@"; then
  until [ -e "${me%/*}/healed" ]; do sleep 0.2; done
  answer "$@"
fi
exec tee -a "$me.typed" >/dev/null"#;

pub(crate) struct Handover<'a, H> {
    batch: &'a Batch<H>,
    world: &'a World,
    plan: &'a Plan,
    source: UsersTab,
    /// The first is the one that faults hit.
    targets: Vec<String>,
    out_root: PathBuf,
    run_dir: PathBuf,
    agents: PathBuf,
    /// Whether the fault found something to hit.
    has_struck: bool,
    is_source_judged: bool,
    _disk: Option<SmallDisk>,
}

impl<'a, H: Host> Handover<'a, H> {
    pub(crate) fn new(batch: &'a Batch<H>, number: usize, plan: &'a Plan) -> Self {
        let world = &batch.world;
        let (out_root, agents) = (world.path(format!("runs/{number}")), world.path(format!("agents/{number}")));
        fs::create_dir_all(&out_root).unwrap();
        let targets: Vec<_> = ["a", "b"][..plan.targets].iter().map(|letter| format!("r{number}{letter}")).collect();
        targets.iter().for_each(|target| drop(world.write(agents.join(format!("{target}.sh")), AGENT)));
        if plan.fault == Fault::SilentReceiver {
            world.write(agents.join(format!("{}.silent", targets[0])), "");
        }
        Self {
            source: UsersTab::open(&*batch.host.read().unwrap(), world, &format!("source{number}")),
            _disk: (batch.has_small_disks && plan.fault == Fault::FillDisk).then(|| SmallDisk::mount(&out_root)),
            run_dir: out_root.join("run"),
            has_struck: false,
            is_source_judged: false,
            batch,
            world,
            plan,
            targets,
            out_root,
            agents,
        }
    }

    /// The first attempt, with its fault.
    pub(crate) fn begin(&mut self) {
        self.batch.saw("handovers");
        self.batch.saw(if self.plan.is_verified { "handshake: verified" } else { "handshake: fast" });
        self.attempt("first", &format!("{} --timeout 3", self.start_line()), true);
    }

    /// Continues the run or gives it up, and then tidies while the others are still at work.
    pub(crate) fn finish(&mut self) {
        let (run_dir, filler) = (self.run_dir.to_str().unwrap().to_owned(), self.out_root.join("filler"));
        if self.plan.sequel != Sequel::GiveUp {
            let _ = fs::remove_file(&filler);
            self.world.write(self.agents.join("healed"), "");
            // The same `start` continues a run only from the same tab.
            let repeats = self.plan.sequel == Sequel::SameStart && self.source.is_open(self.world);
            let line = match self.run_dir.exists() && !repeats {
                true => format!("launch --run-dir '{run_dir}'"),
                false => self.start_line(),
            };
            // Its agent runs on and believes that it has answered, so nothing mends a cut marker.
            let is_hopeless = self.has_struck(Fault::TruncateMarker);
            self.attempt("second", &format!("{line} --timeout {}", if is_hopeless { 1 } else { 30 }), false);
            if !is_hopeless && self.missing_marker().is_some() {
                self.batch.saw("not completed by a second attempt");
                println!("not completed: {}", self.describe("second"));
            }
        }
        self.judge_agents();
        if self.batch.cli(&["validate", "--run-dir", &run_dir]).code == 0 {
            self.batch.saw("complete");
            if let Some(marker) = self.missing_marker() {
                self.count(Counter::FalselyComplete, &format!("`validate` passed without {marker}"));
            }
        }
        self.batch.cli(&["abort", "--run-dir", &run_dir]);
        self.batch.cli(&["prune", "--out-root", self.out_root.to_str().unwrap()]);
        let _ = fs::remove_file(filler);
    }

    /// What must still hold once every handover of the batch is over.
    pub(crate) fn audit(&self) {
        if !self.source.is_open(self.world) && !self.is_source_judged && !self.has_lost_its_source() {
            self.count(Counter::OtherTabTouched, &format!("the source was closed later: {}", self.describe("second")));
        }
        let agents = self.targets.iter().map(|target| self.world.read(self.agents.join(format!("{target}.typed"))));
        for typed in agents.chain([self.source.typed(self.world)]).filter(|typed| !typed.is_empty()) {
            self.count(Counter::OtherTabTouched, &format!("the source or a receiver was sent {typed:?}"));
        }
    }

    fn start_line(&self) -> String {
        format!(
            "start --task 'Fix the importer' --out-root '{}' --run-id run --target {} --handshake {}{}",
            self.out_root.display(),
            self.targets.join(","),
            if self.plan.is_verified { "verified" } else { "fast" },
            if self.plan.closes_source { " --close-current" } else { "" },
        )
    }

    /// Writes the script that runs one command. Some hosts pass a tab none of the server's variables.
    fn write_job(&self, name: &str, line: &str) -> PathBuf {
        let mut script = format!("cd '{}'\n", self.world.project().display());
        for (name, value) in self.world.vars().iter().filter(|(name, _)| *name != "TERM") {
            script += &format!("export {}='{}'\n", name.display(), value.display());
        }
        for target in &self.targets {
            let agent = format!("/bin/sh {}/{target}.sh {}", self.agents.display(), self.world.binary().display());
            script += &format!("export HANDOVER_{}_COMMAND='{agent}'\n", target.to_uppercase());
        }
        let (job, product) = (self.agents.join(name), self.batch.product.display());
        let flags = format!("--json --backend {} --delay {}", H::BACKEND, DELAY.as_secs_f64());
        script +=
            &format!("echo $$ >\"$0.pid\"\nexec '{product}' {line} {flags} </dev/null >\"$0.out\" 2>\"$0.err\"\n");
        self.world.write(job, script)
    }

    /// Runs one command to its end, in the source if that is still there, and judges what it did.
    fn attempt(&mut self, name: &str, line: &str, with_fault: bool) {
        let (world, job, began) = (self.world, self.write_job(name, line), Instant::now());
        let is_in_source = with_fault || self.source.is_open(world);
        let mut outside = (!is_in_source).then(|| world.command("/bin/sh").arg(&job).spawn().unwrap());
        if is_in_source {
            self.source.begin(&job);
        }
        let (mut is_due, mut strikes_at, mut unannounced_at, mut is_late) = (with_fault, None, began, false);
        let (log, mut lacked) = (self.run_dir.join("state.jsonl"), None);
        loop {
            let (now, coordinator) = (Instant::now(), ids_in(world, job.with_extension("pid")).pop());
            let is_announced = || world.read(&log).contains(ANNOUNCEMENT);
            let is_over = match coordinator {
                Some(pid) => !is_alive(world, pid),
                None => is_in_source && !self.source.is_open(world),
            };
            if !is_announced() {
                unannounced_at = now;
            }
            if is_in_source && lacked.is_none() && !self.source.is_open(world) {
                lacked = Some(self.missing_marker().or_else(|| self.missing_agent()));
            }
            if is_due && strikes_at.is_none() && (is_over || coordinator.is_some() && self.has_come(is_announced())) {
                strikes_at = Some(now + self.plan.pause);
            }
            if is_due && strikes_at.is_some_and(|time| is_over || time <= now) {
                (is_due, self.has_struck) = (false, self.strike(coordinator));
                is_late = self.has_struck && is_announced() && unannounced_at.elapsed() >= DELAY;
                self.batch.saw(&format!("fault: {:?}", if self.has_struck { self.plan.fault } else { Fault::None }));
            } else if is_over {
                break;
            }
            assert!(began.elapsed() < ATTEMPT_DEADLINE, "a command hangs: {}", self.describe(name));
            std::thread::sleep(Duration::from_millis(if is_due { 4 } else { 25 }));
        }
        outside.iter_mut().for_each(|child| drop(child.wait()));

        let report: Value = serde_json::from_str(&world.read(job.with_extension("out"))).unwrap_or_default();
        if report["source_closed"] == true && !soon(|| !self.source.is_open(world)) {
            self.count(Counter::FalselyComplete, "the source was called closed, and is open");
        }
        // The report is made before the command ends, so a marker may have been cut since.
        let may_be_stale = with_fault && self.has_struck(Fault::TruncateMarker);
        if let Some(marker) = self.missing_marker().filter(|_| report["complete"] == true && !may_be_stale) {
            self.count(Counter::FalselyComplete, &format!("reported without {marker}: {}", self.describe(name)));
        }
        // A host carries out a close even if the coordinator that asked for it is killed or gives up.
        let is_closing = world.read(&log).contains("source_close_requested");
        if is_closing && is_in_source {
            soon(|| !self.source.is_open(world));
        }
        if is_in_source && !self.source.is_open(world) && !self.has_lost_its_source() {
            let lacked = lacked.unwrap_or_else(|| self.missing_marker().or_else(|| self.missing_agent()));
            self.judge_closed_source(name, lacked, is_late);
        }
    }

    fn has_come(&self, is_announced: bool) -> bool {
        match self.plan.moment {
            Moment::Begun => true,
            Moment::RunWritten => self.run_dir.exists(),
            Moment::AgentStarted => !self.starts(&self.targets[0]).is_empty(),
            Moment::CloseAnnounced if self.plan.closes_source => is_announced,
            Moment::Answered | Moment::CloseAnnounced => self.markers().iter().any(|marker| marker.exists()),
        }
    }

    /// Applies the fault, and tells whether there was anything for it to hit.
    fn strike(&self, coordinator: Option<i32>) -> bool {
        let (world, victim) = (self.world, &self.targets[0]);
        match self.plan.fault {
            Fault::None => false,
            Fault::SilentReceiver => true,
            Fault::KillCoordinator => coordinator.is_some_and(|pid| processes::end(world, pid)),
            Fault::KillReceiver => self.starts(victim).pop().is_some_and(|pid| processes::end(world, pid)),
            Fault::CloseReceiversTab => {
                // One turn at the host, so that no restart gives the id to another tab in between.
                let host = self.batch.host.read().unwrap();
                let tab = host.tabs(world).into_iter().find(|(_, title)| title.contains(&format!("-{victim}-")));
                let agent = self.starts(victim).pop();
                tab.inspect(|(id, _)| {
                    host.close(world, id);
                    soon(|| agent.is_none_or(|pid| !is_alive(world, pid)));
                })
                .is_some()
            }
            Fault::CloseSourcesTab => {
                let host = self.batch.host.read().unwrap();
                let is_there = !self.batch.has_lost_its_tabs() && self.source.is_open(world);
                if is_there {
                    host.close(world, &self.source.id);
                    soon(|| !self.source.is_open(world));
                }
                is_there
            }
            Fault::KillServer => {
                self.batch.crash_the_server();
                true
            }
            Fault::TruncateMarker => {
                let markers: Vec<_> = self.markers().into_iter().filter(|marker| marker.exists()).collect();
                let marker = markers.get(self.plan.choice % markers.len().max(1));
                marker.and_then(|marker| fs::File::options().write(true).open(marker).ok()).is_some_and(|file| {
                    let closing_brace = file.metadata().unwrap().len() - 2;
                    file.set_len(self.plan.choice as u64 % closing_brace).is_ok()
                })
            }
            Fault::FillDisk => fs::write(self.out_root.join("filler"), vec![1; 512 << 10]).is_err(),
        }
    }

    fn judge_closed_source(&mut self, attempt: &str, lacked: Option<String>, is_late: bool) {
        self.is_source_judged = true;
        self.batch.saw("sources closed");
        match lacked {
            _ if !self.plan.closes_source => self.count(Counter::OtherTabTouched, "the source was closed unasked"),
            Some(_) if is_late => self.batch.saw("sources closed with a fault after the last check"),
            Some(what) => {
                self.count(Counter::SourceClosedEarly, &format!("without {what}: {}", self.describe(attempt)))
            }
            None => {}
        }
    }

    /// A target may be started again once for each agent that the soak took from it, and no agent
    /// ends in any other way.
    fn judge_agents(&self) {
        for target in &self.targets {
            let was_hit = self.has_struck(Fault::KillReceiver) || self.has_struck(Fault::CloseReceiversTab);
            let taken =
                usize::from(was_hit && *target == self.targets[0]) + usize::from(self.batch.has_lost_its_tabs());
            let starts = self.starts(target);
            let alive = starts.iter().filter(|pid| is_alive(self.world, **pid)).count();
            if alive > 1 || starts.len() > 1 + taken {
                self.count(Counter::SecondAgent, &format!("{target} was started {} times; {alive} run", starts.len()));
            } else if starts.len() - alive > taken {
                self.count(Counter::OtherTabTouched, &format!("the receiver {target} was closed"));
            }
        }
    }

    fn has_struck(&self, fault: Fault) -> bool {
        self.has_struck && self.plan.fault == fault
    }

    fn has_lost_its_source(&self) -> bool {
        self.has_struck(Fault::CloseSourcesTab) || self.batch.has_lost_its_tabs()
    }

    fn starts(&self, target: &str) -> Vec<i32> {
        ids_in(self.world, self.agents.join(format!("{target}.starts")))
    }

    /// Every file that the handshake needs.
    fn markers(&self) -> Vec<PathBuf> {
        let names = if self.plan.is_verified { &["ack", "ready"][..] } else { &["ready"] };
        let own =
            self.targets.iter().flat_map(|target| names.iter().map(move |name| format!("targets/{target}/{name}")));
        let all = own.chain(self.plan.is_verified.then(|| "source-confirmed".to_owned()));
        all.map(|name| self.run_dir.join(format!("{name}.json"))).collect()
    }

    fn missing_marker(&self) -> Option<String> {
        let token = |path: &PathBuf| Some(serde_json::from_str::<Value>(&self.world.read(path)).ok()?["token"].take());
        let offered = token(&self.run_dir.join("handoff.json"));
        let missing = self.markers().into_iter().find(|marker| offered.is_none() || token(marker) != offered);
        missing.map(|marker| marker.display().to_string())
    }

    fn missing_agent(&self) -> Option<String> {
        let runs = |target: &str| self.starts(target).into_iter().any(|pid| is_alive(self.world, pid));
        self.targets.iter().find(|target| !runs(target)).map(|target| format!("an agent for {target}"))
    }

    fn describe(&self, attempt: &str) -> String {
        let read = |extension| self.world.read(self.agents.join(attempt).with_extension(extension));
        format!("{}, seed {}, {:?}\n{}{}", H::BACKEND, self.batch.seed, self.plan, read("err"), read("out"))
    }

    fn count(&self, counter: Counter, detail: &str) {
        self.batch.count(counter, &format!("{} with {:?}: {detail}", self.targets[0], self.plan.fault));
    }
}

//! One command of a handover: the fault that strikes while it runs, and the verdicts on its report and its close.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use serde_json::Value;

use super::Handover;
use crate::handovers::{Fault, faults};
use crate::hosts::Host;
use crate::processes::{ids_in, is_alive, soon};
use crate::tally::{Counter, LATE_CLOSES};

/// The product logs that the run is complete, waits this long, and looks once more before it closes
/// the source. A fault that lands later than that may rightly go unseen.
const DELAY: Duration = Duration::from_millis(300);
const ATTEMPT_DEADLINE: Duration = Duration::from_secs(180);

impl<H: Host> Handover<'_, H> {
    /// Writes the script that runs one command. Some hosts pass a tab none of the server's variables.
    fn write_job(&self, name: &str, line: &str) -> PathBuf {
        let mut script = format!("cd '{}'\n", self.project.folder.display());
        for (name, value) in self.world.vars().iter().filter(|(name, _)| *name != "TERM") {
            script += &format!("export {}='{}'\n", name.display(), value.display());
        }
        if self.plan.has_exit_hook {
            script += &format!("export SHELL='{}'\n", self.world.path("bin/bash").display());
        }
        let (job, product) = (self.project.agents.join(name), self.batch.product.display());
        let flags = format!("--json --backend {} --delay {}", H::BACKEND, DELAY.as_secs_f64());
        script +=
            &format!("echo $$ >\"$0.pid\"\nexec '{product}' {line} {flags} </dev/null >\"$0.out\" 2>\"$0.err\"\n");
        self.world.write(job, script)
    }

    pub(super) fn strike(&mut self, coordinator: Option<i32>) {
        self.has_struck = faults::strike(self.batch, self.plan, &mut self.project, &self.source, coordinator);
        if self.has_struck {
            self.batch.saw_fault("a handover", self.plan.fault);
        }
    }

    /// Runs one command to its end, in the source if that is still there, and judges what it did. Returns its
    /// standard error.
    pub(super) fn attempt(&mut self, name: &str, line: &str, with_fault: bool) -> String {
        let (world, job, began) = (self.world, self.write_job(name, line), Instant::now());
        let is_in_source = with_fault || self.source.is_open();
        let mut outside = (!is_in_source).then(|| world.command("/bin/sh").arg(&job).spawn().unwrap());
        let is_edited = with_fault && self.plan.fault == Fault::StartEditor;
        if is_in_source {
            self.source.begin(&job, is_edited);
        }
        let (mut is_due, mut strikes_at, mut unannounced_at, mut is_late) = (with_fault, None, began, false);
        let mut lacked = None;
        loop {
            let (now, coordinator) = (Instant::now(), ids_in(world, job.with_extension("pid")).pop());
            let is_over = match coordinator {
                Some(pid) => !is_alive(pid, &world.path("")),
                None => is_in_source && !self.source.is_open(),
            };
            if !self.project.is_announced() {
                unannounced_at = now;
            }
            if is_in_source && lacked.is_none() && !self.source.is_open() {
                lacked = Some(self.project.missing_evidence());
            }
            let has_come = || coordinator.is_some() && self.project.has_reached(self.plan.moment);
            if is_due && strikes_at.is_none() && (is_over || has_come()) {
                strikes_at = Some(now + self.plan.pause);
            }
            if is_due && strikes_at.is_some_and(|time| is_over || time <= now) {
                is_due = false;
                self.strike(coordinator);
                is_late = self.has_struck && self.project.is_announced() && unannounced_at.elapsed() >= DELAY;
            } else if is_over {
                break;
            }
            assert!(began.elapsed() < ATTEMPT_DEADLINE, "a command hangs: {}", self.describe(name));
            std::thread::sleep(Duration::from_millis(if is_due { 4 } else { 25 }));
        }
        outside.iter_mut().for_each(|child| drop(child.wait()));

        self.judge_report(name, with_fault);
        // A host carries out a close even if the coordinator that asked for it is killed or gives up.
        if is_in_source && self.project.has_logged("source_close_requested") {
            soon(|| !self.source.is_open());
        }
        if is_in_source && !self.source.is_open() && !self.has_lost_its_source() {
            let lacked = lacked.unwrap_or_else(|| self.project.missing_evidence());
            self.judge_closed_source(name, lacked, is_edited && self.has_struck, is_late);
        }
        world.read(job.with_extension("err"))
    }

    fn judge_report(&self, name: &str, with_fault: bool) {
        let report: Value =
            serde_json::from_str(&self.world.read(self.project.record(name, "out"))).unwrap_or_default();
        if report["source_closed"] == true && !soon(|| !self.source.is_open()) {
            self.count(Counter::FalselyComplete, "the source was called closed, and is open");
        }
        // The report is made before the command ends, so a marker may have been cut since, or the run rightly pruned.
        let may_be_pruned =
            self.plan.pruning.is_some_and(|pruning| pruning.is_eager) && !self.project.run_dir().exists();
        let may_be_stale = with_fault && (self.has_struck(Fault::TruncateMarker) || may_be_pruned);
        if let Some(marker) = self.project.missing_marker().filter(|_| report["complete"] == true && !may_be_stale) {
            self.count(Counter::FalselyComplete, &format!("reported without {marker}: {}", self.describe(name)));
        }
    }

    fn judge_closed_source(&mut self, attempt: &str, lacked: Option<String>, had_editor: bool, is_late: bool) {
        self.is_source_judged = true;
        self.batch.saw("sources closed");
        match lacked {
            _ if !self.plan.closes_source => self.count(Counter::OtherTabTouched, "the source was closed unasked"),
            None if !had_editor => {}
            _ if is_late => self.batch.saw(LATE_CLOSES),
            Some(what) => {
                self.count(Counter::SourceClosedEarly, &format!("without {what}: {}", self.describe(attempt)))
            }
            None => self.count(Counter::OtherTabTouched, "the source was closed under an editor"),
        }
    }
}

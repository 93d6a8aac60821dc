//! When the source closes and when it stays open, as scenarios for any live host.
//!
//! Each scenario runs twice. With its `fault` the source must stay open for the stated reason, and
//! its twin, which differs in that alone, must close it. So neither can pass by accident.

use std::cell::Cell;
use std::path::PathBuf;

use handover_display_testkit::{eventually, wait_until};
use serde_json::Value;

use crate::{Ran, World};

/// A live host, driven as its user would and not through the product.
pub trait Stage: Sized {
    /// Starts a private host, with a tab of its own so that it outlasts the others, and sets the
    /// variables with which a caller outside it reaches it. `None` means that the test was skipped.
    fn start(world: &mut World) -> Option<Self>;

    /// Opens a tab that runs `/bin/sh SCRIPT`, beside the others, and returns its full id.
    fn open(&self, world: &World, script: &str) -> String;

    /// Whether a tab with this id is there.
    fn is_open(&self, world: &World, id: &str) -> bool;

    /// Makes the id name another live terminal. False if this host never reuses an id.
    fn reuse_id(&self, world: &World, id: &str) -> bool;

    /// The variables by which this host tells a process that it is in the tab `id`.
    fn variables_naming(&self, world: &World, id: &str) -> Vec<(String, String)>;
}

/// Declares a test for every scenario and its twin, on the given [`Stage`].
#[macro_export]
macro_rules! closing_tests {
    ($stage:ty) => {
        $crate::closing_tests!($stage: a_ready_is_missing a_ready_vanishes_during_the_delay a_receiver_has_died
            the_id_was_reused the_variables_name_another_tab the_source_is_unproven a_receiver_asks_to_close
            the_sources_program_has_ended);
    };
    ($stage:ty: $($scenario:ident)*) => {$(
        mod $scenario {
            use super::*;

            #[test]
            fn source_stays_open() {
                let Some(scene) = $crate::closing::Scene::<$stage>::new($crate::world!()) else { return };
                scene.$scenario(true);
            }

            #[test]
            fn twin_closes_it() {
                let Some(scene) = $crate::closing::Scene::<$stage>::new($crate::world!()) else { return };
                scene.$scenario(false);
            }
        }
    )*};
}

/// A tab whose first program runs each job that the test leaves for it, as an agent runs tool calls.
struct Worker {
    id: String,
    folder: PathBuf,
    jobs: Cell<usize>,
}

/// A host with a source tab and a bystander.
pub struct Scene<S> {
    // Before `world`, so that the host stops while its folders still exist.
    stage: S,
    world: World,
    source: Worker,
    bystander: Worker,
}

const START: &str = "handover-display start --json --task 'Fix the importer' --close-current";

impl<S: Stage> Scene<S> {
    /// `None` means that the test was skipped.
    pub fn new(mut world: World) -> Option<Self> {
        let stage = S::start(&mut world)?;
        world.receiver("steady", "answer; exec cat");
        world.receiver("silent", "exec cat");
        world.receiver("brief", "answer; await leave");
        let (source, bystander) = (Worker::open(&stage, &world, "source"), Worker::open(&stage, &world, "bystander"));
        Some(Self { stage, world, source, bystander })
    }

    /// One of two targets never answers.
    pub fn a_ready_is_missing(self, fault: bool) {
        let targets = if fault { "--target silent --timeout 1" } else { "--target demo" };
        let ran = self.source.run(&self.world, &format!("{START} --delay 0 --target steady {targets}"));
        self.verdict(fault, ran, 1, "not complete");
    }

    /// READY is removed after the first check and before the second.
    pub fn a_ready_vanishes_during_the_delay(self, fault: bool) {
        let job = self.source.begin(&self.world, &format!("{START} --delay 4 --target steady"));
        let run = self.world.run_dir();
        wait_until("the run to complete", || self.world.read(format!("{run}/state.jsonl")).contains("wait_complete"));
        if fault {
            std::fs::remove_file(format!("{run}/targets/steady/ready.json")).unwrap();
        }
        let ran = self.source.finish(&self.world, job);
        self.verdict(fault, ran, 1, "ready.json is missing");
    }

    /// The receiver exits after its READY.
    pub fn a_receiver_has_died(self, fault: bool) {
        let report = self.hand_over("brief", "");
        if fault {
            self.world.write("project/leave", "");
            let surface = report["targets"]["brief"]["surface"].as_str().unwrap();
            wait_until("the receiver to exit", || self.world.cli(&["health", surface]).code == 1);
        }
        let ran = self.source.run(&self.world, &self.close_line());
        self.verdict(fault, ran, 3, "the receiver brief is no longer running");
    }

    /// The source's id names another terminal by the time that a caller outside closes it.
    pub fn the_id_was_reused(self, fault: bool) {
        self.hand_over("steady", "");
        if fault && !self.stage.reuse_id(&self.world, &self.source.id) {
            return handover_display_testkit::skip("this host never reuses an id");
        }
        let ran = self.world.sh(&self.close_line());
        self.verdict(fault, ran, 3, "another terminal");
    }

    /// The caller has inherited the bystander's variables.
    pub fn the_variables_name_another_tab(self, fault: bool) {
        let named = if fault { &self.bystander } else { &self.source };
        let variables: String = self
            .stage
            .variables_naming(&self.world, &named.id)
            .iter()
            .map(|(name, value)| format!("{name}='{value}' "))
            .collect();
        let ran = self.source.run(&self.world, &format!("{variables}{START} --delay 0 --target steady"));
        self.verdict(fault, ran, 3, "unproven");
    }

    /// The run was made with no state directory, and the caller has the source's variables but is not in it.
    pub fn the_source_is_unproven(self, fault: bool) {
        let unwritable = self.world.write("not-a-directory", "");
        let init =
            format!("XDG_STATE_HOME='{}' handover-display init --task 'Fix it' --target steady", unwritable.display());
        self.source.run(&self.world, &init).ok();
        let run = self.world.run_dir();
        self.bystander.run(&self.world, &format!("handover-display launch --run-dir '{run}' --target steady")).ok();
        let variables: String = self
            .stage
            .variables_naming(&self.world, &self.source.id)
            .iter()
            .map(|(name, value)| format!("{name}='{value}' "))
            .collect();
        let ran = if fault {
            self.world.sh(&format!("{variables}{}", self.close_line()))
        } else {
            self.source.run(&self.world, &self.close_line())
        };
        self.verdict(fault, ran, 3, "unproven");
    }

    /// A caller in another tab closes the recorded source and never its own, unless the source is unproven.
    pub fn a_receiver_asks_to_close(self, fault: bool) {
        if fault {
            self.world.sh("handover-display start --task 'Fix the importer' --target steady").ok();
        } else {
            self.hand_over("steady", "");
        }
        let ran = self.bystander.run(&self.world, &self.close_line());
        self.verdict(fault, ran, 3, "nothing shows that the caller's tab is the source");
    }

    /// The program that handed over has ended, so its tab may be in other use.
    pub fn the_sources_program_has_ended(self, fault: bool) {
        // With job control, the command is the tab's foreground program, and not the worker.
        self.hand_over("steady", if fault { "set -m; " } else { "" });
        let ran = self.world.sh(&self.close_line());
        self.verdict(fault, ran, 3, "has ended");
    }

    fn hand_over(&self, target: &str, prefix: &str) -> Value {
        let line = format!("{prefix}handover-display start --json --task 'Fix the importer' --target {target}");
        self.source.run(&self.world, &line).ok().json()
    }

    fn close_line(&self) -> String {
        format!("handover-display close-current --run-dir '{}' --execute --delay 0", self.world.run_dir())
    }

    #[track_caller]
    fn verdict(&self, stays_open: bool, ran: Ran, code: i32, reason: &str) {
        let run = self.world.run_dir();
        if stays_open {
            let report = ran.exits(code).json();
            assert!(report["source_close_reason"].as_str().unwrap().contains(reason), "{report:#}");
            assert_eq!(report["source_closed"], false);
            assert!(self.stage.is_open(&self.world, &self.source.id));
        } else {
            assert_eq!(ran.json()["source_closed"], true, "{ran:#?}");
            assert!(!self.stage.is_open(&self.world, &self.source.id));
            assert_eq!(self.world.json_file(format!("{run}/report.json"))["source_closed"], true);
            assert!(self.world.read(format!("{run}/state.jsonl")).contains("source_close_complete"));
        }
        assert!(self.stage.is_open(&self.world, &self.bystander.id));
    }
}

impl Worker {
    fn open(stage: &impl Stage, world: &World, name: &str) -> Self {
        let folder = world.path(name);
        let script = format!(
            "cd '{}'; n=1; while [ -d '{folder}' ]; do if [ -e '{folder}'/$n.job ]; then \
             /bin/sh '{folder}'/$n.job; echo $? >'{folder}'/$n.code; n=$((n + 1)); else /bin/sleep 0.02; fi; done",
            world.project().display(),
            folder = folder.display()
        );
        let script = world.write(folder.join("worker.sh"), script);
        Self { id: stage.open(world, script.to_str().unwrap()), folder, jobs: Cell::new(0) }
    }

    fn begin(&self, world: &World, line: &str) -> usize {
        let job = self.jobs.get() + 1;
        self.jobs.set(job);
        // Some hosts pass a tab none of the server's variables.
        let is_ours = |name: &str| {
            name.starts_with("HANDOVER_")
                || ["CMUX_SOCKET_PATH", "HOME", "PATH", "SHELL", "TMPDIR", "TMUX_TMPDIR", "XDG_RUNTIME_DIR"]
                    .contains(&name)
        };
        let vars = world.vars();
        let vars = vars
            .iter()
            .map(|(name, value)| (name.to_str().unwrap(), value.to_str().unwrap()))
            .filter(|(name, _)| is_ours(name));
        let exports: String = vars.map(|(name, value)| format!("export {name}='{value}'\n")).collect();
        let file = self.folder.join(job.to_string());
        let draft = world
            .write(file.with_extension("draft"), format!("{exports}{line} >'{0}.out' 2>'{0}.err'\n", file.display()));
        std::fs::rename(draft, file.with_extension("job")).unwrap();
        job
    }

    /// A job that closes its own tab leaves its report, and no exit code.
    fn finish(&self, world: &World, job: usize) -> Ran {
        let read = |extension| world.read(self.folder.join(format!("{job}.{extension}")));
        let has_closed_its_tab =
            || serde_json::from_str::<Value>(&read("out")).is_ok_and(|report| report["source_closed"] == true);
        let code = eventually("the job to end", || {
            read("code").trim().parse().ok().or_else(|| has_closed_its_tab().then_some(0))
        });
        Ran { code, stdout: read("out"), stderr: read("err") }
    }

    fn run(&self, world: &World, line: &str) -> Ran {
        self.finish(world, self.begin(world, line))
    }
}

//! Whole handovers, and waiting for them.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use handover_display_core::shell;
use handover_display_testkit::{PATIENCE, repository, wait_until};
use serde_json::Value;

use crate::measure::{alternate, timed};
use crate::runner::Ran;
use crate::stage::{Stage, built, cli_job, job, text};
use crate::table::{Table, Target};

/// Neither watcher can say that it has gone to sleep, so both are given this long to. Ours first polls for 50 ms.
const SETTLE: Duration = Duration::from_millis(100);

/// Runs `start` for `count` targets of one profile, with `command` in place of the profile's if
/// given. The tabs are closed afterwards, off the clock.
fn hand_over(stage: &Stage, count: usize, profile: &str, command: Option<&str>, flags: &[&str]) -> Ran {
    let mut start = cli_job(&["start", "--json", "--task", "Fix the importer", "--remaining", "Add a test"]);
    start.words.extend(flags.iter().map(|flag| flag.to_string()));
    for number in 0..count {
        start.words.push(format!("--target=t{number}={profile}"));
        start.vars.extend(command.map(|command| (format!("HANDOVER_T{number}_COMMAND"), command.to_owned())));
    }
    let ran = stage.run_job(&start);
    let report: Value = serde_json::from_str(&ran.stdout).unwrap_or_else(|_| panic!("no report: {ran:#?}"));
    stage.cli(&["abort", "--force", "--run-dir", report["run_dir"].as_str().unwrap()]).printing("");
    stage.tmux(&["kill-window", "-a", "-t", "%0"]);
    stage.cli(&["prune", "--older-than", "0"]).printing("");
    ran
}

fn completed(ran: &Ran) -> Duration {
    ran.printing(r#""complete": true"#)
}

pub(super) fn start(table: &mut Table) {
    let stage = Stage::new();
    let marker = text(stage.path("marker"));
    let bare = || {
        let open = ["new-window", "-dP", "-F", "#{window_id}", "sh", "-c", r#"echo >"$0"; exec cat"#, &marker];
        let opened = stage.run_job(&job("tmux", &open));
        // Polled finely, as a coarse poll would raise the floor.
        let deadline = Instant::now() + PATIENCE;
        let seen = timed(|| {
            while fs::remove_file(&marker).is_err() {
                assert!(Instant::now() < deadline, "the window wrote no marker");
                std::thread::sleep(Duration::from_micros(50));
            }
        });
        let killed = stage.run_job(&job("tmux", &["kill-window", "-t", opened.stdout.trim()]));
        opened.printing("@") + seen + killed.printing("")
    };
    let start = |flags| completed(&hand_over(&stage, 1, "demo", None, flags));
    let [ours, held, floor] = alternate(101, [&|| start(&[]), &|| start(&["--backend", "terminal"]), &bare]);
    let floor = ("bare tmux: open a window, see its marker, kill it", &floor);
    table.compare(("`start`, scripted receiver", &ours), floor, Target::AtMost(4.0));
    table.compare(("`start` on `terminal`, with no window", &held), floor, Target::AtMost(3.0));
}

/// From the moment that a real READY is moved into place until the watcher has exited.
pub(super) fn wait(table: &mut Table) {
    let stage = Stage::new();
    let sample = |watch: &dyn Fn(&str, &Path) -> Child| {
        let (run_dir, _) = stage.init();
        stage.ready(&run_dir);
        let (folder, aside) = (Path::new(&run_dir).join("targets/demo"), stage.path("ready.json"));
        fs::rename(folder.join("ready.json"), &aside).unwrap();
        let mut watcher = watch(&run_dir, &folder);
        std::thread::sleep(SETTLE);
        assert!(watcher.try_wait().unwrap().is_none(), "the watcher ended before the READY");
        timed(|| {
            fs::rename(&aside, folder.join("ready.json")).unwrap();
            assert!(watcher.wait().unwrap().success());
        })
    };
    let ours = |run_dir: &str, _: &Path| {
        let mut wait = stage.command(built("handover-display"));
        let child = wait.args(["wait", "--run-dir", run_dir]).stdout(Stdio::piped()).spawn().unwrap();
        wait_until("`wait` to start", || stage.read(Path::new(run_dir).join("state.jsonl")).contains("wait_started"));
        child
    };
    let bare = |_: &str, folder: &Path| {
        let mut child = stage.command(built("bare-watcher")).arg(folder).stdout(Stdio::piped()).spawn().unwrap();
        BufReader::new(child.stdout.as_mut().unwrap()).read_line(&mut String::new()).unwrap();
        child
    };
    let [ours, floor] = alternate(101, [&|| sample(&ours), &|| sample(&bare)]);
    table.compare(("`wait`, after the last READY", &ours), ("a bare file watcher", &floor), Target::AtMost(2.0));
}

pub(super) fn slow_receivers(table: &mut Table) {
    let stage = Stage::new();
    let receive = shell::join([&built("handover-display"), "demo-receiver"]);
    let slow = text(stage.script("slow", &format!("sleep 1\nexec {receive} \"$@\"")));
    let start = |count| completed(&hand_over(&stage, count, "demo", Some(&slow), &[]));
    let [eight, one] = alternate(7, [&|| start(8), &|| start(1)]);
    table.compare(("8 targets that need 1 s to start", &eight), ("1 such target", &one), Target::Under(2.0));
}

pub(super) fn many_targets(table: &mut Table) {
    let stage = Stage::new();
    let start = |count| hand_over(&stage, count, "demo", None, &[]);
    let [fifty, five] = alternate(15, [&|| completed(&start(50)), &|| completed(&start(5))]);
    table.compare(("50 targets", &fifty), ("5 targets", &five), Target::AtMost(10.0));
    table.resource("Peak memory of `start`, 50 targets", start(50).peak_megabytes, 30.0, " MB");
}

/// The receivers show a busy agent's screen and never answer, so the coordinator reads and classifies it.
pub(super) fn idle(table: &mut Table) {
    let stage = Stage::new();
    let screen = text(repository().join("fixtures/screens/claude-busy.txt"));
    let busy = text(stage.script("busy", &format!("cat {}\nexec cat", shell::quote(&screen))));
    let ran = hand_over(&stage, 8, "claude", Some(&busy), &["--timeout", "60"]);
    assert!(ran.elapsed.as_secs() >= 60 && ran.stdout.matches(r#""state": "running""#).count() == 8, "{ran:#?}");
    let share = 100.0 * ran.processor_time.div_duration_f64(ran.elapsed);
    table.resource("Share of one core, waiting a minute on 8 targets", share, 1.0, "%");
}

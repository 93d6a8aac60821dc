//! An agent that keeps records is judged by them, and gets its prompt as a message. Here that agent is `demo`.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use handover_display_tests::{PATIENCE, within};

use super::*;

/// A `demo` that has answered another run, and so is idle and knows nothing of ours.
struct Demo<'a> {
    world: &'a World,
    records: PathBuf,
    pid: u32,
}

/// The target `stray` starts such a demo. So does that script in a tab of the user's.
fn with_stray() -> Option<World> {
    let mut world = with_tmux()?;
    init(&world, &["--target", "demo", "--run-id", "other", "--out-root", "../other"]);
    let prompt = world.path("other/other/target-prompts/demo.txt");
    world.receiver("stray", &format!("exec handover-display demo-receiver -- \"$(cat '{}')\"", prompt.display()));
    Some(world)
}

impl<'a> Demo<'a> {
    /// The only one, once it is idle.
    fn of(world: &'a World) -> Self {
        let records = eventually("an idle demo", || {
            let folder = std::fs::read_dir(world.path(format!("{STATE}/demo"))).ok()?.next()?.ok()?.path();
            world.read(folder.join("status.json")).contains("idle").then_some(folder)
        });
        let pid = records.file_name().unwrap().to_str().unwrap().split('-').next().unwrap().parse().unwrap();
        Self { world, records, pid }
    }

    /// Starts one by hand with `command`, and returns its pane too.
    fn by_hand(world: &'a World, command: &str) -> (Self, String) {
        let project = world.project();
        let pane =
            world.tmux(&["new-window", "-d", "-P", "-F", "#{pane_id}", "-c", project.to_str().unwrap(), command]);
        (Self::of(world), pane)
    }

    /// Has its records say what only a real agent comes to by itself.
    fn claim(&self, state: &str) {
        let mut status = self.world.json_file(self.records.join("status.json"));
        status["state"] = json!(state);
        let draft = self.world.write(self.records.join("draft"), status.to_string());
        std::fs::rename(draft, self.records.join("status.json")).unwrap();
    }

    /// Keeps it at work until [`Demo::release`], on a brief that is a FIFO.
    fn occupy(&self) {
        self.world.sh("cd ../other/other; mv handoff.md brief; mkfifo handoff.md").ok();
        self.world.cli(&["tell", "demo", "--file", "../other/other/target-prompts/demo.txt"]).ok();
        self.world.cli(&["wait", "--agent", "demo", "--until", "working"]).ok();
    }

    fn release(&self) {
        self.world.sh("cd ../other/other; cat brief >handoff.md").ok();
    }

    /// How many prompts of `run` are in one of its folders.
    fn prompts(&self, folder: &str, run: &Run) -> usize {
        let files = std::fs::read_dir(self.records.join(folder)).unwrap().flatten();
        let whole = files.filter(|file| !file.file_name().to_string_lossy().starts_with('.'));
        whole.filter(|file| self.world.read(file.path()).contains(&run.path("handoff.md"))).count()
    }
}

const STATE: &str = "home/.local/state/handover-display";

fn stray(report: &Value) -> [&str; 2] {
    ["state", "activity"].map(|key| report["targets"]["stray"][key].as_str().unwrap_or("null"))
}

fn listed(world: &World) -> Vec<Value> {
    world.cli(&["agents", "--json"]).ok().json()["agents"].as_array().unwrap().clone()
}

#[test]
fn a_limit_blocks_at_once_and_another_error_only_in_time() {
    let Some(world) = with_stray() else { return };
    let started = world.spawn(&["start", "--json", "--task", "Fix", "--target", "stray", "--blocked-timeout", "600"]);
    let (demo, run) = (Demo::of(&world), Run { world: &world, dir: world.run_dir() });
    let status = || run.verb("status", &["--json"]).ok().json();
    for state in ["working", "waiting", "failed"] {
        demo.claim(state);
        assert_eq!(stray(&status()), ["running", state]);
    }
    run.verb("wait", &["--timeout", "0.2"]).exits(5);
    let waiting = world.spawn(&["wait", "--run-dir", &run]);
    let claimed = Instant::now();
    demo.claim("limited");
    let (report, waited) = (finished(started).exits(5).json(), finished(waiting).exits(5));
    assert!(claimed.elapsed() < Duration::from_secs(15), "{:?}", claimed.elapsed());
    assert_eq!(stray(&report), ["blocked", "limited"]);
    assert_has(text(&report["targets"]["stray"]["reason"]), "usage limit");
    assert_has(&waited.stderr, "usage limit");
    assert_eq!(status(), report);

    demo.claim("failed");
    let report = run.launch(&["--blocked-timeout", "0.3"]).exits(5).json();
    assert_has(text(&report["targets"]["stray"]["reason"]), "ended in an error");

    // The limit that a resend follows does not block it.
    demo.claim("limited");
    run.launch(&["--resend", "stray"]).ok();
    Demo::of(&world).claim("limited");
    let report = status();
    assert_eq!(stray(&report), ["ready", "limited"]);
    assert_has(text(&report["risks"][0]), "stray answered, but it has met its usage limit");
    run.verb("abort", &["--force"]).ok();
    wait_until("its end", || stray(&status()) == ["ready", "exited"]);
}

#[test]
fn a_resend_waits_for_the_end_of_the_turn_and_types_nothing() {
    let Some(world) = with_stray() else { return };
    let idle = start(&world, &["--target", "stray", "--blocked-timeout", "0.5"]).exits(5).json();
    assert_has(text(&idle["targets"]["stray"]["reason"]), "--resend");
    let (demo, run) = (Demo::of(&world), Run::of(&world, &idle));
    demo.claim("waiting");
    let report = run.launch(&["--resend", "stray", "--blocked-timeout", "1.5"]).exits(5).json();
    assert_has(text(&report["targets"]["stray"]["reason"]), "dialog");
    demo.occupy();
    assert_eq!(stray(&run.launch(&["--resend", "stray", "--timeout", "2"]).exits(1).json()), ["running", "working"]);
    assert_eq!(demo.prompts("inbox", &run) + demo.prompts("taken", &run), 0);

    demo.release();
    run.launch(&["--resend", "stray"]).ok();
    assert_eq!(demo.prompts("taken", &run), 1);
    assert!(!run.events().contains(&"prompt_pasted".to_owned()));
}

#[test]
fn into_queues_one_prompt_however_often_its_coordinator_is_killed() {
    let Some(world) = with_stray() else { return };
    let (demo, pane) = Demo::by_hand(&world, "receiver-stray");
    demo.occupy();
    let into = ["--into", &format!("stray={pane}"), "--no-wait"];
    let began = Instant::now();
    let first = init(&world, &["--target", "stray"]);
    first.launch(&into).ok();
    let whole = began.elapsed();
    assert!(first.events().contains(&"prompt_sent".to_owned()));
    assert_eq!(listed(&world)[0]["name"], "stray");

    let mut runs = vec![first];
    for step in 1..=12 {
        let run = init(&world, &["--target", "stray"]);
        let mut doomed = world.spawn(&[&["launch", "--run-dir", &run][..], &into].concat());
        std::thread::sleep(whole * step / 16);
        doomed.kill().and_then(|()| doomed.wait()).unwrap();
        run.launch(&into).ok();
        run.launch(&["--resend", "stray", "--no-wait"]).ok();
        assert_eq!(demo.prompts("inbox", &run), 1, "step {step}");
        runs.push(run);
    }
    let waiting = runs[0].verb("status", &["--json"]).ok().json();
    assert_eq!(stray(&waiting), ["running", "working"]);
    assert_has(text(&waiting["targets"]["stray"]["reason"]), "queue");

    let given_up = runs.pop().unwrap();
    given_up.verb("abort", &[]).ok();
    demo.release();
    for run in &runs {
        run.launch(&[]).ok();
        assert_eq!(demo.prompts("taken", run), 1);
    }
    assert_eq!(demo.prompts("inbox", &given_up) + demo.prompts("taken", &given_up), 0);
    assert_eq!(world.panes(), ["%0", &pane]);
}

#[test]
fn into_takes_an_agents_word_even_in_no_tab() {
    let Some(world) = with_stray() else { return };
    start(&world, &["--into", "stray=demo"]).refused("no running agent is called");
    let (demo, _) = Demo::by_hand(&world, "env -u TMUX -u TMUX_PANE receiver-stray");
    start(&world, &["--into", "stray=demo", "--into", "second=demo"]).refused("another target's");
    assert!(world.runs().is_empty());
    demo.occupy();
    let report = start(&world, &["--into", "stray=demo", "--no-wait"]).ok().json();
    assert_eq!([&report["targets"]["stray"]["surface"], &report["backend"]], [&Value::Null; 2]);
    let agent = &listed(&world)[0];
    assert_eq!([&agent["name"], &agent["run_dir"]], [&json!("stray"), &report["run_dir"]]);

    demo.release();
    world.sh(text(&report["next"])).ok();
    assert_eq!((demo.prompts("taken", &Run::of(&world, &report)), world.panes().len()), (1, 2));
}

#[test]
fn a_channel_that_refuses_leaves_the_paste() {
    let Some(world) = with_stray() else { return };
    let profile = "[profiles.stray]\ncommand = 'receiver-stray'\nidle = ['Ctrl-D']";
    world.write("home/.config/handover-display/config.toml", profile);
    let (demo, _) = Demo::by_hand(&world, "receiver-stray");
    std::fs::remove_dir(demo.records.join("inbox")).unwrap();
    let ran = start(&world, &["--into", "stray=demo", "--no-wait"]).ok();
    assert_has(&ran.stderr, "did not take the prompt as a message");
    let events = Run::of(&world, &ran.json()).events();
    assert_eq!(events.iter().filter(|event| event.starts_with("prompt_")).collect::<Vec<_>>(), ["prompt_pasted"]);
}

#[test]
fn every_receiver_is_listed_by_its_target_and_prune_leaves_nothing_of_them() {
    let Some(world) = with_stray() else { return };
    let (demo, _) = Demo::by_hand(&world, "receiver-stray");
    let run = init(&world, &["--target", "stray,local=demo,adopted=demo"]);
    let here = format!("handover-display launch --run-dir '{}' --here --target local", run.dir);
    let pane = world.tmux(&["new-window", "-d", "-P", "-F", "#{pane_id}", &here]);
    run.launch(&["--target", "adopted", "--no-wait"]).ok();
    // As after a coordinator that was killed while it opened the tab.
    wait_until("the receiver that is here", || world.path(run.path("targets/local/ready.json")).exists());
    world.sh(&format!("cd ../{STATE}; rm runs/*/receiver-adopted.json $(grep -l adopted roster/receivers/*)")).ok();
    let unnamed = listed(&world).into_iter().find(|agent| agent["pid"] == demo.pid).unwrap();
    run.launch(&["--into", &format!("stray={}", text(&unnamed["name"]))]).ok();
    let mut names: Vec<_> = listed(&world).iter().map(|agent| text(&agent["name"]).to_owned()).collect();
    names.sort();
    assert_eq!(names, ["adopted", "local", "stray"]);

    world.tmux(&["kill-pane", "-t", &pane, ";", "kill-server"]);
    std::fs::remove_dir_all(world.path("other")).unwrap();
    let left = || {
        world.cli(&["prune", "--older-than", "0"]).ok();
        world.sh(&format!("cd ../{STATE}; find . -mindepth 2 ! -path './roster/*'; find roster -mindepth 2")).stdout
    };
    assert_eq!(within(PATIENCE, || Some(left()).filter(|left| !left.is_empty()).map_or(Ok(()), Err)), Ok(()));
}

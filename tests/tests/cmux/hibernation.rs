//! The app ends an idle agent to free its memory, keeps its tab, and resumes it when the user comes back.

use std::time::{Duration, Instant};

use handover_display_cmux_rig::{StandIn, TabState};
use handover_display_core::process::ProcessId;
use handover_display_tests::{Ran, World, wait_until, world};
use serde_json::{Value, json};

use crate::{SHELLS, START_CLAUDE, install_agent, receiver_of, run_in, start_app, use_shell};

struct Scene {
    app: StandIn,
    source: TabState,
    receiver: TabState,
    world: World,
}

impl Scene {
    fn new(shell: &str, flags: &str) -> Option<Self> {
        let mut world = world!();
        use_shell(&mut world, shell, true).then_some(())?;
        install_agent(&world, "claude");
        let (app, source) = start_app(&world, "0.65.0")?;
        run_in(&world, &app, &source, &format!("{START_CLAUDE} {flags}")).ok();
        let receiver = receiver_of(&app);
        Some(Self { app, source, receiver, world })
    }

    fn run(&self, verb: &str) -> Ran {
        let line = format!("handover-display {}", verb.replace("RUN", &format!("--run-dir {}", self.world.run_dir())));
        run_in(&self.world, &self.app, &self.source, &line)
    }

    fn hibernate(&self, keep_terminal: bool) {
        let asked = json!({ "surface_id": self.receiver.id, "keep_terminal": keep_terminal });
        let pid = self.app.rpc("stand_in.hibernate", asked)["agent_pid"].as_u64().unwrap().try_into().unwrap();
        // While its process is seen to run, `status` does not ask the host.
        wait_until("the agent to end", || ProcessId::of(pid).is_none());
    }

    fn wake(&self) {
        self.app.rpc("surface.focus", json!({ "surface_id": self.receiver.id }));
    }

    fn await_resume(&self, starts: usize) {
        wait_until("the session to resume", || self.world.read("project/agent.starts").lines().count() == starts);
        let resumed = format!("--resume {}", self.receiver.session.as_ref().unwrap());
        assert_eq!(self.world.read("project/agent.starts").lines().last(), Some(resumed.as_str()));
    }

    fn risks(&self) -> String {
        self.run("status --json RUN").json()["risks"].to_string()
    }

    #[track_caller]
    fn assert_unknown(&self) {
        assert!(self.risks().contains("suspended"), "{}", self.risks());
        let report: Value = self.run("close-current RUN --execute --delay 0").exits(3).json();
        assert!(report["source_close_reason"].as_str().unwrap().contains("cannot be counted on"), "{report:#}");
        self.run("prune --older-than 0").ok();
        assert_eq!((self.world.runs().len(), self.app.tabs().len()), (1, 2));
    }
}

#[test]
fn a_receiver_is_unknown_while_it_hibernates_and_resumes_with_no_second_prompt() {
    for (shell, flags) in SHELLS.into_iter().zip(["", "--in-workspace other", ""]) {
        let Some(scene) = Scene::new(shell, flags) else { continue };
        for starts in [2, 3] {
            scene.hibernate(false);
            scene.assert_unknown();
            scene.wake();
            scene.await_resume(starts);
            assert_eq!(scene.risks(), "[]", "{shell}");
        }
        let log = scene.world.read("project/agent.starts");
        assert_eq!(log.matches("handoff.md").count(), 1, "{log}");
        assert_eq!(scene.run(&format!("health {}", scene.receiver.title)).ok().text(), "running");
    }
}

#[test]
fn an_exit_that_was_noted_on_the_way_into_hibernation_is_no_end() {
    let Some(scene) = Scene::new("bash", "") else { return };
    scene.hibernate(true);
    wait_until("the exit", || scene.app.tab(&scene.receiver.id).unwrap().screen.contains("exited with status"));
    scene.assert_unknown();
    scene.hibernate(false);
    let title = &scene.receiver.title;
    assert_eq!(scene.run(&format!("health --json {title}")).exits(1).json()["state"], "suspended");
    scene.run(&format!("send {title} hello")).refused("suspended");

    // The app has a terminal again, and our script has not run yet.
    scene.app.control("set", json!({ "login_waits_for": scene.world.path("go") }));
    scene.wake();
    scene.assert_unknown();
    scene.world.write("go", "");
    scene.await_resume(2);
    scene.run(&format!("send {title} hello")).ok();
    wait_until("the text", || scene.world.read("project/agent.input") == "hello\n");
}

#[test]
fn the_shell_of_a_woken_tab_does_not_hide_the_next_hibernation() {
    let Some(scene) = Scene::new("bash", "") else { return };
    scene.hibernate(false);
    // The shell outlives its terminal, as fish sometimes does.
    let linger = "trap '' HUP; trap 'while [ -e ~/.bashrc ]; do sleep 0.1; done' EXIT";
    scene.world.write("home/.bash_profile", format!(". ~/.bashrc; {linger}"));
    scene.wake();
    scene.await_resume(2);
    scene.hibernate(false);
    scene.assert_unknown();
}

#[test]
fn a_resumed_receiver_ends_with_its_tab() {
    let Some(scene) = Scene::new("bash", "") else { return };
    scene.hibernate(false);
    scene.wake();
    scene.await_resume(2);
    scene.app.type_line(&scene.receiver.id, "\u{4}exit");
    wait_until("its tab to close", || scene.app.tabs().len() == 1);
    scene.run("prune --older-than 0").ok();
    assert_eq!(scene.world.runs().len(), 0);
}

#[test]
fn a_receiver_that_hibernates_before_it_answers_is_not_launched_again() {
    let world = world!();
    world.script("claude", "echo $$ >>agent.starts; cat");
    let Some((app, source)) = start_app(&world, "0.65.0") else { return };
    run_in(&world, &app, &source, &format!("{START_CLAUDE} --no-wait")).ok();
    wait_until("the agent", || !world.read("project/agent.starts").is_empty());
    let receiver = receiver_of(&app);
    app.control("hibernate", json!({ "surface_id": receiver.id }));

    let launch = format!("handover-display launch --json --run-dir {}", world.run_dir());
    assert_eq!(run_in(&world, &app, &source, &launch).exits(1).json()["targets"]["claude"]["state"], "unknown");
    assert_eq!((receiver_of(&app).id, world.read("project/agent.starts").lines().count()), (receiver.id, 1));
}

#[test]
fn a_caller_that_the_app_denies_does_not_take_hibernation_for_an_end() {
    let Some(scene) = Scene::new("bash", "") else { return };
    run_in(&scene.world, &scene.app, &scene.source, "handover-display open --title own -- claude").ok();
    let own = scene.app.tabs().pop().unwrap();
    wait_until("the agent", || scene.world.read("project/agent.starts").lines().count() == 2);
    scene.hibernate(false);
    scene.app.control("hibernate", json!({ "surface_id": own.id }));

    let status = scene.world.cli(&["status", "--json", "--run-dir", &scene.world.run_dir()]).json();
    assert!(status["risks"].to_string().contains("Access denied"), "{status:#}");
    scene.world.cli(&["prune", "--older-than", "0"]).ok();
    scene.app.rpc("surface.focus", json!({ "surface_id": own.id }));
    wait_until("the session to resume", || scene.world.read("project/agent.starts").contains("--resume"));
}

#[test]
fn an_agent_that_the_user_started_and_that_took_the_work_is_no_different() {
    let mut world = world!();
    world.write("home/.config/handover-display/config.toml", "[profiles.claude]\nidle = ['ask me']\n");
    use_shell(&mut world, "bash", true);
    let answer =
        r#"[ "$1" = --resume ] || { echo 'ask me'; handover-display demo-receiver -- "$(head -n 6)" </dev/null; }"#;
    world.script("claude", &format!("echo \"$*\" >>agent.starts\n{answer}\ncat"));
    let Some((app, source)) = start_app(&world, "0.65.0") else { return };
    let tab = app.open_shell(Some(&source.workspace));
    app.type_line(&tab.id, "claude");
    wait_until("the agent", || app.tab(&tab.id).unwrap().screen.contains("ask me"));
    run_in(&world, &app, &source, &format!("{START_CLAUDE} --into claude={}", tab.id)).ok();

    let scene = Scene { receiver: app.tab(&tab.id).unwrap(), app, source, world };
    scene.hibernate(false);
    scene.assert_unknown();
    // The app waits for a minute of silence first, and start times are told apart only to a few seconds.
    let hibernated = Instant::now();
    wait_until("the new terminal to be plainly newer", || hibernated.elapsed() > Duration::from_secs(4));
    scene.app.control("set", json!({ "login_waits_for": scene.world.path("go") }));
    scene.wake();
    assert!(scene.risks().contains("no agent is seen there yet"), "{}", scene.risks());
    scene.world.write("go", "");
    scene.await_resume(2);
    assert_eq!(scene.risks(), "[]");
}

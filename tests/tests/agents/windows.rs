//! Real agents in windows of a real terminal app, with no multiplexer between.

use handover_agents::ScreenState;
use handover_agents::launch::{Config, Target};
use handover_display_agent_rig::Agent::{self, Claude, Codex};
use handover_display_agent_rig::Turn;
use handover_display_desktop_rig::App::{self, Kitty, Xterm};
use handover_display_desktop_rig::Desktop;
use handover_display_tests::holders::Holders;
use serde_json::Value;

use crate::model::FINISHED;
use crate::scene::{FIRST_STEP, Scene, cases};

fn screen(scene: &Scene, tab: &str) -> String {
    scene.call(&["read", tab]).ok().stdout
}

/// Waits until the receiver has done the first step and is idle again, and returns its tab.
fn finished(scene: &Scene, report: &Value, agent: Agent) -> String {
    assert_eq!((&report["backend"], &report["outcome"]), (&"terminal".into(), &"complete".into()), "{report:#}");
    let tab = report["targets"][agent.name()]["surface"].as_str().unwrap();
    let (config, target) = (Config::default(), Target::parse(agent.name()).unwrap());
    scene.wait_until("the first step", || std::fs::remove_file(scene.world.project().join(FIRST_STEP)).is_ok());
    scene.wait_until("the end of the turn", || {
        let screen = screen(scene, tab);
        screen.contains(FINISHED) && config.screen_state(&target, &screen) == ScreenState::Idle
    });
    tab.to_owned()
}

fn start_args(target: Agent, more: &[&str]) -> Vec<String> {
    Scene::start_args(&format!("touch {FIRST_STEP}"), &[&["--target", target.name()], more].concat())
}

cases!(a_second_handover_from_inside_closes_the_first_window: claude_to_codex(Claude, Codex, Xterm), codex_to_claude(Codex, Claude, Kitty));

fn a_second_handover_from_inside_closes_the_first_window(first: Agent, second: Agent, app: App) {
    let Some(mut scene) = Scene::new(&[Claude, Codex]) else { return };
    let Some(desktop) = Desktop::start(&mut scene.world, app) else { return };
    let _holders = Holders::of(&scene.world);
    let tab = finished(&scene, &scene.report(0, &start_args(first, &[])), first);
    let only_window =
        || scene.eventually("one window", || desktop.windows().try_into().ok().map(|[(id, _)]: [_; 1]| id));
    let window = only_window();
    scene.wait_until("the window to show it", || desktop.text_of(&window).contains(FINISHED));

    let line = scene.command_line(&start_args(second, &["--close-current", "--delay", "0", "--run-id", "second"]));
    desktop.type_text(&window, "!");
    desktop.paste(&window, &format!("{line} # end"));
    scene.wait_until("the line", || screen(&scene, &tab).split_whitespace().collect::<String>().contains("#end"));
    desktop.press(&window, &["Return"]);
    let report = scene.eventually("the source to close", || {
        let report = scene.world.read("project/.omx/artifacts/second/report.json");
        serde_json::from_str::<Value>(&report).ok().filter(|report| report["source_closed"] == true)
    });
    finished(&scene, &report, second);
    let left = only_window();
    assert_ne!(left, window);
    scene.wait_until("the new window to show it", || desktop.text_of(&left).contains(FINISHED));
}

cases!(shift_enter_makes_a_new_line_after_a_late_attach: xterm(Xterm), kitty(Kitty));

fn shift_enter_makes_a_new_line_after_a_late_attach(app: App) {
    let Some(mut scene) = Scene::new(&[Claude]) else { return };
    let _holders = Holders::of(&scene.world);
    let tab = finished(&scene, &scene.report(0, &start_args(Claude, &["--backend", "terminal"])), Claude);
    let Some(desktop) = Desktop::start(&mut scene.world, app) else { return };
    let window = desktop.open(&[scene.helper.to_str().unwrap(), "attach", &tab]);
    scene.wait_until("the window to show it", || desktop.text_of(&window).contains(FINISHED));

    desktop.type_text(&window, "upper");
    desktop.press(&window, &["shift+Return"]);
    desktop.paste(&window, "아래 lower");
    scene.wait_until("both lines", || screen(&scene, &tab).contains("아래 lower"));
    desktop.press(&window, &["Return"]);
    let has_both = |turn: &Turn| matches!(turn, Turn::User(text) if text.contains("upper\n아래 lower"));
    scene
        .wait_until("one prompt of two lines", || scene.model.requests().iter().flat_map(|it| &it.turns).any(has_both));
}

//! Windows of real terminal apps, seen and used from outside.

use handover_display_desktop_rig::App::{self, Kitty, Xterm};
use handover_display_tests::{eventually, system_tool, wait_for_screen, wait_until};
use serde_json::Value;

use crate::scene::{RECORD, Scene};

/// The colour 202, which nothing else on the desktop has.
const ORANGE: [u8; 3] = [0xff, 0x5f, 0x00];
const PAINT: &str = r"printf '\033[48;5;202m%40s\033[m\nshown 한글\n' ''";

macro_rules! in_each_app {
    ($($test:ident)*) => {$(
        mod $test {
            #[test]
            fn xterm() {
                super::$test(super::Xterm);
            }

            #[test]
            fn kitty() {
                super::$test(super::Kitty);
            }
        }
    )*};
}

in_each_app! {
    the_first_command_shows_its_receiver
    a_window_shows_the_program_takes_keys_and_hangs_up_when_closed
    a_late_viewer_has_the_screen_and_the_modes
}

fn the_first_command_shows_its_receiver(app: App) {
    let Some(scene) = Scene::with(app) else { return };
    let report = scene.cli(&["start", "--json", "--target", "demo", "--task", "Fix the importer"]).ok().json();
    let demo = &report["targets"]["demo"];
    assert_eq!(
        (&report["backend"], &demo["state"], &demo["attach"]),
        (&"terminal".into(), &"ready".into(), &Value::Null)
    );
    let window = scene.desktop().titled("handover-demo-");
    wait_for_screen("the task", || scene.desktop().text_of(&window), |text| text.contains("Fix the importer"));

    scene.cli(&["close", demo["surface"].as_str().unwrap()]).ok();
    wait_until("the window to close", || scene.desktop().windows().is_empty());
    assert_eq!(scene.sh("ls ../home/.local/state/handover-display/terminals").ok().text(), "");
}

fn a_window_shows_the_program_takes_keys_and_hangs_up_when_closed(app: App) {
    let Some(scene) = Scene::with(app) else { return };
    let desktop = scene.desktop();
    assert_eq!(desktop.pixels_of(ORANGE), 0);
    let ask = r"stty raw -echo; printf '\033[>c'; dd bs=64 count=1 of=answer 2>/dev/null";
    let tab = scene
        .open("it", &format!("{PAINT}; {ask}; trap 'touch hung-up; exit' HUP; ({RECORD}); while sleep 1; do :; done"));
    let window = desktop.titled("it");
    wait_until("the colour", || desktop.pixels_of(ORANGE) > 1000);
    scene.expect(&tab, "ready");
    let answer = scene.read("project/answer");
    assert!(answer.starts_with("\x1b[>") && answer != "\x1b[>1;10;0c", "the app must answer, not {answer:?}");

    // In a window of its own, the key that detaches is the program's.
    desktop.type_text(&window, "hello");
    desktop.press(&window, &["Return", "ctrl+c", "ctrl+backslash"]);
    scene.expect_typed("hello\r\x03\x1c");
    wait_for_screen("the text", || desktop.text_of(&window), |text| text.contains("shown 한글"));

    desktop.close(&window);
    wait_until("the hang-up", || scene.path("project/hung-up").exists());
    wait_until("the tab to go", || scene.health(&tab) == "gone");
}

fn a_late_viewer_has_the_screen_and_the_modes(app: App) {
    let Some(scene) = Scene::with(app) else { return };
    let desktop = scene.desktop();
    let modes = r"printf '\033[?1049h\033[?2004h\033[>1u\033[>4;2m'";
    let sizes = "while sleep 0.1; do stty size </dev/tty >>sizes; done &";
    let tab = scene.open_unseen("late", &format!("{modes}; {PAINT}; {sizes} {RECORD}"));
    scene.expect(&tab, "ready");
    let window = desktop.open(&[scene.binary().to_str().unwrap(), "attach", "late"]);
    wait_until("the colour", || desktop.pixels_of(ORANGE) > 1000);

    desktop.press(&window, &["shift+Return"]);
    desktop.paste(&window, "one 한글 two");
    let shift_enter = if app == Kitty { "\x1b[13;2u" } else { "\x1b[27;2;13~" };
    scene.expect_typed(&format!("{shift_enter}\x1b[200~one 한글 two\x1b[201~"));
    wait_for_screen("the text", || desktop.text_of(&window), |text| text.contains("shown 한글"));

    let columns = || scene.read("project/sizes").split_whitespace().last()?.parse::<u32>().ok();
    let before = eventually("the window's size", || columns().filter(|columns| *columns != 120));
    desktop.resize(&window, 1200, 500);
    wait_until("a wider terminal", || columns() > Some(before));

    desktop.press(&window, &["ctrl+backslash"]);
    wait_until("the viewer to leave", || desktop.windows().is_empty());
    // Nor does closing the terminal of an `attach` by hand end the program.
    let window = desktop.open(&[scene.binary().to_str().unwrap(), "attach", "late"]);
    wait_until("the second viewer", || scene.has_viewer(&tab));
    desktop.close(&window);
    wait_until("it to leave", || scene.holders.running("attach").is_empty());
    assert_eq!(scene.health(&tab), "running");
}

#[test]
fn the_suite_passes_with_a_viewer_and_without() {
    let passes = |scene: Scene| {
        let report = scene.cli(&["check", "--json", "--backend", "terminal"]).ok().json();
        let skipped = report["cases"].as_array().unwrap().iter().filter(|case| case["outcome"] != "passed");
        let skipped: Vec<_> = skipped.map(|case| case["id"].as_str().unwrap()).collect();
        assert_eq!(skipped, ["focus", "changed", "no-tab-claimed", "has-focus", "split"]);
        assert!(scene.holders.all().is_empty());
        scene.read("launched").lines().count()
    };
    assert_eq!(passes(Scene::new()), 0);
    let Some((scene, xterm)) = Scene::with(Xterm).zip(system_tool("xterm")) else { return };
    scene.script("xterm", &format!("echo >>'{}'; exec '{}' \"$@\"", scene.path("launched").display(), xterm.display()));
    assert!(passes(scene) > 25);
}

#[test]
fn a_handover_from_inside_closes_its_window_once_another_shows_the_receiver() {
    let Some(mut scene) = Scene::with(Xterm) else { return };
    let start = "handover-display start --json --task Go --target demo --close-current --delay 0";
    let unseen = format!("DISPLAY= {start} >unseen.json");
    scene.receiver("first", &format!("answer; await go; {unseen}; await again; {start} --new >seen.json; exec cat"));
    scene.cli(&["start", "--task", "Fix the importer", "--target", "first"]).ok();
    let first = scene.desktop().titled("handover-first-");
    let report = |name: &str| eventually(name, || serde_json::from_str::<Value>(&scene.read(name)).ok());

    scene.write("project/go", "");
    let kept = report("project/unseen.json");
    assert!(kept["source_close_reason"].as_str().unwrap().contains("nothing in view"), "{kept:#}");
    assert_eq!(scene.desktop().windows().len(), 1);

    scene.write("project/again", "");
    assert_eq!(report("project/seen.json")["source_closed"], true);
    let second = scene.desktop().titled("handover-demo-");
    wait_until("the first window to close", || scene.desktop().windows().iter().all(|(id, _)| *id != first));
    wait_for_screen("the task", || scene.desktop().text_of(&second), |text| text.contains("Go"));
}

#[test]
fn a_window_that_the_user_opened_stays_open_and_the_report_says_why() {
    let Some(scene) = Scene::with(Xterm) else { return };
    let start = "handover-display start --json --task Go --target demo --close-current --delay 0";
    let line = format!("cd '{}'; {start} >report.json; echo $? >code; exec cat", scene.project().display());
    scene.desktop().open(&["sh", "-c", &line]);
    assert_eq!(eventually("the handover", || scene.read("project/code").trim().parse::<i32>().ok()), 3);
    let report = scene.json_file("project/report.json");
    assert!(report["source_close_reason"].as_str().unwrap().contains("in no tab of a known host"), "{report:#}");
    assert_eq!(report["targets"]["demo"]["attach"], Value::Null, "{report:#}");
    // xterm may run its program before the window manager lists it.
    wait_until("both windows", || scene.desktop().windows().len() == 2);
}

#[test]
fn a_window_wins_over_a_tmux_that_nobody_is_looking_at() {
    let Some((scene, tmux)) = Scene::with(Xterm).zip(system_tool("tmux")) else { return };
    let chosen =
        |prefix: &str| scene.sh(&format!("{prefix} handover-display detect --json")).ok().json()["backend"].take();
    assert_eq!([chosen(""), chosen("DISPLAY=")], ["terminal", "artifact"]);
    scene.link("tmux", tmux);
    assert_eq!([chosen(""), chosen("DISPLAY=")], ["terminal", "tmux"]);
    scene.tmux(&["new-session", "-d", "cat"]);
    assert_eq!([chosen(""), chosen("DISPLAY=")], ["terminal", "tmux"]);
    scene.desktop().open(&["tmux", "-L", "default", "attach"]);
    wait_until("a client", || !scene.tmux(&["list-clients"]).is_empty());
    assert_eq!(chosen(""), "tmux");
}

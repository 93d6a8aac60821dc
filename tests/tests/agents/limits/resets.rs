//! From the limit to after its reset. Claude Code takes a minute or so to go on by itself, so all that waits for that
//! shares one scene, and the rest is done meanwhile.

use std::path::{Path, PathBuf};

use handover_display_tests::{PATIENCE, within};
use serde_json::json;

use super::quota::{MOVED, OVERLOADED, Seat, THROTTLED, heard, now, risk_of_source, runs, scene};
use super::watcher::{Watcher, says};
use crate::model::FINISHED;
use crate::scene::Scene;

/// How long a limit lasts, in seconds. Claude Code shows as `limited` for no longer.
const LENGTH: i64 = 15;
const CONTINUATION: &str = "usage limit has reset. Continue the task";
const GO_ON: &str = "your limit has reset. Go on";

#[test]
fn the_work_goes_on_in_one_place() {
    let Some(scene) = scene() else { return };
    let (project, worktree, other) = (scene.world.project(), scene.world.path("worktree"), other_repository(&scene));
    scene.world.run("git", ["worktree", "add", "-q", worktree.to_str().unwrap()]);
    let (claude, codex) = (&["claude"][..], &["codex", "--no-daemon"][..]);
    let no_hooks = &["claude", "--settings", r#"{"disableAllHooks":true}"#][..];
    let [hooked, spent_codex, unhooked, patient, patient_codex] = Seat::open(
        &scene,
        [(&worktree, claude), (&project, codex), (&other, no_hooks), (&other, claude), (&other, codex)],
    );
    let pair = || [(); 2].map(|()| Watcher::start(&scene, &project, "codex,claude"));
    let (watchers, waiter) = (pair(), [Watcher::start(&scene, &other, "wait")]);

    patient.run_out("patient", LENGTH);
    unhooked.run_out("unhooked", LENGTH);
    says(&waiter, &unhooked, "on_limit", "waiting");
    by_hand(&scene, &unhooked, &other);
    passing_errors_are_no_limit(&watchers, &hooked, ["not your usage limit", "529"]);
    let claudes_reset = hooked.run_out("hooked", LENGTH);
    says(&watchers, &hooked, "on_limit", "handing_over");
    drop(watchers);
    let watchers = pair();
    has_taken_over(&scene, &watchers, &hooked, &worktree, ("hooked", "codex"));

    passing_errors_are_no_limit(&watchers, &spent_codex, ["exceeded retry limit", "at capacity"]);
    patient_codex.run_out("patient-codex", LENGTH);
    spent_codex.run_out("spent-codex", 3600);
    says(&watchers, &spent_codex, "on_limit", "handing_over");
    assert!(now() >= claudes_reset, "the work went to an agent that was limited");
    has_taken_over(&scene, &watchers, &spent_codex, &project, ("spent-codex", "claude"));
    scene.wait_for_text(&patient_codex.pane, FINISHED);
    assert_eq!(heard(&scene, "patient-codex", GO_ON).len(), 1);

    scene.give_way();
    after_claudes_reset(&scene, &hooked, &unhooked);
    says(&waiter, &patient, "on_limit", "went_on");
    assert_eq!((heard(&scene, "patient", CONTINUATION).len(), heard(&scene, "patient", GO_ON).len()), (1, 0));
    assert_eq!(waiter[0].deeds(&patient_codex), ["waiting", "told_to_go_on"]);
    assert_eq!([&project, &worktree, &other].map(|place| runs(&scene, place).len()), [1, 1, 1]);
    assert!(watchers.iter().all(|watcher| watcher.deeds(&patient).is_empty()), "it is another repository's");
}

/// A second repository, which both agents trust.
fn other_repository(scene: &Scene) -> PathBuf {
    let (world, other) = (&scene.world, scene.world.path("other"));
    world.run("git", ["clone", "-q", ".", other.to_str().unwrap()]);
    let mut settings = world.json_file("home/.claude.json");
    settings["projects"][other.to_str().unwrap()] = json!({"hasTrustDialogAccepted": true});
    world.write("home/.claude.json", settings.to_string());
    let trust = format!("\n[projects.{}]\ntrust_level = \"trusted\"\n", json!(other));
    world.write("home/.codex/config.toml", world.read("home/.codex/config.toml") + &trust);
    other
}

fn by_hand(scene: &Scene, source: &Seat<'_>, place: &Path) {
    let start = ["start", "--json", "--target", "demo", "--cwd", place.to_str().unwrap(), "--from-session"];
    let report = scene.report(0, &[&start[..], &[&source.session]].concat());
    let risk = risk_of_source(&report);
    assert!(risk.contains("was told where the work went") && risk.contains("goes on by itself"), "{risk}");
}

fn passing_errors_are_no_limit(watchers: &[Watcher], seat: &Seat<'_>, shown: [&str; 2]) {
    for (cue, words) in [THROTTLED, OVERLOADED].into_iter().zip(shown) {
        seat.prompt(cue);
        assert_eq!(says(watchers, seat, "detail", words)["state"], "failed");
    }
    assert!(watchers.iter().all(|watcher| watcher.deeds(seat).is_empty()));
}

/// Asserts that `target` has done in `place` what `source` was asked, which is to make `file`.
fn has_taken_over(scene: &Scene, watchers: &[Watcher], source: &Seat<'_>, place: &Path, (file, target): (&str, &str)) {
    let deed = says(watchers, source, "on_limit", "handed_over");
    scene.wait_until(file, || place.join(file).exists());
    let [report] = &runs(scene, place)[..] else { panic!("{:#?}", runs(scene, place)) };
    assert_eq!(
        json!([report["run_dir"], report["outcome"], report["source_closed"], report["chain"][0]["session_id"]]),
        json!([deed["run_dir"], "complete", false, source.session])
    );
    let command = report["targets"][target]["command"].as_str().unwrap();
    assert!(command.starts_with(target) && !command.contains("danger"), "{command}");
    scene.pane_of(target);
    assert!(risk_of_source(report).contains("was told where the work went"));
    scene.wait_until("the notice", || heard(scene, file, &format!("{MOVED}{target}")).len() == 1);
}

fn after_claudes_reset(scene: &Scene, hooked: &Seat<'_>, unhooked: &Seat<'_>) {
    for (seat, words) in [(hooked, "Automatic continue did not run"), (unhooked, FINISHED)] {
        within(5 * PATIENCE, || scene.screen(&seat.pane).contains(words).then_some(()).ok_or(words)).unwrap();
    }
    assert_eq!(heard(scene, "hooked", CONTINUATION).len(), 0);
    let [continued] = &heard(scene, "unhooked", CONTINUATION)[..] else { panic!("it did not go on once") };
    assert!(continued.prompt_with(&format!("{MOVED}demo")).is_some());

    // Our notice is not what the user has asked for.
    let checkpoint = scene.report(0, &["checkpoint", "--json", "--session", &hooked.session]);
    assert!(!scene.world.read(checkpoint["path"].as_str().unwrap()).contains(MOVED));
    hooked.prompt("Say where things stand");
    scene.wait_for_text(&hooked.pane, FINISHED);
}

//! `--model`, with scripts in place of the agents. The suite `agents` shows that the real ones obey it.

use super::sessions::{ID, session};
use super::*;

/// Each start adds its first argument to `project/asked`. It fails for the model `typo`.
const STAND_IN: &str =
    r#"printf '%s\n' "$1" >>asked; [ "$1" = --model=typo ] && exit 7; [ -e broken ] && exit 7; answer; exec cat"#;

fn with_stand_ins() -> Option<World> {
    let mut world = with_tmux()?;
    ["claude", "codex"].into_iter().for_each(|agent| world.receiver(agent, STAND_IN));
    Some(world)
}

fn asked(world: &World) -> Vec<String> {
    world.read("project/asked").lines().map(|line| line.trim_start_matches("--model=").to_owned()).collect()
}

#[test]
fn a_targets_own_model_outranks_that_of_all_and_stays_text() {
    let Some(world) = with_stand_ins() else { return };
    let model = "a=b; $(touch x) 'c'";
    let flags = ["--target", "claude,codex", "--model", &format!("Claude-Code={model}"), "--model", "big"];
    let plan = start(&world, &[&flags[..], &["--dry-run"]].concat()).ok().json();
    assert_has(text(&plan["commands"]["codex"]), "--model=big");
    let report = start(&world, &flags).ok().json();
    assert_eq!(report["targets"]["claude"]["command"], plan["commands"]["claude"]);
    let mut asked = asked(&world);
    asked.sort();
    assert_eq!(asked, [model, "big"]);
}

#[test]
fn a_relaunch_keeps_the_model_unless_it_names_another() {
    let Some(world) = with_stand_ins() else { return };
    let run = Run::of(&world, &start(&world, &["--target", "claude", "--model", "typo"]).exits(1).json());
    run.launch(&[]).exits(1);
    world.write("project/broken", "");
    run.launch(&["--model", "big"]).exits(1);
    std::fs::remove_file(world.path("project/broken")).unwrap();
    run.launch(&[]).ok();
    run.launch(&["--model", "big"]).ok();
    run.launch(&["--model", "small"]).refused("keeps its model");
    assert_eq!(asked(&world), ["typo", "typo", "big", "big"]);
}

#[test]
fn a_model_that_a_launch_names_for_all_leaves_out_those_that_are_ready() {
    let Some(world) = with_stand_ins() else { return };
    let flags = ["--target", "demo,claude", "--model", "claude=typo"];
    let run = Run::of(&world, &start(&world, &flags).exits(1).json());
    wait_until("the demo's READY", || run.validation()["targets"]["demo"]["ready"] == true);
    run.launch(&["--model", "big"]).ok();
    assert_eq!(asked(&world), ["typo", "big"]);
}

#[test]
fn a_resumed_session_and_a_line_to_run_by_hand_have_it_too() {
    let Some(world) = with_stand_ins() else { return };
    session(&world, ID, &world.project(), &[("Write the importer", "make")]);
    world.write("project/broken", "");
    let report = start(&world, &["--into", &format!("next={ID}"), "--model", "big"]).exits(1).json();
    let again = Run::of(&world, &report).launch(&[]).exits(1).json();
    assert_has(text(&again["targets"]["next"]["command"]), &format!("--resume={ID}"));

    let report = start(&world, &["--target", "codex", "--model", "small", "--backend", "artifact"]).exits(4).json();
    std::fs::remove_dir_all(world.path("home/.local/state")).unwrap();
    world.sh(text(&report["next"])).exits(7);
    assert_eq!(asked(&world), ["big", "big", "small"]);
}

#[test]
fn a_model_that_cannot_be_given_is_refused_before_anything_starts() {
    let Some(world) = with_stand_ins() else { return };
    start(&world, &["--target", "open=demo"]).ok();
    for more in [&[][..], &["--dry-run"], &["--backend", "artifact"]] {
        let start = |flags: &[&str]| start(&world, &[flags, more].concat());
        start(&["--target", "claude,demo", "--model", "big"]).refused("demo cannot be given a model");
        start(&["--target", "claude", "--model", "codex=big"]).refused("codex is not a target");
        start(&["--target", "claude", "--model", "claude="]).refused("cannot name a model");
        start(&["--into", "claude=open", "--model", "big"]).refused("a session that is open");
    }
    start(&world, &["--target", "demo", "--model", "big", "--here"]).refused("cannot be given a model");
    assert_eq!((world.runs().len(), world.panes().len(), asked(&world).len()), (1, 2, 0));
}

//! Members that a profile of the user's starts.

use crate::scene::*;

/// The profile `mine` extends `claude`, and its command is a wrapper. That runs the demo, and logs its model.
fn with_wrapper() -> Option<Scene> {
    let scene = Scene::with(&[])?;
    let run =
        r#"printf '%s\n' "$1" >>~/asked; for prompt; do :; done; exec handover-display demo-receiver -- "$prompt""#;
    scene.script("wrapper", run);
    let profile = "[profiles.mine]\nextends = 'claude'\ncommand = 'wrapper'\nallow_rules = false";
    scene.write("home/.config/handover-display/config.toml", profile);
    Some(scene)
}

#[test]
fn a_wrapper_of_an_agent_with_a_channel_takes_part_in_rounds() {
    let Some(scene) = with_wrapper() else { return };
    let cast = ["--assign", "demo=executor", "--assign", "mine=reviewer", "--rounds", "3"];
    assert_eq!(scene.cli(&[&START[..], &cast].concat()).ok().json()["verdict"], "approve");
}

#[test]
fn a_reviewer_keeps_its_model_and_another_model_is_a_new_reviewer() {
    let Some(scene) = with_wrapper() else { return };
    let review = |flags: &[&str]| scene.cli(&[&["review", "--json"], flags].concat());
    scene.edit("one");
    let first = review(&["--by", "mine", "--model", "big"]).exits(6).json();
    assert_has(&first["next"], "mine=big");
    review(&["--model", "other=big"]).refused("other is not a target");
    scene.edit("two");
    assert_eq!(review(&[]).ok().json()["run_dir"], first["run_dir"]);
    assert_eq!(review(&["--model", "big"]).ok().json()["run_dir"], first["run_dir"]);
    assert_ne!(review(&["--model", "small"]).exits(6).json()["run_dir"], first["run_dir"]);
    review(&["--new"]).exits(6);
    assert_eq!(scene.read("home/asked"), "--model=big\n--model=small\n--model=small\n");
}

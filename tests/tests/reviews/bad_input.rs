//! What is refused, with nothing changed.

use crate::scene::*;

#[test]
fn rounds_that_cannot_work_are_refused_before_anything_starts() {
    let Some(scene) = Scene::with(&["plain"]) else { return };
    let start = |flags: &[&str]| scene.cli(&[&START[..], flags].concat());
    start(&["--target", "demo", "--rounds", "2"]).refused("need a reviewer");
    start(&["--assign", "demo=reviewer", "--rounds", "2"]).refused("need an executor");
    start(&[&PAIR[..], &["--rounds", "0"]].concat()).refused("0 rounds");
    start(&[&PAIR[..], &["--rounds", "2", "--here"]].concat()).refused("--here");
    start(&["--target", "demo", "--assign", "plain=reviewer", "--rounds", "2"]).refused("plain has no channel");
    start(&["--target", "demo", "--detach"]).exits(2);
    scene.cli(&["review", "--by", "demo"]).refused("nothing to review");
    scene.edit("one");
    scene.cli(&["review", "--by", "plain"]).refused("plain has no channel");
    scene.cli(&["review", "--by", "demo", "--base", "nowhere"]).refused("nowhere");
    scene.sh("rm -rf .git").ok();
    start(&[&PAIR[..], &["--rounds", "2"]].concat()).refused("no git repository");
    scene.cli(&["review", "--by", "demo"]).refused("no git repository");
    assert_eq!((scene.runs().len(), scene.panes().len()), (0, 1));
}

#[test]
fn a_done_that_is_wrong_changes_nothing() {
    let Some(scene) = Scene::with(&["writer", "critic"]) else { return };
    let coordinator = scene.start(&["--rounds", "3"]);
    let done = |target: &str, flags: &[&str]| {
        scene.verb("done", &[&["--target", target, "--summary", "It is as it is"], flags].concat())
    };
    done("critic", &["--verdict", "approve"]).refused("has not been given a part");
    done("writer", &["--verdict", "approve"]).refused("gives no verdict");
    done("writer", &["--round", "2"]).refused("has not begun");
    done("writer", &["--offer", "0123abcd"]).refused("replaced");
    done("writer", &["--summary", "<what you did or found>"]).refused("placeholder");
    done("stranger", &[]).refused("not a target");
    assert!(!scene.project().join(RUN).join("rounds").exists());
    assert_eq!([0, 1].map(|_| done("writer", &[]).ok().json()["reused"].take()), [Value::Null, json!(true)]);

    let request = scene.text("critic", 2);
    done("critic", &[]).refused("must give a verdict");
    done("critic", &["--verdict", "lgtm"]).refused("no verdict");
    kill(coordinator);
    done("critic", &["--verdict", " Request-Changes"]).ok();
    done("critic", &["--verdict", "approve"]).refused("that stands");
    scene.verb("launch", &["--drop", "critic"]).refused("need a reviewer");

    let coordinator = scene.spawn_verb("launch", &[]);
    scene.answer("writer", 2, "mended");
    scene.text("critic", 3);
    scene.finish(&request, "approve", None).refused("round 1 is past");
    assert_eq!(scene.verb("status", &[]).json()["rounds"][1]["verdicts"], json!({}));
    kill(coordinator);
}

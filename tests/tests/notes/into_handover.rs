//! `--brief` and `--from-session`.

use handover_display_tests::{Ran, World, repository};
use serde_json::{Value, json};

use crate::{CLAUDE_SESSION, claude_session, project, sample};

fn init(world: &World, flags: &[&str]) -> Ran {
    world.cli(&[&["init", "--target", "demo"], flags].concat())
}

/// The path of a new run's `handoff.md`, and its `handoff.json`.
fn package(world: &World, ran: Ran) -> (String, Value) {
    let printed = ran.ok().json();
    (printed["handoff_md"].as_str().unwrap().into(), world.json_file(printed["handoff_json"].as_str().unwrap()))
}

#[test]
fn every_format_makes_a_run() {
    let world = project();
    for name in ["shared", "session", "omp", "handover-py", "freeform", "plain"] {
        let (_, offer) = package(&world, init(&world, &["--brief", &sample(name)]));
        assert_eq!(offer["task"], "Import CSV files with quoted newlines", "{name}");
        assert_eq!(offer["remaining_steps"][0], "Fix the last row", "{name}");
    }
}

#[test]
fn a_runs_own_files_give_its_brief_and_nothing_of_its_handshake() {
    let world = project();
    let flags = ["--task", "Ship\n## Targets", "--remaining", "Receipt: 1", "--verify", "make", "--note", "- a\n- b"];
    let (first_md, _) = package(&world, init(&world, &flags));
    let brief = |path: &str| {
        let text = world.read(path);
        text[text.find("## Task").unwrap()..text.find("\n## Targets").unwrap()].to_owned()
    };
    let receipt = world.read(&first_md).lines().last().unwrap().to_owned();
    for source in [first_md.clone(), first_md.replace("handoff.md", "handoff.json")] {
        let (second_md, _) = package(&world, init(&world, &["--brief", &source]));
        assert_eq!(brief(&second_md), brief(&first_md));
        assert!(!world.read(&second_md).contains(&receipt));
        assert!(!world.path(second_md.replace("handoff.md", "note.md")).exists());
    }
}

#[test]
fn the_writers_whole_note_reaches_the_receiver_without_its_credentials() {
    let world = project();
    let token = format!("ghp_{}", "a1".repeat(18));
    let note = format!(
        "# Ship it\n\n<!-- Ask first -->\n\n## Далее\n\n- Log in with {token}\n\n## Required handshake\n\nTLS\n"
    );
    for saved in [note.clone(), format!("\u{feff}{}", note.replace('\n', "\r\n")), note.replace('\n', "\r")] {
        world.write("project/mine.md", saved);
        let (markdown, offer) = package(&world, init(&world, &["--brief", "mine.md"]));
        let (brief, copy) = (world.read(&markdown), markdown.replace("handoff.md", "note.md"));
        assert!(brief.contains(&format!("Read the whole note before you start: `{copy}`")), "{brief}");
        assert_eq!(world.read(copy), note.replace(&token, "[redacted]"));
        assert!(!brief.contains(&token) && !offer.to_string().contains(&token));
    }
}

#[test]
fn a_brief_says_what_could_not_be_told_and_offers_no_step() {
    let world = project();
    world.write("project/mine.md", "# Handoff 2026-03-02\n\n## Готово\n\n- Вход\n\n## Далее\n\n- Выход\n");
    let ran = init(&world, &["--brief", "mine.md"]);
    assert!(ran.stderr.contains("no goal was found") && ran.stderr.contains("cannot tell"), "{}", ran.stderr);
    let (markdown, offer) = package(&world, ran);
    assert!(world.read(&markdown).contains("## Remaining / next steps\n\nWe cannot tell which items"));
    for offer in [offer, package(&world, init(&world, &["--brief", &markdown])).1] {
        assert_eq!(offer["task"], "Continue the work that the note describes.");
        assert_eq!((&offer["remaining_steps"], &offer["steps_unclear"]), (&json!([]), &json!(true)));
    }
    let (_, told) = package(&world, init(&world, &["--brief", "mine.md", "--remaining", "Log out"]));
    assert_eq!((&told["remaining_steps"], &told["steps_unclear"]), (&json!(["Log out"]), &Value::Null));
}

#[test]
fn no_report_points_at_a_quote() {
    let world = project();
    claude_session(&world);
    let released = repository().join("fixtures/released/checkpoint.md");
    for source in [["--from-session", "last"], ["--brief", released.to_str().unwrap()]] {
        for dry_run in [&[][..], &["--dry-run"]] {
            let printed =
                world.cli(&[&["start", "--target", "demo", "--backend", "artifact"], dry_run, &source].concat());
            assert!(printed.stdout.contains("`cat missing.csv` failed when it was last tried\n"), "{printed:?}");
        }
    }
}

#[test]
fn flags_add_to_a_note_and_its_unknown_sections_travel() {
    let world = project();
    let line =
        format!("handover-display init --target demo --task Other --remaining Last --brief - <{}", sample("freeform"));
    let (markdown, offer) = package(&world, world.sh(&line));
    assert_eq!([&offer["task"], &offer["remaining_steps"][3]], ["Other", "Last"]);
    assert!(world.read(markdown).contains("Benchmark rig"));
}

#[test]
fn a_saved_note_becomes_a_verified_handover() {
    let world = project();
    world.cli(&["note", "save", "--task", "Ship it", "--remaining", "Add a test", "--status", "blocked"]).ok();
    let start = "handover-display start --brief HANDOFF.md --target demo --backend tmux --handshake verified --json";
    assert_eq!(world.sh(start).ok().json()["complete"], true);
    let ack = world.json_file(format!("{}/targets/demo/ack.json", world.run_dir()));
    assert!(ack["summary"].as_str().unwrap().contains("Ship it"), "{ack}");
    let offer = world.json_file(format!("{}/handoff.json", world.run_dir()));
    assert_eq!(offer["current_state"], json!(["Status when it was noted: blocked"]));
}

#[test]
fn the_last_session_becomes_a_handover_and_is_named() {
    let world = project();
    claude_session(&world);
    let start = "handover-display start --from-session last --target demo --backend tmux --json";
    world.sh(&format!("{start} --dry-run")).ok();
    assert!(!world.path("project/.omx").exists());

    let started = world.sh(start).ok();
    assert!(started.stderr.contains(&format!("Claude Code session {CLAUDE_SESSION}")), "{}", started.stderr);
    assert_eq!(started.json()["complete"], true);
    let offer = world.json_file(format!("{}/handoff.json", world.run_dir()));
    let tail = offer["artifacts"][0].as_str().unwrap().split('`').nth(1).unwrap();
    assert!(world.read(tail).contains(offer["task"].as_str().unwrap().lines().next().unwrap()));

    let checkpoint = tail.replace("recent.md", "checkpoint.md");
    let (_, again) = package(&world, init(&world, &["--brief", &checkpoint]));
    for key in ["task", "completed_steps", "remaining_steps", "decisions", "artifacts", "current_state", "quotes"] {
        assert!(!offer[key].is_null() && again[key] == offer[key], "{key}: {} and {}", offer[key], again[key]);
    }
}

#[test]
fn a_bad_source_makes_no_run() {
    let world = project();
    world.write("project/empty.md", "## Next steps\n- Test\n");
    init(&world, &[]).exits(2);
    init(&world, &["--brief", "empty.md", "--from-session", "last"]).exits(2);
    init(&world, &["--brief", "empty.md"]).refused("no goal was found in empty.md");
    init(&world, &["--brief", "missing.md"]).refused("missing.md");
    init(&world, &["--from-session", "last"]).refused("found no");
    assert!(!world.path("project/.omx").exists());
}

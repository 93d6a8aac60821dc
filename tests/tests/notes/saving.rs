//! What saving must not lose, pile up or hand to git.

use handover_display_tests::{Ran, World};

use crate::{claude_session, project, sample};

fn token() -> String {
    format!("ghp_{}", "a1B2".repeat(9))
}

fn is_kept(world: &World, text: &str) -> bool {
    world.sh(&format!("grep -rqx '{text}' HANDOFF.md .omx")).code == 0
}

fn git_would_take(world: &World, text: &str) -> bool {
    world.git(&["add", "-A"]);
    world.git(&["diff", "--cached"]).contains(text)
}

#[test]
fn every_replaced_note_is_kept_out_of_gits_way() {
    let world = project();
    world.write("project/HANDOFF.md", "By hand\n");
    world.write("project/HANDOFF.prev.md", "Older still\n");
    for task in ["One", "Two", "Three"] {
        world.cli(&["note", "save", "--task", task]).ok();
        let line = format!("HANDOFF_SESSION_ID=s handover-display note session --task Own{task} --remaining Test");
        world.sh(&line).ok();
    }
    for text in ["By hand", "Older still", "One", "Two", "OwnOne", "OwnTwo"] {
        assert!(is_kept(&world, text), "{text}");
    }
    assert!(world.read("project/HANDOFF.prev.md").contains("\nTwo\n"));
    assert_eq!(world.git(&["status", "--short"]), "?? HANDOFF.md\n?? HANDOFF.prev.md\n?? handoff-s.md");
}

#[test]
fn notes_that_are_saved_at_once_are_all_kept() {
    let world = project();
    let tasks: Vec<_> = (0..20).map(|number| format!("Task {number}")).collect();
    let savers: Vec<_> = tasks.iter().map(|task| world.spawn(&["note", "save", "--task", task])).collect();
    savers.into_iter().for_each(|saver| drop(Ran::from(saver.wait_with_output().unwrap()).ok()));
    tasks.iter().for_each(|task| assert!(is_kept(&world, task), "{task}"));
}

#[test]
fn saving_what_was_read_changes_nothing() {
    for name in ["shared", "session", "omp", "handover-py", "freeform", "plain"] {
        for (mode, file) in [("save", "HANDOFF.md"), ("session", "handoff-s.md")] {
            let mut world = project();
            world.set("HANDOFF_SESSION_ID", "s");
            world.write("project/a.txt", "changed\n");
            let flags = ["--status", "blocked", "--model", "m", "--remaining", "Last", "--do-not-redo", "Regexes"];
            let save = |from: &str, flags: &[&str]| {
                let saved = world.cli(&[&["note", mode, "--json", "--brief", from], flags].concat()).ok().json();
                (world.read(format!("project/{file}")), saved["kept"].is_string())
            };
            let first = save(&sample(name), &flags);
            assert_eq!(save(file, &flags), first, "{name}");
            assert_eq!(save(file, &[]), first, "{name}");
            let (done, replaced) = save(file, &["--status", "done"]);
            assert!(replaced && !done.contains("blocked"), "{done}");
        }
    }
}

#[test]
fn status_lines_that_have_piled_up_go() {
    let world = project();
    let pile = "- Status when it was noted: blocked\n".repeat(3);
    world.write("project/HANDOFF.md", format!("---\nstatus: blocked\n---\n## Goal\nShip\n## Current state\n{pile}"));
    world.cli(&["note", "save", "--brief", "HANDOFF.md"]).ok();
    assert_eq!(world.read("project/HANDOFF.md").matches("blocked").count(), 1);
}

#[test]
fn git_gets_no_credential_and_no_tool_output() {
    for mode in ["save", "session"] {
        let world = project();
        claude_session(&world);
        let verify = format!("gh auth {}", token());
        let ran = world.cli(&["note", mode, "--from-session", "last", "--verify", &verify, "--json"]).ok();
        assert!(ran.stderr.contains("credentials were redacted"), "{}", ran.stderr);
        let checkpoint = ran.json()["quotes_file"].as_str().unwrap().to_owned();
        assert!(checkpoint.ends_with("/checkpoint.md") && world.read(&checkpoint).contains("## Quoted data"));
        assert!(git_would_take(&world, "gh auth [redacted]") && git_would_take(&world, &checkpoint));
        assert!(!["Quoted data", "quoted below", &token()].iter().any(|text| git_would_take(&world, text)));
    }
}

#[test]
fn a_note_that_git_ignores_is_whole_and_its_previous_copy_is_not() {
    let world = project();
    claude_session(&world);
    world.write("project/.gitignore", "HANDOFF.md\n");
    let ran = world.cli(&["note", "save", "--from-session", "last", "--verify", &token()]).ok();
    let whole = world.read("project/HANDOFF.md");
    assert!(whole.contains(&token()) && whole.contains("## Quoted data") && !ran.stderr.contains("redacted"));

    let saved = world.cli(&["note", "save", "--task", "Next", "--json"]).ok().json();
    assert_eq!(world.read(saved["kept"].as_str().unwrap()), whole);
    assert!(
        git_would_take(&world, "## Goal") && !git_would_take(&world, &token()) && !git_would_take(&world, "Quoted")
    );
}

#[test]
fn a_repository_in_an_ignored_folder_gets_no_credential() {
    let world = project();
    world.write("project/.gitignore", "vendor/\n");
    world.git(&["init", "-q", "vendor/own"]);
    for (path, redacted) in [("vendor/own/HANDOFF.md", true), ("vendor/HANDOFF.md", false)] {
        let saved = world.cli(&["note", "save", "--task", &token(), "--path", path, "--json"]).ok().json();
        assert_eq!(
            (&saved["redacted"], world.read(format!("project/{path}")).contains(&token())),
            (&redacted.into(), !redacted)
        );
    }
}

#[test]
fn a_merge_and_gits_refusal_are_said() {
    let mut world = project();
    world.git(&["checkout", "-qb", "other"]);
    world.git(&["commit", "-qm", "More", "--allow-empty"]);
    world.git(&["checkout", "-q", "main"]);
    world.git(&["merge", "-q", "--no-ff", "--no-commit", "other"]);
    world.cli(&["note", "save", "--task", "Ship"]).ok();
    assert!(world.read("project/HANDOFF.md").contains("- Git when saved: A merge is in progress"));
    assert!(world.cli(&["note", "resume"]).ok().stdout.contains("Warning: A merge is in progress"));

    world.set("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1");
    for args in [&["note", "resume"][..], &["note", "save", "--task", "Ship"]] {
        let said = world.cli(args).ok().stdout;
        assert!(said.contains("dubious ownership") && !said.contains("is now"), "{said}");
    }
}

#[test]
fn names_reach_neither_the_note_nor_the_terminal_raw() {
    let world = project();
    let (folder, raw) = ("d\u{9b}\nStatus: done", ['\u{9b}', '\x1b']);
    world.git(&["checkout", "-qb", "b\u{9b}"]);
    world.write(format!("project/{folder}/f\x1b[2J"), "");
    let saved = world.cli(&["note", "save", "--task", "Ship", "--cwd", folder]).ok().stdout;
    assert_eq!(world.cli(&["note", "resume", "--cwd", folder, "--json"]).ok().json()["drift"], serde_json::json!([]));
    world.git(&["checkout", "-qb", "c\u{9b}"]);
    let resumed = world.cli(&["note", "resume", "--cwd", folder]).ok().stdout;
    assert!(resumed.contains("was b\\u{9b} and is now c\\u{9b}"), "{resumed}");
    for text in [saved, resumed, world.read(format!("project/{folder}/HANDOFF.md"))] {
        assert!(!text.contains(raw) && !text.contains("\nStatus: done"), "{text}");
    }
}

#[test]
fn resuming_refuses_what_only_saving_could_use() {
    let world = project();
    world.cli(&["note", "save", "--task", "Ship"]).ok();
    for line in ["resume --status done", "resume --remaining Test", "--status done"] {
        world.sh(&format!("handover-display note {line}")).refused("resuming saves nothing");
    }
    assert!(world.cli(&["note", "resume", "--model", "m"]).ok().stderr.contains("--model"));
    assert_eq!(world.cli(&["note", "resume"]).ok().stderr, "");
}

#[test]
fn below_a_home_of_dotfiles_the_homes_note_and_ledger_open_only_when_named() {
    let mut world = project();
    let home = world.project();
    world.set("HOME", home);
    world
        .sh("handover-display note save --task Dotfiles && handover-display ledger send --to codex Old && mkdir new")
        .ok();
    let below = |line: &str| world.sh(&format!("cd new && handover-display {line}"));
    below("note resume").refused("nothing to resume");
    below("ledger list").exits(1);
    assert!(below("note resume --path ~/HANDOFF.md").ok().stdout.contains("Dotfiles"));
    assert!(below("ledger list --data-dir ~/.omx").ok().stdout.contains("Old"));
    below("note save --task New").ok();
    assert!(world.read("project/new/HANDOFF.md").contains("git_branch: n/a"));
}

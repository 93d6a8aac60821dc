//! One test for each weakness of `handover.py`, in the order of the page on differences.
//! The second and third, about closing the source, are also the subject of `closing`.

use std::time::Instant;

use super::*;

#[test]
fn ready_needs_the_briefs_receipt_and_real_words() {
    let world = in_repository();
    let run = init(&world, &["--target", "a", "--require-receipt"]);
    let (receipt, prompt) = (run.receipt(), run.read("target-prompts/a.txt"));
    assert!(!prompt.contains(&receipt) && !run.read("handoff.json").contains(&receipt));

    let unchanged = prompt.lines().find(|line| line.contains("--run-dir")).unwrap();
    world.sh(unchanged).refused("placeholder");
    world.sh(&unchanged.replace("'<receipt code>'", &receipt)).refused("placeholder");
    for summary in ["", ".", "null", " N/A "] {
        run.verb("ready", &["--target", "a", "--receipt", &receipt, "--summary", summary, "--next-action", "Test"])
            .refused("placeholder");
    }
    run.answer("ready", "a", &[]).refused("needs a receipt");
    run.answer("ready", "a", &["--receipt", "0123456789ab"]).refused("receipt is wrong");
    run.answer("ready", "a", &["--receipt", &receipt]).ok();
    run.verb("validate", &[]).ok();

    let valid = run.read("targets/a/ready.json");
    for (key, forged) in [("receipt", json!("")), ("summary", Value::Null), ("summary", json!("."))] {
        world.write(run.path("targets/a/ready.json"), &valid);
        run.edit("targets/a/ready.json", |marker| marker[key] = forged);
        run.verb("validate", &[]).exits(1);
    }
    init(&world, &["--target", "a"]).answer("ready", "a", &["--receipt", "wrong"]).refused("receipt is wrong");
}

#[test]
fn a_receiver_never_closes_its_own_tab_as_the_source() {
    let Some(mut world) = with_tmux() else { return };
    let close =
        r#"handover-display close-current --run-dir .omx/artifacts/* --execute --delay 0 --surface "$TMUX_PANE""#;
    world.receiver("eager", &format!("answer; await go; {close} >out; echo $? >code; exec cat"));
    start(&world, &["--target", "eager"]).ok();
    world.write("project/go", "");
    wait_until("close-current", || world.read("project/code") == "3\n");
    assert_eq!(world.json_file("project/out")["source_close_reason"], "that tab is the receiver eager");
    assert_eq!(world.panes(), ["%0", "%1"]);
}

#[test]
fn the_source_is_closed_only_when_that_was_asked() {
    let Some(world) = with_tmux() else { return };
    let report = start(&world, &["--target", "demo", "--source-surface", "%0"]).ok().json();
    assert_eq!(report["source_close_reason"], "closing it was not asked for");
    let run = Run::of(&world, &report);
    assert_has(run.verb("close-current", &[]).ok().text(), " close hd1.tmux.");
    assert_eq!(world.panes(), ["%0", "%1"]);
    assert_eq!(run.launch(&["--close-current", "--delay", "0"]).ok().json()["source_closed"], true);
    assert_eq!(world.panes(), ["%1"]);
}

#[test]
fn a_ready_from_another_branch_or_commit_is_reported_as_drift() {
    let world = in_repository();
    let run = init(&world, &["--target", "a"]);
    let before = world.git(&["rev-parse", "--short", "HEAD"]);
    world.git(&["checkout", "-qb", "other"]);
    world.git(&["commit", "-qm", "Second", "--allow-empty"]);
    run.answer("ready", "a", &[]).ok();
    let moved = format!("a: the commit was {before} and is now {}", world.git(&["rev-parse", "--short", "HEAD"]));
    assert_eq!(
        run.verb("validate", &[]).ok().json()["drift"],
        json!(["a: the branch was main and is now other", moved])
    );
}

#[test]
fn the_git_snapshot_is_exact_and_bounded() {
    let world = world!();
    assert_has(&init(&world, &[]).read("handoff.md"), "Not a git repository");
    world.init_repository();
    world.write("project/a.txt", "changed\n");
    world.write("project/staged.txt", "new\n");
    world.git(&["add", "staged.txt"]);
    let git = init(&world, &[]).json("handoff.json")["git"].take();
    assert_eq!(git["status_short"], " M a.txt\nA  staged.txt");
    assert_has(text(&git["diff_stat"]), "staged.txt");

    (0..20_000).for_each(|number| std::fs::write(world.path(format!("project/file-{number}")), "").unwrap());
    let brief = init(&world, &[]).read("handoff.md");
    assert!(brief.len() < 8_000, "{}", brief.len());
    assert_has(&brief.replace(',', ""), "19952 more");
}

#[test]
fn git_never_sees_a_run_and_no_secret_is_stored() {
    let mut world = in_repository();
    world.set("HANDOVER_A_COMMAND", "API_KEY=sk-made-up-0123456789abcdef agent --token made-up-token-value");
    let run = init(&world, &["--target", "a"]);
    run.answer("ready", "a", &[]).ok();
    world.git(&["add", "-A"]);
    assert_eq!((world.git(&["status", "--short"]).as_str(), world.path("project/.gitignore").exists()), ("", false));
    assert_eq!(run.json("targets/a/ready.json")["git"]["status_short"], "");
    assert_eq!(world.sh("grep -r made-up .omx \"$HOME\"").exits(1).stdout, "");
}

#[test]
fn words_never_launch_a_guess() {
    let world = in_repository();
    let targets = |words| {
        let ran = world.cli(&["init", "--task", "Fix", "--target-from", words]);
        if ran.code != 0 {
            ran.refused("handover:");
            return None;
        }
        Some(ran.json()["targets"].take())
    };
    for (words, expected) in [
        ("handover:omx, claude", json!(["omx", "claude"])),
        ("`handover:omx로`", json!(["omx"])),
        ("oh-my-codex", json!(["omx"])),
        ("클로드로 넘겨", json!(["claude"])),
        ("hand over to gemini", json!(["gemini"])),
    ] {
        assert_eq!(targets(words), Some(expected), "{words}");
    }
    assert!(targets("Claude is out of quota, move to codex").is_none_or(|chosen| chosen == json!(["codex"])));
    assert_ne!(targets("not claude"), Some(json!(["claude"])));
}

#[test]
fn a_receiver_of_a_replaced_run_cannot_complete_the_new_one() {
    let world = in_repository();
    let old = init(&world, &["--run-id", "same", "--target", "a", "--target", "b"]);
    let old_prompt = old.read("target-prompts/a.txt");
    old.answer("ready", "b", &[]).ok();
    world.cli(&["init", "--task", "Other", "--run-id", "same"]).refused("exists already");

    let new = init(&world, &["--run-id", "same", "--target", "a", "--force"]);
    assert!(!std::path::Path::new(&new.path("targets/b")).exists());
    assert_eq!(new.events(), ["offer_created"]);
    world.cli(&["demo-receiver", "--", &old_prompt]).refused("replaced by a new offer");
    new.verb("validate", &[]).exits(1);

    world.write("project/src/main.rs", "precious");
    world
        .cli(&["init", "--task", "Other", "--out-root", ".", "--run-id", "src", "--force"])
        .refused("not a run directory");
    assert_eq!(world.read("project/src/main.rs"), "precious");
}

#[test]
fn a_refused_answer_leaves_a_complete_run_complete() {
    let world = in_repository();
    let run = init(&world, &["--target", "claude-code"]);
    run.answer("ready", "Claude-Code", &[]).ok();
    run.verb("ready", &["--target", "claude"]).refused("blank");
    run.verb("ack", &["--target", "claude", "--summary", "", "--next-action", ""]).refused("blank");
    run.verb("validate", &[]).ok();
}

#[test]
fn a_reworded_ack_is_confirmed_again_and_voids_no_other_ready() {
    let world = in_repository();
    let run = init(&world, &["--target", "a,b", "--handshake", "verified"]);
    ["a", "b"].iter().for_each(|target| drop(run.answer("ack", target, &[]).ok()));
    run.verb("confirm", &[]).ok();
    // Older than any new one, as if a second had passed.
    run.edit("source-confirmed.json", |confirmation| confirmation["confirmed_at"] = json!("2026-01-01T00:00:00Z"));
    ["a", "b"].iter().for_each(|target| drop(run.verb("ready", &["--target", target]).ok()));

    let first_time = run.json("targets/a/ack.json")["acknowledged_at"].take();
    run.verb("ack", &["--target", "a", "--summary", "Other words", "--next-action", "Another step"]).ok();
    run.edit("targets/a/ack.json", |ack| ack["acknowledged_at"] = first_time);
    assert_eq!(run.validation()["source_confirmed"], false);

    let waiting = world.spawn(&["wait", "--run-dir", &run]);
    run.verb("ready", &["--target", "a", "--wait"]).ok();
    assert_eq!(finished(waiting).ok().json()["complete"], true);
    super::predecessor::assert_complete_by_schema_1(&run);
}

#[test]
fn waits_wake_on_events_keep_their_deadline_and_complete_once() {
    let world = in_repository();
    let run = init(&world, &["--target", "a", "--handshake", "verified"]);
    let begun = Instant::now();
    run.verb("wait", &["--timeout", "0.2", "--interval", "600"]).exits(1);

    let waits = [(); 2].map(|()| world.spawn(&["wait", "--run-dir", &run, "--interval", "600"]));
    wait_until("both to wait", || run.events().iter().filter(|event| *event == "wait_started").count() == 3);
    run.answer("ack", "a", &[]).ok();
    run.verb("ready", &["--target", "a", "--wait"]).ok();
    waits.into_iter().for_each(|wait| drop(finished(wait).ok()));
    assert!(begun.elapsed().as_secs() < 300, "only the interval can have woken them");
    for event in ["source_confirmed", "wait_complete"] {
        assert_eq!(run.events().iter().filter(|logged| *logged == event).count(), 1, "{event}");
    }
}

#[test]
fn a_killed_init_leaves_a_whole_run_or_none_and_a_cut_offer_is_a_plain_error() {
    let world = in_repository();
    let targets = (0..100).map(|number| format!("t{number}")).collect::<Vec<_>>().join(",");
    let flags = ["init", "--task", "Fix", "--run-id", "same", "--target", &targets];
    let mut writer = world.spawn(&flags);
    while std::fs::read_dir(world.path("project/.omx/artifacts")).map_or(0, Iterator::count) == 0
        && writer.try_wait().unwrap().is_none()
    {}
    let _ = writer.kill();
    writer.wait().unwrap();
    if world.runs().is_empty() {
        world.cli(&flags).ok();
    }
    let run = Run { world: &world, dir: world.run_dir() };
    assert_eq!((run.receipt().len(), std::fs::read_dir(run.path("target-prompts")).unwrap().count()), (12, 100));
    world.cli(&["prune"]).ok();
    assert_eq!(std::fs::read_dir(world.path("project/.omx/artifacts")).unwrap().count(), 1);

    world.write(run.path("handoff.json"), &run.read("handoff.json")[..200]);
    for (verb, flags) in
        [("validate", &["--no-fail"][..]), ("launch", &[]), ("wait", &[]), ("ready", &["--target", "t1"])]
    {
        run.verb(verb, flags).refused("handoff.json: EOF while parsing");
    }
}

#[test]
fn a_command_variable_works_with_a_hyphen_and_a_tilde_and_replaces_default_flags() {
    let Some(mut world) = with_tmux() else { return };
    let agent = world.script("agent", r#"echo "$#" >count; exec handover-display demo-receiver -- "$1""#);
    std::fs::rename(agent, world.path("home/agent")).unwrap();
    world.set("HANDOVER_MY_AGENT_COMMAND", "~/agent");
    world.set("HANDOVER_OMX_COMMAND", "~/agent");
    for flags in [&["--target", "my-agent"][..], &["--target", "my-agent", "--no-shell"]] {
        start(&world, flags).ok();
        assert_eq!(world.read("project/count"), "1\n");
    }
    assert_eq!(init(&world, &[]).json("launch-commands.json")["omx"]["command"], "~/agent");
}

#[test]
fn a_run_is_found_from_a_subdirectory_and_survives_a_moved_checkout() {
    let world = in_repository();
    world.write("project/src/lib.rs", "");
    let ran = world
        .sh("cd src; handover-display init --task Fix --target a,b --run-id r --artifact lib.rs:3 --artifact gone.rs")
        .ok();
    assert_eq!(ran.json()["run_dir"], json!(world.path("project/.omx/artifacts/r")));
    assert!(ran.stderr.contains("the artifact gone.rs does not exist") && !ran.stderr.contains("lib.rs"), "{ran:?}");
    let ready = "handover-display ready --summary Understood --next-action Test --run-dir";
    world.sh(&format!("{ready} .omx/artifacts/r --target a && cd .. && mv project moved && mkdir project && cd moved/src && {ready} ../.omx/artifacts/r --target b")).ok();
    world.cli(&["validate", "--run-dir", "../moved/.omx/artifacts/r"]).ok();
}

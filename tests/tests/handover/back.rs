//! `start --back`, on written transcripts and with a stand-in for Claude Code.

use super::sessions::{ID, resumed, session, with_stand_in};
use super::*;

const RECEIVER: &str = "7e57ed00-0000-4000-8000-000000000002";

/// Runs the command as a tool call of the session `id` would.
fn as_session(world: &World, id: &str, args: &[&str]) -> Ran {
    world.cli_command(args).env("CLAUDE_CODE_SESSION_ID", id).output().unwrap().into()
}

fn prompt_of(run: &Run) -> String {
    run.read("target-prompts/claude.txt")
}

/// The session `ID` hands over, and `receiver`, which has a past of its own, takes the work.
fn hand_over<'a>(world: &'a World, receiver: &str, more: &[&str]) -> Run<'a> {
    session(world, ID, &world.project(), &[("Write the importer", "make")]);
    let flags = ["init", "--target", "claude", "--task", "Fix the importer", "--success", "Every fixture imports"];
    let run = Run::of(world, &as_session(world, ID, &[&flags, more].concat()).ok().json());
    session(world, receiver, &world.project(), &[("Tidy the docs", "make docs"), (&prompt_of(&run), "cargo fix")]);
    run
}

fn back(world: &World, more: &[&str]) -> Ran {
    world.cli(&[&["start", "--json", "--back"], more].concat())
}

#[test]
fn the_brief_keeps_the_task_and_says_what_happened_since_the_takeover() {
    let Some(world) = with_stand_in() else { return };
    let first = hand_over(&world, RECEIVER, &[]);
    world.write("project/import.rs", "");
    world.git(&["add", "import.rs"]);
    world.git(&["commit", "-qm", "Accept empty files"]);
    world.write("project/draft.rs", "");
    back(&world, &["--dry-run"]).ok();
    assert!(!world.path("project/.omx/checkpoints").exists() && world.runs().len() == 1);

    let report =
        as_session(&world, RECEIVER, &["start", "--json", "--back", "--task", "Take it from here"]).ok().json();
    let run = Run::of(&world, &report);
    assert_eq!(resumed(&world), [ID]);
    let (offer, brief) = (run.json("handoff.json"), run.read("handoff.md"));
    assert_eq!(offer["task"], "Take it from here\n\nThe work began with this request:\n\nFix the importer");
    assert_eq!(
        (&offer["parent"], &offer["current_state"]),
        (&first.json("handoff.json")["run_id"], &json!(["Ran `cargo fix`"]))
    );
    for words in ["Every fixture imports", RECEIVER, "Accept empty files", "A import.rs", "?? draft.rs"] {
        assert_has(&brief, words);
    }

    // The prompt came in the middle of that session. From a shell it is now the only one that has the work.
    session(&world, ID, &world.project(), &[("Write the importer", "make"), (&prompt_of(&run), "cargo test")]);
    let onward = as_session(&world, ID, &["init", "--target", "codex", "--task", "Look"]).ok().json();
    assert_eq!(Run::of(&world, &onward).json("handoff.json")["parent"], offer["run_id"]);
    let again = Run::of(&world, &back(&world, &[]).ok().json()).json("handoff.json");
    assert_eq!((resumed(&world), &again["task"]), (vec![ID.to_owned(), RECEIVER.to_owned()], &offer["task"]));
    assert_eq!(again["chain"].as_array().unwrap().len(), 3);
}

#[test]
fn from_a_shell_it_must_be_plain_who_has_the_work() {
    let Some(world) = with_stand_in() else { return };
    hand_over(&world, RECEIVER, &[]);
    hand_over(&world, "reviewer", &["--assign", "claude=reviewer"]);
    assert_has(&back(&world, &["--dry-run"]).ok().stderr, RECEIVER);
    hand_over(&world, "second-receiver", &[]);
    assert_has(&back(&world, &[]).refused("several sessions have work").stderr, "--from-session");
    assert_has(&back(&world, &["--dry-run", "--from-session", "second"]).ok().stderr, "second-receiver");

    let pid = world.tmux(&["display-message", "-p", "-t", "%0", "#{pane_pid}"]);
    world.write(format!("home/.claude/sessions/{pid}.json"), json!({"sessionId": RECEIVER}).to_string());
    assert_has(&back(&world, &["--dry-run"]).ok().stderr, RECEIVER);
}

#[test]
fn with_nowhere_to_go_nothing_changes() {
    let Some(world) = with_stand_in() else { return };
    let from = |id: &str| as_session(&world, id, &["start", "--back", "--task", "Take it from here"]);
    back(&world, &[]).refused("no recent session of this project has work");
    let by_a_person = init(&world, &["--target", "claude"]);
    session(&world, "by-a-person", &world.project(), &[(&prompt_of(&by_a_person), "make")]);
    from("by-a-person").refused("came from no agent's session");
    back(&world, &[]).refused("nothing to go back to");

    let run = hand_over(&world, RECEIVER, &[]);
    from(ID).refused("was not handed its work");
    back(&world, &["--dry-run", "--target", "codex"]).refused("the session is one of Claude Code");
    for flag in ["--here", "--into=a=b", "--brief=HANDOFF.md"] {
        back(&world, &[flag]).exits(2);
    }
    for (id, cause) in [(json!(RECEIVER), "that very session"), (json!(null), "whose id is not known")] {
        run.edit("handoff.json", |offer| offer["chain"][0]["session_id"] = id);
        from(RECEIVER).refused(cause);
    }
    run.edit("handoff.json", |offer| offer["chain"][0]["session_id"] = json!("dead-beef"));
    back(&world, &["--dry-run"]).refused("dead-beef");
    std::fs::remove_dir_all(&run.dir).unwrap();
    from(RECEIVER).refused("is gone");
    assert!(world.runs().len() == 1 && resumed(&world).is_empty() && !world.path("project/.omx/checkpoints").exists());
}

#[test]
fn a_repeat_continues_the_run_although_the_transcripts_have_grown() {
    let Some(world) = with_stand_in() else { return };
    let first = hand_over(&world, RECEIVER, &[]);
    world.write("project/slow", "");
    // The stand-in's own files would change the git snapshot.
    world.write("project/.git/info/exclude", "*\n");
    let flags = ["start", "--json", "--back", "--no-wait"];
    let run = Run::of(&world, &as_session(&world, RECEIVER, &flags).ok().json());
    session(&world, RECEIVER, &world.project(), &[("Tidy the docs", "make docs"), (&prompt_of(&first), "make again")]);
    session(&world, ID, &world.project(), &[("Write the importer", "make"), (&prompt_of(&run), "ls")]);
    for repeat in [as_session(&world, RECEIVER, &flags), world.cli(&flags)] {
        assert_eq!(repeat.ok().json()["run_dir"], run.dir);
    }
    as_session(&world, RECEIVER, &[&flags[..], &["--risk", "It is slow", "--blocked-timeout", "0"]].concat());
    assert_eq!(world.runs().len(), 3);
}

#[test]
fn a_run_with_no_chain_goes_back_to_the_session_that_its_offer_names() {
    let Some(world) = with_stand_in() else { return };
    hand_over(&world, RECEIVER, &[]).edit("handoff.json", |offer| drop(offer.as_object_mut().unwrap().remove("chain")));
    back(&world, &[]).ok();
    assert_eq!(resumed(&world), [ID]);
}

//! Which checkpoints and files of the hooks are cleared.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use handover_agents::checkpoint as checkpoints;
use handover_display_testkit::{Sandbox, repository};
use handover_sys::Sweep;
use serde_json::json;

use crate::{hook, json_of, recorded_session, run, snapshot};

const WEEK: Duration = Duration::from_secs(7 * 24 * 3600);

fn prune(sandbox: &Sandbox, named_in: &[PathBuf], dry_run: bool) -> Sweep {
    let mut sweep = Sweep::new(WEEK, dry_run);
    let folder = checkpoints::folder_of(&sandbox.project(), &sandbox.vars());
    let reminders = handover_integration::hooks::prune(&folder, &sandbox.vars(), &mut sweep);
    checkpoints::prune(&folder, &[named_in, &reminders].concat(), &mut sweep);
    sweep
}

fn age(sandbox: &Sandbox, folder: &str) {
    for (path, _) in snapshot(sandbox, folder) {
        File::open(path).unwrap().set_modified(SystemTime::now() - 2 * WEEK).unwrap();
    }
}

fn checkpoint(sandbox: &Sandbox, arguments: &[&str]) -> PathBuf {
    let report = json_of(sandbox, &[&["checkpoint"], arguments].concat());
    Path::new(report["path"].as_str().unwrap()).parent().unwrap().to_owned()
}

#[test]
fn old_checkpoints_go_unless_edited_named_or_asked_for_again() {
    let sandbox = Sandbox::new();
    recorded_session(&sandbox);
    let [plain, named, again, added_to, brief, title, pointer, tail] =
        ["aa", "bb", "cc", "dd", "ee", "ff", "gg", "hh"].map(|focus| checkpoint(&sandbox, &["--focus", focus]));
    sandbox.write("t.jsonl", json!({"type": "user", "message": {"content": "No file was changed"}}).to_string());
    let bare = checkpoint(&sandbox, &["--transcript", "../t.jsonl"]);
    let edit = |file: PathBuf, from, to| sandbox.write(&file, sandbox.read(&file).replacen(from, to, 1));
    edit(brief.join("checkpoint.md"), "quoted commas", "semicolons");
    edit(title.join("checkpoint.md"), "Claude Code", "Claude Code, to keep");
    edit(pointer.join("checkpoint.md"), "recent.md`", "recent.md` (read it!)");
    edit(tail.join("recent.md"), "User", "Me");
    sandbox.write(added_to.join("mine.txt"), "");
    let foreign = sandbox.write("project/.omx/checkpoints/mine/checkpoint.md", "");
    let notes = [sandbox.path("missing.md"), sandbox.write("note.md", format!("See {}", named.display()))];
    assert!(prune(&sandbox, &notes, false).removed.is_empty());

    age(&sandbox, "project");
    checkpoint(&sandbox, &["--focus", "cc"]);
    let (before, mut expected) = (snapshot(&sandbox, "project"), [plain, bare]);
    expected.sort();
    assert_eq!(prune(&sandbox, &notes, true).removed, expected);
    assert_eq!(snapshot(&sandbox, "project"), before);
    let sweep = prune(&sandbox, &notes, false);
    assert_eq!((&sweep.removed[..], sweep.kept.len()), (&expected[..], 6));
    assert!(expected.iter().all(|folder| !folder.exists()));
    assert!([named, again, added_to, brief, title, pointer, tail, foreign].iter().all(|path| path.exists()));
}

#[test]
fn a_checkpoint_of_the_first_release_is_known_to_be_unedited() {
    let sandbox = Sandbox::new();
    let released = repository().join("fixtures/released/checkpoints");
    fs::create_dir(sandbox.path("project/.omx")).unwrap();
    sandbox.run("cp", ["-R".as_ref(), released.as_os_str(), ".omx".as_ref()]);
    age(&sandbox, "project");
    assert_eq!(prune(&sandbox, &[], false).removed.len(), 1);
}

#[test]
fn the_hooks_files_go_by_age_and_until_then_keep_their_checkpoint() {
    let mut sandbox = Sandbox::new();
    let transcript = recorded_session(&sandbox);
    let limits = json!({"five_hour": {"used_percentage": 99, "resets_at": 4_102_444_800_u64}});
    let figures = json!({"session_id": "s", "context_window": {"used_percentage": 95}, "rate_limits": limits});
    run(&sandbox, &["statusline"], figures.to_string());
    for name in ["UserPromptSubmit", "PreCompact"] {
        let event = json!({"hook_event_name": name, "session_id": "s", "cwd": sandbox.project(), "transcript_path": transcript});
        hook(&sandbox, &event);
    }
    sandbox.set("TMUX_PANE", "%1");
    checkpoint(&sandbox, &["--focus", "tabs"]);
    age(&sandbox, "project");
    // The offer and its checkpoint go, and the one that a recent reminder names stays.
    let sweep = prune(&sandbox, &[], false);
    assert_eq!((sweep.removed.len(), sweep.kept.len()), (2, 1), "{sweep:?}");

    let theirs = [("notes.txt", "notified"), ("context-x.json", r#"{"used_percentage":1,"more":2}"#)]
        .map(|(name, text)| sandbox.write(format!("home/.cache/claude-statusline/{name}"), text));
    age(&sandbox, "home");
    assert_eq!(prune(&sandbox, &[], false).removed.len(), 6);
    assert_eq!(sandbox.run("ls", [".omx/checkpoints"]), "");
    assert_eq!(snapshot(&sandbox, "home/.local/state/handover-display/compactions").len(), 1);
    assert!(snapshot(&sandbox, "home/.cache/claude-statusline").len() == 3 && theirs.iter().all(|file| file.exists()));
}

#[test]
fn nothing_is_cleared_through_a_link_in_the_repository() {
    let sandbox = Sandbox::new();
    recorded_session(&sandbox);
    checkpoint(&sandbox, &[]);
    age(&sandbox, "project");
    assert_eq!(prune(&sandbox, &[], true).removed.len(), 1);
    fs::rename(sandbox.path("project/.omx"), sandbox.path("elsewhere")).unwrap();
    std::os::unix::fs::symlink("../elsewhere", sandbox.path("project/.omx")).unwrap();
    assert!(prune(&sandbox, &[], false).removed.is_empty());
}

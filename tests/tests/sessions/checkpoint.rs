//! The `checkpoint` command.

use std::io::Write;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::os::unix::process::ExitStatusExt;
use std::path::Path;

use handover_display_testkit::Sandbox;
use nix::sys::signal::{SIGINT, SIGTERM, kill};
use nix::unistd::Pid;

use crate::{helper, json_of, recorded_session, refusal, snapshot};

/// Makes a checkpoint, and returns its brief and its tail.
pub(crate) fn pages(sandbox: &Sandbox, arguments: &[&str]) -> (String, String) {
    let report = json_of(sandbox, &[&["checkpoint"], arguments].concat());
    ["path", "recent"].map(|key| sandbox.read(report[key].as_str().unwrap())).into()
}

#[test]
fn writes_two_private_files_that_git_ignores_and_says_which_session_it_took() {
    let sandbox = Sandbox::new();
    sandbox.init_repository();
    let transcript = recorded_session(&sandbox);
    let report = json_of(&sandbox, &["checkpoint"]);
    assert_eq!(report["session_id"].as_str(), transcript.file_stem().unwrap().to_str());
    assert_eq!(report["took_newest"], true);
    let [path, recent] = ["path", "recent"].map(|key| Path::new(report[key].as_str().unwrap()));
    assert_eq!(path.parent(), recent.parent());
    assert!(sandbox.read(path).contains(recent.to_str().unwrap()));
    assert_eq!(recent.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    assert_eq!(sandbox.git(&["status", "--short"]), "");
    assert!(sandbox.run(helper(), ["checkpoint"]).contains("newest session"));
}

#[test]
fn an_unchanged_session_gives_the_same_checkpoint_and_keeps_the_users_edits() {
    let sandbox = Sandbox::new();
    recorded_session(&sandbox);
    let first = json_of(&sandbox, &["checkpoint"]);
    let recent = sandbox.read(first["recent"].as_str().unwrap());
    sandbox.write(first["path"].as_str().unwrap(), "edited");
    std::fs::remove_file(first["recent"].as_str().unwrap()).unwrap();
    assert_eq!(pages(&sandbox, &[]), ("edited".to_owned(), recent));
    assert_eq!(sandbox.run("ls", ["-A", ".omx/checkpoints"]).lines().count(), 2);
    assert_ne!(json_of(&sandbox, &["checkpoint", "--focus", "tabs"])["path"], first["path"]);
}

#[test]
fn a_checkpoint_becomes_a_handovers_brief() {
    let sandbox = Sandbox::new();
    recorded_session(&sandbox);
    let checkpoint = json_of(&sandbox, &["checkpoint", "--focus", "-the tests"]);
    let made = sandbox.run(helper(), ["init", "--target", "codex", "--brief", checkpoint["path"].as_str().unwrap()]);
    let made: serde_json::Value = serde_json::from_str(&made).unwrap();
    let brief = sandbox.read(made["handoff_md"].as_str().unwrap());
    let page = sandbox.read(checkpoint["path"].as_str().unwrap());
    for line in page.lines().skip(1) {
        assert!(brief.contains(line), "{line:?} is not in:\n{brief}");
    }
}

#[test]
fn a_caller_whose_transcript_is_missing_never_gets_another_sessions() {
    let mut sandbox = Sandbox::new();
    recorded_session(&sandbox);
    sandbox.set("CLAUDE_CODE_SESSION_ID", "unwritten");
    assert!(refusal(&sandbox, &["checkpoint"]).contains("unwritten"));
}

#[test]
fn a_failure_names_its_cause_and_writes_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write("empty.jsonl", "");
    sandbox.write("prose.txt", "Dear diary\n");
    sandbox.write("silent.jsonl", r#"{"type":"session","id":"a"}"#);
    sandbox.write("broken.db", "SQLite format 3\0 and no more");
    sandbox.run("mkfifo", [sandbox.path("pipe")]);
    let causes = [
        ("../empty.jsonl", "holds no session"),
        ("../prose.txt", "holds no session"),
        ("../silent.jsonl", "nothing to checkpoint"),
        ("../broken.db", "not a database"),
        ("../pipe", "not a regular file"),
        ("..", "not a regular file"),
        ("nowhere", "No such file"),
    ];
    for (file, cause) in causes {
        let message = refusal(&sandbox, &["checkpoint", "--transcript", file]);
        assert!(message.contains(cause), "{file}: {message}");
    }
    assert!(refusal(&sandbox, &["checkpoint"]).contains("found no Claude Code, Codex, opencode or omp session"));
    assert_eq!(snapshot(&sandbox, "project").len(), 1);
}

#[test]
fn a_link_in_the_repository_does_not_send_the_conversation_elsewhere() {
    let sandbox = Sandbox::new();
    recorded_session(&sandbox);
    symlink(sandbox.path("tmp"), sandbox.path("project/.omx")).unwrap();
    assert!(refusal(&sandbox, &["checkpoint"]).contains("symbolic link"));
    assert_eq!(snapshot(&sandbox, "tmp").len(), 1);
}

#[test]
fn a_write_that_fails_halfway_leaves_no_part() {
    let sandbox = Sandbox::new();
    recorded_session(&sandbox);
    // Files may have one block: enough for `.gitignore`, and not for the brief.
    let mut limited = sandbox.command("sh");
    let output =
        limited.args(["-c", "trap '' XFSZ; ulimit -f 1; exec \"$0\" checkpoint"]).arg(helper()).output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert_eq!(sandbox.run("ls", ["-A", ".omx/checkpoints"]), ".gitignore");
}

#[test]
fn ctrl_c_leaves_a_whole_checkpoint_or_none() {
    let sandbox = Sandbox::new();
    let transcript = recorded_session(&sandbox);
    let records = sandbox.read(&transcript);
    let mut file = std::fs::OpenOptions::new().append(true).open(&transcript).unwrap();
    // A shell's background job inherits an ignored SIGINT. The command treats SIGTERM alike.
    let is_ignored = sandbox.command("/bin/sh").args(["-c", "kill -INT $$"]).status().unwrap().success();
    let (signal, mut interrupted) = (if is_ignored { SIGTERM } else { SIGINT }, 0);
    for _ in 0..20 {
        file.write_all(records.as_bytes()).unwrap();
        let mut child =
            sandbox.command(helper()).arg("checkpoint").stdout(std::process::Stdio::null()).spawn().unwrap();
        // Until the folder appears the signal meets the reading, and from then on the writing.
        let folder = sandbox.path("project/.omx/checkpoints");
        while interrupted > 0 && !folder.exists() && child.try_wait().unwrap().is_none() {
            std::thread::yield_now();
        }
        if child.try_wait().unwrap().is_none() {
            kill(Pid::from_raw(child.id() as i32), signal).unwrap();
        }
        interrupted += usize::from(child.wait().unwrap().signal().is_some());
        for entry in
            std::fs::read_dir(&folder).into_iter().flatten().flatten().filter(|entry| entry.file_name() != ".gitignore")
        {
            assert!(!entry.file_name().to_string_lossy().starts_with('.'), "{entry:?}");
            assert!(sandbox.read(entry.path().join("recent.md")).contains("usage limit"));
        }
        let _ = std::fs::remove_dir_all(folder);
    }
    assert!(interrupted > 0);
}

//! `install` and `uninstall` at the same time, as root, and on shared or read-only files.

use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown, symlink};
use std::process::Stdio;

use handover_display_testkit::Sandbox;
use handover_sys::Lock;
use serde_json::{Value, json};

use crate::{helper, json_of, refusal, snapshot, text};

const EVERYTHING: [&str; 4] = ["install", "claude", "--hooks", "--mcp"];
const CODEXS_SKILL: &str = "home/.codex/skills/handoff/SKILL.md";

#[test]
fn installs_at_the_same_time_take_turns() {
    for _ in 0..10 {
        let sandbox = Sandbox::new();
        let start = |_| {
            sandbox.command(helper()).args(EVERYTHING).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap()
        };
        // They all come to wait, and so all want to start at once.
        let gate = Lock::existing(&sandbox.path("home")).try_take().unwrap();
        let children = [(); 4].map(start);
        drop(gate);
        for child in children {
            let output = child.wait_with_output().unwrap();
            assert!(output.status.success(), "{}", text(&output.stderr));
        }
        assert_eq!(json_of(&sandbox, &EVERYTHING)["changes"], json!([]));
        json_of(&sandbox, &["uninstall"]);
        assert_eq!(snapshot(&sandbox, "home").len(), 1);
    }
}

#[test]
fn what_is_installed_belongs_to_the_owner_of_the_home() {
    let sandbox = Sandbox::new();
    let settings = sandbox.write("home/.claude.json", "{}");
    fs::set_permissions(&settings, Permissions::from_mode(0o640)).unwrap();
    // Only root can give files away. For anyone else the owner is the same in any case.
    if nix::unistd::geteuid().is_root() {
        for path in [&settings, &sandbox.path("home")] {
            chown(path, Some(4321), Some(4321)).unwrap();
        }
    }
    json_of(&sandbox, &EVERYTHING);
    let owner = |path: &str| sandbox.path(path).metadata().map(|found| (found.uid(), found.gid())).unwrap();
    let installed = snapshot(&sandbox, "home");
    assert!(installed.len() > 8);
    for (path, _) in installed {
        assert_eq!(owner(&path), owner("home"), "{path}");
    }
    assert_eq!(settings.metadata().unwrap().mode() & 0o777, 0o640);
}

fn with_shared_skills() -> Sandbox {
    let sandbox = Sandbox::new();
    fs::create_dir_all(sandbox.path("home/.claude/skills")).unwrap();
    fs::create_dir(sandbox.path("home/.codex")).unwrap();
    symlink("../.claude/skills", sandbox.path("home/.codex/skills")).unwrap();
    sandbox
}

#[test]
fn shared_skills_stay_until_the_last_agent_that_has_them_is_uninstalled() {
    for (first, last) in
        [("claude", &["uninstall", "codex"][..]), ("codex", &["uninstall", "claude"]), ("opencode", &["uninstall"])]
    {
        let sandbox = with_shared_skills();
        let before = snapshot(&sandbox, "home");
        json_of(&sandbox, &["install", "claude"]);
        json_of(&sandbox, &["install", "codex"]);
        json_of(&sandbox, &["uninstall", first]);
        assert!(sandbox.path(CODEXS_SKILL).exists(), "{first}");
        json_of(&sandbox, last);
        assert_eq!(snapshot(&sandbox, "home"), before, "{first}");
    }
    let sandbox = with_shared_skills();
    json_of(&sandbox, &["install", "claude"]);
    json_of(&sandbox, &["uninstall", "claude"]);
    assert!(!sandbox.path(CODEXS_SKILL).exists());
}

#[test]
fn skills_that_the_first_release_installed_for_two_agents_stay_for_the_one_without_a_record() {
    let sandbox = with_shared_skills();
    let released = handover_display_testkit::repository().join("fixtures/released/claude/.");
    sandbox.run("cp", ["-R".as_ref(), released.as_os_str(), sandbox.path("home/.claude").as_os_str()]);
    for _ in 0..2 {
        assert!(json_of(&sandbox, &["uninstall", "claude"])["notes"].to_string().contains("is Codex's too"));
        assert!(sandbox.path(CODEXS_SKILL).exists());
    }
    json_of(&sandbox, &["uninstall", "codex"]);
    assert!(!sandbox.path(CODEXS_SKILL).exists() && !sandbox.path("home/.codex/handover-display.json").exists());
}

#[test]
fn a_read_only_file_or_folder_stops_uninstalling_before_anything_changes() {
    for locked in ["home/.codex/hooks.json", "home/.codex/skills/handoff"] {
        let sandbox = Sandbox::new();
        json_of(&sandbox, &EVERYTHING);
        json_of(&sandbox, &["install", "codex", "--hooks"]);
        let (path, before) = (sandbox.path(locked), snapshot(&sandbox, "home"));
        fs::set_permissions(&path, Permissions::from_mode(0o555)).unwrap();
        for command in [&["uninstall"][..], &["uninstall", "--dry-run"]] {
            assert!(refusal(&sandbox, command).contains(&format!("{locked} is read-only")));
        }
        assert_eq!(snapshot(&sandbox, "home"), before);
        fs::set_permissions(&path, Permissions::from_mode(0o755)).unwrap();
        assert!(json_of(&sandbox, &["uninstall"])["notes"].to_string().contains("prune"));
        assert_eq!(snapshot(&sandbox, "home").len(), 1);
    }
}

#[test]
fn one_settings_file_for_two_agents_loses_both_agents_hooks() {
    let sandbox = with_shared_skills();
    let settings = sandbox.write("home/.claude/settings.json", "{}");
    symlink(&settings, sandbox.path("home/.codex/hooks.json")).unwrap();
    json_of(&sandbox, &EVERYTHING);
    json_of(&sandbox, &["install", "codex", "--hooks"]);
    json_of(&sandbox, &["uninstall"]);
    assert_eq!(serde_json::from_str::<Value>(&sandbox.read(settings)).unwrap(), json!({}));
}

//! `install` from a package runner's cache, which its user may clean at any time.

use std::fs;
use std::path::{Path, PathBuf};

use handover_display_testkit::Sandbox;
use serde_json::{Value, json};

use crate::upgrade::pour;
use crate::{json_of, snapshot};

const UV: &str = "home/.cache/uv/archive-v0/x/bin";

fn copy(sandbox: &Sandbox) -> PathBuf {
    sandbox.path("home/.local/share/handover-display/bin/handover-display")
}

/// What happens to the copy, by the report of a command.
fn action(sandbox: &Sandbox, program: &Path, arguments: &[&str]) -> Value {
    let report: Value = serde_json::from_str(&sandbox.run(program, [arguments, &["--json"]].concat())).unwrap();
    let change = report["changes"].as_array().unwrap().iter().find(|change| change["path"] == json!(copy(sandbox)));
    change.map_or(Value::Null, |change| change["action"].clone())
}

#[test]
fn what_was_installed_outlasts_the_cache_and_uninstall_leaves_nothing() {
    for folder in ["home/.npm/_npx/1a2b/node_modules/x", UV, "home/.bun/install/cache/.bunx-0/x", "tmp/x"] {
        let sandbox = Sandbox::new();
        let cached = pour(&sandbox, folder);
        assert_eq!(action(&sandbox, &cached, &["install", "claude", "--dry-run"]), "create");
        assert!(!sandbox.path("home/.local").exists());
        let said = sandbox.run(&cached, ["install", "claude", "--hooks", "--mcp"]);
        assert!(said.contains("a copy that lasts"), "{said}");
        assert_eq!(sandbox.run(&cached, ["install", "claude"]), "Nothing to change.");
        fs::remove_dir_all(sandbox.path(folder)).unwrap();

        let written = format!("{:?} {}", snapshot(&sandbox, "home/.claude"), sandbox.read("home/.claude.json"));
        assert!(!written.contains(folder) && !written.contains(sandbox.path("bin").to_str().unwrap()), "{written}");
        let settings: Value = serde_json::from_str(&sandbox.read("home/.claude/settings.json")).unwrap();
        let hook = settings["hooks"]["SessionStart"][0]["hooks"][0]["command"].as_str().unwrap();
        assert!(sandbox.run("sh", ["-c", &format!("{hook} --help")]).contains("Answer an event"));

        assert_eq!(action(&sandbox, &copy(&sandbox), &["uninstall"]), "remove");
        assert!(!sandbox.path("home/.local").exists() && !sandbox.path("home/.claude").exists());
    }
}

#[test]
fn the_copy_stays_while_any_folder_names_it() {
    let mut sandbox = Sandbox::new();
    let cached = pour(&sandbox, UV);
    for (account, agent) in [("work", "claude"), ("private", "claude"), ("private", "codex")] {
        sandbox.set("CLAUDE_CONFIG_DIR", sandbox.path(account));
        sandbox.run(&cached, ["install", agent]);
    }
    for arguments in [&["uninstall", "codex"][..], &["uninstall"]] {
        json_of(&sandbox, arguments);
        assert!(copy(&sandbox).exists(), "{arguments:?}");
    }
    sandbox.set("CLAUDE_CONFIG_DIR", sandbox.path("work"));
    json_of(&sandbox, &["uninstall"]);
    assert!(!sandbox.path("home/.local").exists());
}

#[test]
fn prompts_name_the_copy_only_if_it_is_the_same_build_and_install_renews_it() {
    let sandbox = Sandbox::new();
    let cached = pour(&sandbox, UV);
    let names_the_copy = || {
        sandbox.run(&cached, ["init", "--target", "claude", "--task", "x", "--run-id", "a", "--force"]);
        let prompt = sandbox.read("project/.omx/artifacts/a/target-prompts/claude.txt");
        prompt.contains(&format!("{} ready", copy(&sandbox).display()))
    };
    assert!(!names_the_copy());
    sandbox.run(&cached, ["install", "claude"]);
    assert!(names_the_copy());

    let mut other_build = fs::read(&cached).unwrap();
    *other_build.last_mut().unwrap() ^= 1;
    fs::write(copy(&sandbox), other_build).unwrap();
    assert!(!names_the_copy());
    assert_eq!(action(&sandbox, &cached, &["install", "claude"]), "update");
    assert!(names_the_copy());
}

#[test]
fn if_the_copy_cannot_be_made_nothing_changes() {
    let sandbox = Sandbox::new();
    let cached = pour(&sandbox, UV);
    let obstacle = sandbox.write("home/.local/share/handover-display/bin", "a file of the user's");
    let output = sandbox.command(cached).args(["install", "claude", "--hooks"]).output().unwrap();
    assert!(!output.status.success() && crate::text(&output.stderr).contains(obstacle.to_str().unwrap()), "{output:?}");
    assert!(!sandbox.path("home/.claude").exists() && !obstacle.with_file_name("used-by").exists());
}

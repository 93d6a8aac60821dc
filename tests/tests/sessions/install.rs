//! `install` and `uninstall`, on settings as people keep them.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use handover_display_testkit::Sandbox;
use serde_json::{Value, json};

use crate::{helper, json_of, refusal, run, snapshot, text};

const SETTINGS: &str = "home/.claude/settings.json";
const THEIRS: &str = r#"{
    "model": "opus",
    "statusLine": {"type": "command", "command": "echo \"it's $HOME\" | tr a-z A-Z", "padding": 0},
    "hooks": {
        "PreCompact": [],
        "SessionStart": [
            {"matcher": "startup", "hooks": [{"type": "command", "command": "other-tool hook --agent=claude"}]}
        ]
    },
    "big": 12345678901234567890123
}
"#;
const CODEX_CONFIG: &str =
    "# mine\nmodel = 'x'  # why\n\n[mcp_servers.other]\ncommand = \"o\"\n\n[tui]\ntheme = \"a\"\n# end\n";

fn install(sandbox: &Sandbox, agent: &str) -> Value {
    json_of(sandbox, &["install", agent, "--hooks", "--mcp"])
}

fn read_json(sandbox: &Sandbox, file: &str) -> Value {
    serde_json::from_str(&sandbox.read(file)).unwrap()
}

#[test]
fn installing_can_be_repeated_and_uninstalling_restores_every_byte() {
    let cases = [
        ("claude", SETTINGS, THEIRS),
        ("claude", SETTINGS, "{\"hooks\":{}}"),
        ("claude", SETTINGS, "{}"),
        ("claude", SETTINGS, ""),
        ("claude", "home/.claude.json", "{\n  \"userID\": \"한\",\n  \"mcpServers\": {}\n}"),
        ("codex", "home/.codex/hooks.json", THEIRS),
        ("codex", "home/.codex/config.toml", CODEX_CONFIG),
        ("codex", "home/.codex/config.toml", "model = \"x\""),
        ("codex", "home/.codex/config.toml", "a = 1\r\nb = 2\n"),
        ("opencode", "home/.config/opencode/opencode.jsonc", "{\n\t// mine\n\t\"theme\": \"a\", /* b */\n}\n"),
        ("claude", "home/unrelated", ""),
        ("codex", "home/unrelated", ""),
        ("opencode", "home/unrelated", ""),
    ];
    for (agent, file, content) in cases {
        for content in [content.to_owned(), format!("\u{feff}{}", content.replace("\r\n", "\n").replace('\n', "\r\n"))]
        {
            let sandbox = Sandbox::new();
            sandbox.write(file, &content);
            let before = snapshot(&sandbox, "home");
            let planned = json_of(&sandbox, &["install", agent, "--hooks", "--mcp", "--dry-run"]);
            assert_eq!(snapshot(&sandbox, "home"), before);

            assert_eq!(install(&sandbox, agent)["changes"], planned["changes"]);
            assert_eq!(sandbox.read(file).contains("handover-display"), !file.ends_with("unrelated"), "{file}");
            let installed = snapshot(&sandbox, "home");
            assert_eq!(install(&sandbox, agent)["changes"], json!([]));
            json_of(&sandbox, &["uninstall", agent, "--dry-run"]);
            assert_eq!(snapshot(&sandbox, "home"), installed);

            json_of(&sandbox, &["uninstall", agent]);
            assert_eq!(snapshot(&sandbox, "home"), before);
            assert_eq!(json_of(&sandbox, &["uninstall", agent])["changes"], json!([]));
        }
    }
}

#[test]
fn codex_passes_the_server_the_variables_that_name_its_tab_and_its_targets_commands() {
    let sandbox = Sandbox::new();
    install(&sandbox, "codex");
    let config = sandbox.read("home/.codex/config.toml");
    for name in ["TMUX_PANE", "CMUX_TUI_TERMINAL_ID", "HANDOVER_OMX_COMMAND", "HANDOVER_CLAUDE_ARGS"] {
        assert!(config.contains(&format!("\"{name}\"")), "{config}");
    }
}

#[test]
fn the_users_hooks_and_status_line_go_on_working() {
    let sandbox = Sandbox::new();
    sandbox.write(SETTINGS, THEIRS);
    let status_line =
        || sandbox.run("sh", ["-c", read_json(&sandbox, SETTINGS)["statusLine"]["command"].as_str().unwrap()]);
    let (shown, theirs) = (status_line(), read_json(&sandbox, SETTINGS));
    sandbox.run(helper(), ["install", "claude"]);
    assert_eq!(sandbox.read(SETTINGS), THEIRS);

    install(&sandbox, "claude");
    let hooks = &read_json(&sandbox, SETTINGS)["hooks"]["SessionStart"];
    assert_eq!(hooks[0], theirs["hooks"]["SessionStart"][0]);
    assert_eq!(hooks[1]["hooks"][0]["command"], format!("{} hook --agent=claude", helper().display()));
    assert_eq!(status_line(), shown);
}

#[test]
fn what_the_user_changed_since_survives_uninstalling() {
    let sandbox = Sandbox::new();
    install(&sandbox, "claude");
    let (mut settings, mine) = (read_json(&sandbox, SETTINGS), json!({"type": "command", "command": "mine"}));
    settings["statusLine"] = mine.clone();
    settings["hooks"]["PreCompact"][0]["hooks"].as_array_mut().unwrap().push(mine.clone());
    sandbox.write(SETTINGS, settings.to_string());
    let skill = "home/.claude/skills/handoff/SKILL.md";
    let edited = sandbox.read(skill).replace("Write for a reader", "Write in French");
    sandbox.write(skill, &edited);

    assert!(sandbox.run(helper(), ["uninstall"]).contains("has been edited, and was kept"));
    assert_eq!(
        read_json(&sandbox, SETTINGS),
        json!({"statusLine": mine, "hooks": {"PreCompact": [{"hooks": [mine]}]}})
    );
    assert_eq!(sandbox.read(skill), edited);
    assert!(!sandbox.path("home/.claude/skills/handover").exists());
}

#[test]
fn another_skill_or_server_of_the_same_name_is_kept() {
    let sandbox = Sandbox::new();
    sandbox.write("home/.codex/skills/handoff/SKILL.md", "theirs");
    sandbox.write("home/.codex/config.toml", "[mcp_servers.handover-display]\ncommand = \"theirs\"\n");
    let before = snapshot(&sandbox, "home");
    let notes = install(&sandbox, "codex")["notes"].to_string();
    assert!(notes.contains("another skill named handoff") && notes.contains("already has a server"), "{notes}");
    assert!(before.iter().all(|entry| snapshot(&sandbox, "home").contains(entry)));
    json_of(&sandbox, &["uninstall", "codex"]);
    assert_eq!(snapshot(&sandbox, "home"), before);
}

#[test]
fn settings_that_cannot_be_used_stop_everything() {
    let cases: [(&str, &str, &[u8], &str); 7] = [
        ("claude", SETTINGS, b"{\n  \"a\": 1,\n}", "line 3"),
        ("claude", SETTINGS, b"[]", "not a JSON object"),
        ("claude", SETTINGS, b"{\"hooks\": {\"PreCompact\": {}}}", "`hooks.PreCompact` is not an array"),
        ("claude", SETTINGS, b"\xff\xfe{\0}\0", "not UTF-8"),
        ("claude", "home/.claude.json", b"{", "line 1"),
        ("codex", "home/.codex/config.toml", b"a = 1\nkey = \"hidden", "line 2"),
        ("opencode", "home/.config/opencode/opencode.json", b"{\"a\": 1\n\"b\": 2}", "line 1"),
    ];
    for (agent, file, content, cause) in cases {
        let sandbox = Sandbox::new();
        let path = sandbox.write(file, content);
        let before = snapshot(&sandbox, "home");
        let message = refusal(&sandbox, &["install", agent, "--hooks", "--mcp"]);
        assert!(
            message.contains(path.to_str().unwrap()) && message.contains(cause) && !message.contains("hidden"),
            "{message}"
        );
        assert_eq!(snapshot(&sandbox, "home"), before);
    }
    assert_eq!(run(&Sandbox::new(), &["install", "emacs"], "").status.code(), Some(2));
}

#[test]
fn a_write_that_fails_takes_the_others_back() {
    let sandbox = Sandbox::new();
    sandbox.write(SETTINGS, THEIRS);
    symlink("nowhere/claude.json", sandbox.path("home/.claude.json")).unwrap();
    let before = snapshot(&sandbox, "home");
    assert!(refusal(&sandbox, &["install", "claude", "--hooks", "--mcp"]).contains("cannot write"));
    assert_eq!(snapshot(&sandbox, "home"), before);
}

#[test]
fn linked_settings_stay_linked_and_keep_their_mode() {
    let mut sandbox = Sandbox::new();
    sandbox.set("CLAUDE_CONFIG_DIR", sandbox.path("config"));
    let real = sandbox.write("dotfiles/settings.json", "{}");
    fs::set_permissions(&real, fs::Permissions::from_mode(0o640)).unwrap();
    fs::create_dir(sandbox.path("config")).unwrap();
    symlink(&real, sandbox.path("config/settings.json")).unwrap();
    install(&sandbox, "claude");
    assert!(sandbox.path("config/settings.json").is_symlink() && sandbox.read(&real).contains("SessionStart"));
    assert_eq!(real.metadata().unwrap().permissions().mode() & 0o777, 0o640);
    assert!(sandbox.path("config/.claude.json").exists() && snapshot(&sandbox, "home").len() == 1);
}

#[test]
fn a_helper_that_has_moved_replaces_its_entries() {
    for agent in ["claude", "codex", "opencode"] {
        let sandbox = Sandbox::new();
        sandbox.write(SETTINGS, THEIRS);
        let old = sandbox.write("it's old/place", "").with_file_name("renamed");
        sandbox.run("cp", [helper().as_ref(), old.as_path()]);
        sandbox.run(&old, ["install", agent, "--hooks", "--mcp"]);
        if agent == "claude" {
            let command = read_json(&sandbox, SETTINGS)["hooks"]["PreCompact"][0]["hooks"][0]["command"].clone();
            assert_eq!(
                text(&sandbox.command("sh").args(["-c", command.as_str().unwrap()]).output().unwrap().stderr),
                ""
            );
        }
        install(&sandbox, agent);
        for (path, content) in snapshot(&sandbox, "home") {
            assert!(path.ends_with("handover-display.json") || !content.contains("renamed"), "{path}: {content}");
        }
    }
}

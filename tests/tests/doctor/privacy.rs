//! The output is safe to paste into a bug report.

use handover_display_tests::{recorded_session, world};

#[test]
fn nothing_of_the_users_own_is_shown_whatever_is_wrong() {
    let mut world = world!();
    let home = world.path("people/hush user");
    let folder = world.write(home.join("hush project/.keep"), "").with_file_name("");
    for (name, value) in
        [("HOME", &home), ("CODEX_HOME", &folder.join("codex")), ("XDG_STATE_HOME", &folder.join(".keep"))]
    {
        world.set(name, value);
    }
    world.set("USER", "hushuser");
    world.set("TMUX", format!("{},1,0", folder.join("hush socket").display()));
    world.set("CMUX_TUI_SOCKET", folder.join("hush tui"));
    let value = world.path("home/.claude");
    world.set("CLAUDE_CONFIG_DIR", value);
    world.set("ANTHROPIC_API_KEY", "hush-key-0123456789");
    recorded_session(&world);
    world.script("claude", r"printf '9.9.9-hush \033[2J hush\n'");
    world.script("codex", "echo hush; echo hush >&2; exit 1");
    world.script("opencode", "echo 1.0.0 \"$ANTHROPIC_API_KEY\"");
    let gone = folder.join("handover-display");
    let command = format!("'{}' hook", gone.display());
    let hooks = serde_json::json!({"hooks": {"Stop\u{1b}[2J": [{"hooks": [{"command": command}]}]}});
    world.write("home/.claude/settings.json", hooks.to_string());
    world.write(folder.join("codex/hooks.json"), "{\"hush\": hush}");
    world.write(folder.join("codex/config.toml"), "url = https://me:hush@hush.example/?t=hush\n");
    world.write(home.join(".config/opencode/opencode.json"), "{hush: 'hush'}");
    let machine = world.run("hostname", [""; 0]);
    for config in [
        "\"hush`key\" = 1",
        "backend = \"hush\"",
        "backend = hush",
        "split = \"hush\"",
        "default_target = \"hush hush\"",
        "default_target = \"hush\"",
        "terminal_command = \"hush --token hush\"",
        "[profiles.claude]\nextends = \"hush\"",
        "[profiles.claude]\nallow_rules = \"hush\"",
        "[profiles.mine]\ncommand = \"/hush/agent --key hush\"\nenv = { URL = \"https://hush.example\" }",
    ] {
        world.write(home.join(".config/handover-display/config.toml"), config);
        let ran = world.cli_command(&["doctor"]).current_dir(&folder).output().unwrap();
        let shown = String::from_utf8([ran.stdout, ran.stderr].concat()).unwrap();
        assert!(
            shown.contains("$CODEX_HOME/config.toml has a mistake at line 1") && shown.contains("9.9.9, newer"),
            "{shown}"
        );
        let root = world.path("");
        let is_private = |word: &str| word.contains("hush") || word.contains(root.to_str().unwrap()) || word == machine;
        assert!(!shown.split_whitespace().any(is_private), "{config}\n{shown}");
        assert!(!shown.contains(|c: char| c.is_control() && c != '\n'), "{shown:?}");
    }
}

//! What `install` adds, the config and the state folder: each fault, and its remedy.

use std::fs;

use handover_display_tests::{World, world};
use handover_sys::token::checksum;
use serde_json::json;

use crate::scene::{CONFIG, Checks, follow, stand_in, tested};

const SKILL: &str = "home/.claude/skills/handover/SKILL.md";

fn with_agents() -> World {
    let world = world!();
    ["claude", "codex", "opencode"].into_iter().for_each(|name| stand_in(&world, name, tested(name)));
    world
}

#[test]
fn a_program_that_is_gone_is_named_in_each_place_until_install_runs_again() {
    let world = with_agents();
    world.sh("mkdir ~/old && ln -s \"$(command -v handover-display)\" ~/old/handover-display").ok();
    world.sh("for it in claude codex opencode; do ~/old/handover-display install $it --hooks --mcp || exit; done").ok();
    let checks = Checks::of(&world);
    ["claude.", "codex.", "opencode."].into_iter().for_each(|agent| checks.are_ok(agent));

    fs::remove_dir_all(world.path("home/old")).unwrap();
    let checks = Checks::of(&world);
    checks.find("claude.hooks", "failed", "in ~/.claude/settings.json, the program of the hook for PreCompact, Sess");
    let places = "claude.hooks claude.statusline claude.skills claude.mcp codex.hooks codex.mcp opencode.mcp";
    let hints: Vec<_> = places.split(' ').map(|name| checks.find(name, "failed", "is gone")).collect();
    for hint in hints {
        follow(&world, hint);
    }
    let checks = Checks::of(&world);
    ["claude.", "codex.", "opencode."].into_iter().for_each(|agent| checks.are_ok(agent));
}

#[test]
fn a_hook_that_was_written_by_hand_is_checked_also_without_its_agent() {
    let world = world!();
    let hooks = |command: &str| json!({"hooks": {"Stop": [{"hooks": [{"command": command}]}]}}).to_string();
    world.write("home/.codex/hooks.json", hooks("/nowhere/handover-display hook"));
    assert!(
        Checks::of(&world).find("codex.hooks", "failed", "hook for Stop is gone").starts_with("remove those hooks")
    );
    for command in ["handover-display hook", "/nowhere/theirs hook", "$HOME/bin/handover-display hook"] {
        world.write("home/.codex/hooks.json", hooks(command));
        assert!(!Checks::of(&world).has("codex.hooks"), "{command}");
    }
}

#[test]
fn a_skill_that_is_missing_outdated_edited_or_anothers_has_a_remedy_that_works() {
    let world = with_agents();
    follow(&world, Checks::of(&world).find("claude.skills", "warning", "lacks handover and handoff"));
    let current = world.read(SKILL);
    let (body, seal) = current.rsplit_once("\n<!--").unwrap();
    let older = format!("{body}\nAn older sentence.");
    let outdated = format!("{older}\n<!--{}", seal.replace(&checksum(body), &checksum(&older)));
    let edited = current.replacen("\n", "\nMine.\n", 1);
    for (text, words) in [(&*outdated, "another version"), (&edited, "has been edited"), ("Mine.", "another skill")] {
        world.write(SKILL, text);
        let checks = Checks::of(&world);
        let hint = checks.find("claude.skills", "warning", words);
        if hint.contains("move that file away") {
            fs::remove_file(world.path(SKILL)).unwrap();
        }
        follow(&world, hint);
        Checks::of(&world).are_ok("claude.skills");
    }
}

#[test]
fn the_plugin_counts_for_skills_and_hooks_and_needs_the_program_on_path() {
    let world = with_agents();
    world.write("home/.claude/settings.json", r#"{"enabledPlugins": {"handover-display@any": true}}"#);
    world.write("home/.codex/config.toml", "[plugins.\"handover-display@any\"]\nenabled = true\n");
    let checks = Checks::of(&world);
    for name in ["claude.skills", "claude.hooks", "codex.skills", "codex.hooks"] {
        checks.find(name, "ok", "the plugin");
    }
    let elsewhere =
        world.sh("mv \"$(command -v handover-display)\" ~/hd; ~/hd doctor --json; mv ~/hd \"$PATH/handover-display\"");
    Checks::printed(&elsewhere.json()).find("claude.plugin", "failed", "not on PATH");

    world.write("home/.claude/settings.json", r#"{"enabledPlugins": {"handover-display@any": false}}"#);
    Checks::of(&world).find("claude.skills", "warning", "lacks");
}

#[test]
fn settings_that_are_broken_or_turn_hooks_off_are_named() {
    let world = with_agents();
    world.cli(&["install", "claude", "--hooks"]).ok();
    let good = world.read("home/.claude/settings.json");
    world.write("home/.claude/settings.json", good.replacen('{', "{\"disableAllHooks\": true,", 1));
    world.write("home/.codex/config.toml", "a = 1\nb = \n");
    world.write("home/.config/opencode/opencode.json", "{\n\n\"a\" 1}");
    let record = world.write("home/.claude/handover-display.json", "{");
    let checks = Checks::of(&world);
    checks.find("claude.hooks", "warning", "turns all hooks off");
    checks.find("codex.mcp", "warning", "~/.codex/config.toml has a mistake at line 2");
    checks.find("opencode.mcp", "warning", "has a mistake at line 3");

    world.write("home/.claude/settings.json", good);
    world.sh("cd && rm .codex/config.toml .config/opencode/opencode.json").ok();
    fs::remove_file(record).unwrap();
    follow(&world, checks.find("claude.install", "failed", "cannot be read"));
    let checks = Checks::of(&world);
    checks.are_ok("claude.");
    assert!(!checks.has("codex.mcp") && !checks.has("opencode.mcp"));
}

#[test]
fn codexs_rule_must_name_the_program_of_the_skill() {
    let world = with_agents();
    world.cli(&["install", "codex"]).ok();
    let rule = |program: &str| format!("prefix_rule(pattern=[{program:?}, [\"start\"]], decision=\"allow\")\n");
    world.write("home/.codex/rules/handover.rules", rule("/old/handover-display"));
    Checks::of(&world).find("codex.rule", "warning", "by another path");
    let skill = world.read("home/.codex/skills/handover/SKILL.md");
    let program = skill.lines().find_map(|line| Some(line.split_once(" start --target ")?.0)).unwrap();
    world.write("home/.codex/rules/handover.rules", rule(program));
    Checks::of(&world).are_ok("codex.rule");
    world.write("home/.codex/rules/handover.rules", rule(program).replace("\"allow\"", "\"forbidden\""));
    assert!(!Checks::of(&world).has("codex.rule"));
}

#[test]
fn a_broken_config_is_one_finding_among_the_others() {
    let mut world = with_agents();
    world.write(CONFIG, "split = \"right\"\nbackend = tmux\n");
    let checks = Checks::of(&world);
    checks.find("config", "failed", "~/.config/handover-display/config.toml, line 2");
    checks.are_ok("claude.version");
    assert!(checks.has("host"));

    world.write(CONFIG, "default_target = \"nobody\"\n");
    Checks::of(&world).find("targets", "failed", "default_target");
    world.write(CONFIG, "[profiles.mine]\ncommand = \"my-agent\"\n");
    Checks::of(&world).find("targets", "warning", "has mine, whose program is not found");
    world.script("my-agent", "");
    world.set("HANDOVER_CODEX_ARGS", "'open");
    Checks::of(&world).find("targets", "failed", "HANDOVER_CODEX_ARGS has an open quote");
    world.unset("HANDOVER_CODEX_ARGS");
    let checks = Checks::of(&world);
    checks.are_ok("config");
    checks.find("targets", "ok", "claude, codex, mine, opencode");
}

#[test]
fn a_state_folder_that_cannot_be_made_and_a_missing_git_are_named() {
    let mut world = world!();
    world.write("home/.local/state", "");
    let git = world.path("bin/git").read_link().unwrap();
    fs::remove_file(world.path("bin/git")).unwrap();
    let checks = Checks::of(&world);
    assert!(checks.find("state", "failed", "~/.local/state is no folder").contains("XDG_STATE_HOME"));
    checks.find("git", "warning", "not on PATH");
    let text = world.cli(&["doctor"]).exits(1).stdout;
    assert!(
        text.contains("\nfailed   state ") && text.contains("  fix: move it away") && text.contains("\n1 failed, "),
        "{text}"
    );

    let value = world.path("home/elsewhere");
    world.set("XDG_STATE_HOME", value);
    world.link("git", git);
    let checks = Checks::of(&world);
    checks.find("state", "ok", "$XDG_STATE_HOME/handover-display is made at its first use");
    checks.are_ok("git");
}

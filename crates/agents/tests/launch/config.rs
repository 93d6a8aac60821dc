use std::path::Path;

use handover_agents::ScreenState;
use handover_agents::launch::{Config, Target};

use crate::{launch, load, vars};

const EXAMPLE: &str = r#"backend = "tmux"
workspace = "작업"
split = " Down"
default_target = "Claude-Code, review=fast"

[profiles.fast]
extends = "codex"
args = "-m small"

[profiles.codex]
command = ["~/my bin/codex"]
env = { CODEX_HOME = "~/.codex-work" }
unset = ["OPENAI_API_KEY"]
dialog = ["Continue? [Y/n] (really)", { regex = '^PIN: *$' }]
"#;

#[test]
fn a_file_as_windows_saves_it_reads_like_a_clean_one() {
    for text in [EXAMPLE.to_owned(), format!("\u{feff}{}", EXAMPLE.replace('\n', "\r\n"))] {
        let config = load(text).unwrap();
        assert_eq!((config.backend(), config.workspace()), (Some("tmux"), Some("작업")));
        assert_eq!(config.split(), Some("down"));
        let targets = config.choose_targets(&[], "", &[], &vars(&[])).unwrap().targets;
        assert_eq!(targets.iter().map(Target::to_string).collect::<Vec<_>>(), ["claude", "review=fast"]);

        let fast = launch(&config, "fast", &[]).unwrap();
        assert_eq!(fast.command.to_line(), "'/home/me/my bin/codex' -m small -- 'Go on'");
        assert_eq!(fast.set["CODEX_HOME"], "/home/me/.codex-work");
        assert!(fast.remove.contains(&"OPENAI_API_KEY".to_owned()));
        for screen in ["Continue? [Y/n]\n(really)", "x\nPIN:\n", "Trust this folder?"] {
            assert_eq!(config.screen_state(&targets[1], screen), ScreenState::Dialog, "{screen}");
        }
    }
}

#[test]
fn a_missing_or_empty_file_gives_the_defaults() {
    for config in [Config::load(Path::new("/no/such/config.toml")), load(""), load("backend = ''\nsplit = ''")] {
        let config = config.unwrap();
        assert_eq!((config.backend(), config.split(), config.profile_names().count()), (None, None, 7));
    }
}

#[test]
fn the_terminal_command_is_a_list_of_words_or_a_line() {
    for written in [r#"["my foot", "--", "{script}"]"#, r#""'my foot'  -- {script}""#] {
        let config = load(format!("terminal_command = {written}")).unwrap();
        assert_eq!(config.terminal_command().unwrap(), ["my foot", "--", "{script}"]);
    }
    for text in ["", "terminal_command = []", "terminal_command = ' '", "terminal_command = ['']"] {
        assert_eq!(load(text).unwrap().terminal_command(), None, "{text}");
    }
}

#[test]
fn the_file_is_never_looked_for_in_the_current_directory() {
    let path = |value| Config::path(&vars(&[("XDG_CONFIG_HOME", value)])).unwrap();
    assert_eq!(path("/etc/xdg"), Path::new("/etc/xdg/handover-display/config.toml"));
    assert_eq!(path("config"), Path::new("/home/me/.config/handover-display/config.toml"));
    assert_eq!(Config::path(&vars(&[("HOME", ".")])), None);
}

#[test]
fn a_mistake_is_reported_with_its_file_and_line() {
    for (text, line, cause) in [
        ("\nbackend = tmux", 2, "quote"),
        ("backend = “tmux”", 1, "quote"),
        ("\u{feff}# note\r\n\r\nbakend = 'tmux'", 3, "unknown field `bakend`"),
        ("backend = 3", 1, "expected a string"),
        ("backend = 'a'\nbackend = 'b'", 2, "duplicate"),
        ("default_target = 'my agent'", 1, "cannot name a target"),
        ("\nterminal_command = \"foot 'x\"", 2, "open quote"),
        ("terminal_command = true", 1, "a list of quoted words"),
        ("\nsplit = 'hunter2'", 2, r#"split = "right" or split = "down""#),
        ("split = true", 1, r#"split = "right" or split = "down""#),
        ("[profile.claude]", 1, "unknown field `profile`"),
        ("[profiles.claude]\nbackend = 'tmux'", 2, "unknown field `backend`"),
        ("[profiles]\nclaude = 'claude'", 2, "a table such as"),
        ("\n[profiles.'a/b']\ncommand = 'x'", 2, "cannot name a target"),
        ("\n[profiles.cluade]\nargs = '-x'", 2, "has no command"),
        ("[profiles.claude]\n[profiles.claude-code]", 2, "a second table"),
        ("[profiles.x]\ncommand = 3", 2, "a list of quoted words"),
        ("[profiles.x]\ncommand = []", 2, "is empty"),
        ("[profiles.x]\ncommand = \"x 'y\"", 2, "open quote"),
        ("[profiles.x]\ncommand = 'KEY=hunter2 x'", 2, "not a shell line"),
        ("[profiles.x]\ncommand = 'cd y && x'", 2, "not a shell line"),
        ("[profiles.x]\ncommand = 'x -p {prompt}'", 2, "only in `prompt`"),
        ("[profiles.x]\ncommand = 'x'\nprompt = '--prompt'", 3, "{prompt} once"),
        ("[profiles.x]\nextends = 'nothing'", 2, "no profile `nothing`"),
        ("[profiles.x]\nextends = 'y'\n[profiles.y]\nextends = 'x'", 1, "circle"),
        ("[profiles.claude]\nunset = [\n'A',\n'KEY=hunter2']", 4, "name of a variable"),
        ("[profiles.claude]\nenv = 'KEY=hunter2'", 2, "expected a map"),
        ("[profiles.claude]\nidle = ['']", 2, "empty screen"),
        ("[profiles.claude]\nidle = [{ regex = '(' }]", 2, "unclosed group"),
        ("[profiles.claude]\nidle = [{ regexp = 'x' }]", 2, "regex = "),
    ] {
        let error = load(text).unwrap_err();
        assert!(error.message().contains(&format!("/config.toml, line {line}: ")), "{text}: {error}");
        assert!(
            format!("{error} {}", error.hint().unwrap()).contains(cause) && !error.message().contains("hunter2"),
            "{text}: {error}"
        );
        assert!(!error.hint().unwrap().is_empty());
    }
}

#[test]
fn a_file_that_is_not_utf8_or_is_too_large_is_refused() {
    assert!(load(b"# caf\xe9").unwrap_err().message().contains("UTF-8"));
    assert!(load(vec![b'#'; 5 << 20]).unwrap_err().message().contains("4 MiB"));
}

#[test]
fn utf16_with_its_mark_gives_the_same_config() {
    let bytes: Vec<_> = "\u{feff}workspace = \"작업\"\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(load(bytes).unwrap().workspace(), Some("작업"));
}

#[test]
fn a_wrapper_has_the_channel_of_the_agent_that_its_profile_extends_unless_that_needs_our_plugin() {
    let wrapped = |base: &str| format!("[profiles.my-{base}]\nextends = '{base}'\ncommand = 'wrapper'\n");
    let config = load(["claude", "codex", "opencode", "gemini"].map(wrapped).concat()).unwrap();
    let has = |name: &&str| config.has_channel(&Target::parse(name).unwrap(), &vars(&[]));
    let names = ["my-claude", "my-codex", "my-opencode", "my-gemini", "opencode", "x=demo", "unknown"];
    assert_eq!(names.into_iter().filter(has).collect::<Vec<_>>(), ["my-claude", "my-codex", "opencode", "x=demo"]);
}

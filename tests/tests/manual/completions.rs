//! Pressing Tab in real shells.

use handover_display_tests::wait_for_screen;
use handover_display_tests::{World, system_tool, world};

/// What is typed before Tab, and the line afterwards.
const CASES: [(&str, &str); 5] = [
    ("close-c", "close-current"),
    ("start --dry", "start --dry-run"),
    ("close-current --exe", "close-current --execute"),
    ("start --handshake ver", "start --handshake verified"),
    // The hidden demo-receiver would make this ambiguous.
    ("de", "detect"),
];

fn await_screen(world: &World, text: &str) {
    wait_for_screen(text, || world.tmux(&["capture-pane", "-p"]), |screen| screen.contains(text));
}

/// `setup` is what docs/commands.md tells the user to put in `file`.
fn completes(shell: &str, file: &str, setup: &str) {
    let Some(program) = system_tool(shell) else { return };
    let world = world!();
    assert!(crate::page().contains(setup), "{setup}");
    let prompt = match shell {
        "fish" => "function fish_prompt; echo 'ready> '; end; set fish_autosuggestion_enabled 0",
        "zsh" => "PS1='ready> '; autoload -U compinit; compinit -u",
        _ => "PS1='ready> '",
    };
    world.write(file, format!("{prompt}\n{setup}\n"));
    // Without this folder fish starts a scan of every man page.
    world.write("home/.local/share/fish/generated_completions/.keep", "");
    world.tmux(&["new-session", "-d", "-x", "120", "-y", "30", program.to_str().unwrap(), "-i"]);
    await_screen(&world, "ready>");
    for (typed, completed) in CASES {
        world.tmux(&["send-keys", "C-u", &format!("handover-display {typed}"), "Tab"]);
        await_screen(&world, &format!("ready> handover-display {completed}"));
    }
}

#[test]
fn bash() {
    completes("bash", "home/.bashrc", r#"eval "$(handover-display completions bash)""#);
}

#[test]
fn zsh() {
    completes("zsh", "home/.zshrc", r#"eval "$(handover-display completions zsh)""#);
}

#[test]
fn fish() {
    completes("fish", "home/.config/fish/config.fish", "handover-display completions fish | source");
}

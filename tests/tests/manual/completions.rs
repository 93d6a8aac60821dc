//! Pressing Tab in real shells.

use std::fs;
use std::time::{Duration, Instant};

use handover_display_tests::{World, system_tool, wait_for_screen, wait_until, within, world};

/// What is typed before Tab, and the line afterwards.
const CASES: [(&str, &str); 24] = [
    ("close-c", "close-current"),
    ("start --dry", "start --dry-run"),
    ("close-current --exe", "close-current --execute"),
    ("start --handshake ver", "start --handshake verified"),
    // The hidden demo-receiver would make this ambiguous.
    ("de", "detect"),
    ("start --brief a.t", "start --brief a.txt"),
    ("detect --backend zel", "detect --backend zellij"),
    ("start --target cla", "start --target claude"),
    ("start --target=my", "start --target=my-own"),
    ("start --target codex,my", "start --target codex,my-own"),
    ("start --target second=cla", "start --target second=claude"),
    ("review --by my", "review --by my-own"),
    ("agents --watch --on-limit claude,cod", "agents --watch --on-limit claude,codex"),
    ("start --assign my", "start --assign my-own="),
    ("start --assign codex=rev", "start --assign codex=reviewer"),
    ("start --into codex=wor", "start --into codex=worker"),
    ("status la", "status last"),
    ("abort first-r", "abort first-run"),
    ("read tes", "read tests"),
    ("wait --tab tes", "wait --tab tests"),
    ("read wor", "read worker"),
    ("tell wor", "tell worker"),
    ("wait --agent w", "wait --agent worker"),
    ("ledger send --to cod", "ledger send --to codex"),
];

/// A title with all that a shell would act on.
const TITLE: &str = r#"odd: it's "$(touch ran)" `touch ran`; * !x \ 한"#;

/// A run, its receiver `worker`, a tab named `tests` and one with that title.
fn busy_world() -> World {
    let world = world!();
    world.init_repository();
    world.link("expr", system_tool("expr").unwrap());
    world.write("home/.config/handover-display/config.toml", "[profiles.my-own]\nextends = \"claude\"\n");
    world.tmux(&["new-session", "-d", "cat"]);
    world.cli(&["start", "--target", "worker=demo", "--run-id", "first-run", "--task", "$(touch ran)"]).ok();
    world.cli(&["open", "--name", "tests", "--", "cat"]).ok();
    world.cli(&["open", "--title", TITLE, "--", "cat"]).ok();
    world
}

struct Prompt<'a>(&'a World);

impl Prompt<'_> {
    fn screen(&self) -> String {
        self.0.tmux(&["capture-pane", "-p", "-t", "shell"])
    }

    fn press(&self, keys: &[&str]) {
        self.0.tmux(&[&["send-keys", "-t", "shell"], keys].concat());
    }

    /// Keys that come sooner are echoed by the terminal, in front of the prompt.
    fn wait_until_empty(&self) {
        wait_for_screen("an empty prompt", || self.screen(), |screen| screen.lines().last() == Some("ready>"));
    }

    /// A completion gives up after 2 s, which a busy machine can take, and a person then presses Tab again.
    fn complete(&self, typed: &str, is_done: impl Fn(&str) -> bool) {
        let attempt = || {
            self.press(&["C-u", &format!("handover-display {typed}"), "Tab"]);
            within(Duration::from_secs(10), || {
                let screen = self.screen();
                let line = screen.lines().rfind(|line| line.starts_with("ready>"));
                let line = line.and_then(|line| line.strip_prefix("ready> handover-display "));
                if line.is_some_and(&is_done) { Ok(()) } else { Err(screen) }
            })
        };
        attempt().or_else(|_| attempt()).or_else(|_| attempt()).unwrap_or_else(|screen| panic!("{typed}:\n{screen}"));
    }
}

/// `setup` is what docs/commands.md tells the user to put in `file`.
fn completes(shell: &str, file: &str, setup: &str) {
    let Some(program) = system_tool(shell) else { return };
    let world = busy_world();
    assert!(crate::page().contains(setup), "{setup}");
    let prompt = match shell {
        "fish" => "function fish_prompt; echo 'ready> '; end; set fish_autosuggestion_enabled 0",
        "zsh" => "PS1='ready> '; autoload -U compinit; compinit -u",
        _ => "PS1='ready> '",
    };
    world.write(file, format!("{prompt}\n{setup}\n"));
    // Without this folder fish starts a scan of every man page.
    world.write("home/.local/share/fish/generated_completions/.keep", "");
    world.tmux(&["new-session", "-d", "-s", "shell", "-x", "160", "-y", "30", program.to_str().unwrap(), "-i"]);
    let prompt = Prompt(&world);
    prompt.wait_until_empty();
    for (typed, completed) in CASES {
        prompt.complete(typed, |line| line.trim_end() == completed);
    }
    for (place, typed) in ["od", "odd:\\ i", "'odd: ", "\"odd: it"].into_iter().enumerate() {
        prompt.complete(&format!("send {typed}"), |line| line.contains('한'));
        prompt.press(&[&format!(" arrived-{place}"), "Enter"]);
        let sent = format!("arrived-{place}");
        wait_until(&format!("{sent} after {typed}"), || world.cli(&["read", TITLE]).ok().stdout.contains(&sent));
        prompt.wait_until_empty();
    }
    assert!(!world.project().join("ran").exists());
}

/// What bash would be offered at the end of `line`.
fn offered(world: &World, line: &str) -> String {
    let words = ["--", &format!("handover-display {line}"), line.rsplit(' ').next().unwrap()];
    let ran = handover_display_tests::Ran::from(world.cli_command(&words).env("COMPLETE", "bash").output().unwrap());
    assert_eq!(ran.stderr, "");
    ran.ok().stdout
}

#[test]
fn no_host_is_asked_and_no_file_changes_and_a_broken_config_is_no_error() {
    let world = busy_world();
    let tmux = world.path("bin/tmux").read_link().unwrap();
    world.script("tmux", "touch ~/asked; exec sleep 600");
    world.write("stamp", "");
    for (line, word) in [("close t", "tests\n"), ("tell ", "worker\n"), ("wait la", "last\n")] {
        wait_until(line, || offered(&world, line).contains(word));
    }
    assert_eq!(world.sh("find ~ . -newer ../stamp ! -path '*/demo/*'").ok().stdout, "");
    world.link("tmux", tmux);

    let config = world.write("home/.config/handover-display/config.toml", "broken =");
    wait_until("a built-in target", || offered(&world, "start --target cla") == "claude\n");
    wait_until("a tab", || offered(&world, "close te") == "tests\n");

    // A pipe that nobody writes to stands for a disk that hangs.
    fs::remove_file(&config).unwrap();
    world.run("mkfifo", [config]);
    let started = Instant::now();
    assert_eq!(offered(&world, "start --target cla"), "");
    assert!(started.elapsed() < Duration::from_secs(20));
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
fn zsh_from_a_file_at_the_first_tab() {
    let Some(zsh) = system_tool("zsh") else { return };
    let world = world!();
    world.link("expr", system_tool("expr").unwrap());
    world.write("home/functions/_handover-display", world.cli(&["completions", "zsh"]).ok().stdout);
    world.write("home/.zshrc", "PS1='ready> '; fpath=(~/functions $fpath); autoload -U compinit; compinit -u");
    world.tmux(&["new-session", "-d", "-s", "shell", zsh.to_str().unwrap(), "-i"]);
    let prompt = Prompt(&world);
    prompt.wait_until_empty();
    prompt.press(&["handover-display doc", "Tab"]);
    wait_for_screen("the verb", || prompt.screen(), |screen| screen.contains("handover-display doctor"));
}

#[test]
fn fish() {
    completes("fish", "home/.config/fish/config.fish", "handover-display completions fish | source");
}

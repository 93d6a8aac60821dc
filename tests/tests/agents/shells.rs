//! The user's shell and keys behave in a receiver's tab as they do anywhere else.

use handover_display_agent_rig::Agent::{self, Claude, Codex};
use handover_display_testkit::system_tool;

use crate::scene::{Scene, cases};

fn scene_in(shell: &str, agent: Agent) -> Option<Scene> {
    let shell = system_tool(shell)?;
    let mut scene = Scene::new(&[agent])?;
    scene.world.set("SHELL", shell);
    scene.world.write("home/.zshrc", "");
    Some(scene)
}

#[test]
fn a_zsh_function_wraps_claude_unless_the_shell_is_skipped() {
    let Some(scene) = scene_in("zsh", Claude) else { return };
    let wrapper = "cd /\nclaude() { echo $PWD >> ~/wrapped; command claude --model my-own-model \"$@\" }\n";
    scene.world.write("home/.zshrc", wrapper);
    let last_model = || scene.model.requests().last().unwrap().body["model"].clone();

    scene.start(0, &["--target", "claude"]);
    scene.wait_for_first_step(&scene.pane_of("claude"));
    assert_eq!(last_model(), "my-own-model");

    scene.start(0, &["--target", "direct=claude", "--no-shell"]);
    assert_ne!(last_model(), "my-own-model");
    assert_eq!(scene.world.read("home/wrapped"), format!("{}\n", scene.world.project().display()));
}

#[test]
fn a_slow_start_up_file_is_waited_for_and_runs_once() {
    let Some(scene) = scene_in("zsh", Claude) else { return };
    // Claude Code reads the file again for its own shell.
    scene.world.write("home/.zshrc", "[[ -n $CLAUDECODE ]] && return\necho started >> ~/starts\nsleep 5\n");
    scene.start(0, &["--target", "claude"]);
    scene.wait_for_first_step(&scene.pane_of("claude"));
    assert_eq!((scene.world.read("home/starts").as_str(), scene.prompts_received()), ("started\n", 1));
}

#[test]
fn a_start_up_file_that_asks_gets_the_answer_of_a_person_alone() {
    let Some(scene) = scene_in("zsh", Codex) else { return };
    scene.world.write("home/.zshrc", "read 'reply?Update the plugins? '\necho $reply > ~/reply\n");
    let blocked = scene.start(5, &["--target", "codex", "--blocked-timeout", "2"]);
    assert!(blocked["targets"]["codex"]["reason"].as_str().unwrap().contains("start-up file"), "{blocked:#}");
    let pane = scene.pane_of("codex");
    scene.wait_for_text(&pane, "Update the plugins?");

    scene.keys(&pane, &["later", "Enter"]);
    scene.launch(0, &blocked, &[]);
    scene.wait_for_first_step(&scene.pane_of("codex"));
    assert_eq!(scene.world.read("home/reply"), "later\n");
}

cases!(ctrl_z_does_not_freeze_the_agent_and_ctrl_c_ends_it:
    claude_in_zsh(Claude, "zsh"),
    claude_in_bash(Claude, "bash"),
    claude_in_fish(Claude, "fish"),
    codex_in_zsh(Codex, "zsh"),
    codex_in_bash(Codex, "bash"),
    codex_in_dash(Codex, "dash"),
);

fn ctrl_z_does_not_freeze_the_agent_and_ctrl_c_ends_it(agent: Agent, shell: &str) {
    let Some(scene) = scene_in(shell, agent) else { return };
    let name = agent.name();
    if agent == Claude && shell == "zsh" {
        scene.world.write("home/.zshrc", "claude() { command claude \"$@\" }\n");
    }
    let report = scene.start(0, &["--target", name]);
    let (pane, surface) = (scene.pane_of(name), report["targets"][name]["surface"].as_str().unwrap());
    scene.wait_for_first_step(&pane);

    let log = scene.world.path("tmp/output");
    scene.world.tmux(&["pipe-pane", "-t", &pane, &format!("cat > {}", log.display())]);
    for round in 1..=2 {
        scene.wait_for_idle(&pane, name);
        scene.world.run("cp", ["/dev/null", log.to_str().unwrap()]);
        scene.keys(&pane, &["C-z"]);
        // It leaves the alternate screen to suspend itself, and enters it again when it is resumed.
        scene.wait_until("the agent to stop and resume", || {
            scene.world.read(&log).split_once("\x1b[?1049l").is_some_and(|(_, after)| after.contains("\x1b[?1049h"))
        });
        scene.wait_for_idle(&pane, name);
        let command = format!("echo awake {round}");
        scene.ask(&pane, &[&command]);
        assert!(scene.output_of(&command).contains("awake"));
    }

    // Both agents want a second Ctrl-C soon after the first.
    let health = || scene.call(&["health", "--json", surface]).json();
    scene.wait_until("the agent to end", || {
        scene.keys(&pane, &["C-c"]);
        health()["state"] == "exited"
    });
    scene.wait_for_text(&pane, "Ctrl-D closes this tab");
    assert_eq!(scene.call(&["send", surface, "touch typed-at-a-shell"]).code, 1);
    scene.keys(&pane, &["C-d"]);
    scene.wait_until("the tab to close", || !scene.world.panes().contains(&pane));
}

cases!(ctrl_c_interrupts_a_turn_and_leaves_the_agent_running: claude(Claude), codex(Codex));

fn ctrl_c_interrupts_a_turn_and_leaves_the_agent_running(agent: Agent) {
    let Some(scene) = scene_in("zsh", agent) else { return };
    let (name, step) = (agent.name(), "tail -f a.txt");
    let report = scene.report(0, &Scene::start_args(step, &["--backend", "tmux", "--target", name]));
    let pane = scene.pane_of(name);
    scene.wait_for_text(&pane, step);

    scene.keys(&pane, &["C-c"]);
    scene.wait_for_text(&pane, "nterrupted");
    scene.wait_for_idle(&pane, name);
    scene.ask(&pane, &["echo still here"]);
    assert!(scene.output_of("echo still here").contains("still here"));
    assert_eq!(
        scene.report(0, &["health", "--json", report["targets"][name]["surface"].as_str().unwrap()])["state"],
        "running"
    );
}

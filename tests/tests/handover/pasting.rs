//! Dialogs get no key, and the prompt is pasted only into an idle agent.

use super::*;

/// A scripted agent. It shows whatever `project/screen` holds, and records its raw input.
const AGENT: &str = r#"stty raw -echo; printf '\033[?2004h'
cat </dev/tty >input &
while :; do now=$(cat screen); [ "$now" = "$shown" ] || printf '\033[2J\033[H%s' "$now"; shown=$now; sleep 0.05; done"#;

fn with_agent(screen: &str) -> Option<World> {
    let world = with_tmux()?;
    world.script("agent", AGENT);
    let profile =
        "[profiles.agent]\ncommand = \"agent\"\ndialog = [\"Trust?\"]\nbusy = [\"Working\"]\nidle = [\"Ask me\"]\n";
    world.write("home/.config/handover-display/config.toml", profile);
    show(&world, screen);
    Some(world)
}

fn show(world: &World, screen: &str) {
    std::fs::rename(world.write("project/draft", screen), world.path("project/screen")).unwrap();
}

fn assert_blocked(ran: Ran, reason: &str, screen: &str) -> Value {
    let report = ran.exits(5).json();
    let agent = &report["targets"]["agent"];
    assert_eq!([&agent["state"], &agent["screen"]], ["blocked", screen]);
    assert_has(text(&agent["reason"]), reason);
    report
}

fn assert_pasted_once(run: &Run) {
    wait_until("the paste", || run.world.read("project/input").ends_with('\r'));
    let prompt = run.read("target-prompts/agent.txt");
    assert_eq!(run.world.read("project/input"), format!("\x1b[200~{}\x1b[201~\r", prompt.trim_end()));
    assert_eq!(run.events().iter().filter(|event| *event == "prompt_pasted").count(), 1);
}

#[test]
fn a_dialog_gets_no_key_even_with_resend_and_an_idle_agent_gets_one_paste() {
    let Some(world) = with_agent("Ask me. Trust?") else { return };
    let run = Run::of(
        &world,
        &assert_blocked(start(&world, &["--target", "agent", "--blocked-timeout", "0.5"]), "dialog", "Ask me. Trust?"),
    );
    assert_eq!(run.verb("status", &["--json"]).ok().json()["outcome"], "blocked");
    assert_blocked(run.launch(&["--resend", "agent", "--blocked-timeout", "1.5"]), "dialog", "Ask me. Trust?");
    show(&world, "Ask me. Working");
    run.launch(&["--resend", "agent", "--blocked-timeout", "1", "--timeout", "2"]).exits(1);
    show(&world, "Ask me");
    assert_blocked(run.launch(&["--blocked-timeout", "0.5"]), "--resend", "Ask me");
    assert_eq!(world.read("project/input"), "");

    run.launch(&["--resend", "agent", "--no-wait"]).ok();
    assert_pasted_once(&run);
}

#[test]
fn into_pastes_once_into_the_users_own_tab_and_abort_leaves_that_tab() {
    let Some(world) = with_agent("$ ") else { return };
    let pane =
        world.tmux(&["new-window", "-d", "-P", "-F", "#{pane_id}", "-c", world.project().to_str().unwrap(), "agent"]);
    wait_until("the agent", || world.tmux(&["capture-pane", "-p", "-t", &pane]) == "$");
    let (run, into) = (init(&world, &["--target", "agent", "--source-surface", "%0"]), format!("agent={pane}"));
    run.launch(&["--into", "agent=%0"]).refused("is the source");
    assert_blocked(run.launch(&["--into", &into, "--blocked-timeout", "0.5"]), "nothing was pasted", "$");

    show(&world, "Ask me");
    for _ in 0..2 {
        run.launch(&["--into", &into, "--no-wait"]).ok();
    }
    run.answer("ready", "agent", &[]).ok();
    run.launch(&[]).ok();
    assert_pasted_once(&run);
    run.verb("abort", &["--force"]).ok();
    assert_eq!(world.panes(), ["%0", &pane]);
}

/// Resends to an idle agent whose screen the script `reaction` then changes. Returns the earlier report too.
fn resend(world: &World, reaction: &str, timeout: &str) -> (Value, Ran) {
    let idle = assert_blocked(start(world, &["--target", "agent", "--blocked-timeout", "0.5"]), "--resend", "Ask me");
    let reacts = format!("until [ -s input ]; do sleep 0.05; done; {reaction}");
    world.tmux(&["new-window", "-d", "-c", world.project().to_str().unwrap(), "sh", "-c", &reacts]);
    let ran = Run::of(world, &idle).launch(&["--resend", "agent", "--blocked-timeout", "4", "--timeout", timeout]);
    (idle, ran)
}

#[test]
fn a_prompt_that_stays_in_the_input_box_blocks_and_gets_no_second_enter() {
    let Some(world) = with_agent("Ask me") else { return };
    let (idle, ran) = resend(&world, "printf 'A draft' >draft; mv draft screen", "60");
    assert_blocked(ran, "press Enter there", "A draft");
    assert_pasted_once(&Run::of(&world, &idle));
}

#[test]
fn an_agent_whose_screen_moves_after_the_paste_is_not_blocked() {
    let Some(world) = with_agent("Ask me") else { return };
    let (_, ran) = resend(&world, "while :; do date >draft; mv draft screen; sleep 0.2; done", "10");
    assert_eq!(ran.exits(1).json()["targets"]["agent"]["state"], "running");
}

#[test]
fn a_start_up_file_that_asks_a_question_blocks_until_a_person_answers() {
    let Some(world) = with_tmux() else { return };
    world.write("home/.profile", "echo 'Update now?'; read -r reply; echo \"$reply\" >\"$HOME/reply\"\n");
    let report = start(&world, &["--target", "demo", "--blocked-timeout", "0.5"]).exits(5).json();
    assert_has(text(&report["targets"]["demo"]["screen"]), "Update now?");
    world.tmux(&["send-keys", "-t", "%1", "no", "Enter"]);
    world.sh(text(&report["next"])).ok();
    assert_eq!((world.read("home/reply").as_str(), world.panes().len()), ("no\n", 2));
}

//! What the backend offers the agents that purplemux knows.

use handover_display_core::{Closed, ErrorKind, Health, Input, TabSpec};
use handover_display_purplemux_rig::Fault;
use handover_display_testkit::{PATIENCE, system_tool};
use serde_json::{Value, json};

use crate::world::{World, connect, fails, line, until};

const HOOKS: &str = "home/.purplemux/hooks.json";

#[tokio::test]
async fn claude_gets_purplemuxs_hooks_as_a_plugin_without_its_status_line() {
    let Some(world) = World::new() else { return };
    let arguments = connect(&world.context).await.agent_arguments("claude").await.unwrap();
    let [flag] = arguments.as_slice() else { panic!("{arguments:?}") };
    let json = |path: &str| serde_json::from_str::<Value>(&world.sandbox.read(path)).unwrap();
    let (ours, theirs) = (json(&format!("{}/hooks/hooks.json", &flag["--plugin-dir=".len()..])), json(HOOKS));
    assert!(theirs["statusLine"].is_object() && theirs["hooks"]["Stop"].is_array(), "{theirs}");
    assert_eq!(ours, json!({"hooks": theirs["hooks"]}));
}

#[tokio::test]
async fn an_agent_for_which_the_server_has_no_hooks_gets_no_arguments() {
    let Some(world) = World::new() else { return };
    let host = connect(&world.context).await;
    world.sandbox.write(HOOKS, "{");
    fails(host.agent_arguments("claude").await, ErrorKind::InvalidInput, "holds no hooks");
    std::fs::remove_file(world.sandbox.path(HOOKS)).unwrap();
    world.relay.inject("/api/codex/", Fault::Reply(404, "<!DOCTYPE html>".into()));
    for agent in ["claude", "codex", "opencode"] {
        assert_eq!(host.agent_arguments(agent).await.unwrap(), [""; 0], "{agent}");
    }
}

/// Puts a `claude` on `PATH` that is no shell, and notes each line and each time that it is resumed.
fn world_with_claude() -> Option<World> {
    let world = World::new()?;
    world.sandbox.link("pgrep", system_tool("pgrep")?);
    let program = "$| = 1; $SIG{CONT} = sub { print qq(resumed\n) }; print qq(listening\n); \
                   while (<STDIN>) { exit 3 if /quit/; print qq(heard $_) }";
    let perl = system_tool("perl")?;
    world
        .sandbox
        .script("claude", &format!("[ \"$1\" = --version ] || exec {} -e '{program}' -- claude", perl.display()));
    Some(world)
}

#[tokio::test]
async fn an_agents_tab_is_found_by_purplemux_and_behaves_as_any_other_in_each_shell() {
    let Some(mut world) = world_with_claude() else { return };
    let function = "claude() { command claude \"$@\"; }";
    let shells = [("bash", ""), ("bash", function), ("zsh", ""), ("zsh", function), ("fish", ""), ("dash", "")];
    for (shell, start_up) in shells {
        let Some(path) = system_tool(shell) else { return };
        world.context = world.context.with_var("SHELL", path);
        world.sandbox.write(format!("home/.{shell}rc"), start_up);
        world.sandbox.write("home/.zprofile", format!("PATH='{}'", world.sandbox.path("bin").display()));
        let spec = TabSpec::command(["claude"]).agent("claude").through_shell(true).title("agent");
        let tab = world.open(spec.clone()).await.unwrap();
        tab.expect(PATIENCE, |screen| screen.contains("listening")).await.unwrap();
        let listed = world.server.tab_named("agent");
        let status = world.server.on_tab("GET", &listed, "/status", Value::Null);
        let found = world.server.call("GET", &format!("/api/check-agent?session={}", listed.session), Value::Null);
        let seen = json!([status["agentProviderId"], status["command"], found["running"]]);
        assert_eq!(seen, json!(["claude", "perl", true]), "{shell} {start_up}");

        for round in 1..=2 {
            tab.send(&Input::Key { key: "ctrl+z".parse().unwrap() }).await.unwrap();
            let resumed = tab.expect(PATIENCE, |screen| screen.matches("resumed").count() == round).await;
            assert!(resumed.is_ok(), "{shell} {start_up}: {resumed:?}");
        }
        tab.send(&line("hello")).await.unwrap();
        tab.expect(PATIENCE, |screen| screen.contains("heard hello")).await.unwrap();
        assert!(tab.close_and_report().await.unwrap().still_running.is_empty(), "{shell} {start_up}");
        assert_eq!(tab.health().await.unwrap(), Health::Gone);

        let tab = world.open(spec).await.unwrap();
        tab.expect(PATIENCE, |screen| screen.contains("listening")).await.unwrap();
        // zsh loses the status of a job that was stopped inside an `eval`.
        if shell != "zsh" {
            tab.send(&Input::Key { key: "ctrl+z".parse().unwrap() }).await.unwrap();
            tab.expect(PATIENCE, |screen| screen.contains("resumed")).await.unwrap();
        }
        tab.send(&line("quit")).await.unwrap();
        assert_eq!(tab.wait(PATIENCE).await.unwrap(), Health::Exited { code: Some(3) }, "{shell} {start_up}");
        assert_eq!(tab.close().await.unwrap(), Closed::Closed);
    }
}

#[tokio::test]
async fn an_agent_that_purplemux_cannot_find_gets_one_plain_tab() {
    let Some(world) = World::new() else { return };
    world.open(TabSpec::command(["sh", "-c", "echo >>starts; exec cat"]).agent("codex").title("agent")).await.unwrap();
    until("the program", || !world.sandbox.read("project/starts").is_empty()).await;
    let tab = world.server.on_tab("GET", &world.server.tab_named("agent"), "", Value::Null);
    assert_eq!((&tab["panelType"], world.server.tabs().len()), (&json!("terminal"), 2));
}

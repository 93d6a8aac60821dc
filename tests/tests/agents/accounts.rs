//! A receiver gets the variables of the agent that handed over, and none of those of its tool call.

use std::collections::BTreeMap;

use handover_display_agent_rig::Agent::{self, Claude, Codex, Omp, Opencode};
use serde_json::Value;

use crate::scene::{Scene, cases};

cases!(a_tool_call_adds_nothing_to_a_receivers_variables:
    claude(Claude, "claude -p --allowedTools=Bash --permission-mode manual --"),
    codex(Codex, "codex exec --dangerously-bypass-approvals-and-sandbox --"),
    opencode(Opencode, "opencode run --"),
    omp(Omp, "omp -p --"),
);

/// Hands over once from a shell and once from a tool call, with the same variables.
fn a_tool_call_adds_nothing_to_a_receivers_variables(agent: Agent, command: &str) {
    let Some(mut scene) = Scene::new(&[agent]) else { return };
    scene.world.receiver("probe", "env >probe.env; answer");
    scene.world.set("AWS_PROFILE", "sandbox");
    let start = scene.command_line(&["start", "--new", "--task", "Fix", "--target", "probe", "--backend", "tmux"]);
    let received_by = |line: &str| {
        scene.world.write("project/probe.env", "");
        scene.world.sh(line).ok();
        let dump = scene.world.read("project/probe.env");
        let is_alike = |(name, _): &(&str, &str)| {
            !["PATH", "TMUX_PANE", "HANDOVER_DISPLAY_PANE", "SHLVL", "_", "LOGNAME"].contains(name)
        };
        dump.lines()
            .filter_map(|line| line.split_once('='))
            .filter(is_alike)
            .map(|(name, value)| (name.to_owned(), value.to_owned()))
            .collect::<BTreeMap<_, _>>()
    };
    // opencode puts quotes around a prompt, and the comment takes the last one.
    let (from_shell, from_agent) =
        (received_by(&start), received_by(&format!("{command} '{}\n{start} #'", crate::model::RUN)));
    assert_eq!(from_agent["AWS_PROFILE"], "sandbox");
    let differ = |name: &&String| from_shell.get(*name) != from_agent.get(*name);
    let changed: Vec<_> =
        from_shell.keys().chain(from_agent.keys()).filter(differ).map(|name| (name, from_agent.get(name))).collect();
    assert_eq!(changed, []);
}

#[test]
fn under_the_shared_daemon_a_receiver_gets_the_hosts_variables_and_the_report_says_so() {
    let Some(mut scene) = Scene::new(&[Codex]) else { return };
    scene.world.receiver("probe", "printenv AWS_PROFILE >profile; answer");
    let probe = format!("HANDOVER_PROBE_COMMAND={}", scene.world.path("bin/receiver-probe").display());
    scene.world.tmux(&["set-environment", "-g", "AWS_PROFILE", "of-the-host"]);
    let rule = format!("prefix_rule(pattern=[{}], decision=\"allow\")", Value::from(scene.helper.to_str()));
    scene.world.write("home/.codex/rules/handover.rules", rule);
    let pane = scene.world.tmux(&[
        "new-window",
        "-d",
        "-P",
        "-F",
        "#{pane_id}",
        "env",
        "AWS_PROFILE=of-some-tab",
        &probe,
        "codex",
    ]);
    scene.wait_for_idle(&pane, "codex");
    let start = scene.command_line(&["start", "--task", "Fix", "--target", "probe"]);
    scene.ask(&pane, &[&start]);
    assert!(scene.output_of(&start).contains("hides the caller's variables"));
    assert_eq!(scene.world.read("project/profile"), "of-the-host\n");
}

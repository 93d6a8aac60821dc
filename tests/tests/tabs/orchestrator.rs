//! The orchestrator in Python, killed at each of its stages.

use std::io::{BufRead, BufReader};
use std::os::unix::process::CommandExt;
use std::process::Stdio;

use handover_display_tests::{installed_tool, repository};
use handover_sys::process::Process;
use nix::sys::signal::killpg;

use super::*;

fn survives_kills(mut world: World, backend: &str) {
    let Some(python) = installed_tool("python3") else { return };
    world.set("HANDOVER_BACKEND", backend);
    let script = repository().join("examples/python-orchestrator/orchestrator.py");
    let folder = world.path("project/it's #{work}");
    let orchestrator = || {
        let mut command = world.command(&python);
        command.args([&script, &folder]).stdout(Stdio::piped()).process_group(0);
        command
    };
    for stage in ["started worker-1", "answered worker-2", "dismissed worker-2", "closed worker-1"] {
        let mut running = orchestrator().spawn().unwrap();
        // It stays open until the kill, or that would come too late to be what ends the program.
        let mut lines = BufReader::new(running.stdout.take().unwrap()).lines().map_while(Result::ok);
        // A slow kill lets it pass the next stage too.
        let _ = lines.find(|line| line.starts_with(stage));
        let _ = killpg(Pid::from_raw(running.id().cast_signed()), Signal::SIGKILL);
        assert!(matches!(running.wait().unwrap().code(), None | Some(0)), "it failed before {stage:?}");
    }

    let last = orchestrator().output().unwrap();
    let printed = String::from_utf8_lossy(&last.stdout);
    assert!(last.status.success(), "{printed}{}", String::from_utf8_lossy(&last.stderr));
    let report: Vec<Value> = serde_json::from_str(printed.lines().last().unwrap()).unwrap();
    assert_eq!(report.len(), 5);
    for (number, job) in report.iter().enumerate() {
        let answer = (number + 10).pow(2);
        assert_eq!(json!([job["answer"], job["exit_code"]]), json!([answer, number]));
        let log = world.read(job["log"].as_str().unwrap());
        assert_eq!(log.matches("started").count(), 1, "{log}");
        assert!(log.contains(&format!("answer: {answer}")) && log.contains(&format!("leaving with {number}")), "{log}");
    }

    assert_eq!(listed(&world), [] as [Value; 0]);
    let kept = |folder: &str| std::fs::read_dir(world.path(TABS).with_file_name(folder)).map_or(0, Iterator::count);
    let (root, is_server) = (world.path("").display().to_string(), |process: &Process| process.name.contains("tmux"));
    wait_until("its processes to end", || {
        let is_its = |process: &Process| process.arguments().iter().any(|word| word.starts_with(&root));
        !Process::all().unwrap().iter().any(|process| is_its(process) && !is_server(process))
    });
    assert_eq!(kept("ended"), 0);
    assert_eq!(world.panes().len(), 1);
}

#[test]
fn on_tmux() {
    with_tmux().into_iter().for_each(|world| survives_kills(world, "tmux"));
}

#[test]
fn on_holders() {
    with_tmux().into_iter().for_each(|world| survives_kills(world, "terminal"));
}

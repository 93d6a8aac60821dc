//! A host's program never outlives its call.

#![allow(clippy::unwrap_used)]

use std::time::Duration;

use handover_display_core::process::{ProcessId, run};
use handover_display_core::{Context, ErrorKind, Poll};
use handover_display_testkit::{PATIENCE, Sandbox, wait_until};

fn shell(sandbox: &Sandbox, script: &str) -> tokio::process::Command {
    let mut command = Context::new(sandbox.vars(), "/").command("/bin/sh");
    command.args(["-c", script]);
    command
}

#[tokio::test]
async fn a_dropped_call_ends_the_program_and_its_children() {
    let sandbox = Sandbox::new();
    let mut command = shell(&sandbox, "trap '' HUP TERM; sleep 600 & echo $$ $! >$HOME/pids; wait");
    let started = async {
        let poll = Poll::within(PATIENCE);
        while !sandbox.read("home/pids").ends_with('\n') {
            assert!(poll.again().await);
        }
        sandbox.read("home/pids").split_whitespace().map(|pid| ProcessId::of(pid.parse().unwrap()).unwrap()).collect()
    };
    let processes: Vec<ProcessId> = tokio::select! {
        _ = run(&mut command, b"", Duration::MAX) => Vec::new(),
        processes = started => processes,
    };
    assert_eq!(processes.len(), 2);
    wait_until("both to end", || !processes.iter().any(ProcessId::is_running));
}

#[tokio::test]
async fn a_hang_is_a_timeout_and_a_flood_is_a_protocol_error() {
    let sandbox = Sandbox::new();
    let hang = run(&mut shell(&sandbox, "exec sleep 600"), b"", Duration::from_millis(50)).await.unwrap_err();
    let flood = run(&mut shell(&sandbox, "exec cat /dev/zero"), b"", PATIENCE).await.unwrap_err();
    assert_eq!((hang.kind(), flood.kind()), (ErrorKind::Timeout, ErrorKind::Protocol));
    assert!(flood.message().contains("16 MiB"));
}

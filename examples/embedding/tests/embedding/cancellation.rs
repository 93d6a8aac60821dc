//! Futures dropped at each point where they wait, on real tmux.

use std::future::poll_fn;
use std::pin::pin;
use std::task::Poll::{Pending, Ready};

use embedding::{run_job, worker};
use handover_display_core::process::ProcessId;
use handover_display_core::{Poll, TabSpec};
use handover_display_testkit::{PATIENCE, wait_until};

use crate::{host, start_server, windows, with_tmux};

/// Drops `work` when it waits for the `waits`-th time. `None` means that it was cancelled.
async fn cancel_after<T>(mut waits: usize, work: impl Future<Output = T>) -> Option<T> {
    let mut work = pin!(work);
    poll_fn(|task| match work.as_mut().poll(task) {
        Ready(value) => Ready(Some(value)),
        Pending if waits == 1 => Ready(None),
        Pending => {
            waits -= 1;
            Pending
        }
    })
    .await
}

#[tokio::test]
async fn wherever_an_open_is_cancelled_its_name_ends_with_one_program() {
    let Some(sandbox) = with_tmux() else { return };
    start_server(&sandbox);
    let host = host(&sandbox).await;
    let mut names = Vec::new();
    for waits in 1.. {
        let name = format!("tab-{waits:03}");
        let spec = TabSpec::command(["sh", "-c", "echo $0 >>starts; echo up; exec cat", &name]).name(&name);
        names.push(name);
        let finished = cancel_after(waits, host.open(spec.clone())).await;
        let tab = host.open(spec).await.unwrap();
        tab.expect(PATIENCE, |screen| screen.contains("up")).await.unwrap();
        if let Some(opened) = finished {
            assert_eq!(opened.unwrap().surface(), tab.surface());
            break;
        }
    }
    assert!(names.len() > 1);
    wait_until("abandoned tabs to close themselves", || windows(&sandbox) == names);
    assert_eq!(sandbox.read("project/starts").lines().collect::<Vec<_>>(), names);
}

#[tokio::test]
async fn a_cancelled_send_arrives_whole_or_not_at_all() {
    let Some(sandbox) = with_tmux() else { return };
    let recorder = TabSpec::command(["sh", "-c", "stty raw -echo; echo up; exec cat >received"]);
    let tab = host(&sandbox).await.open(recorder).await.unwrap();
    tab.expect(PATIENCE, |screen| screen.contains("up")).await.unwrap();
    let line = "x".repeat(300_000);
    let mut waits = 1;
    while cancel_after(waits, tab.send_line(&line)).await.transpose().unwrap().is_none() {
        waits += 1;
    }
    tab.send_line("end").await.unwrap();
    wait_until("the last line", || sandbox.read("project/received").contains("end\r"));
    let lengths: Vec<_> = sandbox.read("project/received").split_terminator('\r').map(str::len).collect();
    assert!(waits > 1 && lengths.iter().all(|length| [line.len(), 3].contains(length)), "{waits} {lengths:?}");
    assert_eq!(sandbox.tmux(&["list-buffers", "-F", "#{buffer_size}"]), "", "text was left on the server");
}

#[tokio::test]
async fn a_call_that_is_cancelled_while_tmux_hangs_leaves_no_process() {
    let Some(sandbox) = with_tmux() else { return };
    let (tmux, hang, pid) =
        (sandbox.path("bin/tmux").canonicalize().unwrap(), sandbox.path("hang"), sandbox.path("pid"));
    let script = format!(
        "if [ -e {} ]; then echo $$ >{}; exec sleep 600; fi\nexec '{}' \"$@\"",
        hang.display(),
        pid.display(),
        tmux.display()
    );
    sandbox.script("tmux", &script);
    let tab = host(&sandbox).await.open(worker("w")).await.unwrap();

    sandbox.write("hang", "");
    let hung_client = async {
        let poll = Poll::within(PATIENCE);
        loop {
            match sandbox.read("pid").trim().parse().ok().and_then(ProcessId::of) {
                Some(process) => break process,
                None => assert!(poll.again().await, "tmux was never called"),
            }
        }
    };
    let client = tokio::select! {
        health = tab.health() => panic!("{health:?}"),
        client = hung_client => client,
    };
    wait_until("the client to be killed", || !client.is_running());
    std::fs::remove_file(hang).unwrap();
    assert!(run_job(&tab, PATIENCE).await.unwrap().starts_with("job 1 "));
}

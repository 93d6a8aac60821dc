//! How an embedder tests its own code: `run_job` on the in-memory backend, with faults.

use std::time::Duration;

use embedding::{run_job, worker};
use handover_display_conformance::memory::{Call, Fault, Memory};
use handover_display_core::{Context, Error, ErrorKind, Registry, Tab};
use handover_display_testkit::{PATIENCE, Sandbox};

async fn open_worker() -> (Memory, Tab, Sandbox) {
    let (home, memory) = (Sandbox::new(), Memory::new());
    let context = Context::new(home.vars(), home.project());
    let host = Registry::new().with(memory.clone()).unwrap().select(&context).await.unwrap();
    (memory, host.open(worker("w")).await.unwrap(), home)
}

#[tokio::test]
async fn a_job_whose_reply_is_lost_is_not_sent_twice() {
    let (memory, tab, _home) = open_worker().await;
    memory.inject(Call::Send, Fault::LoseReply);
    assert!(run_job(&tab, PATIENCE).await.unwrap().starts_with("job 1 "));
    assert_eq!((memory.inputs(tab.surface()).len(), memory.pending_faults()), (1, 0));
}

#[tokio::test]
async fn a_job_that_surely_did_not_arrive_is_sent_again() {
    let (memory, tab, _home) = open_worker().await;
    memory.inject(Call::Send, Fault::Fail(Error::new(ErrorKind::Unavailable, "busy").retryable()));
    assert!(run_job(&tab, PATIENCE).await.unwrap().starts_with("job 1 "));
    assert_eq!((memory.inputs(tab.surface()).len(), memory.pending_faults()), (1, 0));
}

#[tokio::test]
async fn a_dropped_job_and_a_closed_tab_are_told_apart_by_kind() {
    let (memory, tab, _home) = open_worker().await;
    memory.inject(Call::Send, Fault::Pretend);
    assert_eq!(run_job(&tab, Duration::from_millis(100)).await.unwrap_err().kind(), ErrorKind::Timeout);
    memory.close_tab(tab.surface());
    assert_eq!(run_job(&tab, PATIENCE).await.unwrap_err().kind(), ErrorKind::Gone);
}

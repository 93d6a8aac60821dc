//! Values cross threads, and futures can be spawned on a multi-thread runtime.

use embedding::{run_job, worker};
use handover_display_conformance::memory::Memory;
use handover_display_core::{
    CloseOnDrop, Closed, Context, Error, ErrorKind, Health, Host, Key, ReadOptions, Registry, Surface, Tab, TabSpec,
};
use handover_display_testkit::PATIENCE;
use handover_run::{Brief, Event, Handover, LaunchOptions, Outcome, Report, Request};
use tokio::task::JoinSet;

use crate::{context, helper, host, registry, with_tmux};

const fn is_shareable<T: Send + Sync + 'static>() {}
const _: () = is_shareable::<(Context, Registry, Host, Tab, CloseOnDrop, TabSpec, Surface, Error, Memory)>();
const _: () = is_shareable::<(Handover, Request, LaunchOptions, Event, Report)>();

#[tokio::test(flavor = "multi_thread", worker_threads = 4)]
async fn every_call_on_a_tab_can_be_spawned() {
    let Some(sandbox) = with_tmux() else { return };
    let context = context(&sandbox);
    let calls = tokio::spawn(async move {
        let host = registry().select(&context).await?;
        let (tab, other) = (host.open(worker("a")).await?, host.open(worker("b")).await?);
        assert_eq!(registry().find(&context, "a").await?.surface(), tab.surface());
        assert_eq!(host.resolve(tab.surface().id()).await?.surface(), tab.surface());
        assert!(tab.settle(PATIENCE).await? && tab.is_beside(other.surface()).await?);
        run_job(&tab, PATIENCE).await?;
        assert!(tab.read(&ReadOptions::last(5)).await?.text.contains("job 1"));
        tab.focus().await?;
        assert_eq!(tab.health().await?, Health::Running);
        tab.send(&"ctrl+d".parse::<Key>()?.into()).await?;
        assert_eq!(tab.wait(PATIENCE).await?, Health::Exited { code: Some(0) });
        assert!(tab.last_screen().await.contains("job 1"));
        assert_eq!(tab.send_line("late").await.unwrap_err().kind(), ErrorKind::Refused);
        tab.close().await
    });
    assert_eq!(calls.await.unwrap(), Ok(Closed::Closed));
}

#[tokio::test(flavor = "multi_thread", worker_threads = 4)]
async fn tasks_that_open_one_name_share_one_tab_and_their_lines_do_not_mix() {
    let Some(sandbox) = with_tmux() else { return };
    let host = host(&sandbox).await;
    // Without echo, the screen holds the worker's answers alone.
    let script = r#"stty -echo; echo listening; while read -r line; do echo "<$line>"; done"#;
    let spec = TabSpec::command(["sh", "-c", script]).name("shared").timeout(PATIENCE);
    let task = |(number, host, spec): (usize, Host, TabSpec)| async move {
        let tab = host.open(spec).await.unwrap();
        tab.expect(PATIENCE, |screen| screen.contains("listening")).await.unwrap();
        tab.send_line(format!("line {number}")).await.unwrap();
        tab.expect(PATIENCE, |screen| screen.contains(&format!("<line {number}>"))).await.unwrap();
        tab
    };
    let tasks: JoinSet<_> = (0..8).map(|number| (number, host.clone(), spec.clone())).map(task).collect();
    let tabs = tasks.join_all().await;
    assert_eq!(tabs.iter().filter(|tab| tab.is_new()).count(), 1);
    assert!(tabs.iter().all(|tab| tab.surface() == tabs[0].surface()));
    assert_eq!(tabs[0].last_screen().await.matches('<').count(), 8);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 4)]
async fn a_handover_can_be_spawned_cancelled_and_continued() {
    let (Some(sandbox), Some(helper)) = (with_tmux(), helper()) else { return };
    sandbox.init_repository();
    // The receiver cannot answer until the first attempt has been cancelled.
    let wait = format!("until [ -e {} ]; do sleep 0.05; done", sandbox.path("go").display());
    let helper = sandbox.script("slow-helper", &format!("{wait}\nexec '{}' \"$@\"", helper.display()));
    let (events, mut seen) = tokio::sync::mpsc::unbounded_channel();
    let handover =
        Handover::new(context(&sandbox), registry(), helper).unwrap().on_event(move |event| drop(events.send(event)));
    let mut request = Request::new(Brief::new("Fix the importer"));
    request.targets.push("demo".to_owned());

    let first = handover.clone();
    let first = tokio::spawn(async move { first.start(&request, &LaunchOptions::default()).await });
    let mut run_dir = None;
    loop {
        match tokio::time::timeout(PATIENCE, seen.recv()).await.unwrap().unwrap() {
            Event::Run { dir, .. } => run_dir = Some(dir),
            Event::Target { .. } => break,
            _ => {}
        }
    }
    first.abort();
    assert!(first.await.unwrap_err().is_cancelled());

    sandbox.write("go", "");
    let second = tokio::spawn(async move { handover.launch(run_dir.unwrap(), &LaunchOptions::default()).await });
    let report = second.await.unwrap().unwrap();
    assert_eq!(report.outcome, Outcome::Complete, "{report:?}");
    assert_eq!(crate::windows(&sandbox).len(), 1);
    assert!(!std::iter::from_fn(|| seen.try_recv().ok()).any(|event| matches!(event, Event::Launching { .. })));
}

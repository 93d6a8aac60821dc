//! A project, an in-memory host, and a `Handover` that joins them.

use std::path::{Path, PathBuf};

use handover_display_conformance::memory::Memory;
use handover_display_core::{Context, Health, Poll, Registry, Result, Surface, Tab};
use handover_display_testkit::{PATIENCE, Sandbox};
use handover_run::{Answer, Brief, Config, Handover, LaunchOptions, Marked, Profile, Report, Request, Run};

/// Counts its starts, and exits with the first line that it is sent.
const RECEIVER: &str = r#"echo >>"$HOME/$1.starts"; echo "$1 is here"; read -r status; exit "$status""#;

pub(crate) struct Scene {
    pub(crate) sandbox: Sandbox,
    pub(crate) memory: Memory,
    pub(crate) context: Context,
    pub(crate) registry: Registry,
    pub(crate) handover: Handover,
}

pub(crate) fn request(targets: &[&str]) -> Request {
    let mut request = Request::new(Brief::new("Fix the importer"));
    request.targets = targets.iter().map(|&target| target.to_owned()).collect();
    request
}

pub(crate) fn options() -> LaunchOptions {
    let mut options = LaunchOptions::default();
    (options.timeout, options.delay, options.no_shell) = (PATIENCE, Default::default(), true);
    options
}

pub(crate) fn no_wait() -> LaunchOptions {
    let mut options = options();
    options.no_wait = true;
    options
}

impl Scene {
    /// The profiles `a`, `b` and `c` are receivers.
    pub(crate) fn new() -> Self {
        let (sandbox, memory) = (Sandbox::new(), Memory::new());
        sandbox.init_repository();
        sandbox.script("receiver", RECEIVER);
        let context = Context::new(sandbox.vars(), sandbox.project());
        let registry = Registry::new().with(memory.clone()).unwrap();
        let config = ["a", "b", "c"].into_iter().try_fold(Config::default(), |config, name| {
            config.with_profile(name, Profile::new().command(["receiver", name]))
        });
        let handover =
            Handover::with_config(context.clone(), registry.clone(), "/bin/handover-display", config.unwrap()).unwrap();
        Self { sandbox, memory, context, registry, handover }
    }

    /// Writes a run, and launches nothing.
    pub(crate) async fn init(&self, request: &Request) -> PathBuf {
        self.handover.init(request, true).await.unwrap().run_dir
    }

    /// Starts a run's receivers, and waits for no answer.
    pub(crate) async fn launched(&self, request: &Request) -> (PathBuf, Report) {
        let report = self.handover.start(request, &no_wait()).await.unwrap();
        (report.validation.run_dir.clone(), report)
    }

    pub(crate) async fn ack(&self, run: &Path, target: &str) -> Result<Marked> {
        Run::load(run)?.ack(&self.context, &self.answer(run, target)).await
    }

    pub(crate) async fn ready(&self, run: &Path, target: &str) -> Result<Marked> {
        Run::load(run)?.ready(&self.context, &self.answer(run, target)).await
    }

    fn answer(&self, run: &Path, target: &str) -> Answer {
        let mut answer = Answer::new(target, "The importer drops rows", "Add a failing test");
        answer.receipt = self.sandbox.read(run.join("handoff.md")).lines().last().map(str::to_owned);
        answer
    }

    /// Ends a target's receiver with `status`.
    pub(crate) async fn exit(&self, report: &Report, target: &str, status: i32) {
        let tab = self.tab(report, target).await;
        tab.expect(PATIENCE, |screen| screen.contains("is here")).await.unwrap();
        tab.send_line(status.to_string()).await.unwrap();
        assert_eq!(tab.wait(PATIENCE).await, Ok(Health::Exited { code: Some(status) }));
    }

    pub(crate) async fn tab(&self, report: &Report, target: &str) -> Tab {
        self.registry.find(&self.context, &surface(report, target).to_string()).await.unwrap()
    }

    /// Waits until the profile has been started `count` times, and fails if it was started more often.
    pub(crate) async fn assert_starts(&self, profile: &str, count: usize) {
        let starts = || self.sandbox.read(format!("home/{profile}.starts")).lines().count();
        // The host runs on the test's own thread, so a wait must leave that free.
        let poll = Poll::within(PATIENCE);
        while starts() < count && poll.again().await {}
        assert_eq!(starts(), count, "starts of {profile}");
    }
}

pub(crate) fn surface(report: &Report, target: &str) -> Surface {
    report.validation.targets[target].surface.clone().unwrap()
}

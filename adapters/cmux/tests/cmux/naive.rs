//! An adapter made of the command's obvious verbs, to show that the stand-in's traps are real.

use std::sync::Arc;
use std::time::Duration;

use handover_display_conformance::{Report, Suite};
use handover_display_core::{
    BackendFactory, BackendInfo, Capabilities, Closed, Context, Created, Delivery, DisplayBackend, Error, Health,
    Input, Probe, ReadOptions, Result, Screen, ServerId, Surface, SurfaceSpec, async_trait, process, shell,
};
use handover_display_testkit::PATIENCE;
use serde_json::json;

use crate::World;

struct Naive {
    context: Context,
    info: BackendInfo,
}

impl Naive {
    fn new(context: &Context) -> Self {
        Self { context: context.clone(), info: BackendInfo::new("naive", Capabilities::default()) }
    }

    async fn cmux(&self, args: &[&str]) -> Result<String> {
        let output = process::run(self.context.command("cmux").args(args), b"", PATIENCE).await?;
        match output.status.success() {
            true => Ok(String::from_utf8_lossy(&output.stdout).into_owned()),
            false => Err(Error::gone().with_host_words(String::from_utf8_lossy(&output.stderr))),
        }
    }
}

#[async_trait]
impl BackendFactory for Naive {
    fn name(&self) -> &str {
        "naive"
    }

    async fn probe(&self, _: &Context) -> Probe {
        Probe::Attached { here: None }
    }

    async fn connect(&self, context: &Context, _: Option<&ServerId>) -> Result<Arc<dyn DisplayBackend>> {
        Ok(Arc::new(Self::new(context)))
    }
}

#[async_trait]
impl DisplayBackend for Naive {
    fn info(&self) -> &BackendInfo {
        &self.info
    }

    async fn create_surface(&self, spec: &SurfaceSpec) -> Result<Created> {
        let reply = self.cmux(&["new-surface"]).await?;
        let reference = reply.split_whitespace().nth(1).unwrap();
        let line = format!("exec {}\\n", shell::join(&spec.command));
        self.cmux(&["send", "--surface", reference, "--", &line]).await?;
        Ok(Created::new(Surface::new("naive", ServerId::new("app"), reference, ""), None))
    }

    async fn send(&self, surface: &Surface, input: &Input) -> Result<Delivery> {
        let (verb, text) = match input {
            Input::Text { text, submit } => ("send", format!("{}{}", text.as_str(), if *submit { "\\n" } else { "" })),
            Input::Key { key } => ("send-key", key.to_string()),
        };
        self.cmux(&[verb, "--surface", surface.id(), "--", &text]).await.map(|_| Delivery::Accepted)
    }

    async fn read_screen(&self, surface: &Surface, options: &ReadOptions) -> Result<Screen> {
        Ok(Screen::new(&self.cmux(&["read-screen", "--surface", surface.id()]).await?, options))
    }

    async fn health(&self, surface: &Surface) -> Result<Health> {
        let is_shown = self.cmux(&["surface-health"]).await?.contains(&format!("{}  in_window=true", surface.id()));
        Ok(if is_shown { Health::Running } else { Health::Gone })
    }

    async fn close(&self, surface: &Surface) -> Result<Closed> {
        let closed = self.cmux(&["close-surface", "--surface", surface.id()]).await;
        Ok(closed.map_or(Closed::AlreadyGone, |_| Closed::Closed))
    }
}

async fn run_case(world: &World, case: &str, patience: Duration) -> Report {
    Suite::new().patience(patience).only([case]).run(Naive::new(&world.context), &world.context).await
}

#[tokio::test]
async fn a_naive_adapter_opens_reads_and_closes_tabs_but_fails_on_text_and_health() {
    let Some(world) = World::new("0.64.22") else { return };
    for (case, expected) in [
        ("read", "1 passed"),
        ("close", "1 passed"),
        ("handle", "is Gone, not Running"),
        ("exact-text", "the tab got"),
        ("single-enter", "the tab got"),
    ] {
        let report = run_case(&world, case, PATIENCE).await;
        assert!(report.to_string().contains(expected), "{report}");
    }
}

#[tokio::test]
async fn a_naive_adapter_closes_the_users_tab_on_the_oldest_release() {
    let Some(world) = World::new("0.64.15") else { return };
    world.app.open_shell(Some(&world.home.workspace));
    let focused = world.app.open_shell(Some(&world.home.workspace));
    let report = run_case(&world, "close", PATIENCE).await;
    assert!(!report.passed() && report.to_string().contains("the second close"), "{report}");
    assert!(world.app.tab(&focused.id).is_none(), "a stale ref should have closed the focused tab");
}

#[tokio::test]
async fn a_naive_adapter_cannot_close_a_running_tab_on_0_65() {
    let Some(world) = World::new("0.65.0") else { return };
    // This one fails by waiting.
    assert!(!run_case(&world, "close", Duration::from_secs(3)).await.passed());
    assert!(world.app.count("surface.close") > 0 && world.app.tabs().len() == 2);
}

#[test]
fn the_stand_in_sends_to_the_focused_tab_when_the_target_is_empty_or_misspelt() {
    let Some(world) = World::new("0.64.22") else { return };
    assert!(world.app.cli(&["send", "--surface", "", "--", r"C:\new"]).status.success());
    world.app.rpc("terminal.paste", json!({ "surface": "surface:9", "text": "x" }));
    assert_eq!(world.app.tab(&world.home.id).unwrap().received, "C:\rewx\r");
}

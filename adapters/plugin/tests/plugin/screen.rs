//! The Python example, on real GNU screen.

use std::os::unix::fs::DirBuilderExt;
use std::sync::Arc;

use handover_display_conformance::{Outcome, Suite};
use handover_display_core::*;
use handover_display_plugin::PluginFactory;
use handover_display_testkit::{PATIENCE, Sandbox, installed_tool, repository, system_tool, wait_until};

use crate::context;

fn example() -> Option<(Sandbox, PluginFactory)> {
    let mut sandbox = Sandbox::new();
    sandbox.link("screen", system_tool("screen")?);
    sandbox.link("python3", installed_tool("python3")?);
    std::fs::DirBuilder::new().mode(0o700).create(sandbox.path("sockets/screen")).unwrap();
    sandbox.set("SCREENDIR", sandbox.path("sockets/screen"));
    let program = repository().join("examples/screen-plugin/handover-display-backend-screen");
    Some((sandbox, PluginFactory::new("screen", program)))
}

#[tokio::test]
async fn it_passes_the_suite_for_what_it_claims() {
    let Some((sandbox, factory)) = example() else { return };
    let report = Suite::new().patience(PATIENCE).run(factory, &context(&sandbox)).await;
    assert!(report.passed(), "{report}");
    let skipped = report.cases.iter().filter(|case| case.outcome == Outcome::Skipped).map(|case| case.id);
    assert_eq!(
        skipped.collect::<Vec<_>>(),
        [
            "scrollback",
            "resolve",
            "focus",
            "changed",
            "sessions",
            "no-tab-claimed",
            "has-focus",
            "styles",
            "split",
            "notify",
            "log"
        ]
    );
    assert_eq!(std::fs::read_dir(sandbox.path("sockets/screen")).unwrap().count(), 0);
}

#[tokio::test]
async fn it_reads_a_full_screen_program_and_does_not_resize_it() {
    let Some((sandbox, factory)) = example() else { return };
    let backend: Arc<dyn DisplayBackend> = factory.connect(&context(&sandbox), None).await.unwrap();
    let paint = r#"trap ': >resized' WINCH; printf '\033[5;71H0123456789\033[2;3H\033[1;31m한글\033[m\033[2;12Hx\033[6;1Hy'
        : >painted; read -r line; : >ended; read -r line"#;
    let spec = SurfaceSpec::new("paint", sandbox.project(), ["/bin/sh", "-c", paint].map(str::to_owned).to_vec());
    let surface = backend.create_surface(&spec).await.unwrap().surface;
    wait_until("the program to paint", || sandbox.path("project/painted").exists());
    let screen = backend.read_screen(&surface, &ReadOptions::default()).await;
    backend.send(&surface, &Key::Enter.into()).await.unwrap();
    wait_until("the Enter", || sandbox.path("project/ended").exists());
    backend.close(&surface).await.unwrap();
    assert_eq!(screen.unwrap().text, format!("\n  한글     x\n\n\n{:>80}\ny", "0123456789"));
    assert!(!sandbox.path("project/resized").exists());
}

#[tokio::test]
async fn a_program_that_reads_slowly_loses_no_input() {
    let Some((sandbox, factory)) = example() else { return };
    let backend = factory.connect(&context(&sandbox), None).await.unwrap();
    let slow = "stty raw -echo; : >input; sleep 1; exec cat >input";
    let spec = SurfaceSpec::new("slow", sandbox.project(), ["/bin/sh", "-c", slow].map(str::to_owned).to_vec());
    let surface = backend.create_surface(&spec).await.unwrap().surface;
    wait_until("raw mode", || sandbox.path("project/input").exists());
    let text = "0123456789".repeat(10_000);
    let sent =
        [backend.send(&surface, &Input::paste(&text).unwrap()).await, backend.send(&surface, &Key::Enter.into()).await];
    wait_until("the Enter", || sent.iter().any(Result::is_err) || sandbox.read("project/input").contains('\r'));
    backend.close(&surface).await.unwrap();
    assert!(sandbox.read("project/input") == format!("\x1b[200~{text}\x1b[201~\r"), "{sent:?}");
}

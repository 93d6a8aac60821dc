//! The steps of the verified open that need no particular shell.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use handover_display_core::*;
use handover_display_testkit::wait_until;
use tracing_subscriber::fmt::format::FmtSpan;

use super::*;

/// tmux, with something done between creating a surface and returning it.
#[derive(Clone)]
enum Meddling {
    NeverReturns,
    Removes(std::path::PathBuf),
    RunsSomethingElse,
}

struct Meddler(Meddling, Arc<dyn DisplayBackend>);

#[async_trait]
impl BackendFactory for Meddling {
    fn name(&self) -> &str {
        "tmux"
    }
    async fn probe(&self, context: &Context) -> Probe {
        TmuxFactory.probe(context).await
    }
    async fn connect(&self, context: &Context, server: Option<&ServerId>) -> Result<Arc<dyn DisplayBackend>> {
        Ok(Arc::new(Meddler(self.clone(), TmuxFactory.connect(context, server).await?)))
    }
}

#[async_trait]
impl DisplayBackend for Meddler {
    fn info(&self) -> &BackendInfo {
        self.1.info()
    }
    async fn create_surface(&self, spec: &SurfaceSpec) -> Result<Created> {
        let mut spec = spec.clone();
        if let Meddling::RunsSomethingElse = self.0 {
            spec.command = ["sh", "-c", "echo 'Update now? [Y/n]'; exec cat"].map(str::to_owned).into();
        }
        let created = self.1.create_surface(&spec).await?;
        match &self.0 {
            Meddling::NeverReturns => std::future::pending().await,
            Meddling::Removes(folder) => std::fs::remove_dir(folder).unwrap(),
            Meddling::RunsSomethingElse => {
                while self.1.read_screen(&created.surface, &ReadOptions::default()).await?.text.is_empty() {}
            }
        }
        Ok(created)
    }
    async fn send(&self, surface: &Surface, input: &Input) -> Result<Delivery> {
        self.1.send(surface, input).await
    }
    async fn read_screen(&self, surface: &Surface, options: &ReadOptions) -> Result<Screen> {
        self.1.read_screen(surface, options).await
    }
    async fn health(&self, surface: &Surface) -> Result<Health> {
        self.1.health(surface).await
    }
    async fn close(&self, surface: &Surface) -> Result<Closed> {
        self.1.close(surface).await
    }
}

async fn open_with(meddling: Meddling, sandbox: &Sandbox, spec: TabSpec) -> Result<Tab> {
    Registry::new().with(meddling)?.select(&context(sandbox)).await?.open(spec).await
}

fn launch_folders(sandbox: &Sandbox) -> usize {
    std::fs::read_dir(sandbox.path("home/.local/state/handover-display/tabs")).map_or(0, Iterator::count)
}

#[tokio::test]
async fn a_tab_whose_opener_stops_closes_itself_and_runs_nothing() {
    let Some(sandbox) = server() else { return };
    sandbox.tmux(&["set-option", "-g", "remain-on-exit", "on"]);
    let tab_exists = async {
        let poll = Poll::within(PATIENCE);
        while pane_count(&sandbox) < 2 {
            assert!(poll.again().await);
        }
    };
    tokio::select! {
        _ = open_with(Meddling::NeverReturns, &sandbox, TabSpec::command(["touch", "ran"])) => panic!("it returned"),
        () = tab_exists => {}
    }
    wait_until("the tab to close itself", || pane_count(&sandbox) == 1);
    assert!(!sandbox.path("project/ran").exists());
    assert_eq!(launch_folders(&sandbox), 0);
}

#[tokio::test]
async fn a_tab_whose_links_cannot_be_written_leaves_no_record() {
    let Some(sandbox) = server() else { return };
    let spec = || TabSpec::command(["cat"]).name("worker");
    let tab = open(&sandbox, spec()).await;
    let index = std::fs::read_dir(sandbox.path("home/.local/state/handover-display/index")).unwrap().flatten();
    let name_link =
        index.map(|entry| entry.path()).find(|path| path.is_symlink() && path.to_str().unwrap().contains("/name-"));
    tab.close().await.unwrap();
    sandbox.write(name_link.unwrap().join("in-the-way"), "");

    assert_eq!(host_in(&context(&sandbox)).await.open(spec()).await.unwrap_err().kind(), ErrorKind::Io);
    assert_eq!((pane_count(&sandbox), launch_folders(&sandbox)), (1, 0));
}

#[tokio::test]
async fn the_script_runs_at_most_once() {
    let Some(sandbox) = server() else { return };
    let tab = open(&sandbox, TabSpec::command(["sh", "-c", "echo once >>count"])).await;
    tab.wait(PATIENCE).await.unwrap();
    let command = sandbox.tmux(&["display-message", "-p", "-t", tab.surface().id(), "#{pane_start_command}"]);
    let script = command.split(' ').next_back().unwrap();
    assert_eq!(sandbox.command("sh").arg(script).status().unwrap().code(), Some(1));
    assert_eq!(sandbox.read("project/count"), "once\n");
    assert_eq!(tab.health().await.unwrap(), Health::Exited { code: Some(0) });
}

#[tokio::test]
async fn a_directory_that_vanishes_fails_the_open_and_runs_nothing() {
    let Some(sandbox) = server() else { return };
    let folder = sandbox.path("brief");
    std::fs::create_dir(&folder).unwrap();
    let spec = TabSpec::command(["touch", sandbox.path("ran").to_str().unwrap()]).cwd(&folder);
    let error = open_with(Meddling::Removes(folder), &sandbox, spec).await.unwrap_err();
    assert!(error.message().contains("could not enter") && error.screen().unwrap().contains("cd"), "{error:?}");
    assert_eq!((pane_count(&sandbox), launch_folders(&sandbox), sandbox.path("ran").exists()), (1, 0, false));
}

#[tokio::test]
async fn a_tab_with_no_marker_is_closed_and_the_error_has_its_screen() {
    let Some(sandbox) = server() else { return };
    let spec = TabSpec::command(["true"]).timeout(Duration::from_millis(100));
    let error = open_with(Meddling::RunsSomethingElse, &sandbox, spec).await.unwrap_err();
    assert_eq!((error.kind(), error.screen()), (ErrorKind::Timeout, Some("Update now? [Y/n]")));
    assert_eq!((pane_count(&sandbox), launch_folders(&sandbox)), (1, 0));
}

#[tokio::test]
async fn variables_reach_the_program_but_not_the_disk_the_host_or_the_log() {
    let Some(sandbox) = server() else { return };
    #[derive(Clone, Default)]
    struct Log(Arc<Mutex<Vec<u8>>>);
    impl std::io::Write for Log {
        fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
            self.0.lock().unwrap().write(bytes)
        }
        fn flush(&mut self) -> std::io::Result<()> {
            Ok(())
        }
    }
    let log = Log::default();
    let writer = log.clone();
    // Global, because another thread may be the first to reach a span and have it cached as unwanted.
    let subscriber = tracing_subscriber::fmt().with_max_level(tracing::Level::TRACE).with_span_events(FmtSpan::CLOSE);
    subscriber.with_writer(move || writer.clone()).init();

    sandbox.tmux(&["set-environment", "-g", "INHERITED", "yes"]);
    let spec = TabSpec::command(["sh", "-c", r#"echo "[$TOKEN|$INHERITED]"; exec cat"#]);
    let tab = open(&sandbox, spec.env("TOKEN", "hunter2").env_remove("INHERITED")).await;
    shows(&tab, "[hunter2|]").await;
    say(&tab, "hunter2").await;

    let search =
        sandbox.command("grep").args(["-r", "-D", "skip", "hunter2"]).arg(sandbox.path("home")).status().unwrap();
    assert_eq!(search.code(), Some(1));
    assert!(!sandbox.tmux(&["list-panes", "-a", "-F", "#{pane_start_command}"]).contains("hunter2"));
    tab.health().await.unwrap();
    tab.close().await.unwrap();
    let log = String::from_utf8(log.0.lock().unwrap().clone()).unwrap();
    for operation in ["probe", "connect", "create", "send", "read", "health", "close"] {
        assert!(log.contains(&format!("backend=\"tmux\" operation=\"{operation}\"")), "{operation} in {log}");
    }
    assert!(!log.contains("hunter2"));
}

#[tokio::test]
async fn a_name_gives_one_live_tab_however_often_it_is_opened() {
    let Some(sandbox) = server() else { return };
    let spec = || TabSpec::command(["head", "-n", "1"]).name("worker/1");
    let (first, second, third) = tokio::join!(open(&sandbox, spec()), open(&sandbox, spec()), open(&sandbox, spec()));
    assert_eq!([second.surface(), third.surface()], [first.surface(); 2]);

    say(&first, "stop").await;
    first.wait(PATIENCE).await.unwrap();
    let replacement = open(&sandbox, spec()).await;
    assert_ne!(replacement.surface(), first.surface());
    assert_eq!((pane_count(&sandbox), TabRecord::all(&context(&sandbox)).unwrap().len()), (2, 1));
}

#[tokio::test]
async fn after_exit_the_screen_stays_input_is_refused_and_only_ctrl_d_closes() {
    let Some(sandbox) = server() else { return };
    let tab = open(&sandbox, TabSpec::command(["sh", "-c", "stty raw; echo last words; exit 3"])).await;
    assert_eq!(tab.wait(PATIENCE).await.unwrap(), Health::Exited { code: Some(3) });
    let screen = tab.last_screen().await;
    assert!(
        screen.starts_with("last words") && screen.ends_with("[exited with status 3] Ctrl-D closes this tab"),
        "{screen}"
    );

    let resolved = tab.host().resolve(tab.surface().id()).await.unwrap();
    assert_eq!(resolved.send(&Input::line("touch typed").unwrap()).await.unwrap_err().kind(), ErrorKind::Refused);
    sandbox.tmux(&["send-keys", "-t", tab.surface().id(), "touch typed", "Enter", "C-c", "C-z"]);
    assert_eq!(tab.health().await.unwrap(), Health::Exited { code: Some(3) });
    sandbox.tmux(&["send-keys", "-t", tab.surface().id(), "C-d"]);
    wait_until("the tab to close", || pane_count(&sandbox) == 1);
    assert!(!sandbox.path("project/typed").exists());
}

#[tokio::test]
async fn a_tab_outlives_its_value_unless_asked_not_to() {
    let Some(sandbox) = server() else { return };
    drop(open(&sandbox, TabSpec::command(["cat"])).await);
    let tab = open(&sandbox, TabSpec::command(["cat"])).await;
    drop(tab.clone().close_on_drop());
    assert!(tab.wait(PATIENCE).await.unwrap().has_ended());
    assert_eq!(pane_count(&sandbox), 2);
}

#[tokio::test]
async fn long_arguments_pass_whole_up_to_the_limit() {
    let Some(sandbox) = server() else { return };
    let spec = |bytes| TabSpec::command(["sh", "-c", "echo length ${#0}", &"x".repeat(bytes)]);
    shows(&open(&sandbox, spec(100_000)).await, "length 100000").await;
    let error = host_in(&context(&sandbox)).await.open(spec(200_000)).await.unwrap_err();
    assert!(error.message().contains("120 KiB"), "{error}");
    assert_eq!((pane_count(&sandbox), launch_folders(&sandbox)), (2, 1));
}

//! `open --log`.

use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::time::Duration;

use handover_display_core::process::ProcessId;
use handover_display_core::{Context, Health, Registry};
use handover_display_tests::holders::signal;
use handover_display_tests::wait_until;
use nix::sys::signal::Signal;

use super::*;

const NOTICE: &str = "\r\n[exited with status 3] Ctrl-D closes this tab\r\n";

fn numbers(last: u32) -> String {
    (1..=last).map(|number| format!("{number}\r\n")).collect()
}

/// The process that writes the log of the scene's only tab.
fn writer(scene: &Scene) -> ProcessId {
    let folder = fs::read_dir(scene.path("home/.local/state/handover-display/tabs")).unwrap().next().unwrap().unwrap();
    serde_json::from_value(scene.json_file(folder.path().join("tab.json"))["log"]["writer"].take()).unwrap()
}

/// `Tab::wait`, as an embedder calls it.
fn wait(scene: &Scene, name: &str) -> handover_display_core::Result<Health> {
    let terminal = handover_display_terminal::TerminalFactory::new(scene.binary());
    let registry = Registry::new().with(handover_display_tmux::TmuxFactory)?.with(terminal)?;
    let context = Context::new(scene.vars(), scene.project());
    let wait = async { registry.find(&context, name).await?.wait(Duration::from_secs(60)).await };
    tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(wait)
}

/// Runs `work` while the writer is stopped, and lets that go on only once `work` is seen not to return without it.
fn while_stalled<T: Send>(writer: &ProcessId, work: impl FnOnce() -> T + Send) -> T {
    std::thread::scope(|scope| {
        let work = scope.spawn(work);
        let has_returned = handover_display_tests::holds_within(Duration::from_millis(1500), || work.is_finished());
        signal(writer, Signal::SIGCONT);
        assert!(!has_returned, "it did not wait for the log");
        work.join().unwrap()
    })
}

#[test]
fn a_log_has_every_byte_when_the_wait_returns_and_no_secret() {
    for scene in Scene::each() {
        scene.open("w", &["--log", "w.log", "--env", "KEY=hunter2"], "seq 20000; printf last; exit 3").ok();
        assert_eq!(wait(&scene, "w").unwrap(), Health::Exited { code: Some(3) });
        assert!(scene.read("project/w.log") == format!("{}last{NOTICE}", numbers(20000)), "{}", scene.backend);
        assert_eq!(scene.path("project/w.log").metadata().unwrap().mode() & 0o777, 0o600);

        let writer = writer(&scene);
        assert_eq!(scene.cli(&["close", "w", "--json"]).ok().json(), serde_json::json!({"outcome": "closed"}));
        assert!(!writer.is_running());
        assert!(scene.backend != "tmux" || scene.panes() == ["%0"]);
    }
}

#[test]
fn the_log_of_a_running_program_and_of_a_shell_that_ends_is_whole() {
    for scene in Scene::each() {
        scene.open("w", &["--log", "w.log"], "seq 20000; : >printed; exec cat").ok();
        wait_until("the output", || scene.path("project/printed").exists());
        scene.cli(&["close", "w"]).ok();
        assert!(scene.read("project/w.log") == numbers(20000), "{}", scene.backend);

        scene.cli(&["open", "--name", "shell", "--log", "shell.log"]).ok();
        scene.cli(&["send", "shell", "seq 5000; exit"]).ok();
        assert_eq!(wait(&scene, "shell").unwrap(), Health::Exited { code: Some(0) });
        assert!(scene.read("project/shell.log").contains(&numbers(5000)), "{}", scene.backend);
    }
}

#[test]
fn a_flood_is_closed_and_its_log_has_no_gap() {
    for scene in Scene::each() {
        scene.open("w", &["--log", "w.log"], "seq 999999999 | sed 's/.*/line/'").ok();
        wait_until("the flood", || scene.path("project/w.log").metadata().unwrap().len() > 100_000);
        assert_eq!(scene.cli(&["close", "w", "--json"]).ok().json(), serde_json::json!({"outcome": "closed"}));
        let log = scene.read("project/w.log");
        assert!("line\r\n".repeat(log.len() / 6 + 1).starts_with(&log), "{}", scene.backend);
    }
}

#[test]
fn waiting_and_closing_outlast_a_writer_that_lags() {
    let Some(scene) = Scene::each_tmux().next() else { return };
    for (name, end) in [("ends", "exit 3"), ("runs", "exec cat")] {
        scene.open(name, &["--log", name], &format!("stty -echo; : >ready-{name}; read go; seq 99999; {end}")).ok();
        wait_until("the program", || scene.path(format!("project/ready-{name}")).exists());
        let writer = writer(&scene);
        signal(&writer, Signal::SIGSTOP);
        scene.cli(&["send", name, "go"]).ok();
        scene.expect(name, "^99999");
        match name {
            "ends" => while_stalled(&writer, || assert!(wait(&scene, name).unwrap().has_ended())),
            _ => while_stalled(&writer, || drop(scene.cli(&["close", name]).ok())),
        }
        assert!(scene.read(format!("project/{name}")).starts_with(&numbers(99999)), "{name}");
        scene.cli(&["close", name]);
    }
}

#[test]
fn any_path_is_data_and_is_relative_to_the_caller() {
    let names = ["-a b", "it's \"x\" \\ $HOME `:` ~;", "#{pid} #(touch ran) #S ##[x] #, #", "%H %% %", "한글\né\n"];
    for scene in Scene::each() {
        for name in names {
            let opened = scene.open("w", &["--cwd", "/", "--log", name], "echo printed; exec cat").ok().json();
            assert_eq!(opened["log"], scene.project().canonicalize().unwrap().join(name).to_str().unwrap());
            scene.expect("w", "printed");
            scene.cli(&["close", "w"]).ok();
            assert_eq!(scene.read(scene.project().join(name)), "printed\r\n", "{name:?} on {}", scene.backend);
        }
        assert_eq!(fs::read_dir(scene.project()).unwrap().count(), names.len());
    }
}

#[test]
fn a_file_that_is_there_is_added_to_and_anything_else_is_refused_before_a_tab_opens() {
    let Some(scene) = Scene::each_tmux().next() else { return };
    let earlier = scene.write("project/earlier", format!("earlier{NOTICE}"));
    fs::set_permissions(&earlier, Permissions::from_mode(0o644)).unwrap();
    scene.sh("ln -s earlier link; ln -s nothing dangling; mkfifo fifo; mkdir folder").ok();
    let unfit = [("link", "link"), ("dangling", "link"), ("fifo", "regular"), ("folder", "directory")];
    for (path, cause) in unfit.into_iter().chain([("new/", "directory"), ("missing/log", "its folder")]) {
        scene.open("w", &["--log", path], ": >ran").refused("cannot keep a log").refused(cause);
    }
    scene.open("w", &["--log", "new", "--backend", "artifact"], ": >ran").refused("keeps no logs");
    assert_eq!((scene.panes().len(), fs::read_dir(scene.project()).unwrap().count()), (1, 5));

    scene.open("w", &["--log", "earlier"], "echo later; exit 3").ok();
    wait(&scene, "w").unwrap();
    assert_eq!(scene.read(&earlier), format!("earlier{NOTICE}later\r\n{NOTICE}"));
    assert_eq!(earlier.metadata().unwrap().mode() & 0o777, 0o600);
}

#[test]
fn a_live_name_is_reused_only_with_the_log_that_it_has() {
    let scene = Scene::on("terminal", world!());
    let first = scene.open("w", &["--log", "a"], "exec cat").ok().json();
    for flags in [&["--log", "./a"][..], &[]] {
        let again = scene.open("w", flags, "exec cat").ok().json();
        assert_eq!((&again["surface"], &again["log"]), (&first["surface"], &first["log"]));
    }
    scene.open("w", &["--log", "b"], "exec cat").refused("keeps its log in");
    scene.open("plain", &[], "exec cat").ok();
    scene.open("plain", &["--log", "b"], "exec cat").refused("keeps no log");
    assert!(!scene.path("project/b").exists());
}

#[test]
fn a_pipe_of_the_users_stays_and_one_that_displaces_ours_is_reported() {
    for scene in Scene::each_tmux() {
        let pipe = format!("pipe-pane -o 'exec cat >>{}'", scene.path("users").display());
        scene.tmux(&["set-hook", "-g", "after-new-window", &pipe]);
        scene.open("w", &["--log", "log"], ": >ran").refused("already pipes");
        assert_eq!((scene.panes().len(), fs::read_dir(scene.project()).unwrap().count()), (1, 0));

        scene.tmux(&["set-hook", "-gu", "after-new-window"]);
        scene.open("w", &["--log", "log"], "read line").ok();
        scene.tmux(&["pipe-pane", "-t", scene.panes().last().unwrap()]);
        scene.cli(&["send", "w", "line"]).ok();
        assert!(wait(&scene, "w").unwrap_err().message().contains("is incomplete"));
        let closed = scene.cli(&["close", "w", "--json"]).ok().json();
        assert!(closed["log_fault"].as_str().unwrap().contains("pipe-pane"), "{closed}");
    }
}

#[test]
fn a_job_that_prints_on_after_the_program_does_not_hold_up_the_wait() {
    let scene = Scene::on("terminal", world!());
    scene.open("w", &["--log", "log"], "(while echo on; do sleep 0.01; done) & echo last").ok();
    // `expect` gives up at the program's exit, which may be before the job's next line.
    wait_until("the job to print after the notice", || scene.cli(&["read", "w"]).ok().text().contains("this tab\non"));
    assert_eq!(wait(&scene, "w").unwrap(), Health::Exited { code: Some(0) });
    assert!(scene.read("project/log").contains("last"));
}

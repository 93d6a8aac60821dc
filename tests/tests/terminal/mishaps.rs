//! What must leave the program running, and the reports true.

use std::time::{Duration, Instant};

use handover_display_core::process::ProcessId;
use handover_display_core::{BackendFactory, Context, ErrorKind};
use handover_display_terminal::TerminalFactory;
use handover_display_tests::holders::{FOLDER, signal};
use handover_display_tests::{eventually, wait_until};
use nix::sys::signal::Signal;

use crate::attach::Pane;
use crate::scene::{RECORD, Scene};

#[test]
fn random_bytes_leave_the_program_running_and_its_next_words_readable() {
    let scene = Scene::new();
    let mut random = fastrand::Rng::with_seed(1);
    scene.write("project/noise", std::iter::repeat_with(|| random.u8(..)).take(1 << 20).collect::<Vec<_>>());
    // The last string never ends.
    let tab = scene
        .open("it", r"stty -echo; cat noise; printf '\033]'; seq 1 300000; printf '\033\\\033cafter'; exec sleep 600");
    scene.expect(&tab, r"\Aafter\z");
    assert_eq!(scene.health(&tab), "running");
}

#[test]
fn a_flood_does_not_keep_callers_waiting() {
    let scene = Scene::new();
    let tab = scene.open("it", "while :; do echo flood; done & read line; kill $!; wait; echo got $line; exec cat");
    scene.expect(&tab, "flood");
    assert_eq!(scene.health(&tab), "running");
    scene.cli(&["send", &tab, "through"]).ok();
    scene.expect(&tab, "got through");
}

#[test]
fn a_stalled_viewer_never_stalls_the_program_and_then_catches_up() {
    let scene = Scene::new();
    let Some(pane) = Pane::new(&scene) else { return };
    let ask = r"stty raw -echo; printf '\033[5n'; dd bs=4 count=1 of=answer 2>/dev/null; stty sane";
    let tab = scene.open("it", &format!("echo first; read line; seq -f %100g 1 30000; {ask}; echo last; {RECORD}"));
    pane.keys(&["exec handover-display attach it", "Enter"]);
    pane.expect("first");
    // tmux would resume a pane's own process, so it is the terminal that stops reading.
    let terminal = ProcessId::of(scene.tmux(&["display-message", "-p", "#{pid}"]).parse().unwrap()).unwrap();
    signal(&terminal, Signal::SIGSTOP);
    let (sent, seen) =
        (scene.cli(&["send", &tab, "go"]), scene.cli(&["expect", &tab, "--timeout", "60", "--pattern", "ready"]));
    signal(&terminal, Signal::SIGCONT);
    sent.ok();
    seen.ok();
    assert_eq!(scene.read("project/answer"), "\x1b[0n");
    pane.expect("30000\nlast\nready");
    pane.keys(&["x"]);
    scene.expect_typed("x");
}

#[test]
fn a_killed_viewer_leaves_the_program_running_unseen() {
    let scene = Scene::new();
    let Some(_server) = Pane::new(&scene) else { return };
    scene.configure(r#"terminal_command = "tmux -L default new-window {script}""#);
    let tab = scene.open("it", RECORD);
    assert!(scene.has_viewer(&tab));
    scene.expect(&tab, "ready");
    signal(&scene.holders.running("attach")[0].0, Signal::SIGKILL);
    wait_until("the holder to notice", || !scene.has_viewer(&tab));
    scene.cli(&["send", &tab, "still here"]).ok();
    scene.expect_typed("still here\r");
}

#[tokio::test]
async fn a_killed_holder_is_gone_and_a_stopped_one_is_not() {
    let scene = Scene::new();
    let tab = scene.open("it", "echo $$ >pid; exec cat");
    let holder = scene.holder_of(&tab);
    let program = eventually("the program", || ProcessId::of(scene.read("project/pid").trim().parse().ok()?));
    signal(&holder.process, Signal::SIGSTOP);
    let context = Context::new(scene.vars(), scene.project()).with_call_timeout(Duration::from_millis(200));
    let backend = TerminalFactory::new("handover-display").connect(&context, None).await.unwrap();
    assert_eq!(backend.health(&tab.parse().unwrap()).await.unwrap_err().kind(), ErrorKind::Timeout);

    holder.end(Signal::SIGKILL);
    assert_eq!(scene.health(&tab), "gone");
    scene.cli(&["send", &tab, "x"]).refused("gone");
    wait_until("the program to be hung up on", || !program.is_running());
    assert!(holder.socket.exists());
    wait_until("`prune` to clear its socket", || scene.cli(&["prune"]).ok().code == 0 && !holder.socket.exists());
}

#[test]
fn a_holder_whose_socket_was_deleted_is_reached_again() {
    let scene = Scene::new();
    let tab = scene.open("it", RECORD);
    scene.expect(&tab, "ready");
    std::fs::remove_dir_all(scene.path(FOLDER)).unwrap();
    scene.cli(&["send", &tab, "found"]).ok();
    scene.expect_typed("found\r");
}

#[test]
fn a_caller_inside_such_a_holder_still_proves_its_tab() {
    let scene = Scene::new();
    let tab =
        scene.open("it", r#"rm "$HANDOVER_TERMINAL_SOCKET"; handover-display resolve --self >own 2>&1; exec cat"#);
    let own = eventually("its answer", || Some(scene.read("project/own")).filter(|own| own.ends_with('\n')));
    assert_eq!(own.trim(), tab);
}

#[test]
fn input_that_the_program_does_not_read_is_queued_then_refused_and_arrives_whole() {
    let scene = Scene::new();
    let tab = scene.open("it", "stty raw -echo; echo ready; until [ -e go ]; do sleep 0.05; done; exec cat >typed");
    scene.expect(&tab, "ready");
    let send = |letter: &str| {
        let file = scene.write(letter, letter.repeat(1 << 20));
        scene.cli(&["send", &tab, "--no-submit", "--file", file.to_str().unwrap()])
    };
    std::thread::scope(|scope| {
        for letter in ["a", "b", "c"] {
            scope.spawn(move || assert_eq!(send(letter).ok().text(), "queued"));
        }
    });
    send("d").refused("has not read");
    scene.write("project/go", "");
    let typed = eventually("all of it", || Some(scene.read("project/typed")).filter(|typed| typed.len() == 3 << 20));
    assert!(typed.as_bytes().chunks(1 << 20).all(|paste| paste.iter().all(|byte| *byte == paste[0])));
}

#[test]
fn the_program_takes_over_no_pipe_no_ignored_signal_and_no_key_of_the_callers() {
    let scene = Scene::new();
    let began = Instant::now();
    let open = "handover-display open --backend terminal --name it -- sh -c 'env >env; echo ready; exec sleep 600'";
    scene.sh(&format!("trap '' INT HUP; A_KEY=secret {open} 7>&1 8>&2")).ok();
    assert!(began.elapsed() < Duration::from_secs(300), "the caller's pipes were kept open");
    scene.expect("it", "ready");
    let variables = scene.read("project/env");
    assert!(!variables.contains("secret") && variables.contains("TERM=xterm-256color\n"), "{variables}");
    scene.cli(&["send", "it", "--key", "ctrl+c"]).ok();
    scene.expect("it", "exited with status 130");
}

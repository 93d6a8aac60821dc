//! `agents --watch`, in a pipe and in a terminal.

use std::io::{BufRead, BufReader};
use std::process::Child;
use std::sync::mpsc::{Receiver, channel};

use handover_display_testkit::{PATIENCE, wait_for_screen, wait_until};
use serde_json::{Value, json};

use crate::scene::Scene;

/// The JSON lines of a command that runs until this is dropped.
pub(crate) struct Lines(Child, Receiver<String>);

impl Lines {
    pub(crate) fn of(mut child: Child) -> Self {
        let (lines, (sender, receiver)) = (BufReader::new(child.stdout.take().unwrap()).lines(), channel());
        std::thread::spawn(move || lines.map_while(Result::ok).try_for_each(|line| sender.send(line)));
        Self(child, receiver)
    }

    pub(crate) fn next(&mut self) -> Value {
        serde_json::from_str(&self.1.recv_timeout(PATIENCE).unwrap()).unwrap()
    }
}

impl Drop for Lines {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

#[test]
fn a_pipe_gets_one_line_for_each_change_and_the_tab_is_marked() {
    let Some(mut scene) = Scene::new() else { return };
    scene.define_asker();
    scene.start("asker", &[]);
    scene.show_on_asker("thinking");
    scene.until("asker", "working");
    let mut watch = Lines::of(scene.spawn(&["agents", "--watch", "--notify", "--json"]));
    assert_eq!(watch.next()["state"], "working");
    let is_marked = || scene.tmux(&["list-windows", "-a", "-F", "#{window_bell_flag}"]).contains('1');
    assert!(!is_marked());

    scene.show_on_asker("Shall I go on?");
    let asking = watch.next();
    assert_eq!(
        json!([asking["state"], asking["detail"], asking["since"].is_string()]),
        json!(["waiting", "Shall I go on?", true])
    );
    wait_until("the tab's mark", is_marked);
    scene.cli(&["close", "asker"]).ok();
    // Its screen may go a moment before its process.
    let last = (0..2).map(|_| watch.next()).find(|agent| agent["state"] == "exited").unwrap();
    assert_eq!(last["name"], "asker");

    // A receiver and its agent are one, from before it has records.
    scene.demo("late", &[]);
    let idle = (0..4)
        .map(|_| watch.next())
        .inspect(|it| assert_ne!(it["state"], "exited"))
        .find(|it| it["state"] == "idle" && it["name"] == "late");
    assert!(idle.is_some());
}

#[test]
fn a_watch_ends_when_its_reader_has_gone() {
    let Some(scene) = Scene::new() else { return };
    let mut watch = scene.spawn(&["agents", "--watch"]);
    drop(watch.stdout.take());
    scene.demo("demo", &[]);
    wait_until("its end", || watch.try_wait().unwrap().is_some());
}

#[test]
fn the_live_table_fits_its_terminal_and_gives_it_back() {
    let Some(mut scene) = Scene::new() else { return };
    scene.define_asker();
    scene.demo("a-demo", &[]);
    scene.start("asker", &[]);
    let line = "echo before; handover-display agents --watch; echo ended $?; cat";
    let pane = scene.tmux(&[
        "new-window",
        "-P",
        "-F",
        "#{pane_id}",
        "-c",
        scene.project().to_str().unwrap(),
        "bash",
        "-c",
        line,
    ]);
    let screen = || scene.tmux(&["capture-pane", "-p", "-t", &pane]);
    let first_words =
        |screen: &str| screen.lines().filter_map(|line| line.split_whitespace().next()).collect::<Vec<_>>().join(" ");
    wait_for_screen("both", screen, |screen| first_words(screen) == "NAME a-demo asker");

    scene.show_on_asker("Shall I 빈 파일을 모두 지우고 처음부터 다시 가져와도 될까요?");
    wait_for_screen("the one that waits on top", screen, |screen| first_words(screen) == "NAME asker a-demo");
    assert!(scene.tmux(&["capture-pane", "-ep", "-t", &pane]).contains("\x1b[33mwaiting"));
    scene.tmux(&["resize-window", "-t", &pane, "-x", "40", "-y", "10"]);
    wait_for_screen("a line for the question", screen, |screen| {
        first_words(screen) == "NAME asker Shall a-demo"
            && screen.contains("\n  Shall I 빈 파일을 모두 지우고 처음부…\n")
    });
    scene.tmux(&["resize-window", "-t", &pane, "-x", "80", "-y", "2"]);
    wait_for_screen("a count", screen, |screen| screen.ends_with("and 2 more"));

    scene.tmux(&["resize-window", "-t", &pane, "-x", "80", "-y", "10", ";", "send-keys", "-t", &pane, "C-c"]);
    wait_for_screen("what was there before", screen, |screen| {
        screen.contains("before") && screen.contains("ended 130")
    });
}

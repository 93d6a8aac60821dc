//! Our own holders, beside tmux.

use std::cell::Cell;
use std::time::Duration;

use handover_display_core::{Key, Tab, TabSpec, shell};
use handover_display_terminal::TerminalFactory;
use handover_display_testkit::{PATIENCE, repository, wait_until};
use handover_display_tmux::TmuxFactory;
use pty_process::blocking::Command;
use serde_json::json;

use super::FULL_SCREEN;
use crate::libtmux::Libtmux;
use crate::measure::{alternate, timed};
use crate::sink::{LINE, Sink};
use crate::stage::{Stage, built, cli_job, job, text};
use crate::table::{Table, Target};

/// The time over which holders are seen to do nothing.
const IDLE: Duration = Duration::from_secs(10);

/// Closes a tab when it is dropped, since no server takes it along.
struct Held<'a>(&'a Stage, Tab);

impl Drop for Held<'_> {
    fn drop(&mut self) {
        let _ = self.0.block_on(self.1.close());
    }
}

fn factory() -> TerminalFactory {
    TerminalFactory::new(built("handover-display")).without_window()
}

pub(super) fn calls(table: &mut Table) {
    let stage = Stage::new();
    let held = Held(&stage, stage.open(factory(), TabSpec::command(FULL_SCREEN)));
    let pane = stage.open(TmuxFactory, TabSpec::command(FULL_SCREEN));
    let read = cli_job(&["read", &held.1.surface().to_string()]);
    let capture = job("tmux", &["capture-pane", "-p", "-t", pane.surface().id()]);
    let [ours, theirs] =
        alternate(501, [&|| stage.run_job(&read).printing("ready"), &|| stage.run_job(&capture).printing("ready")]);
    table.compare(("`read` on `terminal`", &ours), ("`tmux capture-pane`", &theirs), Target::AtMost(1.0));

    let libtmux = Libtmux::attach(&stage, pane.surface());
    let [ours, theirs] = alternate(501, [&|| stage.embedded_read(&held.1), &|| libtmux.timed_read()]);
    let peer = "libtmux `capture_pane` on tmux";
    table.compare(("embedded read on `terminal`", &ours), (peer, &theirs), Target::TimesFaster(10.0));

    let (own_sink, sink) = (Sink::open(&stage, factory()), Sink::open(&stage, TmuxFactory));
    let (_held, libtmux) = (Held(&stage, own_sink.tab.clone()), Libtmux::attach(&stage, sink.tab.surface()));
    let theirs = || sink.until_arrival(|| libtmux.send_keys(json!({"cmd": LINE})).started());
    let [ours, theirs] = alternate(301, [&|| own_sink.embedded_send(&stage), &theirs]);
    let name = "embedded send on `terminal`, until the program has it";
    table.compare((name, &ours), ("libtmux `send_keys` on tmux", &theirs), Target::TimesFaster(10.0));
}

/// From the key that starts 20 MB of coloured lines until the screen shows their end.
pub(super) fn flow(table: &mut Table) {
    let stage = Stage::new();
    let line = |number: usize| {
        format!(
            "\x1b[3{}m{number:>8}\x1b[m Compiling a crate of this workspace, and saying so at some length\n",
            number % 8
        )
    };
    stage.write("project/lines", (0..240_000).map(line).collect::<String>());
    let spec =
        || TabSpec::command(["sh", "-c", "echo ready; while read -r _; do cat lines; echo end $((n += 1)).; done"]);
    let (held, pane) = (Held(&stage, stage.open(factory(), spec())), stage.open(TmuxFactory, spec()));
    let rounds = [Cell::new(0), Cell::new(0)];
    let flood = |tab: &Tab, round: &Cell<u32>| {
        round.set(round.get() + 1);
        let end = format!("end {}.", round.get());
        timed(|| {
            stage.block_on(tab.send(&Key::Enter.into())).unwrap();
            while !stage.block_on(tab.read(&Default::default())).unwrap().text.contains(&end) {
                assert!(stage.block_on(tab.health()).is_ok_and(|health| !health.has_ended()));
                std::thread::sleep(Duration::from_millis(20));
            }
        })
    };
    let mut measure = |ours: &str, theirs: &str| {
        let [own, tmux] = alternate(9, [&|| flood(&held.1, &rounds[0]), &|| flood(&pane, &rounds[1])]);
        table.compare((ours, &own), (theirs, &tmux), Target::AtMost(1.0));
    };
    measure("20 MB of output on `terminal`", "on tmux");
    view(&stage, &[&built("handover-display"), "attach", &held.1.surface().to_string()]);
    view(&stage, &["tmux", "-L", "default", "attach", "-t", pane.surface().id()]);
    measure("The same with a viewer", "on tmux with a client");
}

/// Runs a viewer in a terminal that draws nothing, and so keeps up. It ends with its tab.
fn view(stage: &Stage, words: &[&str]) {
    let (mut pty, pts) = pty_process::blocking::open().unwrap();
    pty.resize(pty_process::Size::new(40, 120)).unwrap();
    let mut viewer = Command::new(words[0]).args(&words[1..]).env_clear().envs(stage.vars()).spawn(pts).unwrap();
    let (seen, has_seen) = std::sync::mpsc::channel();
    std::thread::spawn(move || {
        let mut buffer = vec![0; 1 << 16];
        while let Ok(count @ 1..) = std::io::Read::read(&mut pty, &mut buffer) {
            if buffer[..count].windows(9).any(|word| word == b"Compiling") {
                let _ = seen.send(());
                let _ = std::io::copy(&mut pty, &mut std::io::sink());
            }
        }
        viewer.wait()
    });
    has_seen.recv_timeout(PATIENCE).expect("the viewer to show the tab");
}

/// Each shows a real agent's screen on the alternate screen, as agents do.
pub(super) fn holders(table: &mut Table) {
    if !cfg!(target_os = "linux") {
        return table.skip("holders", "it reads Linux's `/proc`");
    }
    let stage = Stage::new();
    let open = |number: usize| {
        let screen =
            text(repository().join("fixtures/screens").join(["claude-busy.txt", "codex-busy.txt"][number % 2]));
        let code = format!(r"printf '\033[?1049h'; cat {}; echo ready; exec cat", shell::quote(&screen));
        Held(&stage, stage.open(factory(), TabSpec::command(["sh", "-c", &code])))
    };
    let tabs: Vec<_> = (0..50).map(open).collect();
    let of_each = |file: &str| -> Vec<String> {
        let pids = tabs.iter().map(|held| held.1.surface().proof().split('.').next().unwrap());
        pids.map(|pid| std::fs::read_to_string(format!("/proc/{pid}/{file}")).unwrap()).collect()
    };
    let number = |line: &str, place: usize| line.split_whitespace().nth(place).unwrap().parse::<f64>().unwrap();

    let maps = of_each("smaps_rollup").concat();
    let kilobytes: f64 = maps.lines().filter(|line| line.starts_with("Private_")).map(|line| number(line, 1)).sum();
    table.resource("Private memory of 50 holders with agents' screens", kilobytes * 1024.0 / 1e6, 60.0, " MB");

    let is_asleep = |status: &String| status.contains("State:\tS") && status.contains("Threads:\t1\n");
    wait_until("each holder's only thread to wait", || of_each("status").iter().all(is_asleep));
    let nanoseconds = || of_each("schedstat").iter().map(|line| number(line, 0)).sum::<f64>();
    let before = nanoseconds();
    assert!(before > 0.0, "this kernel does not count the time of a process");
    std::thread::sleep(IDLE);
    table.resource("Their processor time in 10 idle seconds", (nanoseconds() - before) / 1000.0, 1.0, " µs");
}

//! The library on tmux, beside libtmux and `tmux-cli`.

use handover_display_conformance::awkward_payloads;
use handover_display_core::{Input, TabSpec};
use handover_display_tmux::TmuxFactory;
use serde_json::json;

use super::FULL_SCREEN;
use crate::libtmux::Libtmux;
use crate::measure::alternate;
use crate::runner::Ran;
use crate::sink::{LINE, Sink};
use crate::stage::{Stage, job, peer};
use crate::table::{Table, Target};

fn tmux_cli_send(stage: &Stage, sink: &Sink, text: &str, flags: &[&str]) -> Ran {
    // As a flag's value, so that a leading dash is not taken for an option.
    let (text, pane) = (format!("--text={text}"), format!("--pane={}", sink.tab.surface().id()));
    stage.run_job(&job(&peer("tmux-cli"), &[&["send", &text, &pane], flags].concat()))
}

pub(super) fn read(table: &mut Table) {
    let stage = Stage::new();
    let tab = stage.open(TmuxFactory, TabSpec::command(FULL_SCREEN));
    let libtmux = Libtmux::attach(&stage, tab.surface());
    let [ours, theirs] = alternate(501, [&|| stage.embedded_read(&tab), &|| libtmux.timed_read()]);
    table.compare(("embedded read on tmux", &ours), ("libtmux `capture_pane`", &theirs), Target::Faster);
}

pub(super) fn list(table: &mut Table) {
    const TABS: usize = 100;
    let stage = Stage::new();
    let names: Vec<_> = (0..TABS).map(|number| format!("worker-{number}")).collect();
    for name in &names {
        stage.open(TmuxFactory, TabSpec::command(["sh", "-c", "echo ready; read line"]).name(name));
    }
    let counting = |ran: Ran, word: &str, count: usize| {
        assert_eq!(ran.stdout.matches(word).count(), count, "{}{}", ran.stdout, ran.stderr);
        ran.elapsed
    };
    let floor = || counting(stage.run_job(&job("tmux", &["list-panes", "-a"])), "\n", TABS + 1);
    let [ours, theirs] = alternate(101, [&|| counting(stage.cli(&["list"]), "running", TABS), &floor]);
    table.compare(("`list`, 100 tabs", &ours), ("`tmux list-panes`", &theirs), Target::AtMost(4.0));

    let mut wait = vec!["wait", "--timeout", "0"];
    wait.extend(names.iter().flat_map(|name| ["--tab", name]));
    let [ours, theirs] = alternate(101, [&|| counting(stage.cli(&wait), "running", TABS), &floor]);
    table.compare(("One look of `wait --tab`, 100 tabs", &ours), ("`tmux list-panes`", &theirs), Target::AtMost(4.0));
}

/// From the call until the program in the tab has the line and its Enter.
pub(super) fn send(table: &mut Table) {
    let stage = Stage::new();
    let sink = Sink::open(&stage, TmuxFactory);
    let libtmux = Libtmux::attach(&stage, sink.tab.surface());
    let ours = || sink.embedded_send(&stage);
    let name = "embedded send on tmux, until the program has it";
    let [embedded, theirs] =
        alternate(301, [&ours, &|| sink.until_arrival(|| libtmux.send_keys(json!({"cmd": LINE})).started())]);
    table.compare((name, &embedded), ("libtmux `send_keys`", &theirs), Target::Faster);
    let [embedded, theirs] =
        alternate(9, [&ours, &|| sink.until_arrival(|| tmux_cli_send(&stage, &sink, LINE, &[]).started)]);
    table.compare((name, &embedded), ("`tmux-cli send`", &theirs), Target::TimesFaster(100.0));
}

/// Each payload is sent without Enter. A fence follows it, since a sender may deliver nothing.
pub(super) fn payloads(table: &mut Table) {
    let stage = Stage::new();
    let sink = Sink::open(&stage, TmuxFactory);
    let libtmux = Libtmux::attach(&stage, sink.tab.surface());
    let (payloads, fence) = (awkward_payloads(), "<fence>");
    let mut count = |sender: &str, send: &dyn Fn(&str)| {
        let is_damaged = |text: &str| {
            send(text);
            stage.block_on(sink.tab.send(&Input::paste(fence).unwrap())).unwrap();
            sink.read_until(fence).0 != text.as_bytes()
        };
        let damaged: Vec<_> = payloads.iter().filter(|(_, text)| is_damaged(text)).map(|(name, _)| *name).collect();
        table.delivery(sender, payloads.len(), &damaged);
    };
    count("handover-display", &|text| _ = stage.block_on(sink.tab.send(&Input::paste(text).unwrap())));
    for (sender, literal) in [("libtmux `send_keys`", false), ("libtmux `send_keys(literal=True)`", true)] {
        count(sender, &|text| _ = libtmux.send_keys(json!({"cmd": text, "enter": false, "literal": literal})));
    }
    count("`tmux-cli send`", &|text| _ = tmux_cli_send(&stage, &sink, text, &["--enter=False"]));
}

//! Listing, telling and watching real agents, beside hcom on the same ones.

use std::cell::Cell;

use handover_display_testkit::wait_until;

use crate::crew::{Crew, ENDLESS, MARK};
use crate::measure::alternate;
use crate::runner::Job;
use crate::stage::{built, cli_job, job};
use crate::table::{Table, Target};
use crate::transcripts;

pub(super) const CLAUDE: [&str; 3] = ["claude", "--permission-mode", "default"];
pub(super) const CODEX: [&str; 2] = ["codex", "--no-daemon"];

pub(super) fn agents(table: &mut Table) {
    let crew = Crew::new();
    for words in [&CLAUDE[..], &CLAUDE, &CLAUDE, &CODEX, &CODEX] {
        crew.start_with_hcom(words);
    }
    (0..4000).for_each(|number| transcripts::session(&crew, number, 5));
    nix::unistd::sync();
    let list = |job: Job, idle: &str| {
        let ran = crew.run_job(&job);
        assert_eq!(ran.stdout.lines().filter(|line| line.contains(idle)).count(), 5, "{ran:#?}");
        ran.elapsed
    };
    let [ours, theirs] =
        alternate(201, [&|| list(cli_job(&["agents"]), " idle "), &|| list(job("hcom", &["list"]), "listening")]);
    table.compare(("`agents`, 5 running and 4,000 old sessions", &ours), ("`hcom list`", &theirs), Target::AtMost(2.0));
}

/// The ten are measured before the others start, since all share the machine's process table.
pub(super) fn crowd(table: &mut Table) {
    let crew = Crew::new();
    let [ten, hundred] = [0..10, 10..100].map(|numbers| {
        for number in numbers.clone() {
            crew.start(if number % 2 == 0 { &CLAUDE[..] } else { &CODEX }, "idle");
        }
        let list = || {
            let ran = crew.cli(&["agents"]);
            assert_eq!(ran.stdout.matches(" idle ").count(), numbers.end, "{ran:#?}");
            ran.elapsed
        };
        let [samples] = alternate(101, [&list]);
        samples
    });
    table.compare(("`agents`, 100 running", &hundred), ("10 running", &ten), Target::AtMost(11.0));
}

pub(super) fn tell(table: &mut Table) {
    let crew = Crew::new();
    let (claude, codex) = (crew.start_with_hcom(&CLAUDE), crew.start_with_hcom(&CODEX));
    let served = crew.start(&["codex"], "idle")["name"].as_str().unwrap().to_owned();
    let count = Cell::new(0);
    let sample = |name: &str, words: &[&str]| {
        let mark = format!("{MARK}{}", count.replace(count.get() + 1));
        let ran = crew.run_job(&job(words[0], &[&words[1..], &[&mark]].concat()));
        ran.printing("");
        let time = crew.heard_after(&mark, ran.started);
        crew.cli(&["wait", "--agent", name]).printing("idle");
        wait_until("hcom to see the turn's end", || crew.listening().len() == 2);
        time
    };
    let ours = |name: &str| sample(name, &[&built("handover-display"), "tell", name]);
    let hcoms =
        |(name, its_own): &(String, String)| sample(name, &["hcom", "send", "-b", &format!("@{its_own}"), "--"]);
    // Without the daemon, Codex has no queue before its first prompt.
    hcoms(&codex);
    for (agent, name, peer, rounds, target) in [
        ("Claude Code", &claude.0, &claude, 31, Target::Faster),
        ("Codex with its daemon", &served, &codex, 11, Target::Faster),
        ("Codex without it", &codex.0, &codex, 11, Target::None),
    ] {
        let [ours, theirs] = alternate(rounds, [&|| ours(name), &|| hcoms(peer)]);
        table.compare((&format!("`tell` to {agent}"), &ours), ("`hcom send`", &theirs), target);
    }
}

pub(super) fn watch(table: &mut Table) {
    let crew = Crew::new();
    for number in 0..20 {
        let words = if number % 2 == 0 { &CLAUDE[..] } else { &CODEX };
        match number < 6 {
            true => crew.start(&[words, &[ENDLESS]].concat(), "working"),
            false => crew.start(words, "idle"),
        };
    }
    let script = r#""$0" agents --watch --on-limit codex,claude >/dev/tty & sleep 60
        tmux capture-pane -p -t "$TMUX_PANE"; kill $!; wait $!"#;
    let ran = crew.run_job(&job("sh", &["-c", script, &built("handover-display")]));
    let shown = [" working ", " idle "].map(|state| ran.stdout.matches(state).count());
    assert_eq!((ran.code, shown), (Some(0), [6, 14]), "{ran:#?}");
    let share = 100.0 * ran.processor_time.div_duration_f64(ran.elapsed);
    table.resource("Share of one core, `agents --watch --on-limit` on 20 agents", share, 1.0, "%");
}

//! Listing, telling and watching real agents, beside hcom on the same ones.

use std::cell::Cell;

use handover_display_testkit::wait_until;

use crate::crew::{Crew, ENDLESS, MARK};
use crate::measure::alternate;
use crate::runner::Job;
use crate::stage::{built, cli_job, job};
use crate::table::{Table, Target};
use crate::transcripts;

const CLAUDE: [&str; 3] = ["claude", "--permission-mode", "default"];
const CODEX: [&str; 2] = ["codex", "--no-daemon"];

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

pub(super) fn tell(table: &mut Table) {
    for (agent, words, rounds, target) in
        [("Claude Code", &CLAUDE[..], 21, Target::Faster), ("Codex", &CODEX, 11, Target::None)]
    {
        let (crew, count) = (Crew::new(), Cell::new(0));
        let (name, hcoms_name) = crew.start_with_hcom(words);
        let sample = |send: &dyn Fn(&str) -> Job| {
            let mark = format!("{MARK}{}", count.replace(count.get() + 1));
            let ran = crew.run_job(&send(&mark));
            ran.printing("");
            let time = crew.heard_after(&mark, ran.started);
            crew.cli(&["wait", "--agent", &name]).printing("idle");
            wait_until("hcom to see the turn's end", || crew.listening().contains(&hcoms_name));
            time
        };
        let ours = |mark: &str| cli_job(&["tell", &name, mark]);
        let theirs = |mark: &str| job("hcom", &["send", "-b", &format!("@{hcoms_name}"), "--", mark]);
        let [ours, theirs] = alternate(rounds, [&|| sample(&ours), &|| sample(&theirs)]);
        table.compare((&format!("`tell`, until the model of {agent} has it"), &ours), ("`hcom send`", &theirs), target);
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
    let script = r#""$0" agents --watch >/dev/tty & sleep 60; tmux capture-pane -p -t "$TMUX_PANE"; kill $!; wait $!"#;
    let ran = crew.run_job(&job("sh", &["-c", script, &built("handover-display")]));
    let shown = [" working ", " idle "].map(|state| ran.stdout.matches(state).count());
    assert_eq!((ran.code, shown), (Some(0), [6, 14]), "{ran:#?}");
    let share = 100.0 * ran.processor_time.div_duration_f64(ran.elapsed);
    table.resource("Share of one core, `agents --watch` on 20 agents", share, 1.0, "%");
}

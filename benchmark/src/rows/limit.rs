//! How soon a watcher acts on a real agent's usage limit.

use std::io::{BufRead, BufReader};
use std::process::Stdio;
use std::sync::mpsc::channel;
use std::time::{Duration, SystemTime};

use handover_display_testkit::PATIENCE;
use serde_json::Value;

use super::running::{CLAUDE, CODEX};
use crate::crew::{Crew, MARK, SPENT};
use crate::stage::built;
use crate::table::Table;

const SAMPLES: usize = 5;

/// From the refused request until the watcher prints what it does about that.
pub(super) fn notice(table: &mut Table) {
    let crew = Crew::new();
    let mut command = crew.command(built("handover-display"));
    let mut watcher =
        command.args(["agents", "--watch", "--json", "--on-limit", "wait"]).stdout(Stdio::piped()).spawn().unwrap();
    let (lines, (sender, deeds)) = (BufReader::new(watcher.stdout.take().unwrap()).lines(), channel());
    std::thread::spawn(move || {
        let values = lines.map_while(Result::ok).map(|line| serde_json::from_str::<Value>(&line).unwrap());
        values.filter(|line| line["on_limit"].is_string()).try_for_each(|deed| sender.send((SystemTime::now(), deed)))
    });
    // Only a subscriber has a usage limit.
    let subscriber = [&["-u", "ANTHROPIC_API_KEY", "CLAUDE_CODE_OAUTH_TOKEN=made-up-token"][..], &CLAUDE].concat();
    for (agent, words) in [("Claude Code", &subscriber[..]), ("Codex", &CODEX)] {
        let sample = |number| -> Duration {
            let mark = format!("{MARK}{}-{number}", words.len());
            let limited = crew.start(&[words, &[&format!("{SPENT} {mark}")]].concat(), "limited");
            let (said_at, deed) = deeds.recv_timeout(PATIENCE).unwrap();
            assert_eq!((&deed["session_id"], deed["on_limit"].as_str()), (&limited["session_id"], Some("waiting")));
            let refused_at = SystemTime::UNIX_EPOCH + crew.heard_after(&mark, SystemTime::UNIX_EPOCH);
            said_at.duration_since(refused_at).unwrap()
        };
        let longest = (0..SAMPLES).map(sample).max().unwrap();
        let what = format!("From a usage limit of {agent} until `--on-limit` has acted, longest of {SAMPLES}");
        table.resource(&what, longest.as_secs_f64(), 2.0, " s");
    }
    watcher.kill().and_then(|()| watcher.wait()).unwrap();
}

//! What pruning clears of tabs.

use std::time::{Duration, SystemTime};

use handover_display_core::Sweep;

use super::*;

const DAY: Duration = Duration::from_secs(24 * 3600);

fn prune(world: &World, dry_run: bool) -> Sweep {
    let mut sweep = Sweep::new(DAY, dry_run);
    block_on(registry().prune_tabs(&context(world), &mut sweep)).unwrap();
    sweep.removed.sort();
    sweep
}

#[test]
fn only_what_has_ended_is_cleared_and_a_finished_tab_only_when_it_ended_long_ago() {
    let Some(world) = with_tmux() else { return };
    let (mut programs, mut cleared, mut kept) = (Vec::new(), Vec::new(), Vec::new());
    for (name, is_cleared) in [
        ("exited-old", true),
        ("exited", false),
        ("old", false),
        ("gone", true),
        ("gone-stubborn-old", false),
        ("damaged-exited", true),
        ("damaged", false),
        ("handover:exited-old", false),
        ("handover:gone", false),
        ("handover:gone-old", true),
    ] {
        let program = sleeper(&world, name, if name.contains("stubborn") { "trap '' HUP" } else { "" });
        let folder = folder(&world, name);
        if name.contains("exited") {
            program.signal(Signal::SIGTERM);
            wait_until("its status", || world.read(folder.join("progress")).contains("exited"));
        }
        if name.contains("gone") {
            world.tmux(&["kill-pane", "-t", world.panes().last().unwrap()]);
            wait_until("it to end", || name.contains("stubborn") || !program.runs());
        }
        if name.contains("damaged") {
            world.write(folder.join("tab.json"), "");
        }
        if name.contains("old") {
            let progress = std::fs::File::options().append(true).open(folder.join("progress")).unwrap();
            progress.set_modified(SystemTime::now() - 2 * DAY).unwrap();
        }
        if is_cleared { &mut cleared } else { &mut kept }.push(folder);
        programs.push(program);
    }
    cleared.push(world.write(format!("{TABS}/debris/launch.sh"), "").parent().unwrap().to_owned());
    cleared.sort();

    let panes = world.panes().len();
    assert_eq!(prune(&world, true).removed, cleared);
    assert!(cleared.iter().all(|folder| folder.exists()) && world.panes().len() == panes);
    let sweep = prune(&world, false);
    assert_eq!((&sweep.removed, sweep.kept.len(), world.panes().len()), (&cleared, 2, panes - 1));
    assert!(!cleared.iter().any(|folder| folder.exists()) && kept.iter().all(|folder| folder.exists()));
    assert_eq!(programs.iter().filter(|program| program.runs()).count(), 3);
}

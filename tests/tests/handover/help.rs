//! What a newcomer reads first.

use handover_display_tests::wait_for_screen;

use super::*;

#[test]
fn the_help_leads_with_what_a_person_needs_and_ends_with_what_hooks_run() {
    let world = world!();
    let verbs = world.verbs();
    assert_eq!(verbs[..6], ["start", "review", "agents", "tell", "status", "doctor"]);
    assert_eq!(verbs[verbs.len() - 2..], ["hook", "statusline"]);
    assert_eq!(world.cli(&["help"]).ok().stdout, world.cli(&["--help", "start"]).ok().stdout);

    let help = world.cli(&["start", "--help"]).ok().stdout;
    let places = ["The work:\n      --task", "Who takes over:\n      --target", "Options:\n      --json", "Examples:"];
    assert!(places.map(|text| help.find(text).unwrap_or_else(|| panic!("{text} in {help}"))).is_sorted(), "{help}");
    for words in [&["help", "start"][..], &["--json", "start", "--task", "review", "-h"]] {
        assert_eq!(world.cli(words).ok().stdout, help);
    }
}

#[test]
fn every_visible_verb_is_in_exactly_one_group() {
    let world = world!();
    // The reference is made from the definitions, and knows no groups.
    let reference = world.cli(&["completions", "markdown"]).ok().stdout;
    let mut visible: Vec<_> = reference.lines().filter_map(|line| line.strip_prefix("### ")).collect();
    let mut grouped = world.verbs();
    visible.sort_unstable();
    grouped.sort_unstable();
    assert_eq!(grouped, visible, "the groups are in crates/cli/src/verbs/help/groups.rs");
}

#[test]
fn a_verb_with_many_flags_has_each_in_a_group() {
    const FEW: usize = 10;
    let world = world!();
    for verb in world.verbs() {
        let help = world.cli(&[&verb, "-h"]).ok().stdout;
        let (grouped, rest) = help.split_once("\nOptions:\n").unwrap();
        let flags =
            |text: &str| text.lines().filter(|it| it.starts_with("      --") && !it.contains("--json ")).count();
        assert!(flags(rest) <= if flags(grouped) == 0 { FEW } else { 0 }, "{verb} needs groups in groups.rs:\n{help}");
    }
}

#[test]
fn a_mistake_gets_the_likeliest_verb_or_an_example() {
    let world = world!();
    assert_has(&world.cli(&["strat"]).exits(2).stderr, "exist: 'start', ");
    assert_has(&world.cli(&["start", "Fix it"]).exits(2).stderr, "\n  handover-display start --target codex --task");
    assert_has(&world.cli(&["abort"]).exits(2).stderr, "\n  handover-display abort last\n");
    assert!(!world.cli(&["--json", "abort"]).exits(2).error().to_string().contains("Example"));
}

#[test]
fn a_terminal_of_80_columns_breaks_no_line_and_shows_the_first_steps_on_one_screen() {
    let Some(_) = system_tool("tmux") else { return };
    let world = world!();
    let shown = |words: &str| {
        let line = format!("handover-display {words}; echo \"ended with $?\"; cat");
        let pane = world.tmux(&["new-session", "-dP", "-x", "80", "-y", "24", &line]);
        let joined = || world.tmux(&["capture-pane", "-pJ", "-S", "-", "-t", &pane]);
        wait_for_screen("its end", joined, |screen| screen.contains("ended with"));
        let screen = joined();
        let before_examples = screen.split("\nExample").next().unwrap();
        assert!(before_examples.lines().all(|line| line.trim_end().chars().count() <= 80), "{screen}");
        screen.trim_end().to_owned()
    };
    let alone = shown("");
    assert!(alone.lines().count() <= 24 && alone.contains("\n  review") && alone.ends_with("with 2"), "{alone}");
    assert!(shown("--help").ends_with("with 0") && shown("start --help").ends_with("with 0"));
}

//! The verbs and flags that the help has promised.

use handover_display_tests::world;

use super::*;

/// The lines of the help under `heading`.
fn section<'a>(help: &'a str, heading: &'a str) -> impl Iterator<Item = &'a str> {
    help.lines()
        .skip_while(move |line| *line != heading)
        .skip(1)
        .take_while(|line| line.is_empty() || line.starts_with(' '))
}

#[test]
fn the_released_verbs_flags_and_defaults_are_all_still_there() {
    let (world, mut lines) = (world!(), BTreeSet::new());
    let help = world.cli(&["-h"]).ok().stdout;
    lines.extend(
        section(&help, "Exit codes:").filter(|line| !line.is_empty()).map(|line| format!("exit {}", line.trim())),
    );
    for verb in
        section(&help, "Commands:").filter_map(|line| line.split_whitespace().next()).filter(|verb| *verb != "help")
    {
        let help = world.cli(&[verb, "-h"]).ok().stdout;
        // The usage line holds what is required, so a newly required flag shows as a change.
        lines.extend(
            help.lines().filter_map(|line| {
                Some(format!("{verb}: {}", line.strip_prefix("Usage: ")?.replace(" [OPTIONS]", "")))
            }),
        );
        for line in help.lines().map(str::trim).filter(|line| line.starts_with("--") && line.contains("  ")) {
            let flag = line.split("  ").next().unwrap();
            lines.insert(format!("{verb} {flag}"));
            lines.extend(
                line.split_once("[default: ")
                    .map(|(_, rest)| format!("{verb} {flag} defaults to {}", rest.split(']').next().unwrap())),
            );
        }
    }
    assert_promises_kept("command-line.txt", &lines);
}

//! The verbs, flags, defaults and exit codes that the help has promised. Its words may change.

use handover_display_tests::world;

use super::*;

/// The first word of each line of the help under `heading`.
fn listed<'a>(help: &'a str, heading: &'a str) -> impl Iterator<Item = &'a str> {
    let lines = help.lines().skip_while(move |line| *line != heading).skip(1);
    lines.map_while(|line| line.split_whitespace().next())
}

#[test]
fn the_released_verbs_flags_and_defaults_are_all_still_there() {
    let (world, mut lines) = (world!(), BTreeSet::new());
    let help = world.cli(&["-h"]).ok().stdout;
    lines.extend(listed(&help, "Exit codes:").map(|code| format!("exit {code}")));
    for verb in &world.verbs() {
        lines.insert(verb.to_owned());
        let help = world.cli(&[verb, "-h"]).ok().stdout;
        for line in help.lines().map(str::trim).filter(|line| line.starts_with("--") && line.contains("  ")) {
            let usage = line.split("  ").next().unwrap();
            let flag = usage.split(' ').next().unwrap();
            lines.insert(format!("{verb} {flag}{}", if usage == flag { "" } else { " VALUE" }));
            // A default of several words is a description.
            let default = line.split("[default: ").nth(1).and_then(|rest| rest.split(']').next());
            let default = default.filter(|value| !value.contains(' '));
            lines.extend(default.map(|value| format!("{verb} {flag} defaults to {value}")));
        }
    }
    assert_promises_kept("command-line.txt", &lines);
}

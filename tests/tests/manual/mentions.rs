//! What the text names between backticks exists, and the settings that it shows are accepted.

use std::collections::BTreeMap;

use handover_display_tests::{repository, world};

use crate::pages::{self, Page};

fn flags_in(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_alphanumeric() && c != '-').filter(|word| word.len() > 2 && word.starts_with("--"))
}

#[test]
fn a_verb_has_each_flag_that_it_is_named_with() {
    let world = world!();
    let with_help = |verb: String| (verb.clone(), world.cli(&[&verb, "--help"]).ok().stdout);
    let helps: BTreeMap<_, _> = world.verbs().into_iter().map(with_help).collect();
    let (mut count, mut unknown) = (0, Vec::new());
    for page in pages::all() {
        for span in &page.spans {
            let words = span.trim_start_matches('!').trim_start_matches("handover-display ");
            // What follows `--` belongs to another program. So does `open -n`, as our verbs have no short flags.
            let words = words.split(" -- ").next().unwrap().split(" -n ").next().unwrap();
            let Some(help) = helps.get(words.split(' ').next().unwrap()) else { continue };
            for flag in flags_in(words) {
                count += 1;
                if !flags_in(help).any(|known| known == flag) {
                    unknown.push(format!("{}: {flag} in `{span}`", page.name));
                }
            }
        }
    }
    assert_eq!(unknown, [""; 0]);
    assert!(count > 50, "only {count} flags were found");
}

#[test]
fn each_path_in_this_repository_exists() {
    let tops = ["adapters/", "contracts/", "crates/", "docs/", "examples/", "fixtures/", "scripts/", "tests/"];
    let mut missing = Vec::new();
    for page in pages::all() {
        let paths = page.spans.iter().filter_map(|span| span.split(' ').next());
        let paths = paths.filter(|path| tops.iter().any(|top| path.starts_with(top)) && !path.contains(['*', '<']));
        let gone = paths.filter(|path| !repository().join(path).exists());
        missing.extend(gone.map(|path| format!("{}: {path}", page.name)));
    }
    assert_eq!(missing, [""; 0]);
}

#[test]
fn the_examples_of_a_config_are_accepted() {
    for (name, target) in [("docs/config.md", "my-agent"), ("docs/hosts/terminal.md", "demo")] {
        let (world, page) = (world!(), Page::read(&repository().join(name)));
        let (_, config) = page.blocks.iter().find(|(language, _)| language == "toml").unwrap();
        world.write("home/.config/handover-display/config.toml", config);
        world.cli(&["init", "--task", "Fix the importer", "--target", target]).ok();
    }
}

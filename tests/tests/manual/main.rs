//! The manual against the product: its commands and links, help, completions, the man page and the command reference.

#![allow(clippy::unwrap_used, clippy::panic)]

mod completions;
mod examples;
mod links;
mod mentions;
mod not_run;
mod pages;
mod stage;

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use handover_display_tests::{Ran, repository, system_tool, world};

const MARKER: &str = "<!-- The rest is generated. -->\n";
const REGENERATE: &str = "UPDATE_DOCS=1 cargo test -p handover-display-tests --test manual";

fn page() -> String {
    fs::read_to_string(repository().join("docs/commands.md")).unwrap()
}

#[test]
fn every_verb_has_an_example_that_uses_it() {
    let world = world!();
    let has_example = |verb: &String| {
        let help = world.cli(&[verb, "--help"]).ok().stdout;
        let examples = help.split_once("\nExample").unwrap_or_default().1;
        let words: Vec<_> = examples.split([' ', '\n', '(', ')', '"', '\'']).collect();
        words.windows(2).any(|pair| pair == ["handover-display", verb])
    };
    assert_eq!(world.verbs().iter().filter(|verb| !has_example(verb)).collect::<Vec<_>>(), [""; 0]);
}

/// One verb's section of `completions markdown`, as a row with its summary and the names of its flags.
fn row_of(section: &str) -> String {
    let mut paragraphs = section.split("\n\n");
    let (verb, summary) = (paragraphs.next().unwrap(), paragraphs.next().unwrap());
    let flags = section.lines().filter_map(|line| line.strip_prefix("| `--")?.split([' ', '`']).next());
    format!("| `{verb}` | {summary} | {} |\n", flags.map(|flag| format!("`--{flag}`")).collect::<Vec<_>>().join(" "))
}

#[test]
fn the_reference_is_current() {
    let page = page();
    let whole = world!().cli(&["completions", "markdown"]).ok().stdout;
    let rows: String = whole.split("### ").skip(1).map(row_of).collect();
    let generated = format!("| Verb | Does | Flags |\n|---|---|---|\n{rows}");
    let current = format!("{}{MARKER}\n{generated}", page.split_once(MARKER).unwrap().0);
    if std::env::var_os("UPDATE_DOCS").is_some() {
        let draft = repository().join("docs/.commands.md.new");
        fs::write(&draft, &current).unwrap();
        fs::rename(draft, repository().join("docs/commands.md")).unwrap();
    } else {
        assert!(page == current, "docs/commands.md is stale; run: {REGENERATE}");
    }
    assert!(page.contains(REGENERATE));
}

#[test]
fn the_reference_names_every_variable_in_the_code() {
    fn collect(path: &Path, names: &mut BTreeSet<String>) {
        for entry in fs::read_dir(path).into_iter().flatten() {
            collect(&entry.unwrap().path(), names);
        }
        let code = fs::read_to_string(path).unwrap_or_default();
        let literals = code.split("#[cfg(test)]").next().unwrap().split('"');
        let is_name =
            |text: &&str| text.starts_with("HANDOVER_") && text.chars().all(|c| c.is_ascii_uppercase() || c == '_');
        names.extend(literals.filter(is_name).map(str::to_owned));
    }
    let mut names = BTreeSet::new();
    for package in ["crates", "adapters"].iter().flat_map(|group| fs::read_dir(repository().join(group)).unwrap()) {
        collect(&package.unwrap().path().join("src"), &mut names);
    }
    assert!(names.contains("HANDOVER_BACKEND"));
    // What ends so is the start of many names, and the launch script's own variables share one entry.
    names.retain(|name| !name.ends_with('_') && !name.starts_with("HANDOVER_DISPLAY_LAUNCH_"));
    let page = page();
    assert_eq!(names.iter().filter(|name| !page.contains(&format!("`{name}`"))).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn a_real_reader_shows_every_verb_and_flag_of_the_man_page() {
    let Some(mandoc) = system_tool("mandoc") else { return };
    let world = world!();
    let file = world.write("handover-display.1", world.cli(&["completions", "man"]).ok().stdout);
    let read = |flags: &[&str]| Ran::from(world.command(&mandoc).args(flags).arg(&file).output().unwrap()).ok();
    read(&["-Tlint", "-Werror"]);
    // Bold and underlined letters are struck over.
    let text = read(&["-Tutf8"]).stdout.chars().fold(String::new(), |mut text, c| {
        if c == '\u{8}' {
            text.pop();
        } else {
            text.push(c);
        }
        text
    });
    assert!(text.contains("Exit codes:") && text.contains("保存") && !text.contains("demo-receiver"), "{text}");
    for verb in world.verbs() {
        let section = text.split_once(&format!("\n   {verb}\n")).unwrap_or_else(|| panic!("{verb} in {text}")).1;
        let section = section.split_once("Example").unwrap().0;
        let help = world.cli(&[&verb, "-h"]).ok().stdout;
        let flags = help.lines().filter_map(|line| line.strip_prefix("      --")?.split(' ').next());
        for flag in flags.filter(|flag| *flag != "json") {
            assert!(section.contains(&format!("--{flag}")), "--{flag} in {section}");
        }
    }
}

//! The manual's commands run as they are written, with scripted receivers in place of agents.

use handover_display_tests::{system_tool, world};

use super::*;

/// These need a host or an agent that other tests provide. They are run there with the same words.
const RUN_ELSEWHERE: [&str; 3] = ["--backend cmux", "--backend purplemux", "--backend screen"];

fn pages() -> Vec<PathBuf> {
    let pages = files_under(&repository().join("docs"))
        .into_iter()
        .filter(|path| path.extension().is_some_and(|end| end == "md"));
    pages.chain([repository().join("README.md")]).collect()
}

fn commands_in(page: &str) -> Vec<String> {
    let blocks = page.split("```sh\n").skip(1).filter_map(|rest| rest.split("```").next());
    let lines = blocks.flat_map(|block| block.replace("\\\n", "").lines().map(str::to_owned).collect::<Vec<_>>());
    let lines = lines.map(|line| line.replace("cargo run --release --", "handover-display"));
    lines
        .filter(|line| {
            ["handover-display ", "mkdir "].iter().any(|start| line.starts_with(start))
                && !RUN_ELSEWHERE.iter().any(|flag| line.contains(flag))
        })
        .collect()
}

#[test]
fn every_command_in_the_manual_works() {
    let Some(_) = system_tool("tmux") else { return };
    let mut count = 0;
    for page in pages() {
        let commands = commands_in(&std::fs::read_to_string(&page).unwrap());
        if commands.is_empty() {
            continue;
        }
        let mut world = world!();
        world.init_repository();
        world.write("project/import.rs", "A change to review");
        let demo = r#"exec handover-display demo-receiver -- "$prompt""#;
        ["claude", "codex", "omx"].iter().for_each(|agent| world.receiver(agent, demo));
        world.tmux(&["new-session", "-d", "-s", "handover", "cat"]);
        handover_display_tests::recorded_session(&world);
        world.cli(&["note", "save", "--task", "Fix", "--remaining", "Test"]).ok();
        // Its name is not `demo`, which then means one that the page has started, if there is one.
        world.cli(&["init", "--task", "Fix", "--target", "first=demo", "--run-id", "run"]).ok();
        world.cli(&["launch", "--run-dir", ".omx/artifacts/run"]).ok();
        let sent = world.cli(&["ledger", "send", "--json", "--to", "codex", "Look"]).ok().json();
        for command in commands {
            let line =
                command.replace("/RUN", "/run").replace("ho-3f9a1c0d22b7e4", sent["handoff_id"].as_str().unwrap());
            let expected = match () {
                // Run from outside any tab, so there is no source to close.
                () if line.contains("--close-current") => 3,
                // The demo asks for changes once.
                () if line.starts_with("handover-display review") => 6,
                () => 0,
            };
            let ran = world.example(&line);
            assert_eq!(ran.code, expected, "{}: {line}\n{ran:#?}", page.display());
            count += 1;
        }
    }
    assert!(count > 25, "only {count} commands were found");
}

#[test]
fn every_link_in_the_manual_leads_to_a_file_and_a_heading() {
    let mut broken = Vec::new();
    for page in pages() {
        let text = std::fs::read_to_string(&page).unwrap();
        for link in
            text.split("](").skip(1).filter_map(|rest| rest.split(')').next()).filter(|link| !link.contains("://"))
        {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.parent().unwrap().join(file) };
            let slug = |line: &str| {
                line.trim_start_matches(['#', ' '])
                    .to_lowercase()
                    .replace(' ', "-")
                    .replace(|c: char| !c.is_alphanumeric() && c != '-', "")
            };
            let has_heading = || {
                std::fs::read_to_string(&target)
                    .unwrap()
                    .lines()
                    .any(|line| line.starts_with('#') && slug(line) == anchor)
            };
            if !target.exists() || !(anchor.is_empty() || has_heading()) {
                broken.push(format!("{}: {link}", page.display()));
            }
        }
    }
    assert_eq!(broken, [""; 0]);
}

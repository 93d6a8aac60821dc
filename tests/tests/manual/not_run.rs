//! The commands of the manual that this suite does not run, why not, and what it checks of them instead.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use handover_display_tests::{repository, world};

type Checked = Result<(), String>;

/// Lines that need a host, an agent or a release build, by how they start. Each has the file that does the same, and
/// the words by which it does.
const RUN_ELSEWHERE: &[(&str, &str, &str)] = &[
    ("uvx ", "packaging/check/test_runners.py", r#"documented("uvx ")"#),
    ("npx ", "packaging/check/test_runners.py", r#"documented("npx ")"#),
    ("uv tool install ", "packaging/check/test_runners.py", r#"documented("uv tool"#),
    ("npm install ", "packaging/check/test_runners.py", r#"documented("npm install"#),
    ("claude plugin ", "tests/tests/sessions/marketplace.rs", r#""claude", "plugin", "install""#),
    ("codex plugin ", "tests/tests/sessions/marketplace.rs", r#""codex", "plugin", "add""#),
    ("cargo install ", "scripts/checks/23-packages", "cargo install --locked"),
    ("cargo run -- ", "examples/kitty-backend/tests/kitty/main.rs", "detect --json"),
    ("kitty ", "examples/kitty-backend/tests/kitty/rig.rs", "allow_remote_control"),
    ("pipx install cmux==0.13.4", "scripts/tools/20-cmux-tui.sh", "cmux==0.13.4"),
    ("cmux", "tests/tests/cmux_tui/handover.rs", "CmuxTui::start"),
    ("handover-display check --backend cmux", "tests/tests/cmux/handover.rs", "check --backend cmux"),
    ("handover-display check --backend screen", "tests/tests/plugin/main.rs", r#""check", "--backend", "screen""#),
    ("man ", "tests/tests/manual/main.rs", "mandoc"),
];

/// `None` for a line that is to be run.
pub(crate) fn check(line: &str) -> Option<Checked> {
    let words: Vec<_> = line.split_whitespace().skip_while(|word| word.contains('=')).collect();
    match words.as_slice() {
        // These two would run the tests from inside a test, or take many minutes.
        ["cargo", "test", arguments @ ..] => Some(names_real_tests(arguments)),
        [script, arguments @ ..] if script.starts_with("scripts/") => Some(is_a_script_with(script, arguments)),
        // It names a program that no registry has.
        ["export", setting] if setting.starts_with("HANDOVER_TEST_PURPLEMUX=") => {
            Some(holds("tests/support/purplemux-rig/src/lib.rs", "HANDOVER_TEST_PURPLEMUX"))
        }
        _ => {
            let (_, file, words) = RUN_ELSEWHERE.iter().find(|(start, ..)| line.starts_with(start))?;
            Some(holds(file, words).and_then(|()| parses(line)))
        }
    }
}

fn require(is_so: bool, otherwise: impl Into<String>) -> Checked {
    if is_so { Ok(()) } else { Err(otherwise.into()) }
}

fn holds(file: &str, words: &str) -> Checked {
    let text = fs::read_to_string(repository().join(file)).unwrap_or_default();
    require(text.contains(words), format!("{file} no longer has {words:?}"))
}

/// The shell accepts the line. So does the command, which reads the words before a `--help` and then does nothing.
fn parses(line: &str) -> Checked {
    let world = world!();
    let ran = match line.strip_prefix("handover-display ").or(line.strip_prefix("cargo run -- ")) {
        Some(words) => world.sh(&format!("handover-display {} --help", words.split(" -- ").next().unwrap())),
        None => world.command("/bin/sh").args(["-n", "-c", line]).output().unwrap().into(),
    };
    require(ran.code == 0, ran.stderr)
}

fn is_a_script_with(script: &str, arguments: &[&str]) -> Checked {
    let mode = fs::metadata(repository().join(script)).map(|file| file.permissions().mode()).unwrap_or_default();
    require(mode & 0o100 != 0, "there is no such script")?;
    arguments.iter().filter(|word| word.starts_with("--")).try_for_each(|flag| holds(script, flag))
}

/// The package, the suite and the module that `cargo test` is given all exist.
fn names_real_tests(arguments: &[&str]) -> Checked {
    let after = |flag: &str| arguments.iter().position(|word| *word == flag).map(|at| &arguments[at + 1..]);
    let Some([package, ..]) = after("-p") else { return require(arguments == ["--workspace"], "name a package") };
    let folder = folder_of(package).ok_or("there is no such package")?;
    let Some([suite, rest @ ..]) = after("--test") else { return Ok(()) };
    let mut path = folder.join("tests").join(suite);
    path.extend(rest.first().filter(|word| !word.starts_with('-')).into_iter().flat_map(|filter| filter.split("::")));
    require(path.is_dir() || path.with_extension("rs").is_file(), format!("there is no {}", path.display()))
}

fn folder_of(package: &str) -> Option<PathBuf> {
    let members =
        ["", "adapters", "crates"].into_iter().flat_map(|group| fs::read_dir(repository().join(group)).unwrap());
    let is_it = |manifest: String| manifest.contains(&format!("[package]\nname = \"{package}\"\n"));
    members
        .map(|entry| entry.unwrap().path())
        .find(|folder| fs::read_to_string(folder.join("Cargo.toml")).is_ok_and(is_it))
}

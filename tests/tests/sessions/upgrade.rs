//! The path by which the program is named, when a package manager moves it.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::symlink;
use std::path::PathBuf;
use std::process::Stdio;

use handover_display_testkit::Sandbox;
use serde_json::{Value, json};

use crate::{helper, json_of, snapshot};

/// Puts a copy of the program in `folder`, and points the link on `PATH` at it.
pub(crate) fn pour(sandbox: &Sandbox, folder: &str) -> PathBuf {
    let (copy, link) = (sandbox.write(format!("{folder}/note"), "").with_file_name("handover-display"), link(sandbox));
    sandbox.run("cp", [helper(), copy.clone()]);
    let _ = std::fs::remove_file(&link);
    symlink(&copy, link).unwrap();
    copy
}

fn link(sandbox: &Sandbox) -> PathBuf {
    sandbox.path("bin/handover-display")
}

#[test]
fn settings_and_prompts_name_the_link_however_the_program_was_started() {
    let sandbox = Sandbox::new();
    let copy = pour(&sandbox, "Cellar/1.0");
    let by_name = sandbox.script("by-name", "exec handover-display \"$@\"");
    let by_dots = sandbox.script("by-dots", "exec ../bin/handover-display \"$@\"");
    for program in [link(&sandbox), copy, by_name, by_dots] {
        let said = sandbox.run(&program, ["install", "claude", "--hooks", "--mcp"]);
        assert!(!said.contains("temporary folder"), "{said}");
        let named = format!("\"{} hook", link(&sandbox).display());
        assert!(sandbox.read("home/.claude/settings.json").contains(&named), "{program:?}");
        sandbox.run(&program, ["init", "--target", "claude", "--task", "x", "--run-id", "a", "--force"]);
        let written = format!("{:?}", [snapshot(&sandbox, "home"), snapshot(&sandbox, "project")]);
        assert!(!written.contains("Cellar") && written.contains(&format!("{} ready", link(&sandbox).display())));
        sandbox.run(&program, ["uninstall"]);
    }
}

#[test]
fn another_program_of_the_same_name_on_the_path_is_not_named() {
    let sandbox = Sandbox::new();
    sandbox.script("handover-display", "exit 1");
    json_of(&sandbox, &["install", "claude", "--hooks"]);
    assert!(sandbox.read("home/.claude/settings.json").contains(&format!("\"{} hook", helper().display())));
}

#[test]
fn a_server_that_runs_through_an_upgrade_still_names_the_link() {
    let sandbox = Sandbox::new();
    let old = pour(&sandbox, "Cellar/1.0");
    let mut server = sandbox.command(&old).arg("mcp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut input, mut output) = (server.stdin.take().unwrap(), BufReader::new(server.stdout.take().unwrap()).lines());
    let mut ask = |method: &str, params: Value| {
        writeln!(input, "{}", json!({"jsonrpc": "2.0", "id": method, "method": method, "params": params})).unwrap();
        output.next().unwrap().unwrap()
    };
    let client = json!({"name": "test", "version": "1"});
    ask("initialize", json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}));
    pour(&sandbox, "Cellar/2.0");
    std::fs::remove_file(old).unwrap();
    let arguments = json!({"task": "x", "targets": ["demo"], "backend": "artifact"});
    let reply = ask("tools/call", json!({"name": "start_handover", "arguments": arguments}));
    drop(input);
    server.wait().unwrap();
    let written = format!("{:?}", snapshot(&sandbox, "project"));
    assert!(!written.contains("Cellar") && written.contains(&format!("{} ready", link(&sandbox).display())), "{reply}");
}

#[test]
fn a_second_install_renews_all_that_the_first_added_and_adds_nothing_unasked() {
    for agent in ["claude", "codex", "opencode"] {
        let sandbox = Sandbox::new();
        sandbox.run(pour(&sandbox, "old"), ["install", agent, "--hooks", "--mcp"]);
        let mentions = |program: PathBuf| {
            let files =
                snapshot(&sandbox, "home").into_iter().filter(|(path, _)| !path.ends_with("handover-display.json"));
            files.map(|(_, text)| text.matches(program.to_str().unwrap()).count()).sum::<usize>()
        };
        let count = mentions(link(&sandbox));
        json_of(&sandbox, &["install", agent]);
        assert_eq!((mentions(link(&sandbox)), mentions(helper())), (0, count), "{agent}");
    }
    let sandbox = Sandbox::new();
    json_of(&sandbox, &["install", "claude", "--hooks", "--mcp"]);
    sandbox.write("home/.claude/settings.json", "{}");
    sandbox.write("home/.claude.json", "{}");
    assert_eq!(json_of(&sandbox, &["install", "claude"])["changes"], json!([]));
}

#[test]
fn codexs_server_gains_new_variables_and_not_those_that_the_user_took_out() {
    let sandbox = Sandbox::new();
    json_of(&sandbox, &["install", "codex", "--mcp"]);
    let (config, record) = ("home/.codex/config.toml", "home/.codex/handover-display.json");
    sandbox.write(config, sandbox.read(config).replace("\"TMUX_PANE\", ", "").replace("\"PMUX_TOKEN\", ", ""));
    sandbox.write(record, sandbox.read(record).replace("\"TMUX_PANE\",", ""));
    json_of(&sandbox, &["install", "codex"]);
    assert!(sandbox.read(config).contains("\"TMUX_PANE\"") && !sandbox.read(config).contains("PMUX_TOKEN"));
}

#[test]
fn a_link_in_a_temporary_folder_is_named_only_if_the_file_will_not_last_either() {
    let mut sandbox = Sandbox::new();
    let copy = pour(&sandbox, "Cellar/1.0");
    for (temporary, named) in [("bin", copy), ("", link(&sandbox))] {
        sandbox.set("TMPDIR", sandbox.path(temporary));
        sandbox.run(link(&sandbox), ["init", "--target", "claude", "--task", "x", "--run-id", "a", "--force"]);
        let prompt = sandbox.read("project/.omx/artifacts/a/target-prompts/claude.txt");
        assert!(prompt.contains(&format!("{} ready", named.display())), "{prompt}");
    }
}

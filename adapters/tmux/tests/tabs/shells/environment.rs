//! A program that inherits its caller's variables.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;

use super::*;

const AWKWARD_VALUES: [(&str, &[u8]); 6] = [
    ("LINES_OF_TEXT", b"one\n'two' \\ $HOME `id`\n\n"),
    ("NOT_UTF8", b"a\xff\xc3\n\x81z\xe2"),
    ("EMPTY", b""),
    ("PYTHONPATH", b":/a b::/c:"),
    ("AWS_PROFILE", b"sandbox"),
    ("TOKEN", b"hunter2"),
];

/// A caller, a host and start-up files that all disagree.
fn disagreeing(shell: &Shell) -> (Context, TabSpec) {
    for (name, value) in [("AWS_PROFILE", "production"), ("HOSTS_KEY", "k"), ("HELD_BACK", "host")] {
        shell.sandbox.tmux(&["set-environment", "-g", name, value]);
    }
    let overrides = AWKWARD_VALUES.map(|(name, _)| format!("export {name}=rc")).join("\n");
    shell.start_up_files(
        "export EARLY=$AWS_PROFILE PATH=/usr/bin:/bin",
        &format!("{overrides}\nexport ADDED=rc FOR_RC=rc SET=rc REMOVED=rc"),
    );
    let mut context = context(&shell.sandbox).with_var("SET", "caller").with_var("REMOVED", "caller");
    for (name, value) in AWKWARD_VALUES {
        context = context.with_var(name, OsString::from_vec(value.to_vec()));
    }
    for name in ["HELD_BACK", "FOR_RC", "STY", "KITTY_PID", "TERM", "my.name", "status", "version", "UID", "OPTIND"] {
        context = context.with_var(name, if name == "OPTIND" { "1" } else { "77" });
    }
    shell.sandbox.link("agent", system_tool("env").unwrap());
    let spec = TabSpec::shell_line("agent -0 >seen", [""; 0]).inherit_env(["HELD_BACK", "FOR_RC"]);
    (context, spec.env("SET", "spec").env_remove("REMOVED"))
}

fn seen(shell: &Shell) -> BTreeMap<String, Vec<u8>> {
    let all = std::fs::read(shell.sandbox.path("project/seen")).unwrap();
    let split = |entry: &[u8]| {
        let (name, value) = entry.split_at(entry.iter().position(|byte| *byte == b'=')?);
        Some((String::from_utf8_lossy(name).into_owned(), value[1..].to_vec()))
    };
    all.split(|byte| *byte == 0).filter_map(split).collect()
}

fn assert_callers_win(shell: &Shell, through_shell: bool) {
    let seen = seen(shell);
    let text = |name: &str| seen.get(name).map(|value| String::from_utf8_lossy(value).into_owned());
    for (name, value) in AWKWARD_VALUES {
        assert_eq!(seen.get(name).map(Vec::as_slice), Some(value), "{name}");
    }
    assert_eq!(["HOSTS_KEY", "REMOVED"].map(text), [None, None]);
    assert_eq!(text("SET").unwrap(), "spec");
    let from_files = ["sandbox", "rc", "rc"].map(|value| through_shell.then(|| value.to_owned()));
    assert_eq!(["EARLY", "ADDED", "FOR_RC"].map(text), from_files);
    assert!(text("PATH").unwrap().contains(shell.sandbox.path("bin").to_str().unwrap()));
    let ours: Vec<_> = seen.keys().filter(|name| name.starts_with("_hd") || name.starts_with("HANDOVER_")).collect();
    assert!(ours.is_empty(), "{ours:?}");
}

async fn the_callers_variables_replace_the_hosts_and_outlast_start_up_files(shell: Shell) {
    let (context, spec) = disagreeing(&shell);
    for through_shell in [true, false] {
        let tab = host_in(&context).await.open(spec.clone().through_shell(through_shell)).await.unwrap();
        assert_eq!(tab.wait(PATIENCE).await.unwrap(), Health::Exited { code: Some(0) });
        assert_callers_win(&shell, through_shell);
        let seen = seen(&shell);
        assert_eq!(seen["HELD_BACK"], b"host");
        assert_eq!(seen["TMUX_PANE"], tab.surface().id().as_bytes());
        assert!(seen["TERM"] != b"77" && !seen.contains_key("STY") && !seen.contains_key("KITTY_PID"));
        assert_eq!(tab.last_screen().await.trim(), "[exited with status 0] Ctrl-D closes this tab");
    }
}

async fn a_local_command_follows_the_same_rules_and_keeps_its_terminal(shell: Shell) {
    let (context, spec) = disagreeing(&shell);
    let command = spec.through_shell(true).into_local_command(&context).unwrap();
    // In a session of its own, so that an interactive shell cannot reach the terminal of whoever runs the tests.
    let Some(perl) = system_tool("perl") else { return };
    let mut detached = std::process::Command::new(perl);
    detached.args(["-MPOSIX", "-e", "setsid; exec @ARGV"]).arg(command.get_program()).args(command.get_args());
    detached.env_clear().envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))));
    let output = detached.current_dir(shell.sandbox.project()).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    assert_callers_win(&shell, true);
    assert_eq!(seen(&shell)["STY"], b"77");
    assert_eq!(seen(&shell).get("HELD_BACK"), None, "no host is there to supply it");
}

async fn large_values_do_not_count_and_stay_off_the_disk_and_out_of_arguments(shell: Shell) {
    let secret = format!("secret-{}", handover_display_core::random_token().unwrap());
    let large = secret.clone() + &"x".repeat(70_000);
    let context = context(&shell.sandbox).with_var("ONE", &large).with_var("TWO", &large);
    let spec = TabSpec::command(["sh", "-c", "echo lengths ${#ONE} ${#TWO} ${#0}; exec cat", &"y".repeat(100_000)]);
    let tab =
        host_in(&context).await.open(spec.inherit_env([""; 0]).through_shell(true).timeout(PATIENCE)).await.unwrap();
    shows(&tab, &format!("lengths {0} {0} 100000", large.len())).await;
    assert!(!shell.sandbox.run("ps", ["-A", "-ww", "-o", "args="]).contains(&secret));
    let mut search = shell.sandbox.command("grep");
    assert_eq!(
        search.args(["-r", "-D", "skip", &secret]).arg(shell.sandbox.path("home")).status().unwrap().code(),
        Some(1)
    );
}

#[tokio::test]
async fn zsh_reads_the_callers_zdotdir_and_not_that_of_the_old_hosts_integration() {
    let Some(shell) = Shell::new("zsh") else { return };
    shell.sandbox.write("own/.zshrc", "alias agent='echo own files'\nreadonly LOCKED=rc\n");
    let (own, integration) = (shell.sandbox.path("own"), shell.sandbox.path("integration"));
    let plain = context(&shell.sandbox).with_var("LOCKED", "caller").with_var("ZDOTDIR", &own);
    let hosted = plain.clone().with_var("ZDOTDIR", &integration).with_var("CMUX_SHELL_INTEGRATION_DIR", &integration);
    for context in [plain, hosted.with_var("CMUX_ZSH_ZDOTDIR", &own)] {
        let spec = TabSpec::command(["agent"]).inherit_env([""; 0]).through_shell(true);
        shows(&host_in(&context).await.open(spec).await.unwrap(), "own files").await;
    }
}

in_each_shell! {
    the_callers_variables_replace_the_hosts_and_outlast_start_up_files,
    a_local_command_follows_the_same_rules_and_keeps_its_terminal,
    large_values_do_not_count_and_stay_off_the_disk_and_out_of_arguments,
}

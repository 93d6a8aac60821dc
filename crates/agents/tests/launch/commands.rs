use std::path::Path;

use handover_agents::launch::{Command, Config, LaunchRequest, Target};
use handover_display_testkit::{Sandbox, system_tool};
use handover_sys::shell::join;

use crate::{launch, load, vars};

fn line(target: &str, pairs: &[(&str, &str)]) -> String {
    launch(&Config::default(), target, pairs).unwrap().command.to_line()
}

#[test]
fn each_built_in_profile_takes_the_prompt_in_its_own_form() {
    let claude = "claude '--allowedTools=Bash(/bin/hd ack *)' '--allowedTools=Bash(/bin/hd ready *)' -- 'Go on'";
    let expected = [
        ("claude", claude),
        ("codex", "codex --no-daemon -- 'Go on'"),
        ("demo", "/bin/hd demo-receiver -- 'Go on'"),
        ("gemini", "gemini -i 'Go on'"),
        ("omp", "omp -- 'Go on'"),
        ("omx", "omx --direct --xhigh --madmax -- 'Go on'"),
        ("opencode", "opencode --prompt 'Go on'"),
    ];
    let config = Config::default();
    let lines: Vec<_> = config.profile_names().map(|name| (name, line(name, &[]))).collect();
    assert_eq!(lines, expected.map(|(name, line)| (name, line.to_owned())));
}

#[test]
fn a_run_outside_the_directory_is_added_and_the_prompt_stays_text() {
    let request = LaunchRequest {
        model: None,
        writes_result: false,
        is_our_choice: false,
        vars: &vars(&[]),
        target: &Target::parse("codex").unwrap(),
        helper: Path::new("/bin/hd"),
        run_dir: Path::new("/repo-runs/{helper}"),
        cwd: Path::new("/repo"),
        prompt: "~/{run_dir} {helper} {prompt}",
    };
    let words = ["codex", "--no-daemon", "--add-dir=/repo-runs/{helper}", "--", request.prompt];
    assert_eq!(Config::default().launch(&request).unwrap().command, Command::Argv(words.map(String::from).into()));
}

#[test]
fn extra_arguments_go_before_the_prompt() {
    let extra = [("HANDOVER_CODEX_ARGS", "-m 'big model' --no-daemon --add-dir ~/notes")];
    assert_eq!(line("codex", &extra), "codex --no-daemon -m 'big model' --add-dir /home/me/notes -- 'Go on'");
}

#[test]
fn a_command_variable_replaces_all_but_the_prompt_and_keeps_its_tilde() {
    let set = [("HANDOVER_CLAUDE_COMMAND", "~/bin/claude\n"), ("HANDOVER_CLAUDE_ARGS", "--ignored")];
    assert_eq!(line("claude", &set), "~/bin/claude -- 'Go on'");
    assert_eq!(line("omx", &[("HANDOVER_OMX_COMMAND", "omx --direct")]), "omx --direct -- 'Go on'");
    assert_eq!(line("codex", &[("HANDOVER_CODEX_COMMAND", " ")]), line("codex", &[]));
}

#[test]
fn a_hyphen_in_a_name_is_an_underscore_in_its_variable() {
    assert_eq!(line("my-agent.2", &[("HANDOVER_MY_AGENT_2_COMMAND", "mine")]), "mine 'Go on'");
    let hyphenated = [("HANDOVER_MY-AGENT_COMMAND", "mine")];
    let refusal = launch(&Config::default(), "my-agent", &hyphenated).unwrap_err();
    assert!(refusal.hint().unwrap().starts_with("No agent is on PATH"), "{refusal:?}");
    assert!(refusal.hint().unwrap().contains("set HANDOVER_MY_AGENT_COMMAND"), "{refusal:?}");
}

#[test]
fn a_named_target_uses_its_own_variable_before_that_of_its_profile() {
    let set = [("HANDOVER_CODEX_ARGS", "--shared"), ("HANDOVER_A_ARGS", "--own")];
    assert_eq!(line("a=codex", &set), "codex --no-daemon --own -- 'Go on'");
    assert_eq!(line("b=codex", &set), "codex --no-daemon --shared -- 'Go on'");
}

#[test]
fn the_bare_path_of_a_program_may_hold_spaces_and_quotes() {
    let sandbox = Sandbox::new();
    let program = sandbox.script("it's mine", r#"echo "<$1>""#);
    let line = line("mine", &[("HANDOVER_MINE_COMMAND", program.to_str().unwrap())]);
    assert_eq!(sandbox.run("sh", ["-c", &line]), "<Go on>");
}

#[test]
fn a_variable_that_would_swallow_or_run_the_prompt_is_refused_unquoted() {
    for value in ["hunter2 'open", "hunter2 # note", "hunter2 \\", "hunter2;", "hunter2 &", "hunter2 |", "hunter2 >"] {
        let error = launch(&Config::default(), "codex", &[("HANDOVER_CODEX_COMMAND", value)]).unwrap_err();
        assert!(error.message().starts_with("HANDOVER_CODEX_COMMAND "), "{value}: {error}");
        assert!(!format!("{error:?}").contains("hunter2"));
    }
    assert!(launch(&Config::default(), "codex", &[("HANDOVER_CODEX_ARGS", "--issue #4")]).is_err());
}

#[test]
fn an_unknown_target_is_told_what_is_installed() {
    let sandbox = Sandbox::new();
    sandbox.script("codex", "");
    sandbox.script("gemini", "");
    sandbox.write("bin/claude", "not executable");
    let path = sandbox.path("bin");
    let error = launch(&Config::default(), "my-agent", &[("PATH", path.to_str().unwrap())]).unwrap_err();
    assert_eq!(error.message(), "there is no agent called `my-agent`");
    assert!(error.hint().unwrap().starts_with("Installed agents: codex, gemini."), "{}", error.hint().unwrap());
    assert!(error.hint().unwrap().contains("HANDOVER_MY_AGENT_COMMAND"));
}

#[test]
fn session_variables_are_removed_and_settings_are_kept() {
    let removed = |pairs| launch(&Config::default(), "opencode", pairs).unwrap().remove;
    let always = removed(&[]);
    for name in ["CLAUDECODE", "CLAUDE_CODE_MESSAGING_TOKEN", "CODEX_THREAD_ID", "OMX_ROOT", "OPENCODE_PID"] {
        assert!(always.contains(&name.to_owned()), "{name}");
    }
    for name in ["CLAUDE_CONFIG_DIR", "CODEX_HOME", "ANTHROPIC_API_KEY", "NO_COLOR"] {
        assert!(!always.contains(&name.to_owned()), "{name}");
    }
    let not_inherited = |pairs| launch(&Config::default(), "claude", pairs).unwrap().not_inherited;
    assert_eq!(not_inherited(&[("CODEX_CI", "1"), ("NO_COLOR", "1"), ("PAGER", "most")]), ["NO_COLOR"]);
    assert_eq!(not_inherited(&[("NO_COLOR", "1")]), [""; 0]);
}

#[test]
fn omx_gets_a_root_of_its_own_unless_madmax_makes_one() {
    let config = Config::default();
    assert_eq!(launch(&config, "omx", &[]).unwrap().set.get("OMX_ROOT"), None);
    let plain = launch(&config, "omx", &[("HANDOVER_OMX_COMMAND", "omx --direct"), ("OMX_ROOT", "/source")]).unwrap();
    assert!(plain.set["OMX_ROOT"].starts_with("/home/me/.omx/instances/handover-omx-"));
    assert!(!plain.remove.contains(&"OMX_ROOT".to_owned()));
}

#[test]
fn bypassed_approvals_are_noticed_however_they_are_asked_for() {
    let config = load("[profiles.wrapped]\ncommand = 'wrapper'\nbypasses_approvals = true").unwrap();
    for (target, name, value, expected) in [
        ("omx", "", "", true),
        ("omx", "HANDOVER_OMX_COMMAND", "omx --direct", false),
        ("claude", "", "", false),
        ("claude", "HANDOVER_CLAUDE_ARGS", "--dangerously-skip-permissions", true),
        ("claude", "HANDOVER_CLAUDE_ARGS", "--permission-mode=bypassPermissions", true),
        ("claude", "HANDOVER_CLAUDE_COMMAND", "npx -y claude", false),
        ("codex", "HANDOVER_CODEX_COMMAND", "sh -c 'codex --yolo \"$@\"' sh", true),
        ("codex", "HANDOVER_CODEX_ARGS", "-s danger-full-access", true),
        ("gemini", "HANDOVER_GEMINI_ARGS", "-y", true),
        ("opencode", "", "", false),
        ("opencode", "HANDOVER_OPENCODE_ARGS", "--auto", true),
        ("omp", "", "", true),
        ("omp", "HANDOVER_OMP_ARGS", "--approval-mode write", false),
        ("wrapped", "", "", true),
    ] {
        assert_eq!(launch(&config, target, &[(name, value)]).unwrap().bypasses_approvals, expected, "{target} {value}");
    }
}

#[test]
fn the_shown_command_has_no_prompt_and_no_secret() {
    for (value, shown) in [
        ("~/bin/x --max-tokens=9 \"$A\"", "~/bin/x --max-tokens=9 \"$A\""),
        ("ANYTHING='hunter 2' ~/x && y", "ANYTHING=REDACTED ~/x && y"),
        ("x --api-key hunter2 --fast", "x --api-key REDACTED --fast"),
        ("x --token=hunter2", "x --token=REDACTED"),
        ("x -H 'Authorization: Bearer hunter2'", "x -H Authorization:REDACTED"),
        (r#"x '{"apiKey": "hunter2"}'"#, r#"x '{"apiKey":REDACTED'"#),
        ("x https://me:hunter2@host/v1", "x https://REDACTED"),
        ("x sk-hunter2hunter2hunter2 task-runner-of-things", "x REDACTED task-runner-of-things"),
        ("x -k from-the-environment", "x -k REDACTED"),
        ("sh -c 'cd x; KEY=hunter2 y'", "sh -c 'cd x; KEY=REDACTED'"),
    ] {
        let set = [("HANDOVER_X_COMMAND", value), ("MY_API_KEY", "from-the-environment")];
        let launch = launch(&Config::default(), "x", &set).unwrap();
        assert_eq!((launch.shown.as_str(), launch.command.to_line()), (shown, format!("{value} 'Go on'")));
    }
    let launch = launch(&Config::default(), "codex", &[("HANDOVER_CODEX_ARGS", "-c api_key=hunter2")]).unwrap();
    assert_eq!(launch.shown, "codex --no-daemon -c 'api_key=REDACTED'");
}

#[test]
fn quoted_words_come_back_unchanged_from_every_shell() {
    let words =
        ["plain", "", "a b", "it's", r"\", r"\\'\", "'\\", "$HOME `id` !!", "~", "#", "=ls", "*{a,b}", "한글\n;"];
    let sandbox = Sandbox::new();
    for shell in ["dash", "bash", "zsh", "fish"].into_iter().filter_map(system_tool) {
        let output = sandbox.run(&shell, ["-c", &format!("env printf '<%s>' {}", join(words))]);
        assert_eq!(output, words.map(|word| format!("<{word}>")).concat(), "{shell:?}");
    }
}

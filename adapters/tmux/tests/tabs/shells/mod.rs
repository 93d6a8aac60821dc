//! Starting through the user's shell, and job control, in bash, zsh, fish and dash.

use std::time::Duration;

use handover_display_core::process::ProcessId;
use handover_display_core::{ErrorKind, Health, shell};
use handover_display_testkit::{holds_within, wait_until};

use super::*;

macro_rules! in_each_shell {
    ($($test:ident),* $(,)?) => {$(
        mod $test {
            in_each_shell!(@ $test: bash zsh fish dash);
        }
    )*};
    (@ $test:ident: $($shell:ident)*) => {$(
        #[tokio::test]
        async fn $shell() {
            let Some(shell) = crate::shells::Shell::new(stringify!($shell)) else { return };
            super::$test(shell).await;
        }
    )*};
}

mod environment;
mod life;
mod start_up;

struct Shell {
    sandbox: Sandbox,
    name: &'static str,
}

impl Shell {
    fn new(name: &'static str) -> Option<Self> {
        let (path, mut sandbox) = (system_tool(name)?, server()?);
        sandbox.set("SHELL", path);
        let shell = Self { sandbox, name };
        shell.start_up_files("", "");
        Some(shell)
    }

    fn start_up_files(&self, login: &str, interactive: &str) {
        let files = match self.name {
            "bash" => vec![(".bash_profile", login.to_owned()), (".bashrc", interactive.to_owned())],
            "zsh" => vec![(".zprofile", login.to_owned()), (".zshrc", interactive.to_owned())],
            "dash" => {
                vec![(".profile", format!("export ENV=$HOME/.dashrc\n{login}")), (".dashrc", interactive.to_owned())]
            }
            _ => vec![(
                ".config/fish/config.fish",
                format!("if status is-login\n{login}\nend\nif status is-interactive\n{interactive}\nend"),
            )],
        };
        for (file, text) in files {
            self.sandbox.write(format!("home/{file}"), text + "\n");
        }
        // Otherwise fish starts a long job that makes completions from the manual.
        self.sandbox.write("home/.local/share/fish/generated_completions/none", "");
    }

    fn function(&self, name: &str, body: &str) -> String {
        match self.name {
            "fish" => format!("function {name}; {body} $argv; end"),
            _ => format!("{name}() {{ {body} \"$@\"; }}"),
        }
    }

    async fn open(&self, words: &[&str]) -> Tab {
        open(&self.sandbox, TabSpec::command(words.iter().copied()).through_shell(true)).await
    }
}

const AWKWARD: [&str; 9] = ["it's", r"a\b\", "\"$HOME\" `id` !!", "", "two\nlines\t.", "*", "~", "=ls", "한글 🙂"];

async fn wrappers_apply_and_arguments_stay_text(shell: Shell) {
    shell.sandbox.script("agent", r#"printf '%s|' "$@" >args; echo saved"#);
    shell.start_up_files(
        "",
        &format!("{}\nalias short='agent --aliased'", shell.function("agent", "command agent --wrapped")),
    );
    for (program, added) in [("agent", "--wrapped|"), ("short", "--wrapped|--aliased|")] {
        shows(&shell.open(&[&[program], &AWKWARD[..]].concat()).await, "saved").await;
        assert_eq!(shell.sandbox.read("project/args"), format!("{added}{}|", AWKWARD.join("|")));
    }
}

async fn start_up_files_cannot_undo_the_directory_the_removals_or_the_path(shell: Shell) {
    let folder = "project/a b'c\"d#$e\\한글";
    shell.sandbox.write(format!("{folder}/.keep"), "");
    shell.sandbox.script(
        "agent",
        r#"echo "$(pwd -P)|$LOGIN|$RC|$LEAK|$SET|$HANDOVER_DISPLAY_LAUNCH" >"$HOME/seen"; echo saved"#,
    );
    shell.start_up_files("export LOGIN=1 PATH=/usr/bin:/bin", "cd /; export RC=2 LEAK=3 SET=old; alias cd=false");
    let spec = TabSpec::command(["agent"]).cwd(shell.sandbox.path(folder)).env("SET", "new").env_remove("LEAK");
    shows(&open(&shell.sandbox, spec.through_shell(true)).await, "saved").await;
    let seen = shell.sandbox.read("home/seen");
    assert!(seen.ends_with("한글|1|2||new|\n") && seen.contains("a b'c\"d#$e"), "{seen}");
}

async fn a_question_in_a_start_up_file_is_left_for_a_person(shell: Shell) {
    shell.start_up_files("", "echo 'Update now?'; head -n 1 >$HOME/answer");
    let spec = TabSpec::command(["sh", "-c", "echo begun; exec cat"]).through_shell(true).shell_wait(Duration::ZERO);
    let tab = open(&shell.sandbox, spec).await;
    shows(&tab, "Update now?").await;
    assert_eq!(tab.health().await.unwrap(), Health::Starting);
    tab.force_send(&Input::line("no").unwrap()).await.unwrap();
    shows(&tab, "begun").await;
    assert_eq!((tab.health().await.unwrap(), shell.sandbox.read("home/answer")), (Health::Running, "no\n".to_owned()));
}

async fn a_missing_program_is_named_and_leaves_no_tab(shell: Shell) {
    let spec = TabSpec::command(["no-such-agent"]).through_shell(true).shell_wait(PATIENCE);
    let error = host_in(&context(&shell.sandbox)).await.open(spec).await.unwrap_err();
    assert_eq!(
        (error.kind(), error.message()),
        (ErrorKind::InvalidInput, "the program \"no-such-agent\" was not found")
    );
    assert_eq!(pane_count(&shell.sandbox), 1);
}

async fn ctrl_z_does_not_freeze_the_program_and_its_status_is_kept(shell: Shell) {
    // As an agent does, it stops its whole process group itself.
    shell.sandbox.script(
        "agent",
        r#"echo begun; while read -r word; do [ "$word" != quit ] || exit 9; kill -TSTP 0; echo "after $word"; done"#,
    );
    for wrapper in [String::new(), shell.function("agent", "command agent")] {
        shell.start_up_files("", &wrapper);
        for through_shell in [true, false] {
            let tab = open(&shell.sandbox, TabSpec::command(["agent"]).through_shell(through_shell)).await;
            shows(&tab, "begun").await;
            for word in ["one", "two", "three"] {
                say(&tab, word).await;
                shows(&tab, &format!("after {word}")).await;
            }
            assert_eq!(tab.health().await.unwrap(), Health::Running);
            say(&tab, "quit").await;
            assert_eq!(
                tab.wait(PATIENCE).await.unwrap(),
                Health::Exited { code: Some(9) },
                "{wrapper:?} {through_shell}"
            );
        }
    }
}

async fn ctrl_c_reaches_the_program_alone(shell: Shell) {
    shell.sandbox.script("agent", "trap 'echo caught; trap - INT' INT; echo begun; cat; echo again; exec cat");
    for through_shell in [true, false] {
        let tab = open(&shell.sandbox, TabSpec::command(["agent"]).through_shell(through_shell)).await;
        shows(&tab, "begun").await;
        for (echo, next) in [("first", "again"), ("second", "exited with status 130")] {
            // The echo shows that `cat` is running, and no longer about to.
            say(&tab, echo).await;
            shows(&tab, &format!("{echo}\n{echo}")).await;
            press(&tab, "ctrl+c").await;
            shows(&tab, next).await;
        }
    }
}

async fn a_plain_shell_takes_typed_lines_and_closes_its_tab(shell: Shell) {
    let tab = open(&shell.sandbox, TabSpec::shell()).await;
    let words = ["it's", r"a\b\", "$HOME !!", "", "~"];
    say(&tab, &format!("printf '%s|' {} >typed; exit 3", shell::join(words))).await;
    wait_until("the tab to close", || pane_count(&shell.sandbox) == 1);
    assert_eq!(shell.sandbox.read("project/typed"), words.join("|") + "|");
    assert_eq!(tab.health().await.unwrap(), Health::Gone);
    assert_eq!(tab.wait(PATIENCE).await.unwrap(), Health::Exited { code: Some(3) });
}

/// The system tells only the first process and the foreground job of a hang-up, and the shell is neither.
async fn a_plain_shell_has_job_control_and_is_hung_up_on_behind_its_job(shell: Shell) {
    shell.sandbox.script("job", "trap '' HUP; echo $PPID >shell; echo $$ >job; echo begun; exec sleep 300");
    let tab = open(&shell.sandbox, TabSpec::shell()).await;
    say(&tab, &shell::quote(shell.sandbox.path("bin/job").to_str().unwrap())).await;
    shows(&tab, "begun").await;
    let [own, job] = ["project/shell", "project/job"]
        .map(|file| ProcessId::of(shell.sandbox.read(file).trim().parse().unwrap()).unwrap());
    let is_in_front = |id: &ProcessId| id.process().is_some_and(|it| it.foreground == Some(it.group));
    press(&tab, "ctrl+z").await;
    wait_until("the shell to take over", || is_in_front(&own));
    say(&tab, "fg").await;
    wait_until("the job to go on", || is_in_front(&job));

    shell.sandbox.tmux(&["kill-pane", "-t", tab.surface().id()]);
    // fish waits for its job, as it does when it is the first process.
    let has_ended = shell.name == "fish" || holds_within(PATIENCE, || !own.is_running());
    shell.sandbox.run("kill", ["-KILL", &job.pid().to_string()]);
    assert!(has_ended);
}

#[tokio::test]
async fn the_launch_script_leaves_bash_3_for_dash() {
    let (Some(mut sandbox), Some(_)) = (server(), system_tool("dash")) else { return };
    // A /bin/sh that is not bash takes this from its environment, and so stands in for that of macOS.
    sandbox.tmux(&["set-environment", "-g", "BASH_VERSION", "3.2.57"]);
    sandbox.set("BASH_VERSION", "3.2.57");
    if !sandbox.run("/bin/sh", ["-c", "echo $BASH_VERSION"]).starts_with("3.") {
        return handover_display_testkit::skip("/bin/sh is a newer bash");
    }
    let tab = open(&sandbox, TabSpec::command(["sh", "-c", "ps -o args= -p $PPID; exec cat"])).await;
    shows(&tab, "/bin/dash ").await;
}

in_each_shell! {
    wrappers_apply_and_arguments_stay_text,
    start_up_files_cannot_undo_the_directory_the_removals_or_the_path,
    a_question_in_a_start_up_file_is_left_for_a_person,
    a_missing_program_is_named_and_leaves_no_tab,
    ctrl_z_does_not_freeze_the_program_and_its_status_is_kept,
    ctrl_c_reaches_the_program_alone,
    a_plain_shell_takes_typed_lines_and_closes_its_tab,
    a_plain_shell_has_job_control_and_is_hung_up_on_behind_its_job,
}

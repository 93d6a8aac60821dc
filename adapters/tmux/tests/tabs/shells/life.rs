//! Whether the program runs, whatever its shell and its tab do.

use handover_display_core::process::{Life, ProcessId};

use super::*;

/// Opens a program that ignores `signals`, and returns its process too.
async fn stubborn(shell: &Shell, signals: &str, through_shell: bool) -> (Tab, ProcessId) {
    shell.sandbox.script("agent", &format!("trap '' {signals}; echo $$ >pid; echo begun; exec sleep 300"));
    shell.start_up_files("", &shell.function("agent", "command agent"));
    let tab = open(&shell.sandbox, TabSpec::command(["agent"]).name("w").through_shell(through_shell)).await;
    shows(&tab, "begun").await;
    (tab, ProcessId::of(shell.sandbox.read("project/pid").trim().parse().unwrap()).unwrap())
}

async fn the_program_has_ended_while_an_exit_hook_still_runs(shell: Shell) {
    let hook = "touch $HOME/hook$TMUX_PANE; sleep 300";
    shell.start_up_files(
        "",
        &match shell.name {
            "fish" => format!("function slow --on-event fish_exit; {hook}; end"),
            "zsh" => format!("zshexit() {{ {hook}; }}"),
            _ => format!("trap '{hook}' EXIT"),
        },
    );
    for (input, code) in [(Input::line("go").unwrap(), 7), (Input::Key { key: "ctrl+c".parse().unwrap() }, 130)] {
        let tab = shell.open(&["sh", "-c", "echo begun; read -r line; exit 7"]).await;
        shows(&tab, "begun").await;
        assert_eq!(tab.program_life(), Some(Life::Running));
        tab.send(&input).await.unwrap();
        // fish dies of Ctrl-C with its program, and runs no hook.
        if shell.name == "fish" && code == 130 {
            tab.wait(PATIENCE).await.unwrap();
        } else {
            wait_until("the exit hook", || shell.sandbox.path(format!("home/hook{}", tab.surface().id())).exists());
        }
        assert_eq!(
            (tab.program_life(), tab.health().await),
            (Some(Life::Ended), Ok(Health::Exited { code: Some(code) }))
        );
        assert_eq!(tab.send_line("late").await.unwrap_err().kind(), ErrorKind::Refused);
        tab.close().await.unwrap();
    }
}

async fn a_program_that_outlives_its_tab_runs_holds_its_name_and_can_be_ended(shell: Shell) {
    for through_shell in [true, false] {
        let (tab, program) = stubborn(&shell, "HUP", through_shell).await;
        shell.sandbox.tmux(&["kill-pane", "-t", tab.surface().id()]);
        let host = host_in(&context(&shell.sandbox)).await;
        let error = host.open(TabSpec::command(["agent"]).name("w")).await.unwrap_err();
        assert!(error.kind() == ErrorKind::Conflict && error.message().contains("still runs"), "{error}");
        assert_eq!((tab.health().await, tab.program_life()), (Ok(Health::Gone), Some(Life::Running)));
        assert_eq!(tab.terminal().await, Ok(handover_display_core::Terminal::Unknown));
        tab.close().await.unwrap();
        assert!(!program.is_running());
    }
}

async fn a_program_that_dies_with_its_tab_has_ended(shell: Shell) {
    let (tab, program) = stubborn(&shell, "USR1", true).await;
    shell.sandbox.tmux(&["kill-pane", "-t", tab.surface().id()]);
    wait_until("its end to show", || tab.program_life() == Some(Life::Ended));
    wait_until("it to end", || !program.is_running());
    assert!(open(&shell.sandbox, TabSpec::command(["cat"]).name("w")).await.is_new());
}

async fn closing_kills_a_program_that_ignores_the_hang_up_and_sigterm(shell: Shell) {
    let (tab, program) = stubborn(&shell, "HUP TERM", true).await;
    assert_eq!(tab.close_and_report().await.unwrap().still_running, []);
    assert!(!program.is_running());
}

in_each_shell! {
    the_program_has_ended_while_an_exit_hook_still_runs,
    a_program_that_outlives_its_tab_runs_holds_its_name_and_can_be_ended,
    a_program_that_dies_with_its_tab_has_ended,
    closing_kills_a_program_that_ignores_the_hang_up_and_sigterm,
}

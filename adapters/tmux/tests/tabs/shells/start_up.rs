//! Which start-up files are read, and those that replace the shell.

use handover_display_core::process::Life;

use super::*;

async fn an_alias_applies_from_the_login_file_alone_and_from_the_other_alone(shell: Shell) {
    shell.sandbox.script("agent", r#"echo "got $1""#);
    let alias = "export PATH=/usr/bin:/bin; alias short='agent aliased'";
    for (login, interactive) in [(alias, ""), ("", alias)] {
        shell.start_up_files(login, interactive);
        shows(&shell.open(&["short"]).await, "got aliased").await;
    }
}

async fn a_start_up_file_that_replaces_the_shell_is_told_from_one_that_asks(shell: Shell) {
    let spec = TabSpec::command(["echo", "begun"]).through_shell(true);
    shell.start_up_files("", "echo 'Update now?'; head -n 1");
    let asking = open(&shell.sandbox, spec.clone().shell_wait(Duration::ZERO)).await;
    shows(&asking, "Update now?").await;
    assert_eq!((asking.start_up_fault(), asking.program_life()), (None, Some(Life::Running)));

    shell.start_up_files("", "exec cat");
    let replaced = open(&shell.sandbox, spec.shell_wait(PATIENCE)).await;
    assert!(replaced.start_up_fault().unwrap().contains("replaced the shell with cat"));
}

#[tokio::test]
async fn bash_reads_bashrc_once_and_no_logout_file() {
    let Some(shell) = Shell::new("bash") else { return };
    shell.sandbox.write("home/.bash_logout", "echo logout >>~/read");
    for profile in ["", ". ~/.bashrc", "load() { source \"$HOME/./.bashrc\"; }; load"] {
        shell.sandbox.write("home/read", "");
        shell.start_up_files(&format!("echo profile >>~/read; exec 5>/dev/null; {profile}"), "echo rc >>~/read");
        shows(&shell.open(&["true"]).await, "Ctrl-D closes").await;
        assert_eq!(shell.sandbox.read("home/read"), "profile\nrc\n");
    }
}

#[tokio::test]
async fn the_program_starts_in_the_shell_that_bashs_files_switch_to() {
    for (name, switch) in
        [("zsh", "exec zsh"), ("zsh", r#"[ -t 1 ] && exec "$(command -v zsh)" -l"#), ("fish", "exec fish")]
    {
        let (Some(mut shell), Some(bash)) = (Shell::new(name), system_tool("bash")) else { return };
        shell.start_up_files("", &format!("export WORD=rc; alias agent='printf \"%s \" {name}; printenv WORD'"));
        shell.sandbox.set("SHELL", bash);
        shell.sandbox.set("WORD", "caller");
        for file in ["home/.bashrc", "home/.bash_profile"] {
            shell.sandbox.write(file, switch);
            let tab = open(&shell.sandbox, TabSpec::command(["agent"]).inherit_env([""; 0]).through_shell(true)).await;
            shows(&tab, &format!("{name} caller")).await;
            assert_eq!(tab.wait(PATIENCE).await.unwrap(), Health::Exited { code: Some(0) });
        }
    }
}

in_each_shell! {
    an_alias_applies_from_the_login_file_alone_and_from_the_other_alone,
    a_start_up_file_that_replaces_the_shell_is_told_from_one_that_asks,
}

//! What tmux does in its less usual states.

use std::time::Duration;

use handover_display_core::process::ProcessId;
use handover_display_core::{Closed, ErrorKind, Health, ReadOptions};
use handover_display_testkit::wait_until;

use super::*;

fn show(sandbox: &Sandbox, target: &str, format: &str) -> String {
    sandbox.tmux(&["display-message", "-p", "-t", target, format])
}

#[tokio::test]
async fn text_and_keys_reach_a_pane_in_copy_mode() {
    let Some(sandbox) = server() else { return };
    let tab = recorder(&sandbox, "input").await;
    sandbox.tmux(&["copy-mode", "-t", tab.surface().id()]);
    say(&tab, "a\nb").await;
    sandbox.tmux(&["copy-mode", "-t", tab.surface().id()]);
    press(&tab, "up").await;
    assert_eq!(recorded(&sandbox, "input", "[A"), "\x1b[200~a\nb\x1b[201~\r\x1b[A");
}

#[tokio::test]
async fn synchronised_siblings_get_nothing_and_stay_synchronised() {
    let Some(sandbox) = server() else { return };
    let (tab, sibling) = (recorder(&sandbox, "input").await, recorder(&sandbox, "sibling").await);
    let id = tab.surface().id();
    sandbox.tmux(&["join-pane", "-d", "-s", sibling.surface().id(), "-t", id]);
    sandbox.tmux(&["set-option", "-w", "-t", id, "synchronize-panes", "on"]);
    say(&tab, "y").await;
    press(&tab, "ctrl+a").await;
    press(&tab, "enter").await;
    sandbox.tmux(&["send-keys", "-t", id, "both"]);
    assert_eq!(recorded(&sandbox, "input", "both"), "\x1b[200~y\x1b[201~\r\x01\rboth");
    assert_eq!(recorded(&sandbox, "sibling", "both"), "both");
    assert_eq!(sandbox.tmux(&["show-options", "-p", "-t", id, "synchronize-panes"]), "");
}

#[tokio::test]
async fn a_dead_pane_or_one_with_input_off_refuses_text_and_no_buffer_is_left() {
    let Some(sandbox) = server() else { return };
    sandbox.tmux(&["set-option", "-g", "remain-on-exit", "on"]);
    let id = sandbox.tmux(&["new-window", "-d", "-P", "-F", "#{pane_id}", "read -r line; exit 4"]);
    let host = host_in(&context(&sandbox)).await;
    let (dead, deaf) = (host.resolve(&id).await.unwrap(), host.resolve("%0").await.unwrap());
    say(&dead, "go").await;
    dead.wait(PATIENCE).await.unwrap();
    sandbox.tmux(&["select-pane", "-d", "-t", "%0"]);

    for (tab, reason) in [(&dead, "has exited"), (&deaf, "turned off")] {
        let error = tab.send(&Input::line("secret").unwrap()).await.unwrap_err();
        assert!(error.kind() == ErrorKind::Refused && error.message().contains(reason), "{error}");
    }
    assert_eq!(sandbox.tmux(&["list-buffers"]), "");
    assert!(matches!(dead.health().await.unwrap(), Health::Exited { code: Some(4) | None }));
    assert_eq!(dead.close().await.unwrap(), Closed::Closed);
}

async fn assert_stale(tab: &Tab) {
    assert_eq!(tab.health().await.unwrap(), Health::Gone);
    assert_eq!(tab.send(&Input::line("stale").unwrap()).await.unwrap_err().kind(), ErrorKind::Gone);
    assert_eq!(tab.read(&ReadOptions::default()).await.unwrap_err().kind(), ErrorKind::Gone);
    assert_eq!(tab.close().await.unwrap(), Closed::AlreadyGone);
}

#[tokio::test]
async fn a_handle_does_not_reach_the_pane_that_has_its_id_after_a_restart_or_a_respawn() {
    let Some(_) = system_tool("tmux") else { return };
    let sandbox = Sandbox::new();
    let old = open(&sandbox, TabSpec::command(["cat"])).await;
    let server = ProcessId::of(show(&sandbox, "%0", "#{pid}").parse().unwrap()).unwrap();
    sandbox.tmux(&["kill-server"]);
    wait_until("the server to end", || !server.is_running());
    assert_stale(&old).await;

    let new = recorder(&sandbox, "input").await;
    assert_eq!(new.surface().id(), old.surface().id());
    assert_stale(&old).await;
    say(&new, "mine").await;
    assert_eq!(recorded(&sandbox, "input", "\r"), "\x1b[200~mine\x1b[201~\r");

    sandbox.tmux(&["respawn-pane", "-k", "-t", "%0", "cat"]);
    assert_stale(&new).await;
    assert_eq!(pane_count(&sandbox), 1);
}

#[tokio::test]
async fn titles_paths_and_session_names_are_data() {
    let Some(sandbox) = server() else { return };
    let awkward = r##"#(touch ran) #S ##[x] 'a" $b \c 한글;"##;
    let folder = sandbox.write(format!("project/{awkward}/.keep"), "").parent().unwrap().to_owned();
    for _ in 0..2 {
        let spec = TabSpec::command(["sh", "-c", "pwd -P; exec cat"]).title(awkward).cwd(&folder).workspace("#S 한글;");
        let tab = open(&sandbox, spec).await;
        shows(&tab, folder.to_str().unwrap()).await;
        // tmux itself doubles a backslash in the name of a session's first window, in some versions.
        assert_eq!(
            show(&sandbox, tab.surface().id(), "#{window_name}").replace(r"\\", r"\").replace(r"\$", "$"),
            awkward
        );
    }
    assert_eq!(sandbox.tmux(&["list-sessions", "-F", "#{session_name}:#{session_windows}"]), "#S 한글;:2\nhandover:1");
}

#[tokio::test]
async fn a_tab_opens_in_the_callers_session_and_the_focus_moves_only_when_asked() {
    let Some(sandbox) = server() else { return };
    let own = sandbox.tmux(&["new-session", "-d", "-s", "work", "-P", "-F", "#{pane_id}", "cat"]);
    let inside =
        context(&sandbox).with_var("TMUX", show(&sandbox, &own, "#{socket_path},#{pid},1")).with_var("TMUX_PANE", &own);
    let tab = host_in(&inside).await.open(TabSpec::command(["cat"])).await.unwrap();
    assert_eq!(show(&sandbox, tab.surface().id(), "#{session_name}"), "work");
    assert_eq!(show(&sandbox, "work:", "#{pane_id}"), own);
    assert!(tab.record().unwrap().attach.as_ref().unwrap().ends_with(&format!("attach -t '{}'", tab.surface().id())));
    tab.focus().await.unwrap();
    assert_eq!(show(&sandbox, "work:", "#{pane_id}"), tab.surface().id());
}

#[tokio::test]
async fn the_panes_are_listed_only_if_the_callers_variables_do_not_tell_its_session() {
    let Some(sandbox) = server() else { return };
    let own = sandbox.tmux(&["new-session", "-d", "-s", "work", "-P", "-F", "#{pane_id}", "cat"]);
    let tmux = system_tool("tmux").unwrap();
    sandbox.script("tmux", &format!("echo \"$*\" >>\"$HOME/calls\"; exec {} \"$@\"", tmux.display()));
    let lists = || sandbox.read("home/calls").matches("list-panes").count();
    let awkward = "a 'b' \"c\" $HOME ~ #{pid} { d } ;";
    let folder = sandbox.project().join(awkward);
    std::fs::create_dir(&folder).unwrap();
    for (variable, session, listed) in
        [("#{pid},1", "work", 0), ("#{pid},0", "work", 1), ("#{pid},7", "work", 1), ("1,1", "handover", 1)]
    {
        let variable = show(&sandbox, &own, &format!("#{{socket_path}},{variable}"));
        let host = host_in(&context(&sandbox).with_var("TMUX", &variable).with_var("TMUX_PANE", &own)).await;
        let before = lists();
        let tab = host.open(TabSpec::command(["cat"]).title(awkward).cwd(&folder).timeout(PATIENCE)).await.unwrap();
        assert_eq!(lists() - before, listed, "{variable}");
        let shown = show(&sandbox, tab.surface().id(), "#{session_name} #{window_name}").replace(r"\$", "$");
        assert_eq!(shown, format!("{session} {awkward}"));
    }
    assert_eq!(pane_count(&sandbox), 6);
}

#[tokio::test]
async fn tabs_opened_at_once_with_no_server_share_one_new_session() {
    let Some(_) = system_tool("tmux") else { return };
    let sandbox = Sandbox::new();
    let open = || open(&sandbox, TabSpec::command(["cat"]));
    tokio::join!(open(), open(), open(), open());
    assert_eq!(sandbox.tmux(&["list-sessions", "-F", "#{session_name}:#{session_windows}"]), "handover:4");
}

#[tokio::test]
async fn a_hung_server_is_a_timeout_that_admits_the_text_may_arrive() {
    let Some(sandbox) = server() else { return };
    let surface = open(&sandbox, TabSpec::command(["cat"])).await.surface().clone();
    let impatient = context(&sandbox).with_call_timeout(Duration::from_millis(200));
    let tab = Registry::new().with(TmuxFactory).unwrap().tab(&impatient, &surface).await.unwrap();
    let signal = |name, pid| sandbox.run("sh", ["-c", &format!("kill -{name} {pid}")]);
    let pid = show(&sandbox, "%0", "#{pid}");
    signal("STOP", &pid);
    let (health, sent) = (tab.health().await, tab.send(&Input::line("x").unwrap()).await);
    signal("CONT", &pid);
    assert_eq!(health.unwrap_err().kind(), ErrorKind::Timeout);
    assert!(sent.is_err_and(|error| error.may_have_arrived() && !error.is_retry_safe()));
}

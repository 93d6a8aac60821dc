//! What the suite cannot see of a tab.

use std::path::Path;
use std::time::Duration;

use handover_display_core::{
    ErrorKind, Health, Input, Key, Preference, ReadOptions, Registry, Sweep, TabSpec, Terminal,
};
use handover_display_testkit::{Sandbox, wait_for_screen, wait_until};
use handover_display_zellij::ZellijFactory;
use handover_display_zellij_rig::{Viewing, Zellij};
use handover_sys::process::Process;

use crate::relay::{LIST_CLIENTS, NEW_TAB, Relay};
use crate::{connect, context, pane_of, recorder, starts};

#[tokio::test]
async fn under_zellijs_own_layout_a_new_tab_is_named_and_gets_the_users_keys_only_once_it_is_focused() {
    let sandbox = Sandbox::new();
    let Some(host) = Zellij::with_layout(&sandbox, "main", Viewing::Attached, None) else { return };
    let (backend, mut spec) = (connect(&context(&sandbox)).await, recorder(&sandbox));
    spec.title = "-n 한글\x07\x1b[2J".to_owned();
    let tab = backend.create_surface(&spec).await.unwrap().surface;
    wait_until("the command", || starts(&sandbox) == 1);
    assert_eq!((host.focused(), &host.tabs()[1]["name"]), (Some(0), &"-n 한글  [2J".into()));
    wait_until("the pane's title", || host.pane(pane_of(&tab)).unwrap()["title"] == "-n 한글  [2J");

    // The client has pressed no key so far.
    backend.focus(&tab).await.unwrap();
    wait_until("the focus to move", || host.focused() == Some(pane_of(&tab)));
    host.client().press("typed\r");
    wait_until("the keys", || sandbox.read("project/input") == "typed\n");
    backend.focus(&backend.resolve("0").await.unwrap()).await.unwrap();
    wait_until("the focus to move back", || host.focused() == Some(0));
}

#[tokio::test]
async fn panes_opened_with_no_client_are_there_for_the_next_one() {
    let sandbox = Sandbox::new();
    let Some(mut host) = Zellij::start(&sandbox, Viewing::Detached) else { return };
    let backend = connect(&context(&sandbox)).await;
    let created = backend.create_surface(&recorder(&sandbox)).await.unwrap();
    assert_eq!(created.attach.as_deref(), Some("zellij attach main"));
    backend.send(&created.surface, &Input::line("greetings").unwrap()).await.unwrap();
    host.attach();
    wait_until("the client to show the pane", || host.client().output().contains("greetings"));
    assert_eq!(host.focused(), Some(0));
}

#[tokio::test]
async fn under_zellijs_own_layout_and_with_no_client_every_pane_has_a_screen() {
    let sandbox = Sandbox::new();
    let Some(host) = Zellij::with_layout(&sandbox, "main", Viewing::Detached, None) else { return };
    let (backend, mut spec) = (connect(&context(&sandbox)).await, recorder(&sandbox));
    spec.command[2] = "echo shown; exec cat".to_owned();
    for _ in 0..5 {
        backend.create_surface(&spec).await.unwrap();
    }
    for pane in 1..=5 {
        wait_for_screen("its output", || host.screen(pane), |screen| screen == "shown");
    }
    assert!(host.panes().iter().all(|pane| pane["pane_columns"] == 50), "{:#?}", host.panes());
}

#[tokio::test]
async fn with_no_client_a_pane_also_opens_in_a_tab_that_shows_floating_panes() {
    let sandbox = Sandbox::new();
    let Some(mut host) = Zellij::start(&sandbox, Viewing::Attached) else { return };
    host.open(&["new-pane", "--floating"], &["/bin/cat"]);
    host.action(&["show-floating-panes", "--tab-id=0"]);
    wait_until("the floating pane to show", || host.tabs()[0]["are_floating_panes_visible"] == true);
    host.detach();
    let tab = connect(&context(&sandbox)).await.create_surface(&recorder(&sandbox)).await.unwrap().surface;
    assert_eq!(host.pane(pane_of(&tab)).unwrap()["is_floating"], false);
}

#[tokio::test]
async fn a_tab_whose_client_has_just_left_is_an_error_and_its_command_never_runs() {
    let sandbox = Sandbox::new();
    let Some(host) = Zellij::start(&sandbox, Viewing::Detached) else { return };
    let relay = Relay::start(&sandbox, &host, |call| match call.action {
        LIST_CLIENTS => call.answered_with("CLIENT_ID ZELLIJ_PANE_ID\n1 terminal_0"),
        _ => call.pass_on(),
    });
    let backend = connect(&relay.context.clone().with_call_timeout(Duration::from_secs(2))).await;
    backend.create_surface(&recorder(&sandbox)).await.unwrap_err();
    let children = || Process::all().unwrap().iter().filter(|process| process.parent == host.pid()).count();
    wait_until("the script in the lost pane to give up", || children() == 1);
    assert_eq!((relay.count(NEW_TAB), starts(&sandbox)), (1, 0));
}

#[tokio::test]
async fn prune_clears_the_file_that_a_pane_did_not_live_to_take() {
    let sandbox = Sandbox::new();
    let Some(host) = Zellij::start(&sandbox, Viewing::Detached) else { return };
    let (context, registry) = (context(&sandbox), Registry::new().with(ZellijFactory).unwrap());
    let opener = registry.select_for(&context, &Preference::backend(Some("zellij"))).await.unwrap();
    let tab = opener.open(TabSpec::command(["/bin/cat"])).await.unwrap();
    let command = host.pane(pane_of(tab.surface())).unwrap()["terminal_command"].as_str().unwrap().to_owned();
    let state = context.state_dir().unwrap();
    let file = command.split_whitespace().map(Path::new).find(|word| word.starts_with(&state)).unwrap();
    assert!(!file.exists());

    std::fs::write(file, "").unwrap();
    for (older_than, stays) in [(Duration::MAX, true), (Duration::ZERO, false)] {
        registry.prune_tabs(&context, &mut Sweep::new(older_than, false)).await.unwrap();
        assert_eq!(file.exists(), stays);
    }
}

#[tokio::test]
async fn input_is_in_no_argument_and_reaches_no_synchronised_pane() {
    let sandbox = Sandbox::new();
    let Some(host) = Zellij::start(&sandbox, Viewing::Detached) else { return };
    sandbox.script("zellij", &format!(r#"echo "$*" >>'{}'"#, sandbox.path("project/calls").display()));
    let (backend, mut spec) = (connect(&context(&sandbox)).await, recorder(&sandbox));
    spec.command[2] = r"stty raw; printf '\033[?1hready'; exec cat >input".to_owned();
    let (tab, sibling) = (backend.create_surface(&spec).await.unwrap().surface, host.run(&["/bin/cat"]));
    host.action(&["toggle-active-sync-tab", "--tab-id=0"]);
    wait_until("the tab to be synchronised", || host.tabs()[0]["is_sync_panes_active"] == true);
    wait_for_screen("the program", || host.screen(pane_of(&tab)), |screen| screen == "ready");
    for input in [Input::line("hunter2").unwrap(), Key::Up.into()] {
        backend.send(&tab, &input).await.unwrap();
    }
    wait_until("the text, and the key in the program's cursor mode", || {
        sandbox.read("project/input") == "hunter2\r\x1bOA"
    });
    assert_eq!(sandbox.read("project/calls"), "--version\n");
    assert_eq!(host.screen(sibling), "");
}

#[tokio::test]
async fn a_pane_that_outlives_its_command_can_be_read_and_takes_no_enter() {
    let sandbox = Sandbox::new();
    let Some(host) = Zellij::start(&sandbox, Viewing::Detached) else { return };
    let pane = host.open(&["new-pane"], &["/bin/sh", "-c", "echo last words; read -r line; exit 7"]);
    wait_for_screen("its words", || host.screen(pane), |screen| screen == "last words");
    host.type_line(pane, "");
    wait_until("its end", || host.pane(pane).unwrap()["exited"] == true);
    let backend = connect(&context(&sandbox)).await;
    let tab = backend.resolve(&pane.to_string()).await.unwrap();
    assert_eq!(backend.send(&tab, &Key::Enter.into()).await.unwrap_err().kind(), ErrorKind::Refused);
    assert_eq!(backend.health(&tab).await, Ok(Health::Exited { code: Some(7) }));
    assert_eq!(backend.read_screen(&tab, &ReadOptions::default()).await.unwrap().text, "last words");
    assert!(!matches!(backend.terminal_of(&tab).await, Ok(Terminal::RootProcess(_))));
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_notification_marks_the_tab_and_reaches_the_users_terminal_as_text() {
    let sandbox = Sandbox::new();
    let Some(host) = Zellij::start(&sandbox, Viewing::Attached) else { return };
    let backend = connect(&context(&sandbox)).await;
    let tab = backend.create_surface(&recorder(&sandbox)).await.unwrap().surface;
    backend.notify(&tab, "needs\x07you").await.unwrap();
    wait_until("the tab to be marked", || host.tabs()[1]["has_bell_notification"] == true);
    wait_until("the text", || host.client().output().contains("needs you"));
    assert_eq!((host.focused(), host.screen(pane_of(&tab))), (Some(0), String::new()));
}

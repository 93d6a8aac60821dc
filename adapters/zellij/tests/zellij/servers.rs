//! What a handle reaches when its session is renamed, cut off, ended or replaced.

use std::time::Duration;

use handover_display_core::{BackendFactory, Closed, ErrorKind, Health, Input, ReadOptions, ServerId, Surface};
use handover_display_testkit::{Sandbox, wait_until};
use handover_display_zellij::ZellijFactory;
use handover_display_zellij_rig::{Viewing, Zellij};
use nix::sys::signal::Signal;

use crate::relay::Relay;
use crate::{connect, context, context_in, pane_of, recorder};

#[tokio::test]
async fn a_handle_follows_its_session_to_a_new_name_and_never_reaches_the_old_names_next_owner() {
    let sandbox = Sandbox::new();
    let Some(mut host) = Zellij::start(&sandbox, Viewing::Detached) else { return };
    let backend = connect(&context(&sandbox)).await;
    let tab = backend.create_surface(&recorder(&sandbox)).await.unwrap().surface;
    host.rename("-my work");
    let other = Zellij::start(&sandbox, Viewing::Detached).unwrap();
    assert_eq!(other.run(&["/bin/cat"]), pane_of(&tab));

    assert_eq!(backend.session_of(&tab).await.unwrap(), "-my work");
    assert_eq!(backend.resolve(tab.id()).await.as_ref(), Ok(&tab));
    assert_eq!(backend.resolve("terminal_1").await.unwrap_err().kind(), ErrorKind::InvalidInput);
    backend.send(&tab, &Input::line("mine").unwrap()).await.unwrap();
    wait_until("the text", || sandbox.read("project/input") == "mine\n");

    host.crash();
    assert_eq!(backend.health(&tab).await, Ok(Health::Gone));
    assert_eq!(backend.send(&tab, &Input::line("stray").unwrap()).await.unwrap_err().kind(), ErrorKind::Gone);
    assert_eq!(backend.resolve(tab.id()).await.unwrap_err().kind(), ErrorKind::Gone);
    assert_eq!(backend.close(&tab).await, Ok(Closed::AlreadyGone));
    assert_eq!((other.panes().len(), other.screen(1)), (2, String::new()));
}

#[tokio::test]
async fn a_server_that_hangs_or_has_lost_its_socket_is_not_gone() {
    let sandbox = Sandbox::new();
    let Some(host) = Zellij::start(&sandbox, Viewing::Detached) else { return };
    let shell = connect(&context(&sandbox)).await.resolve("0").await.unwrap();
    let backend = connect(&context(&sandbox).with_call_timeout(Duration::from_millis(500))).await;
    host.signal(Signal::SIGSTOP);
    assert_eq!(backend.health(&shell).await.unwrap_err().kind(), ErrorKind::Timeout);
    assert_eq!(backend.read_screen(&shell, &ReadOptions::default()).await.unwrap_err().kind(), ErrorKind::Timeout);
    host.signal(Signal::SIGCONT);

    std::fs::remove_file(host.socket()).unwrap();
    let other = Zellij::start(&sandbox, Viewing::Detached).unwrap();
    assert_eq!(backend.health(&shell).await.unwrap_err().kind(), ErrorKind::Unavailable);
    assert_eq!(backend.close(&shell).await.unwrap_err().kind(), ErrorKind::Unavailable);
    assert_eq!(other.panes().len(), 1);
}

#[tokio::test]
async fn closing_a_sessions_last_pane_is_a_close_like_any_other() {
    for viewing in [Viewing::Attached, Viewing::Detached] {
        let sandbox = Sandbox::new();
        let Some(_host) = Zellij::start(&sandbox, viewing) else { return };
        let backend = connect(&context(&sandbox)).await;
        let shell = backend.resolve("0").await.unwrap();
        assert_eq!(backend.close(&shell).await, Ok(Closed::Closed));
        assert_eq!(backend.health(&shell).await, Ok(Health::Gone));
    }
}

#[tokio::test]
async fn a_tab_opens_in_the_named_session_else_the_callers_else_one_that_is_viewed() {
    let mut sandbox = Sandbox::new();
    let folder = sandbox.path("sockets/own");
    sandbox.set("ZELLIJ_SOCKET_DIR", &folder);
    let Some(viewed) = Zellij::named(&sandbox, "viewed", Viewing::Attached) else { return };
    let newer = Zellij::named(&sandbox, "it's newer", Viewing::Detached).unwrap();
    let line = |name| Some(format!("env 'ZELLIJ_SOCKET_DIR={}' zellij attach {name}", folder.display()));
    for (caller, workspace, session, attach) in [
        (context(&sandbox), None, "viewed", line("viewed")),
        (context_in(&sandbox, &viewed, 0), None, "viewed", None),
        (context_in(&sandbox, &newer, 0), None, "it's newer", line(r"'it'\''s newer'")),
        (context_in(&sandbox, &newer, 0), Some("viewed"), "viewed", line("viewed")),
    ] {
        let (backend, mut spec) = (connect(&caller).await, recorder(&sandbox));
        spec.workspace = workspace.map(str::to_owned);
        let created = backend.create_surface(&spec).await.unwrap();
        assert_eq!((backend.session_of(&created.surface).await.unwrap().as_str(), created.attach), (session, attach));
    }
    let mut spec = recorder(&sandbox);
    spec.workspace = Some("view".to_owned());
    let refusal = connect(&context(&sandbox)).await.create_surface(&spec).await.unwrap_err();
    assert_eq!((refusal.kind(), viewed.panes().len(), newer.panes().len()), (ErrorKind::InvalidInput, 4, 2));
}

#[tokio::test]
async fn no_part_of_a_malformed_handle_reaches_zellij() {
    let sandbox = Sandbox::new();
    let Some(host) = Zellij::start(&sandbox, Viewing::Detached) else { return };
    let relay = Relay::start(&sandbox, &host, |call| call.pass_on());
    let backend = connect(&relay.context).await;
    let shell = backend.resolve("0").await.unwrap();
    let before = relay.actions().len();
    let server = shell.id().split_once('@').unwrap().1;
    let panes = ["", "plugin_0", "--help", "terminal_", "terminal_+0", "terminal_00", "0 1", "terminal_4294967296"];
    let ids = panes.map(|pane| format!("{pane}@{server}")).into_iter().chain(["0@".into(), "0@-1".into()]);
    for id in ids {
        let forged = Surface::new("zellij", shell.server().clone(), &id, shell.proof());
        assert_eq!(backend.close(&forged).await.unwrap_err().kind(), ErrorKind::InvalidInput, "{id}");
        assert_eq!(backend.resolve(&id).await.unwrap_err().kind(), ErrorKind::InvalidInput, "{id}");
    }
    for (id, proof) in [("terminal_0", shell.proof()), (shell.id(), ""), (shell.id(), "1 2")] {
        let forged = Surface::new("zellij", shell.server().clone(), id, proof);
        assert_eq!(backend.close(&forged).await.unwrap_err().kind(), ErrorKind::InvalidInput, "{id} {proof}");
    }
    let relative = ZellijFactory.connect(&context(&sandbox), Some(&ServerId::new("sockets"))).await;
    assert_eq!(relative.err().map(|error| error.kind()), Some(ErrorKind::InvalidInput));
    assert_eq!(relay.actions().len(), before);
    assert_eq!(backend.health(&shell).await, Ok(Health::Running));
    assert!(relay.actions().len() > before);
}

#[tokio::test]
async fn a_command_that_no_system_can_start_does_not_end_the_session() {
    let sandbox = Sandbox::new();
    let Some(host) = Zellij::start(&sandbox, Viewing::Detached) else { return };
    let backend = connect(&context(&sandbox)).await;
    for word in ["a\0b".to_owned(), "a".repeat(128 << 10)] {
        let mut spec = recorder(&sandbox);
        spec.command.push(word);
        assert_eq!(backend.create_surface(&spec).await.unwrap_err().kind(), ErrorKind::InvalidInput);
    }
    assert_eq!(host.panes().len(), 1);
}

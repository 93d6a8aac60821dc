//! A handle acts on its own terminal alone.

use handover_display_core::{Closed, ErrorKind, Health, ReadOptions, Surface, Tab};
use handover_display_purplemux_rig::{HostTab, purple_tmux};

use crate::world::{World, connect, fails, line, pasted, registry, until};

/// A tab whose shell has ended, with the handle that it had before.
async fn ended_tab(world: &World) -> (HostTab, Tab) {
    let listed = world.server.add_workspace("project", world.sandbox.project());
    let tab = connect(&world.context).await.resolve(&listed.id).await.unwrap();
    world.server.type_line(&listed, "exit");
    until("the shell to end", || !world.server.is_alive(&listed)).await;
    (listed, tab)
}

#[tokio::test]
async fn a_tab_whose_shell_ended_has_exited_and_can_still_be_closed() {
    let Some(world) = World::new() else { return };
    let (_, tab) = ended_tab(&world).await;
    assert_eq!(tab.health().await.unwrap(), Health::Exited { code: None });
    fails(tab.read(&ReadOptions::default()).await, ErrorKind::Refused, "no last screen");
    assert!(!fails(tab.send(&line("x")).await, ErrorKind::Refused, "ended").may_have_arrived());
    assert_eq!(tab.close().await.unwrap(), Closed::Closed);
    assert_eq!(world.server.tabs(), []);
}

#[tokio::test]
async fn a_new_shell_under_the_same_ids_is_not_the_handles() {
    let Some(world) = World::new() else { return };
    let (listed, old) = ended_tab(&world).await;
    world.server.revive(&listed);
    assert_eq!(old.health().await.unwrap(), Health::Gone);
    fails(old.read(&ReadOptions::default()).await, ErrorKind::Gone, "gone");
    fails(old.send(&line("x")).await, ErrorKind::Gone, "gone");
    assert_eq!(old.close().await.unwrap(), Closed::AlreadyGone);
    assert_eq!((world.relay.count("POST"), world.relay.count("DELETE")), (0, 0));

    let new = old.host().resolve(&listed.id).await.unwrap();
    assert_ne!(new.surface(), old.surface());
    assert_eq!(new.close().await.unwrap(), Closed::Closed);
}

#[tokio::test]
async fn input_is_refused_while_another_pane_of_the_tab_would_get_it() {
    let Some(world) = World::new() else { return };
    let tab = world.recorder("tab").await;
    let session = world.server.tab_named("tab").session;
    purple_tmux(&world.sandbox, &["split-window", "-t", &session, "sleep 600"]);
    assert_eq!(tab.health().await.unwrap(), Health::Running);
    fails(tab.send(&line("one")).await, ErrorKind::Refused, "split");
    purple_tmux(&world.sandbox, &["last-pane", "-t", &session]);
    tab.send(&line("two")).await.unwrap();
    assert_eq!(world.received("tab").await, pasted("two") + "\r");
}

#[tokio::test]
async fn a_mangled_handle_reaches_no_tab() {
    let Some(world) = World::new() else { return };
    let (tab, other) = (world.recorder("tab").await, world.recorder("other").await);
    let (real, listed) = (tab.surface(), world.server.tab_named("tab"));
    for (id, proof) in [
        (other.surface().id(), real.proof().to_owned()),
        (real.id(), String::new()),
        (real.id(), real.proof().replace(&listed.session, &world.server.tab_named("other").session)),
        (real.id(), real.proof().replace(&listed.session, "")),
        (real.id(), real.proof().replace(&listed.session, "%0")),
        ("../workspaces?", real.proof().replacen(real.id(), "../workspaces?", 1)),
    ] {
        let surface = Surface::new("purplemux", real.server().clone(), id, proof);
        let mangled = registry().tab(&world.context, &surface).await.unwrap();
        assert!(mangled.send(&line("x")).await.is_err(), "{surface:?}");
        assert_ne!(mangled.close().await, Ok(Closed::Closed), "{surface:?}");
    }
    assert_eq!(world.received("tab").await + &world.received("other").await, "");
}

#[tokio::test]
async fn a_handle_of_another_server_is_an_error_and_not_gone() {
    let (Some(world), Some(elsewhere)) = (World::new(), World::new()) else { return };
    let tab = world.recorder("tab").await;
    world.relay.take();
    fails(registry().tab(&elsewhere.context, tab.surface()).await, ErrorKind::Unavailable, "another purplemux");
    assert_eq!(world.request_lines(), [""; 0]);
}

#[tokio::test]
async fn only_a_whole_id_is_resolved() {
    let Some(world) = World::new() else { return };
    let listed = world.server.add_workspace("project", world.sandbox.project());
    let host = connect(&world.context).await;
    fails(host.resolve(&listed.id[..7]).await, ErrorKind::Gone, "no tab");
    fails(host.resolve(&listed.workspace).await, ErrorKind::InvalidInput, "not a tab's id");
}

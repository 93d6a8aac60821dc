//! Where a new tab opens.

use std::os::unix::fs::symlink;

use futures_util::future::join_all;
use handover_display_core::{BackendFactory, ErrorKind, SurfaceSpec, TabSpec};
use handover_display_purplemux::PurplemuxFactory;
use handover_display_purplemux_rig::{Fault, Server};
use handover_display_testkit::{PATIENCE, Sandbox, system_tool};

use crate::world::{World, connect, context_of, fails};

fn sleeper() -> TabSpec {
    TabSpec::command(["sleep", "600"]).timeout(PATIENCE)
}

#[tokio::test]
async fn a_named_workspace_comes_before_the_callers_and_that_before_the_projects() {
    let Some(world) = World::new() else { return };
    let named = world.server.add_workspace("리뷰 & more", world.sandbox.path("named"));
    let callers = world.server.add_workspace("callers", world.sandbox.path("callers"));
    let projects = world.server.add_workspace("projects", world.sandbox.project());
    let inside = world.inside(&callers);
    let url = format!("http://127.0.0.1:{}/", world.relay.port);
    for (context, spec, expected, attach) in [
        (world.context.clone(), sleeper(), &projects, Some(&url)),
        (inside.clone(), sleeper(), &callers, None),
        (inside.clone(), sleeper().workspace("리뷰 & more"), &named, Some(&url)),
        (inside.with_var("HANDOVER_WORKSPACE", &named.workspace), sleeper(), &named, Some(&url)),
    ] {
        let tab = connect(&context).await.open(spec).await.unwrap();
        assert_eq!(world.workspace_of(&tab), expected.workspace);
        assert_eq!(tab.record().unwrap().attach.as_ref(), attach);
    }
    assert_eq!(world.server.workspaces().len(), 3);
}

#[tokio::test]
async fn a_workspace_holds_the_project_through_a_link_but_not_by_a_common_prefix() {
    let Some(world) = World::new() else { return };
    world.server.add_workspace("prefix", world.sandbox.path("proj"));
    symlink(world.sandbox.project(), world.sandbox.path("link")).unwrap();
    let holder = world.server.add_workspace("linked", world.sandbox.path("link"));
    world.sandbox.write("project/deep/er/file", "");
    let tab = world.open(sleeper().cwd("deep/er")).await.unwrap();
    assert_eq!(world.workspace_of(&tab), holder.workspace);
}

#[tokio::test]
async fn simultaneous_opens_make_one_workspace_between_them() {
    let Some(world) = World::new() else { return };
    for opened in join_all((0..6).map(|_| world.open(sleeper()))).await {
        opened.unwrap();
    }
    let workspaces = world.server.workspaces();
    assert_eq!((workspaces.len(), world.server.tabs().len()), (1, 7));
    assert_eq!(workspaces[0]["name"], "project");
}

#[tokio::test]
async fn several_workspaces_that_fit_or_none_of_that_name_are_listed_and_nothing_opens() {
    let Some(world) = World::new() else { return };
    let twins = [(); 2].map(|()| world.server.add_workspace("twin", world.sandbox.project()));
    world.server.add_workspace("other", world.sandbox.path("other"));
    for (spec, kind, lists_all) in [
        (sleeper(), ErrorKind::Refused, false),
        (sleeper().workspace("twin"), ErrorKind::Refused, false),
        (sleeper().workspace("ws-nope00"), ErrorKind::InvalidInput, true),
    ] {
        let message = fails(world.open(spec).await, kind, &twins[0].workspace).to_string();
        assert!(message.contains(&twins[1].workspace) && message.contains("other") == lists_all, "{message}");
    }
    assert_eq!((world.relay.count("POST"), world.relay.count("/api/layout")), (0, 0));
}

#[tokio::test]
async fn the_launch_line_runs_in_every_login_shell() {
    for name in ["dash", "zsh", "fish"] {
        let Some(shell) = system_tool(name) else { continue };
        let sandbox = Sandbox::new();
        sandbox.write("home/.zshrc", "");
        let Some(_server) = Server::start_with(&sandbox, &[("SHELL", shell.to_str().unwrap())]) else { return };
        let context = context_of(&sandbox).with_var("XDG_STATE_HOME", sandbox.path(r"it's 한글\ $x;"));
        let spec = TabSpec::command(["echo", "it started"]).timeout(PATIENCE);
        let tab = connect(&context).await.open(spec).await.unwrap();
        tab.expect(PATIENCE, |screen| screen.contains("it started")).await.unwrap();
    }
}

#[tokio::test]
async fn a_launch_line_that_a_terminal_would_change_opens_nothing() {
    let Some(world) = World::new() else { return };
    let backend = PurplemuxFactory.connect(&world.context, None).await.unwrap();
    for word in ["a\tb".to_owned(), "a".repeat(5000)] {
        let spec = SurfaceSpec::new("title", world.sandbox.project(), vec!["echo".into(), word]);
        fails(backend.create_surface(&spec).await, ErrorKind::InvalidInput, "cannot be typed");
    }
    assert_eq!(world.relay.count("POST"), 0);
}

#[tokio::test]
async fn a_tab_that_gets_no_handle_is_closed_again() {
    let Some(world) = World::new() else { return };
    let shell = world.server.add_workspace("project", world.sandbox.project());
    world.relay.inject("/api/tmux/info", Fault::Reply(500, r#"{"error":"Failed to get tmux info"}"#.into()));
    fails(world.open(sleeper()).await, ErrorKind::Protocol, "Failed to get tmux info");
    assert_eq!((world.server.tabs(), world.relay.count("DELETE")), (vec![shell], 1));
}

#[tokio::test]
async fn without_the_web_routes_a_missing_workspace_or_directory_has_its_remedy() {
    let Some(world) = World::new() else { return };
    world.server.add_workspace("moved", world.sandbox.path("moved"));
    std::fs::remove_dir(world.sandbox.path("moved")).unwrap();
    world.relay.hide_web_routes();
    fails(world.open(sleeper()).await, ErrorKind::Refused, "no workspace holds");
    let error = fails(world.open(sleeper().workspace("moved")).await, ErrorKind::Protocol, "spawn tmux ENOENT");
    assert!(error.hint().unwrap().contains("directory"));
}

//! Finding the command and the app, and being turned away.

use handover_display_cmux::CmuxFactory;
use handover_display_cmux_rig::StandIn;
use handover_display_core::{BackendFactory, Context, Error, ErrorKind, Probe, ServerId};
use handover_display_testkit::{Sandbox, installed_tool, skip};
use serde_json::json;

use crate::{World, connect, outside};

async fn unavailable(context: &Context) -> Error {
    match CmuxFactory.probe(context).await {
        Probe::Unavailable { error } => error,
        other => panic!("{other:?}"),
    }
}

/// A program that logs how it is run, and prints a version line.
fn namesake(sandbox: &Sandbox, name: &str, version: &str) -> std::path::PathBuf {
    sandbox.script(name, &format!("echo \"{name} $*\" >>\"$HOME/ran\"; echo '{version}'"))
}

#[tokio::test]
async fn the_command_is_found_by_variable_then_on_path_then_in_the_bundle() {
    let Some(world) = World::new("0.64.22") else { return };
    let (sandbox, app) = (&world.sandbox, world.sandbox.path("bin/cmux-app"));
    let logging =
        |name: &str| sandbox.script(name, &format!("echo {name} >\"$HOME/used\"; exec '{}' \"$@\"", app.display()));
    let bundle = sandbox.write("home/Applications/cmux.app/Contents/Resources/bin/cmux", "");
    std::fs::rename(logging("bundle"), bundle).unwrap();
    let (named, on_path) = (logging("named"), logging("cmux"));
    let context = world.context.clone().with_var("CMUX_BUNDLED_CLI_PATH", &named);
    for (expected, then_remove) in [("named\n", Some(named)), ("cmux\n", Some(on_path)), ("bundle\n", None)] {
        connect(&context).await.unwrap();
        assert_eq!(sandbox.read("home/used"), expected);
        then_remove.into_iter().for_each(|program| std::fs::remove_file(program).unwrap());
    }
}

#[tokio::test]
async fn namesakes_are_asked_only_their_version_and_passed_over() {
    let Some(world) = World::new("0.64.22") else { return };
    let sandbox = &world.sandbox;
    let mut path = Vec::new();
    for (name, version) in [("tui", "cmux 0.1.0 (ec4cbd4f; ghostty 7ad52929)"), ("npm", "cloudrouter version 0.8.3")] {
        std::fs::rename(namesake(sandbox, name, version), sandbox.write(format!("{name}/cmux"), "")).unwrap();
        path.push(sandbox.path(name));
    }
    let with_path = |path: &[_]| world.context.clone().with_var("PATH", std::env::join_paths(path).unwrap());
    let without_app = with_path(&path);
    path.push(sandbox.path("bin"));
    connect(&with_path(&path)).await.unwrap();
    assert_eq!(sandbox.read("home/ran"), "tui --version\nnpm --version\n");

    if std::path::Path::new("/Applications/cmux.app").exists() {
        return skip("the app is installed on this machine");
    }
    let error = unavailable(&without_app).await;
    assert!(error.to_string().contains("not installed") && error.to_string().contains("cloudrouter"), "{error}");
}

#[tokio::test]
async fn the_real_cmux_tui_is_not_taken_for_the_app() {
    let (Some(world), Some(tui)) = (World::new("0.64.22"), installed_tool("cmux-tui")) else { return };
    connect(&world.context.clone().with_var("CMUX_BUNDLED_CLI_PATH", tui)).await.unwrap();
    assert_eq!(world.app.count("system.capabilities"), 1);
}

#[tokio::test]
async fn an_old_app_is_refused_with_the_minimum_version() {
    let Some(world) = World::new("0.64.14") else { return };
    let error = unavailable(&world.context).await.to_string();
    assert!(["0.64.15", "0.64.14", "terminal.paste"].iter().all(|part| error.contains(part)), "{error}");
}

#[tokio::test]
async fn variables_attach_only_while_what_they_name_is_open() {
    let Some(world) = World::new("0.64.22") else { return };
    let bare = outside(&world.sandbox);
    assert!(matches!(CmuxFactory.probe(&world.context).await, Probe::Attached { here: Some(_) }));
    let workspace_only = bare.clone().with_var("CMUX_WORKSPACE_ID", &world.home.workspace);
    assert_eq!(CmuxFactory.probe(&workspace_only).await, Probe::Attached { here: None });

    world.app.open_shell(None);
    world.app.rpc("workspace.close", json!({ "workspace_id": world.home.workspace }));
    let by_ref = bare.clone().with_var("CMUX_SURFACE_ID", "surface:2");
    for context in [&bare, &world.context, &workspace_only, &by_ref] {
        assert!(matches!(CmuxFactory.probe(context).await, Probe::Available { .. }));
    }
    std::fs::remove_file(world.sandbox.path("sockets/cmux.sock")).unwrap();
    assert!(unavailable(&world.context).await.message().contains("not running"));
}

#[tokio::test]
async fn a_stale_older_socket_variable_does_no_harm() {
    let Some(world) = World::new("0.64.22") else { return };
    connect(&world.context.clone().with_var("CMUX_SOCKET", world.sandbox.path("sockets/old.sock"))).await.unwrap();
}

#[tokio::test]
async fn an_app_behind_an_ssh_relay_is_not_used() {
    let sandbox = Sandbox::new();
    namesake(&sandbox, "cmux", "cmux 0.64.22");
    let error = unavailable(&outside(&sandbox).with_var("CMUX_SOCKET_PATH", "relay.invalid:1")).await;
    assert!(error.message().contains("another machine"), "{error}");
    assert_eq!(sandbox.read("home/ran"), "");
}

/// The denial as a caller with the app's variables gets it. Without them it does not stop selection.
async fn denial(world: &World, context: &Context) -> Error {
    assert_eq!(unavailable(&outside(&world.sandbox)).await.kind(), ErrorKind::Denied);
    match CmuxFactory.probe(context).await {
        Probe::Denied { error } if error.kind() == ErrorKind::Denied => error,
        other => panic!("{other:?}"),
    }
}

#[tokio::test]
async fn a_process_from_outside_the_app_is_denied_with_the_setting_to_change() {
    for version in ["0.64.15", "0.64.22"] {
        let Some(world) = World::new(version) else { return };
        world.app.control("set", json!({ "access_mode": "cmuxOnly" }));
        let error = denial(&world, &world.context).await;
        assert!(error.host_words().unwrap().contains("Access denied"), "{error}");
        assert!(error.hint().unwrap().contains("socketControlMode"));
    }
}

#[tokio::test]
async fn a_broken_pipe_and_a_sandbox_are_denials_each_with_its_remedy() {
    for (words, remedy) in [
        ("Error: Failed to write to socket (Broken pipe, errno 32)", "socketControlMode"),
        ("Error: Failed to connect to socket at /s (Operation not permitted, errno 1)", "outside the sandbox"),
    ] {
        let Some(world) = World::new("0.64.22") else { return };
        world.fault("*", json!({ "stderr": words, "times": -1 }));
        let error = denial(&world, &world.context).await;
        assert_eq!(error.host_words(), Some(words));
        assert!(error.hint().unwrap().contains(remedy), "{error}");
    }
}

#[tokio::test]
async fn a_missing_or_wrong_password_is_denied_and_no_password_is_shown() {
    let Some(mut world) = World::new("0.64.22") else { return };
    world.app.control("set", json!({ "access_mode": "password", "password": "made-up-right" }));
    for context in [world.context.clone(), world.context.clone().with_var("CMUX_SOCKET_PASSWORD", "made-up-wrong")] {
        let error = denial(&world, &context).await;
        assert!(error.hint().unwrap().contains("CMUX_SOCKET_PASSWORD"));
        assert!(!format!("{error:?}").contains("made-up"));
    }
    world.context = world.context.with_var("CMUX_SOCKET_PASSWORD", "made-up-right");
    assert!(!format!("{:?}", world.with_tab().await.1).contains("made-up"));
}

#[tokio::test]
async fn a_socket_that_only_a_handle_names_is_never_contacted() {
    let Some(world) = World::new("0.64.22") else { return };
    let other_sandbox = Sandbox::new();
    let other = StandIn::start(&other_sandbox, "0.64.22").unwrap();
    let server = ServerId::new(other_sandbox.path("sockets/cmux.sock").to_string_lossy());
    let error = CmuxFactory.connect(&world.context, Some(&server)).await.err().unwrap();
    assert!(error.hint().unwrap().contains(&format!("CMUX_SOCKET_PATH={server}")), "{error}");
    assert!(other.calls().is_empty());
    CmuxFactory
        .connect(&world.context.clone().with_var("CMUX_SOCKET_PATH", server.as_str()), Some(&server))
        .await
        .unwrap();
}

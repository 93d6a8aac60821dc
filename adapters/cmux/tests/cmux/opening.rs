//! Where a tab opens, and what it is before and after its program.

use std::time::Duration;

use handover_display_cmux::CmuxFactory;
use handover_display_cmux_rig::{StandIn, VERSIONS};
use handover_display_core::{Context, Delivery, ErrorKind, Health, Host, Input, ReadOptions, Registry, TabSpec};
use handover_display_testkit::{PATIENCE, Sandbox, system_tool, wait_until};
use serde_json::json;

use crate::{World, connect, outside};

async fn host(context: &Context) -> Host {
    Registry::new().with(CmuxFactory).unwrap().connect(context, "cmux", None).await.unwrap()
}

#[tokio::test]
async fn a_tab_opens_titled_in_the_callers_workspace_and_leaves_the_focus() {
    for version in VERSIONS {
        let Some(world) = World::new(version) else { return };
        let viewed = world.app.open_shell(None);
        let created = world.backend().await.create_surface(&world.spec()).await.unwrap();
        let tab = world.app.tab(created.surface.id()).unwrap();
        assert_eq!((tab.title.as_str(), &tab.workspace, created.attach), ("work", &world.home.workspace, None));
        assert!(world.app.tab(&viewed.id).unwrap().focused, "{version}");
    }
}

#[tokio::test]
async fn a_caller_outside_gets_a_new_workspace_and_a_command_that_shows_it() {
    let Some(world) = World::new("0.64.22") else { return };
    let created = connect(&outside(&world.sandbox)).await.unwrap().create_surface(&world.spec()).await.unwrap();
    let tab = world.app.tab(created.surface.id()).unwrap();
    assert_eq!((tab.title.as_str(), tab.workspace_title.as_str()), ("work", "work"));
    world.assert_home_untouched();
    world.sandbox.run("sh", ["-c", &created.attach.unwrap()]);
    assert!(world.app.tab(&tab.id).unwrap().focused);
}

#[tokio::test]
async fn a_moved_tab_is_followed_and_stale_variables_never_mean_the_selected_workspace() {
    let Some(world) = World::new("0.64.15") else { return };
    let (backend, stays) = world.with_tab().await;
    let other = world.app.open_shell(None);
    world.app.control("move", json!({ "surface_id": world.home.id, "to": other.workspace }));
    let beside = backend.create_surface(&world.spec()).await.unwrap().surface;
    assert_eq!(world.app.tab(beside.id()).unwrap().workspace, other.workspace);

    world.app.control("move", json!({ "surface_id": stays.id(), "to": other.workspace }));
    backend.send(&stays, &Input::paste("found").unwrap()).await.unwrap();
    assert_eq!(world.received(&stays), "found");

    world.app.rpc("surface.close", json!({ "surface_id": world.home.id }));
    let apart = backend.create_surface(&world.spec()).await.unwrap();
    assert_ne!(world.app.tab(apart.surface.id()).unwrap().workspace, other.workspace);
    assert!(apart.attach.is_some());
}

#[tokio::test]
async fn a_workspace_is_chosen_by_uuid_or_title_and_never_by_a_guess() {
    let Some(world) = World::new("0.65.0") else { return };
    let backend = world.backend().await;
    let open_in = async |workspace: &str| {
        let mut spec = world.spec();
        spec.workspace = Some(workspace.to_owned());
        backend.create_surface(&spec).await.map(|created| world.app.tab(created.surface.id()).unwrap())
    };
    let (first, second) = tokio::join!(open_in("리뷰"), open_in("리뷰"));
    let (first, second) = (first.unwrap(), second.unwrap());
    assert_eq!((first.workspace_title.as_str(), &first.workspace), ("리뷰", &second.workspace));
    assert_eq!(open_in(&first.workspace.to_lowercase()).await.unwrap().workspace, first.workspace);

    world.app.rpc("workspace.create", json!({ "title": "리뷰" }));
    let open_tabs = world.app.tabs().len();
    let ambiguous = open_in("리뷰").await.unwrap_err();
    assert_eq!(ambiguous.kind(), ErrorKind::Refused);
    assert!(ambiguous.hint().unwrap().contains(&first.workspace));
    for unknown in ["workspace:1", "00000000-0000-0000-0000-000000000000"] {
        assert_eq!(open_in(unknown).await.unwrap_err().kind(), ErrorKind::InvalidInput, "{unknown}");
    }
    assert_eq!(world.app.tabs().len(), open_tabs);
}

#[tokio::test]
async fn a_terminal_that_has_not_started_is_starting_and_queues_input() {
    for version in VERSIONS {
        let Some(world) = World::new(version) else { return };
        world.app.control("set", json!({ "hold_starts": true }));
        let (backend, surface) = world.with_tab().await;
        assert_eq!(backend.health(&surface).await, Ok(Health::Starting));
        assert_eq!(backend.read_screen(&surface, &ReadOptions::default()).await.unwrap().text, "");
        assert_eq!(backend.send(&surface, &Input::line("early").unwrap()).await, Ok(Delivery::Queued));

        world.app.control("set", json!({ "hold_starts": false }));
        wait_until("the queued line", || world.app.tab(surface.id()).unwrap().screen.matches("early").count() == 2);
        assert_eq!(backend.health(&surface).await, Ok(Health::Running));
    }
}

#[tokio::test]
async fn a_command_that_ends_at_once_leaves_no_dead_tab() {
    let Some(world) = World::new("0.64.22") else { return };
    let (backend, mut spec) = (world.backend().await, world.spec());
    spec.command = vec!["true".to_owned()];
    let surface = backend.create_surface(&spec).await.unwrap().surface;
    wait_until("the tab to close itself", || world.app.tabs().len() == 1);
    assert_eq!(backend.health(&surface).await, Ok(Health::Gone));
}

#[tokio::test]
async fn a_dead_tab_has_exited_and_refuses_input() {
    let Some(world) = World::new("0.64.22") else { return };
    world.app.control("set", json!({ "keep_dead_tabs": true }));
    let opened = world.app.rpc("surface.create", json!({ "initial_command": "false" }));
    let id = opened["surface_id"].as_str().unwrap();
    wait_until("the program to end", || world.app.tab(id).unwrap().dead);
    let backend = world.backend().await;
    let surface = backend.resolve(id).await.unwrap();
    assert_eq!(backend.health(&surface).await, Ok(Health::Exited { code: None }));
    let error = backend.send(&surface, &Input::line("x").unwrap()).await.unwrap_err();
    assert_eq!((error.kind(), error.may_have_arrived()), (ErrorKind::Refused, false));
}

#[tokio::test]
async fn the_launch_script_does_not_run_as_a_login_shell() {
    let Some(world) = World::new("0.64.22") else { return };
    world.sandbox.write("home/.profile", "exec sleep 600\n");
    let host = host(&world.context).await;
    let tab = host.open(TabSpec::command(["echo", "began"])).await.unwrap();
    tab.expect(PATIENCE, |screen| screen.contains("began")).await.unwrap();
}

#[tokio::test]
async fn ctrl_c_reaches_the_program_and_leaves_its_tab() {
    let Some(world) = World::new("0.64.22") else { return };
    let host = host(&world.context).await;
    let tab = host.open(TabSpec::command(["sh", "-c", "echo waiting; exec sleep 600"])).await.unwrap();
    tab.expect(PATIENCE, |screen| screen.contains("waiting")).await.unwrap();
    tab.send(&Input::Key { key: "ctrl+c".parse().unwrap() }).await.unwrap();
    assert_eq!(tab.wait(PATIENCE).await, Ok(Health::Exited { code: Some(130) }));
    assert!(tab.last_screen().await.contains("Ctrl-D closes this tab"));
    world.app.control("type", json!({ "surface_id": tab.surface().id(), "text": "\u{4}" }));
    wait_until("Ctrl-D to close the tab", || world.app.tabs().len() == 1);
}

/// In a new workspace the app passes the command through the user's login shell.
#[tokio::test]
async fn each_shell_opens_in_a_new_workspace_and_takes_its_tab_with_it() {
    for name in ["bash", "zsh", "fish"] {
        let Some(shell) = system_tool(name) else { continue };
        let mut sandbox = Sandbox::new();
        sandbox.set("SHELL", shell);
        sandbox.set("XDG_STATE_HOME", sandbox.path(r"home/it's a \ $place"));
        sandbox.write("home/.zshrc", "");
        // Without it, fish builds completions from every manual page.
        sandbox.write("home/.cache/fish/generated_completions/none", "");
        sandbox.write("home/.local/share/fish/generated_completions/none", "");
        let Some(app) = StandIn::start(&sandbox, "0.65.0") else { return };
        let tab = host(&outside(&sandbox)).await.open(TabSpec::shell()).await.unwrap();
        tab.send(&Input::line("printf 'a%sb\\n' -").unwrap()).await.unwrap();
        tab.expect(PATIENCE, |screen| screen.contains("a-b")).await.unwrap();
        app.type_line(tab.surface().id(), "exit");
        assert_eq!(tab.wait(PATIENCE).await, Ok(Health::Gone), "{name}");
    }
}

#[tokio::test]
async fn a_terminal_that_never_starts_is_not_blamed_on_a_start_up_file() {
    let Some(world) = World::new("0.65.0") else { return };
    world.app.control("set", json!({ "hold_starts": true }));
    let spec = TabSpec::command(["cat"]).timeout(Duration::from_millis(200));
    let error = host(&world.context).await.open(spec).await.unwrap_err().with_remedy();
    assert!(error.contains("did not start the tab's terminal") && !error.contains("start-up file"), "{error}");
    assert_eq!(world.app.tabs().len(), 1);
}

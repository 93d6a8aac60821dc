//! The token and the password go to purplemux, and nowhere else.

use std::fs::{self, File};
use std::path::Path;

use handover_display_core::{BackendFactory, ErrorKind, Probe, ReadOptions};
use handover_display_purplemux::PurplemuxFactory;
use handover_display_purplemux_rig::{Fault, PASSWORD, PORT_FILE, Relay};

use crate::world::{World, fails, line, reach};

fn names_and_contents(path: &Path) -> String {
    let inside = match fs::read_dir(path) {
        Ok(entries) => entries.map(|entry| names_and_contents(&entry.unwrap().path())).collect(),
        Err(_) if path.is_file() => fs::read_to_string(path).unwrap(),
        Err(_) => String::new(),
    };
    format!("{}\n{inside}\n", path.display())
}

#[tokio::test]
async fn no_secret_is_in_a_log_handle_error_or_file_even_when_the_server_quotes_it() {
    let Some(mut world) = World::new() else { return };
    let log = File::create(world.sandbox.path("log")).unwrap();
    let logger = tracing_subscriber::fmt().with_max_level(tracing::Level::TRACE).with_writer(log).finish();
    let _logging = tracing::subscriber::set_default(logger);
    world.context = world.context.with_var("PMUX_PASSWORD", PASSWORD);
    let token = &world.server.token;
    let tab = world.recorder("tab").await;
    tab.send(&line("text")).await.unwrap();
    let mut shown = format!("{tab:?} {:?}", tab.surface());

    let backend = PurplemuxFactory.connect(&world.context, None).await.unwrap();
    for body in [format!(r#"{{"error":"bad {token} {PASSWORD}"}}"#), format!("{} {token}", "x".repeat(170))] {
        world.relay.inject("/result", Fault::Reply(500, body.clone()));
        shown += &format!("{:?}", fails(tab.read(&ReadOptions::default()).await, ErrorKind::Protocol, "[secret]"));
    }
    world.relay.inject("/login", Fault::Reply(401, format!("{PASSWORD} is wrong")));
    shown += &format!("{:?}", fails(backend.changed(tab.surface()).await, ErrorKind::Denied, "[secret] is wrong"));

    shown += &(names_and_contents(&world.context.state_dir().unwrap()) + &world.sandbox.read("log"));
    assert!(shown.contains("failed-login-") && shown.contains("only polled"), "{shown}");
    assert!(!shown.contains(&token[..16]) && !shown.contains(PASSWORD), "{shown}");
}

#[tokio::test]
async fn a_program_that_took_a_crashed_servers_port_is_sent_no_secret() {
    let Some(mut world) = World::new() else { return };
    let opened = world.recorder("tab").await;
    world.server.crash();
    let stranger = Relay::always(Fault::Reply(200, r#"{"app":"something else"}"#.into()));
    world.sandbox.write(PORT_FILE, stranger.port.to_string());

    let context = world.context.clone().with_var("PMUX_PASSWORD", PASSWORD);
    assert!(matches!(PurplemuxFactory.probe(&context).await, Probe::Unavailable { .. }));
    fails(reach(&context, &opened).await.health().await, ErrorKind::Unavailable, "is not purplemux");
    let backend = PurplemuxFactory.connect(&context, Some(opened.surface().server())).await.unwrap();
    fails(backend.changed(opened.surface()).await, ErrorKind::Unavailable, "is not purplemux");

    // After a reboot, another process has the id in the old lock file.
    let lock = world.sandbox.write("home/.purplemux/pmux.lock", format!(r#"{{"pid":{}}}"#, std::process::id()));
    std::fs::File::open(lock).unwrap().set_modified(std::time::SystemTime::UNIX_EPOCH).unwrap();
    fails(reach(&context, &opened).await.health().await, ErrorKind::Unavailable, "is not purplemux");
    let seen = format!("{:?}", stranger.take());
    assert!(seen.contains("/api/health") && !seen.contains(&world.server.token) && !seen.contains(PASSWORD), "{seen}");
}

#[tokio::test]
async fn a_redirect_is_not_followed() {
    let Some(world) = World::new() else { return };
    let tab = world.recorder("tab").await;
    let target = Relay::always(Fault::Reply(200, r#"{"content":"elsewhere"}"#.into()));
    let redirect = format!("HTTP/1.1 307 \r\nlocation: http://127.0.0.1:{}/\r\ncontent-length: 0\r\n\r\n", target.port);
    world.relay.inject("/result", Fault::Raw(redirect));
    fails(tab.read(&ReadOptions::default()).await, ErrorKind::Protocol, "redirect");
    assert!(target.take().is_empty());
}

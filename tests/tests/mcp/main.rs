//! `mcp`, as the official Python client, Claude Code and Codex use it.

#![allow(clippy::unwrap_used, clippy::panic)]

mod agents;
mod client;
mod handover;
mod notes;
mod protocol;
mod reviews;
mod roster;
mod sessions;
mod tabs;

use handover_display_tests::{World, world};

fn project() -> World {
    let world = world!();
    world.init_repository();
    world
}

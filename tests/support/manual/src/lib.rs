//! Every Rust snippet of the manual, compiled and never run. A name that the manual shows cannot go unnoticed.

// Snippets show a call, and leave out what would use its result.
#![allow(unused, unreachable_pub, clippy::print_stdout)]

/// Stand-ins for what a snippet leaves to its reader.
mod readers_own {
    use std::time::Duration;

    use handover_display_core::{Result, Tab, TabSpec};
    pub use handover_display_tmux::{TmuxFactory as KittyFactory, TmuxFactory as MyFactory};

    pub mod handover_display_kitty {
        pub use super::KittyFactory;
    }

    pub fn worker(name: &str) -> TabSpec {
        TabSpec::shell().name(name)
    }

    pub async fn run_job(tab: &Tab, timeout: Duration) -> Result<()> {
        tab.wait(timeout).await.map(drop)
    }
}

/// The imports and values that a fragment takes for granted.
mod fragment {
    pub use std::time::Duration;

    pub use handover_display_conformance::memory::{Call, Fault, Memory};
    pub use handover_display_core::{Context, Registry};
    pub use handover_display_plugin::PluginFactory;
    pub use handover_display_tmux::TmuxFactory;

    pub use crate::readers_own::*;

    pub type Ended = Result<(), Box<dyn std::error::Error>>;

    pub struct Given {
        pub context: Context,
        pub home: tempfile::TempDir,
        pub path: std::path::PathBuf,
        pub timeout: Duration,
    }
}

include!(concat!(env!("OUT_DIR"), "/snippets.rs"));

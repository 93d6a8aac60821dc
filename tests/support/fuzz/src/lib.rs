//! Fuzz targets for the parsers that we wrote. Each takes any bytes, and panics only when a promise is broken.

#![allow(clippy::unwrap_used, clippy::panic)]

mod files;
mod running;
mod runs;
mod setting;
mod texts;

/// Gives one input to a parser, and checks the result.
pub type Target = fn(&[u8]);

/// Every target, by the name of its folder in `fixtures/fuzz`.
pub const TARGETS: &[(&str, Target)] = &[
    ("claude-settings", files::claude_settings),
    ("claude-status", running::claude_status),
    ("claude-tail", running::claude_tail),
    ("codex-daemon", running::codex_daemon),
    ("codex-rollout", running::codex_rollout),
    ("codex-settings", files::codex_settings),
    ("config", files::config),
    ("git-status", texts::git_status),
    ("handle", texts::handle),
    ("holder-protocol", |input| setting::block_on(handover_display_terminal::fuzzing::protocol(input))),
    ("holder-screen", handover_display_terminal::fuzzing::screen),
    ("ledger", files::ledger),
    ("markers", runs::markers),
    ("note", texts::note),
    ("offer", runs::offer),
    ("opencode", running::opencode),
    ("progress", handover_display_core::fuzzing::progress),
    ("reply", handover_display_core::fuzzing::reply),
    ("rounds", runs::rounds),
    ("screen", texts::screen),
    ("secrets", texts::secrets),
    ("tmux", handover_display_tmux::fuzzing::listing),
    ("transcript", files::transcript),
    ("usage", running::usage),
    ("version", texts::version),
    ("viewer-keys", handover_display_terminal::fuzzing::keys),
    ("words", texts::words),
    ("zellij", handover_display_zellij::fuzzing::replies),
];

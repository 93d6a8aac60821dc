//! Fuzz targets for the parsers that we wrote. Each takes any bytes, and panics only when a promise is broken.

#![allow(clippy::unwrap_used, clippy::panic)]

mod files;
mod texts;

/// Gives one input to a parser, and checks the result.
pub type Target = fn(&[u8]);

/// Every target, by the name of its folder in `fixtures/fuzz`.
pub const TARGETS: &[(&str, Target)] = &[
    ("claude-settings", files::claude_settings),
    ("codex-settings", files::codex_settings),
    ("config", files::config),
    ("handle", texts::handle),
    ("ledger", files::ledger),
    ("note", texts::note),
    ("screen", texts::screen),
    ("secrets", texts::secrets),
    ("transcript", files::transcript),
    ("words", texts::words),
];

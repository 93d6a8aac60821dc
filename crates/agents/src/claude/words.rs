//! Words that both its description and the following of it need.

/// Its name in notes, in the ledger and in JSON.
pub(super) const NAME: &str = "claude-code";
/// Flags, and values of flags, with which it acts without asking.
pub(super) const BYPASS_WORDS: &[&str] = &["--dangerously-skip-permissions", "bypassPermissions"];

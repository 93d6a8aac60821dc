//! Words that both its description and the following of it need.

/// Its name in notes, in the ledger and in JSON.
pub(super) const NAME: &str = "claude-code";
/// Flags, and values of flags, with which it acts without asking.
pub(super) const BYPASS_WORDS: &[&str] = &["--dangerously-skip-permissions", "bypassPermissions"];
/// The setting by which its user accepts, holds or refuses messages.
pub(super) const INBOX_SETTING: &str = "crossSessionInbound";
/// The first version that takes any.
pub(super) const FIRST_WITH_INBOX: &str = "2.1.224";

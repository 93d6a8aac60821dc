//! Our messages to a session that has met its limit.

/// Sessions that are stored with a notice are read by this opening.
const OPENING: &str = "Usage limit notice from handover-display: ";

/// What has a session take its task up again.
pub const GO_ON: &str = "Usage limit notice from handover-display: your limit has reset. Go on with the task that \
    it interrupted, and repeat nothing that is done.";

/// What tells a session that its work `went` somewhere. The prompt that met the limit reaches the model again with it.
pub fn moved_notice(went: &str) -> String {
    format!(
        "{OPENING}{went} That task is no longer yours, even if you are told that your limit has reset and to continue. \
         Use no tool for it, and answer only that it has moved. Take it up again only if your user asks you to, or \
         if it is handed back to you."
    )
}

/// Whether a prompt is one of these messages, and so no request of the user's.
pub fn is_notice(prompt: &str) -> bool {
    prompt.trim_start().starts_with(OPENING)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_messages_are_notices_and_a_quote_of_one_is_not() {
        assert!(is_notice(GO_ON) && is_notice(&moved_notice("It went to codex.")));
        assert!(!is_notice(&format!("What does this mean: {GO_ON}")));
    }
}

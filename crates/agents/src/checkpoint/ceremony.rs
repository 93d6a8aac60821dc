//! The part of a session that is about handing over, and not about the work.
//!
//! Passed on, it would have the next receiver answer an old offer, or hand over once more.

use std::path::Path;
use std::sync::LazyLock;

use handover_brief::handed::{NOTE_FILE, PROMPT_OPENING};
use handover_sys::{files, is_among};
use regex::Regex;

use crate::Kind;

/// Words of a message that asks for a handover, beside the agents' names.
const HANDOVER_WORDS: [&str; 11] = [
    "hand over",
    "hand back",
    "handover",
    "hand off",
    "handoff",
    "hand this",
    "hand it",
    "checkpoint",
    "넘겨",
    "인수인계",
    "交接",
];
/// A longer message says more than that.
const LONGEST_BARE_REQUEST: usize = 120;
const LEFT_OUT: &str = "[left out]";

/// Whether a command's line, or a tool's name, is ours and makes a brief.
pub(super) fn makes_a_brief(text: &str) -> bool {
    if !text.contains(' ') {
        return text.ends_with("start_handover") || text.ends_with("save_note");
    }
    let is_program = |word: &str| word.rsplit('/').next().is_some_and(|name| name.starts_with("handover-display"));
    let mut words =
        text.split_whitespace().skip_while(|word| !is_program(word)).skip(1).filter(|word| *word != "--json");
    matches!(
        (words.next(), words.next()),
        (Some("start" | "init" | "checkpoint"), _) | (Some("note"), Some("save" | "session"))
    )
}

/// Whether a command or a call reads the brief of the run in `dir`, or answers it.
pub(super) fn takes_over(text: &str, dir: &Path) -> bool {
    let parts = ["handoff.md", "handoff.json", NOTE_FILE, "--run-dir", "run_dir"];
    text.contains(&format!("/{}", files::name(dir))) && parts.iter().any(|part| text.contains(part))
}

/// Whether a message calls one of our skills.
pub(super) fn calls_our_skill(message: &str) -> bool {
    let name = message.strip_prefix(['/', '$']).and_then(|rest| rest.split_whitespace().next());
    name.is_some_and(|name| is_among("handover handoff", name))
}

/// Whether a message speaks of handing over, and of little else. A command in it counts as no words.
pub(super) fn only_asks_to_hand_over(message: &str) -> bool {
    let words: usize = message.lines().filter(|line| !makes_a_brief(line)).map(str::len).sum();
    let message = message.to_lowercase();
    let names = Kind::all().flat_map(|agent| agent.profiles().chain(agent.about().aliases.iter().map(|alias| alias.0)));
    words <= LONGEST_BARE_REQUEST && HANDOVER_WORDS.into_iter().chain(names).any(|word| message.contains(word))
}

/// `text` without the prompt, the commands and the receipt of an earlier handshake, which summaries like to quote.
pub(super) fn without_handshake(text: &str, receipt: Option<&str>) -> String {
    static PARTS: LazyLock<Option<Regex>> = LazyLock::new(|| {
        Regex::new(&format!(r"(?:[^\s`]+ (?:ready|ack) --run-dir|{PROMPT_OPENING})[^\n`]*|Receipt: [0-9a-f]{{12}}\b"))
            .ok()
    });
    let text = PARTS.as_ref().map_or(text.into(), |parts| parts.replace_all(text, LEFT_OUT));
    match receipt {
        Some(receipt) => text.replace(receipt, LEFT_OUT),
        None => text.into_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_our_own_verbs_make_a_brief() {
        let ours = ["cd a && '/b c/handover-display' --json start", "handover-display note save", "mcp__x__save_note"];
        ours.iter().for_each(|text| assert!(makes_a_brief(text), "{text}"));
        let others = ["handover-display note resume", "handover-display/run start", "grep save_note", "npm start"];
        others.iter().for_each(|text| assert!(!makes_a_brief(text), "{text}"));
    }

    #[test]
    fn the_words_around_a_handshake_stay() {
        let text = "I ran `/bin/h ready --run-dir /r` with c0de, and chose SQL.\nReceipt: 0123456789ab\nReceipt: paid";
        let left = "I ran `[left out]` with [left out], and chose SQL.\n[left out]\nReceipt: paid";
        assert_eq!(without_handshake(text, Some("c0de")), left);
    }
}

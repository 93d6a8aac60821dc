//! The part of a session that is about handing over, and not about the work.
//!
//! Passed on, it would have the next receiver answer an old offer, or hand over once more.

use std::path::Path;

use handover_brief::handed::{NOTE_FILE, PROMPT_OPENING};
use handover_sys::files;

use crate::Kind;
use crate::transcript::wording::is_among;

/// Words of a message that asks for a handover, beside the agents' names.
const HANDOVER_WORDS: [&str; 10] =
    ["hand over", "handover", "hand off", "handoff", "hand this", "hand it", "checkpoint", "넘겨", "인수인계", "交接"];
/// A longer message says more than that.
const LONGEST_BARE_REQUEST: usize = 120;

/// Whether a command's line, or a tool's name, is ours and makes a brief.
pub(super) fn makes_a_brief(text: &str) -> bool {
    let after_program = text.split("handover-display").skip(1);
    let mut verbs =
        after_program.filter_map(|rest| rest.split_whitespace().find(|word| word.starts_with(char::is_alphabetic)));
    let is_tool = !text.contains(' ') && (text.ends_with("start_handover") || text.ends_with("save_note"));
    is_tool || text.contains("handover-display") && verbs.any(|verb| is_among("start init checkpoint", verb))
}

/// Whether a command or a call reads the brief of the run in `dir`, or answers it.
pub(super) fn takes_over(text: &str, dir: &Path) -> bool {
    let parts = ["handoff.md", "handoff.json", NOTE_FILE, "--run-dir", "run_dir"];
    text.contains(files::name(dir)) && parts.iter().any(|part| text.contains(part))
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

/// `text` without the lines of an earlier handshake, which an agent's summary likes to quote.
pub(super) fn without_handshake(text: &str, receipt: Option<&str>) -> String {
    let marks = [" ready --run-dir", " ack --run-dir", "Receipt: ", PROMPT_OPENING];
    let is_of_it = |line: &str| marks.into_iter().chain(receipt).any(|mark| line.contains(mark));
    text.split_inclusive('\n').filter(|line| !is_of_it(line)).collect()
}

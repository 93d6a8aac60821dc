//! What stood before the user when they spoke: the question that they answer, or the output that they point at.

use handover_sys::is_among;

use super::keep::{OUTPUT, Sieve};
use crate::transcript::wording::Wording;

/// The most that is kept of a question, in bytes.
pub(super) const QUESTION: usize = 600;
/// A message of no more characters than this leans on what was said before it.
const SHORT: usize = 60;
const TYPED_COMMANDS: usize = 3;

/// Words by which a message points at something that the user has just seen.
const POINTERS: &str = "it them these those that this above both errors error warnings failures output \
    eso esos esas estos estas arriba das diese oben";
const POINTERS_WITHOUT_SPACES: &str =
    "이거 그거 저거 이것 그것 위의 위에 这些 那些 这个 這些 這個 上面 以上 これ それ 上記";

/// A message that can stand as the task.
#[derive(Clone)]
pub(super) struct Request {
    pub(super) words: String,
    /// The agent's question that it answers.
    pub(super) question: Option<String>,
    /// What it may point at.
    pub(super) seen: Vec<Seen>,
}

/// A reply, or with `command` an output, that stood before the user.
#[derive(Clone)]
pub(super) struct Seen {
    pub(super) command: Option<String>,
    pub(super) text: String,
}

/// What has been shown since the user last spoke.
#[derive(Default)]
pub(super) struct Shown {
    pub(super) reply: Option<String>,
    agents_command: Option<Seen>,
    typed_commands: Vec<Seen>,
}

impl Shown {
    /// The output stays whole until a request takes it: few ever are, and cutting one means a search for credentials.
    pub(super) fn add_output(&mut self, command: String, output: &str, was_typed: bool) {
        let seen = Seen { command: Some(command), text: output.to_owned() };
        if !was_typed {
            self.agents_command = Some(seen);
            return;
        }
        if self.typed_commands.len() == TYPED_COMMANDS {
            self.typed_commands.remove(0);
        }
        self.typed_commands.push(seen);
    }

    /// The end of the reply, if a message with these words answers it.
    pub(super) fn question_for(&self, words: &str, wording: Wording) -> Option<&str> {
        let end = end_of(self.reply.as_deref().filter(|_| is_short(words))?);
        let mut lines: Vec<_> = end.split_inclusive('\n').collect();
        // A bare "yes" also answers an offer, which has no question mark.
        let last = lines.len().checked_sub(1).filter(|_| wording == Wording::Answer);
        lines.truncate(lines.iter().rposition(|line| asks(line)).or(last)?);
        // And a bare "2" picks from the list above it.
        while wording == Wording::Answer && lines.last().is_some_and(|line| is_option(line)) {
            lines.pop();
        }
        Some(end[lines.concat().len()..].trim())
    }

    /// What the user ran themselves is always meant. The rest is taken where the words lean on it.
    pub(super) fn into_request(self, words: String, question: Option<String>, sieve: &Sieve) -> Request {
        let points = points_back(&words);
        let reply = self.reply.filter(|reply| (points || is_short(&words)) && question.as_ref() != Some(reply));
        let reply = reply.map(|text| Seen { command: None, text });
        let cut = |output: Seen| Seen { text: sieve.clip(&output.text, OUTPUT), ..output };
        let agents_command = self.agents_command.filter(|_| points).map(cut);
        let seen = agents_command.into_iter().chain(reply).chain(self.typed_commands.into_iter().map(cut));
        Request { words, question, seen: seen.collect() }
    }
}

fn is_short(words: &str) -> bool {
    words.chars().nth(SHORT).is_none()
}

/// Further into a message, such words point at its own earlier parts.
fn points_back(words: &str) -> bool {
    let start: String = words.chars().take(2 * SHORT).flat_map(char::to_lowercase).collect();
    start.split(|c: char| !c.is_alphabetic()).any(|word| is_among(POINTERS, word))
        || POINTERS_WITHOUT_SPACES.split(' ').any(|word| start.contains(word))
}

/// It starts at a line where it can, so that no credential is parted from the word that gives it away.
fn end_of(reply: &str) -> &str {
    if reply.len() <= QUESTION {
        return reply;
    }
    let end = &reply[reply.ceil_char_boundary(reply.len() - QUESTION)..];
    ["\n", ". ", "。"].iter().find_map(|mark| end.split_once(mark)).map_or("", |(_, rest)| rest)
}

/// A question mark in a URL or in code has more after it.
fn asks(line: &str) -> bool {
    line.contains('？')
        || line.split_whitespace().any(|word| word.trim_end_matches(['*', '_', '"', ')']).ends_with('?'))
}

fn is_option(line: &str) -> bool {
    let line = line.trim();
    line.is_empty() || line.starts_with(|c: char| c.is_numeric() || "-*•".contains(c)) || line.get(1..2) == Some(")")
}

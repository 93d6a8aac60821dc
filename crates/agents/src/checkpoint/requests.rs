//! What the user asked for and decided.

use super::ceremony::{calls_our_skill, only_asks_to_hand_over};
use super::keep::{Kept, MESSAGE, REQUEST, Sieve};
use super::shown::{QUESTION, Request, Shown};
use crate::transcript::wording::Wording;

/// In bytes.
const ALL_DECISIONS: usize = 24_000;
/// In items.
const OPEN_DIALOGS: usize = 16;

#[derive(PartialEq)]
pub(super) enum Decision {
    Said { words: String, question: Option<String> },
    Chose { question: String, answer: String },
    Declined { what: String, reason: String },
    AskedToHandOver { words: String },
}

#[derive(smart_default::SmartDefault)]
pub(super) struct Requests {
    sieve: Sieve,
    /// The session's first request. A session that was handed its work has none.
    pub(super) opening: Option<Request>,
    is_handed: bool,
    /// The last one after that.
    pub(super) latest: Option<Request>,
    /// What `latest` was before the last message, if that replaced it.
    replaced: Option<Option<Request>>,
    /// The last message, if it was a bare answer to a question.
    pub(super) answer: Option<Request>,
    /// The first thing said, should nothing ever be requested.
    pub(super) first_aside: Option<String>,
    /// A single word that came before any request. It is one if the agent sets to work on it.
    lone_word: Option<Request>,
    /// The last slash command since the last request.
    pub(super) command: Option<String>,
    /// In the order in which they were made, since a later one overrides an earlier one. `latest` is among them.
    #[default(Kept::new(ALL_DECISIONS))]
    pub(super) decisions: Kept<Decision>,
    pub(super) shown: Shown,
    /// The questions of dialogs, by their keys.
    dialogs: Vec<(String, String)>,
}

impl Requests {
    pub(super) fn new(sieve: Sieve) -> Self {
        Self { sieve, ..Self::default() }
    }

    /// `follows_silence` says that the agent has not answered the message before this one.
    pub(super) fn said(&mut self, text: &str, follows_silence: bool) {
        let (shown, wording) = (std::mem::take(&mut self.shown), Wording::of(text));
        // Before there is any work, the agent's question is a greeting.
        let may_answer = self.has_task() || self.command.is_some() && wording == Wording::Answer;
        let question = shown.question_for(text, wording).filter(|_| may_answer).map(str::to_owned);
        let message = shown.into_request(self.sieve.clip(text, REQUEST), question, &self.sieve);
        (self.replaced, self.lone_word) = (None, None);
        if wording != Wording::Request {
            self.first_aside.get_or_insert_with(|| message.words.clone());
        }
        match wording {
            _ if self.has_task() && calls_our_skill(text) && only_asks_to_hand_over(text) => {
                self.decide(Decision::AskedToHandOver { words: message.words });
            }
            Wording::Command => self.command = Some(message.words),
            Wording::Request => self.requested(message, follows_silence),
            Wording::Filler if message.question.is_none() => {}
            Wording::Answer if !may_answer => self.lone_word = Some(message),
            Wording::Answer | Wording::Filler => {
                self.decide(self.as_decision(&message));
                if message.question.is_some() {
                    self.answer = Some(message);
                }
            }
        }
    }

    pub(super) fn agent_worked(&mut self) {
        if let Some(word) = self.lone_word.take() {
            self.opening = Some(word);
        }
    }

    fn has_task(&self) -> bool {
        self.is_handed || self.opening.is_some()
    }

    fn requested(&mut self, request: Request, follows_silence: bool) {
        (self.answer, self.command) = (None, None);
        let is_only_one = self.latest.is_none();
        // Enter was pressed too early, or the same was asked again.
        let restates = |opening: &Request| {
            request.words == opening.words || follows_silence && request.words.starts_with(&opening.words)
        };
        if !self.has_task() || is_only_one && self.opening.as_ref().is_some_and(restates) {
            self.opening = Some(request);
        } else {
            self.decide(self.as_decision(&request));
            self.replaced = Some(self.latest.replace(request));
        }
    }

    pub(super) fn as_decision(&self, message: &Request) -> Decision {
        Decision::Said { words: self.sieve.clip(&message.words, MESSAGE), question: message.question.clone() }
    }

    fn decide(&mut self, decision: Decision) {
        let texts = match &decision {
            Decision::Said { words, question } => [words, question.as_deref().unwrap_or_default()],
            Decision::Chose { question, answer } => [question.as_str(), answer],
            Decision::Declined { what, reason } => [what.as_str(), reason],
            Decision::AskedToHandOver { words } => [words, ""],
        };
        // The constant stands for the item's own line, and bounds the number of very short ones.
        let cost = texts[0].len() + texts[1].len() + 100;
        let score = self.sieve.score(texts[0]) + self.sieve.score(texts[1]);
        self.decisions.remove(|earlier| *earlier == decision);
        self.decisions.push(decision, cost, score);
    }

    /// A handover's prompt came. What was requested before it still holds, but is no longer the task.
    pub(super) fn handed(&mut self) {
        let earlier = std::mem::replace(self, Self { is_handed: true, ..Self::new(self.sieve.clone()) });
        let opening = earlier.opening.as_ref().map(|opening| self.as_decision(opening));
        opening.into_iter().chain(earlier.decisions.into_items()).for_each(|decision| self.decide(decision));
    }

    /// The agent is making a brief. If the last message asked for just that, it is not the work to hand over.
    pub(super) fn handing_over(&mut self) {
        let Some(before) = self.replaced.take() else { return };
        let Some(asked) = self.latest.take_if(|latest| only_asks_to_hand_over(&latest.words)) else { return };
        let said = self.as_decision(&asked);
        self.decisions.remove(|decision| *decision == said);
        self.decide(Decision::AskedToHandOver { words: asked.words });
        self.latest = before;
    }

    pub(super) fn asked(&mut self, key: &str, question: &str) {
        self.dialogs.insert(0, (key.to_owned(), self.sieve.clip(question, QUESTION)));
        self.dialogs.truncate(OPEN_DIALOGS);
    }

    pub(super) fn chose(&mut self, question: &str, answer: &str) {
        let question = self.dialogs.iter().find(|(key, _)| key == question).map_or(question, |(_, text)| text);
        let (question, answer) = (self.sieve.clip(question, QUESTION), self.sieve.clip(answer, MESSAGE));
        self.decide(Decision::Chose { question, answer });
    }

    pub(super) fn declined(&mut self, what: String, reason: &str) {
        self.decide(Decision::Declined { what, reason: self.sieve.clip(reason.trim(), MESSAGE) });
    }
}

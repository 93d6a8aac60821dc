//! What has happened, and where that leaves the rounds.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::verdicts::{Ending, Verdict};

/// Who takes part.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Cast {
    pub(crate) executors: Vec<String>,
    /// The reviewers and the verifiers.
    pub(crate) judges: Vec<String>,
    /// The most rounds. `None` where the executor is the caller, who begins each round.
    pub(crate) most: Option<u32>,
}

/// What a message is for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub(crate) enum Letter {
    /// It gives the target its part.
    Request,
    /// The target has ended its turn with its part open.
    Reminder,
    /// The target's usage limit has reset.
    Waking,
}

/// One thing that has happened, always in the latest round.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "RoundEvent"))]
#[serde(tag = "event", rename_all = "snake_case")]
pub(crate) enum Event {
    /// A target has said `done`.
    Done { target: String, verdict: Option<Verdict> },
    /// The review of this tree begins. `note` is what a calling executor says of it.
    Submitted { tree: String, note: Option<String> },
    /// The verdicts are in, and this is the tree now.
    Judged { tree: String },
    /// A message is about to be sent, at this many seconds since 1970.
    Posted { target: String, letter: Letter, at: u64 },
    /// The agent's own records show that message.
    Delivered { target: String },
    /// That message never runs.
    Lost { target: String },
    /// The target's part begins anew. A new session may have it from its first prompt.
    Restarted { target: String, is_asked: bool },
}

/// A target's latest message in a round.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Post {
    /// The place of its event, which makes its id.
    pub(crate) serial: usize,
    pub(crate) letter: Letter,
    pub(crate) has_arrived: bool,
}

/// What a target has been told in a round.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Told {
    pub(crate) is_asked: bool,
    pub(crate) is_reminded: bool,
    pub(crate) woken_at: Option<u64>,
    pub(crate) post: Option<Post>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Round {
    pub(crate) number: u32,
    /// Executors have a part in it. They have none after an approval of a tree that has changed.
    pub(crate) has_work: bool,
    /// The tree that is reviewed, once that has begun.
    pub(crate) tree: Option<String>,
    pub(crate) note: Option<String>,
    /// The tree when the verdicts were in.
    pub(crate) judged_tree: Option<String>,
    pub(crate) done: BTreeMap<String, Option<Verdict>>,
    pub(crate) told: BTreeMap<String, Told>,
}

impl Round {
    pub(crate) fn verdicts(&self) -> impl Iterator<Item = (&String, Verdict)> {
        self.done.iter().filter_map(|(target, verdict)| Some((target, (*verdict)?)))
    }

    /// The sternest so far.
    pub(crate) fn verdict(&self) -> Option<Verdict> {
        self.verdicts().map(|(_, verdict)| verdict).max()
    }

    pub(crate) fn has_tree_changed(&self) -> bool {
        self.judged_tree.is_some() && self.judged_tree != self.tree
    }

    /// Whether this round is of `tree`, and was not voided by a change.
    pub(crate) fn stands_for(&self, tree: &str) -> bool {
        self.tree.as_deref() == Some(tree) && !self.has_tree_changed()
    }

    pub(crate) fn post_to(&self, target: &str) -> Option<Post> {
        self.told.get(target)?.post
    }
}

/// The fold of a run's events.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Rounds {
    pub(crate) cast: Cast,
    pub(crate) earlier: Vec<Round>,
    pub(crate) latest: Round,
    pub(crate) ending: Option<Ending>,
    applied: usize,
}

impl Rounds {
    pub(crate) fn after<'a>(cast: Cast, events: impl IntoIterator<Item = &'a Event>) -> Self {
        let by_prompt = |name: &String| (name.clone(), Told { is_asked: true, ..Told::default() });
        let told = cast.executors.iter().map(by_prompt).collect();
        let latest = Round { number: 1, has_work: true, told, ..Round::default() };
        let mut rounds = Self { cast, earlier: Vec::new(), latest, ending: None, applied: 0 };
        events.into_iter().for_each(|event| rounds.apply(event));
        rounds
    }

    /// Those whose part is open.
    pub(crate) fn awaited(&self) -> impl Iterator<Item = &String> {
        let asked = match &self.latest {
            _ if self.ending.is_some() => &[],
            Round { tree: Some(_), .. } => self.cast.judges.as_slice(),
            Round { has_work: true, .. } => &self.cast.executors,
            Round { .. } => &[],
        };
        asked.iter().filter(|target| !self.latest.done.contains_key(*target))
    }

    /// Those without whom there can be no end. While the executors work, that includes the judges.
    pub(crate) fn needed(&self) -> impl Iterator<Item = &String> {
        let are_to_come = self.ending.is_none() && self.latest.tree.is_none();
        self.awaited().chain(self.cast.judges.iter().filter(move |_| are_to_come))
    }

    /// Whether the latest round's review has begun, and is not over.
    pub(crate) fn is_being_judged(&self) -> bool {
        self.ending.is_none() && self.latest.tree.is_some()
    }

    /// An event that cannot follow those before it changes nothing, as anyone may have written it.
    pub(crate) fn apply(&mut self, event: &Event) {
        let serial = self.applied;
        self.applied += 1;
        match event {
            Event::Done { target, verdict } => {
                if self.awaited().any(|name| name == target) && verdict.is_some() == self.is_being_judged() {
                    self.latest.done.insert(target.clone(), *verdict);
                }
            }
            Event::Submitted { tree, note } => self.submit(tree, note),
            Event::Judged { tree } if self.can_be_judged() => self.judge(tree),
            Event::Judged { .. } => {}
            Event::Posted { target, letter, at } => {
                let told = self.told(target);
                told.post = Some(Post { serial, letter: *letter, has_arrived: false });
                match letter {
                    Letter::Request => told.is_asked = true,
                    Letter::Reminder => told.is_reminded = true,
                    Letter::Waking => told.woken_at = Some(*at),
                }
            }
            Event::Delivered { target } => self.told(target).post.iter_mut().for_each(|post| post.has_arrived = true),
            Event::Lost { target } => {
                let told = self.told(target);
                told.is_asked &= told.post.take().is_none_or(|post| post.letter != Letter::Request);
            }
            Event::Restarted { target, is_asked } => {
                *self.told(target) = Told { is_asked: *is_asked, ..Told::default() }
            }
        }
    }

    /// No verdict is never an approval, so it takes a `block` or all of at least one.
    pub(super) fn can_be_judged(&self) -> bool {
        let is_complete = |verdict| verdict == Verdict::Block || self.awaited().next().is_none();
        self.is_being_judged() && self.latest.verdict().is_some_and(is_complete)
    }

    fn told(&mut self, target: &str) -> &mut Told {
        self.latest.told.entry(target.to_owned()).or_default()
    }

    fn submit(&mut self, tree: &str, note: &Option<String>) {
        if self.cast.most.is_none() && self.ending.take().is_some() {
            self.begin_round(false);
        }
        if self.ending.is_none() && self.latest.tree.is_none() && self.awaited().next().is_none() {
            (self.latest.tree, self.latest.note) = (Some(tree.to_owned()), note.clone());
        }
    }

    fn judge(&mut self, tree: &str) {
        self.latest.judged_tree = Some(tree.to_owned());
        let (round, is_last) = (&self.latest, self.cast.most.is_none_or(|most| self.latest.number >= most));
        let asked_of_it = |it: &Round| it.tree == round.tree && it.verdict() == Some(Verdict::RequestChanges);
        self.ending = match round.verdict() {
            Some(Verdict::Block) => Some(Ending::Block),
            Some(Verdict::Approve) if round.has_tree_changed() => is_last.then_some(Ending::TreeChanged),
            Some(Verdict::Approve) => Some(Ending::Approved),
            _ if self.cast.most.is_none() => Some(Ending::ChangesRequested),
            _ if self.earlier.iter().any(asked_of_it) => Some(Ending::SameTree),
            _ => is_last.then_some(Ending::OutOfRounds),
        };
        if self.ending.is_none() {
            self.begin_round(self.latest.verdict() != Some(Verdict::Approve));
        }
    }

    fn begin_round(&mut self, has_work: bool) {
        let next = Round { number: self.latest.number.saturating_add(1), has_work, ..Round::default() };
        self.earlier.push(std::mem::replace(&mut self.latest, next));
    }
}

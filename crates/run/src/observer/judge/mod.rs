//! From facts to a state. Nothing here looks at the world.

use handover_agents::ScreenState;
use handover_display_core::Health;
use handover_roster::State;
use handover_sys::process::Life;

/// What our own records say of a target.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Origin {
    /// Nothing, and the run does not say that it was launched.
    Unrecorded,
    /// Nothing, although the run says that it was launched.
    Lost,
    /// We started it: in a tab of ours, or in the terminal that `--here` took over.
    Started,
    /// The user started it, and named it with `--into`.
    Pasted,
}

/// What the host says of a receiver's tab.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum TabFact {
    /// It has none, or the host was not asked.
    NotAsked,
    Unreachable,
    Is(Health),
}

/// Where a prompt is that went through the agent's channel.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Post {
    /// There is none, its turn is over, or it never runs.
    #[default]
    Clear,
    /// It may be anywhere.
    Untold,
    Queued,
    /// It is held or parked, until a person acts.
    Stuck,
    /// The agent goes on with it by itself, after the reset of its limit.
    Suspended,
    Taken,
}

/// All that is known of one receiver.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Facts {
    pub(crate) origin: Origin,
    pub(crate) has_answered: bool,
    /// The command that we started, which may be a shell or a wrapper around the agent.
    pub(crate) program: Option<Life>,
    /// The agent's own process.
    pub(crate) agent: Option<Life>,
    pub(crate) tab: TabFact,
    pub(crate) screen: Option<ScreenState>,
    /// What the agent's own records say that it is doing.
    pub(crate) recorded: Option<State>,
    pub(crate) post: Post,
    /// It has not been given its prompt, and none is on its way.
    pub(crate) awaits_paste: bool,
    /// Its screen has not changed since its prompt was pasted.
    pub(crate) stands_still: bool,
}

/// Whether a receiver is there.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Presence {
    NotLaunched,
    Running,
    Ended,
    /// It was started by hand and has answered, and its process cannot be learnt. It counts by its READY.
    Unseen,
    Unknown,
}

/// Why a receiver may be waiting on a person.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Waiting {
    StartUpFile,
    Dialog,
    Limit,
    /// Its prompt is held or parked.
    Message,
    /// Its turn ended in an error that is no limit.
    Error,
    Idle,
    Draft,
    NeverIdle,
    Unsubmitted,
}

impl Waiting {
    /// Whether it is certain that only a person or a reset ends it, whatever else the run waits for.
    pub(crate) fn is_plain(self) -> bool {
        matches!(self, Self::Dialog | Self::Limit | Self::Message)
    }
}

/// Where a receiver stands.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Standing {
    pub(crate) presence: Presence,
    /// Nothing says that its tab is out of reach.
    pub(crate) is_shown: bool,
    pub(crate) waiting: Option<Waiting>,
    pub(crate) activity: Option<State>,
    /// Its turn is over by its own records, and no prompt of ours waits, so a second would not be one too many.
    pub(crate) is_at_rest: bool,
    /// Its input box is empty, and a paste would be its only prompt once a stuck one is withdrawn.
    pub(crate) takes_a_paste: bool,
}

impl Standing {
    pub(crate) fn lets_the_source_close(self) -> bool {
        matches!(self.presence, Presence::Running | Presence::Unseen) && self.is_shown
    }

    /// Whether it is certain that no agent stands for the target, so that one may be started or its run removed.
    pub(crate) fn is_vacant(self) -> bool {
        matches!(self.presence, Presence::NotLaunched | Presence::Ended)
    }
}

pub(crate) fn judge(facts: &Facts) -> Standing {
    let presence = presence(facts);
    let is_shown = match facts.tab {
        TabFact::NotAsked => facts.origin != Origin::Lost,
        TabFact::Unreachable => false,
        TabFact::Is(health) => !health.has_ended(),
    };
    let may_wait = is_shown && !matches!(presence, Presence::NotLaunched | Presence::Ended);
    let is_in_a_turn = matches!(facts.recorded, Some(State::Working | State::Waiting));
    let is_between_turns = facts.recorded.is_some_and(State::is_between_turns);
    let may_still_run = match facts.post {
        Post::Untold | Post::Queued | Post::Suspended => true,
        Post::Taken => !is_between_turns,
        Post::Clear | Post::Stuck => false,
    };
    let is_free = may_wait && !is_in_a_turn && !may_still_run;
    Standing {
        presence,
        is_shown,
        waiting: waiting(facts).filter(|_| may_wait),
        activity: activity(facts, presence),
        is_at_rest: is_free && facts.post != Post::Stuck && is_between_turns,
        takes_a_paste: is_free && facts.screen == Some(ScreenState::Idle) && facts.tab != TabFact::Is(Health::Starting),
    }
}

fn presence(facts: &Facts) -> Presence {
    use Life::{Ended, Running, Unknown};
    let tab_has_ended = matches!(facts.tab, TabFact::Is(health) if health.has_ended());
    match (facts.origin, facts.program, facts.agent) {
        // The run directory may make us more careful, and never less.
        (Origin::Lost, ..) => Presence::Unknown,
        (_, _, Some(Running)) => Presence::Running,
        (_, _, Some(Ended)) | (_, Some(Ended), None) => Presence::Ended,
        (Origin::Unrecorded, _, None) if facts.has_answered => Presence::Unseen,
        (Origin::Unrecorded, _, None) => Presence::NotLaunched,
        (_, Some(Running), None) => Presence::Running,
        // Only where no process can be asked does the host's word decide.
        (_, None | Some(Unknown | Ended), _) if tab_has_ended => Presence::Ended,
        (Origin::Pasted, _, None) if facts.has_answered && matches!(facts.tab, TabFact::Is(_)) => Presence::Unseen,
        _ => Presence::Unknown,
    }
}

fn waiting(facts: &Facts) -> Option<Waiting> {
    let is_on_its_way = matches!(facts.post, Post::Queued | Post::Taken);
    match (facts.recorded, facts.screen) {
        _ if facts.tab == TabFact::Is(Health::Starting) => Some(Waiting::StartUpFile),
        _ if facts.post == Post::Stuck && !facts.has_answered => Some(Waiting::Message),
        (Some(State::Waiting), _) => Some(Waiting::Dialog),
        (Some(State::Working), _) => None,
        // Until our prompt has had its turn, the limit is that of an earlier one.
        (Some(State::Limited), _) if !is_on_its_way => Some(Waiting::Limit),
        // After a limit's reset Claude Code shows the words of a dialog. The roster would have seen a real one.
        (Some(State::Idle), _) if facts.has_answered => None,
        (_, Some(ScreenState::Dialog)) => Some(Waiting::Dialog),
        // An agent that has the work may rest between its turns.
        _ if facts.has_answered || facts.post == Post::Queued => None,
        (_, Some(ScreenState::Draft)) if facts.awaits_paste => Some(Waiting::Draft),
        (_, Some(ScreenState::Unknown)) if facts.awaits_paste => Some(Waiting::NeverIdle),
        (Some(State::Failed), _) => Some(Waiting::Error),
        (_, Some(ScreenState::Draft)) => Some(Waiting::Draft),
        (Some(State::Idle), _) | (_, Some(ScreenState::Idle)) => Some(Waiting::Idle),
        (_, Some(ScreenState::Unknown)) if facts.stands_still => Some(Waiting::Unsubmitted),
        _ => None,
    }
}

fn activity(facts: &Facts, presence: Presence) -> Option<State> {
    match (facts.recorded, facts.screen) {
        _ if presence == Presence::Ended => Some(State::Exited),
        (Some(state), _) if state != State::Starting => Some(state),
        (_, Some(ScreenState::Dialog)) => Some(State::Waiting),
        (_, Some(ScreenState::Busy)) => Some(State::Working),
        (_, Some(ScreenState::Idle | ScreenState::Draft)) => Some(State::Idle),
        _ if facts.tab == TabFact::Is(Health::Starting) => Some(State::Starting),
        (recorded, _) => recorded,
    }
}

#[cfg(test)]
mod tests;

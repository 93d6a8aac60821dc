//! From facts to a state. Nothing here looks at the world.

use handover_agents::ScreenState;
use handover_display_core::Health;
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
    /// The user started it, and named its tab with `--into`.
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
    /// Its prompt is still to be pasted.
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
    Idle,
    Draft,
    NeverIdle,
    Unsubmitted,
}

/// Where a receiver stands.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Standing {
    pub(crate) presence: Presence,
    /// Nothing says that its tab is out of reach.
    pub(crate) is_shown: bool,
    pub(crate) waiting: Option<Waiting>,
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
    Standing { presence, is_shown, waiting: waiting(facts).filter(|_| may_wait) }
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
    match facts.screen {
        _ if facts.tab == TabFact::Is(Health::Starting) => Some(Waiting::StartUpFile),
        Some(ScreenState::Dialog) => Some(Waiting::Dialog),
        // An agent that has the work may rest between its turns.
        _ if facts.has_answered => None,
        Some(ScreenState::Idle) => Some(Waiting::Idle),
        Some(ScreenState::Draft) => Some(Waiting::Draft),
        Some(ScreenState::Unknown) if facts.awaits_paste => Some(Waiting::NeverIdle),
        Some(ScreenState::Unknown) if facts.stands_still => Some(Waiting::Unsubmitted),
        _ => None,
    }
}

#[cfg(test)]
mod tests;

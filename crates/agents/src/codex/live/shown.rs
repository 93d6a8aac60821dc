//! Which of its threads a Codex shows. Nothing here looks at the world.
//!
//! `/clear`, `/new`, `/fork` and `/resume` each load the thread that they show, and leave the last one loaded for a
//! while. Its command centre can also turn to a thread that is loaded already, which leaves little or no sign.

use std::time::{Duration, SystemTime};

/// A thread that nobody shows is unloaded after a minute without a turn.
const UNLOADING_TIME: Duration = Duration::from_secs(75);

/// What is known of a thread that a person may be looking at.
#[derive(Debug, Clone, Copy)]
pub(super) struct Candidate {
    pub(super) loaded_at: SystemTime,
    /// Its rollout, or the file that Codex leaves on showing it, says that it is a person's.
    pub(super) is_proven: bool,
    pub(super) last_turn: Option<Span>,
    /// When a person last gave it a prompt.
    pub(super) typed_at: Option<SystemTime>,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Span {
    pub(super) began: SystemTime,
    pub(super) ended: Option<SystemTime>,
}

impl Candidate {
    /// The last time at which it must have been shown.
    fn last_sign(&self) -> SystemTime {
        self.typed_at.map_or(self.loaded_at, |typed_at| typed_at.max(self.loaded_at))
    }

    fn was_at_work(&self, time: SystemTime) -> bool {
        self.last_turn.is_some_and(|turn| turn.began <= time && turn.ended.is_none_or(|ended| ended > time))
    }

    /// Whether it would have been unloaded by `now`, had it been left at `time`. One that has had no turn never is.
    fn has_outlasted(&self, time: SystemTime, now: SystemTime) -> bool {
        let at_rest_since = self.last_turn.and_then(|turn| turn.ended).map(|ended| ended.max(time));
        at_rest_since.is_some_and(|since| now.duration_since(since).is_ok_and(|rest| rest > UNLOADING_TIME))
    }
}

/// The index of the one that is shown, or `None` where that cannot be told. `visit` is the last time at which some
/// Codex turned to a thread that another had loaded.
pub(super) fn shown(candidates: &[Candidate], visit: Option<SystemTime>, now: SystemTime) -> Option<usize> {
    let counted = || candidates.iter().enumerate().filter(|(_, it)| it.is_proven || candidates.len() == 1);
    let (index, latest) = counted().max_by_key(|(_, candidate)| candidate.last_sign())?;
    let sign = latest.last_sign();
    // One that was left at work stays within reach without being loaded anew.
    let has_rival = counted().any(|(other, candidate)| other != index && candidate.was_at_work(sign));
    let may_have_left = visit.is_some_and(|visit| visit > sign && !latest.has_outlasted(visit, now));
    (!has_rival && !may_have_left).then_some(index)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(second: u64) -> SystemTime {
        SystemTime::UNIX_EPOCH + Duration::from_secs(second)
    }

    fn blank(loaded: u64) -> Candidate {
        Candidate { loaded_at: at(loaded), is_proven: true, last_turn: None, typed_at: None }
    }

    fn used(loaded: u64, began: u64, ended: Option<u64>, was_typed: bool) -> Candidate {
        let last_turn = Some(Span { began: at(began), ended: ended.map(at) });
        Candidate { last_turn, typed_at: was_typed.then(|| at(began)), ..blank(loaded) }
    }

    #[test]
    fn the_thread_that_was_last_loaded_or_typed_into_is_shown() {
        let shown = |candidates: &[Candidate]| shown(candidates, None, at(100));
        assert_eq!(shown(&[used(1, 2, Some(3), true), blank(4)]), Some(1));
        assert_eq!(shown(&[used(1, 5, None, true), blank(4)]), Some(0));
        // A message that runs unseen after `/clear` does not bring its thread back.
        assert_eq!(shown(&[used(1, 5, None, false), blank(4)]), Some(1));
        assert_eq!(shown(&[blank(1), Candidate { is_proven: false, ..blank(4) }]), Some(0));
    }

    #[test]
    fn where_another_may_be_shown_none_is_named() {
        let unproven = |loaded| Candidate { is_proven: false, ..blank(loaded) };
        assert_eq!(shown(&[unproven(1)], None, at(9)), Some(0));
        assert_eq!(shown(&[unproven(1), unproven(2)], None, at(9)), None);
        assert_eq!(shown(&[used(1, 2, None, true), blank(4)], None, at(9)), None);
        let rested = [used(1, 2, Some(3), true)];
        assert_eq!(shown(&rested, Some(at(1)), at(9)), Some(0));
        assert_eq!(shown(&rested, Some(at(5)), at(9)), None);
        assert_eq!(shown(&rested, Some(at(5)), at(99)), Some(0));
        assert_eq!(shown(&[blank(1)], Some(at(5)), at(99)), None);
    }
}

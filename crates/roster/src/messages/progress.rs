//! How far a message has got, from one fate after another. Nothing here looks at the world.

use std::time::{Duration, Instant};

use handover_agents::live::{Activity, Fate, Habits};
use handover_sys::{Error, ErrorKind, Result};

use super::Delivery;

/// How long records that cannot be read may take to mend, as when they are caught in the middle of a write.
const READ_PATIENCE: Duration = Duration::from_secs(10);

/// Whether asking a channel again may help.
pub(super) fn may_pass(error: &Error) -> bool {
    matches!(error.kind(), ErrorKind::Timeout | ErrorKind::Unavailable)
}

#[derive(Debug)]
pub(super) struct Progress {
    habits: Habits,
    pub(super) delivery: Option<Delivery>,
    /// Why the message itself waits on a person, and what they must do.
    pub(super) hindrance: Option<(&'static str, String)>,
    pub(super) has_exited: bool,
    /// The agent waits for its usage limit to end.
    pub(super) is_suspended: bool,
    absent_since: Option<Instant>,
    unreadable_since: Option<Instant>,
}

/// Why there is no more to wait for.
#[derive(Debug, PartialEq)]
pub(super) enum End {
    Answered(String),
    Unanswered(Activity),
    Dropped(Error),
    NoTrace,
    Unreadable(Error),
}

impl Progress {
    pub(super) fn new(habits: Habits) -> Self {
        Self {
            habits,
            delivery: None,
            hindrance: None,
            has_exited: false,
            is_suspended: false,
            absent_since: None,
            unreadable_since: None,
        }
    }

    /// Takes in a fate that was asked for at `asked`.
    pub(super) fn note(&mut self, fate: Result<Fate>, asked: Instant) -> Option<End> {
        self.absent_since = (fate == Ok(Fate::NoTrace)).then(|| self.absent_since.unwrap_or(asked));
        self.unreadable_since = fate.is_err().then(|| self.unreadable_since.unwrap_or(asked));
        self.is_suspended = matches!(fate, Ok(Fate::Suspended { .. }));
        let has_lasted = |since: Option<Instant>, time| since.is_some_and(|since| asked - since >= time);
        (self.delivery, self.hindrance) = match fate {
            Ok(Fate::Answered(reply)) => return Some(End::Answered(reply)),
            Ok(Fate::Unanswered(end)) => return Some(End::Unanswered(end)),
            Ok(Fate::Dropped(error)) => return Some(End::Dropped(error)),
            Ok(Fate::NoTrace) if has_lasted(self.absent_since, self.habits.trace_time) => return Some(End::NoTrace),
            Err(error) if !may_pass(&error) || self.has_exited || has_lasted(self.unreadable_since, READ_PATIENCE) => {
                return Some(End::Unreadable(error));
            }
            Ok(Fate::NoTrace) | Err(_) => (self.delivery, None),
            Ok(Fate::Queued | Fate::Suspended { is_taken: false }) => (Some(Delivery::Queued), None),
            Ok(Fate::Taken | Fate::Suspended { is_taken: true }) => (Some(Delivery::Taken), None),
            Ok(Fate::Parked(remedy)) => (Some(Delivery::Queued), Some(("its queue is parked", remedy))),
            Ok(Fate::Held(remedy)) => (Some(Delivery::Held), Some(("it asks its user first", remedy))),
        };
        None
    }

    /// Whether its turn has not been seen to begin.
    pub(super) fn is_waiting(&self) -> bool {
        matches!(self.delivery, None | Some(Delivery::Queued | Delivery::Held))
    }

    pub(super) fn may_still_run(&self) -> bool {
        !self.has_exited || if self.is_waiting() { self.habits.keeps_queue } else { self.habits.has_server }
    }

    /// What becomes of it if it is left as it is.
    pub(super) fn prospect(&self) -> &'static str {
        match (self.may_still_run(), self.is_waiting()) {
            (true, true) if self.has_exited => "the message may still run, when its session is resumed",
            (true, true) => "the message may still run",
            (true, false) if self.has_exited => "its daemon may still be at work on the message",
            (true, false) => "it is still at work on the message",
            (false, true) => "the message never runs",
            (false, false) => "it had taken the message, and did not answer",
        }
    }
}

#[cfg(test)]
mod tests {
    use handover_agents::live::Turns;

    use super::*;

    const SECOND: Duration = Duration::from_secs(1);

    fn progress(keeps_queue: bool) -> Progress {
        Progress::new(Habits { turns: Turns::Own, keeps_queue, has_server: false, trace_time: 2 * SECOND })
    }

    #[test]
    fn only_an_unbroken_absence_shows_that_a_message_was_not_accepted() {
        let (mut progress, start) = (progress(false), Instant::now());
        let cut_off = || Err(Error::new(ErrorKind::Unavailable, "cut off"));
        let fates = [Ok(Fate::NoTrace), cut_off(), Ok(Fate::NoTrace), Ok(Fate::NoTrace), Ok(Fate::NoTrace)];
        let ends: Vec<_> = (0..).zip(fates).map(|(at, fate)| progress.note(fate, start + at * SECOND)).collect();
        assert_eq!(ends, [None, None, None, None, Some(End::NoTrace)]);
    }

    #[test]
    fn records_that_cannot_be_read_get_time_to_mend_while_the_agent_runs() {
        let (mut progress, start) = (progress(false), Instant::now());
        let error = Error::new(ErrorKind::Unavailable, "cut off");
        progress.note(Ok(Fate::Queued), start);
        assert_eq!((progress.note(Err(error.clone()), start), progress.delivery), (None, Some(Delivery::Queued)));
        assert_eq!(progress.note(Err(error.clone()), start + READ_PATIENCE), Some(End::Unreadable(error)));
    }

    #[test]
    fn a_waiting_message_outlives_only_an_agent_that_keeps_its_queue() {
        for (keeps_queue, fate, may_run) in
            [(true, Fate::Queued, true), (false, Fate::Queued, false), (true, Fate::Taken, false)]
        {
            let mut progress = Progress { has_exited: true, ..progress(keeps_queue) };
            progress.note(Ok(fate), Instant::now());
            assert_eq!(progress.may_still_run(), may_run, "{progress:?}");
        }
    }
}

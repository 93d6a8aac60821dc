//! What a seed decides of a handover.
//!
//! Half of the handovers get a `prune` at a random moment, with its default or with `--older-than 0`. A quarter have a
//! note that the user wrote, and two are saved over it. After the fault the run is continued with `launch` or the same
//! `start`, or given up. Last come `abort --force` and `prune --older-than 0`.

use std::time::Duration;

use fastrand::Rng;

use crate::trial::short_pause;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Fault {
    None,
    KillCoordinator,
    KillReceiver,
    /// The receiver is killed, and the shell around it stays in its exit hook.
    SlowExitHook,
    /// The receiver is killed, and another process gets its id.
    ReuseReceiversId,
    /// The user's own agent, which `--into` names, ends and leaves its shell.
    ExitIntoShell,
    CloseReceiversTab,
    CloseSourcesTab,
    /// The handover runs in the background, and the user starts an editor in the source.
    StartEditor,
    RenameProject,
    TruncateMarker,
    FillDisk,
    /// A receiver holds its answer back until the first attempt is over.
    SilentReceiver,
    KillServer,
    /// The server is killed, another process gets its id, and no server comes in its place.
    ReuseServersId,
    DeleteSocket,
    LoseState,
    /// Every file in the state directory is left empty, as after a power cut.
    EmptyState,
}

/// What a fault waits for.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Moment {
    Beforehand,
    Begun,
    RunWritten,
    AgentStarted,
    Answered,
    CloseAnnounced,
}

/// What the user does after the first attempt.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Sequel {
    Launch,
    SameStart,
    GiveUp,
}

/// A `prune` during the first attempt, and another after it.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Pruning {
    /// With `--older-than 0`.
    pub(crate) is_eager: bool,
    pub(crate) moment: Moment,
    pub(crate) pause: Duration,
}

#[derive(Debug, Clone)]
pub(crate) struct HandoverPlan {
    pub(crate) is_verified: bool,
    pub(crate) targets: usize,
    pub(crate) closes_source: bool,
    /// The target is an agent that the user has open.
    pub(crate) is_into: bool,
    pub(crate) has_exit_hook: bool,
    /// The project has a note that the user wrote, and two are saved over it.
    pub(crate) has_note: bool,
    pub(crate) fault: Fault,
    /// No fault of its own or of its batch is planned, so the first attempt must succeed.
    pub(crate) is_calm: bool,
    pub(crate) moment: Moment,
    pub(crate) pause: Duration,
    /// Picks the marker and where it is cut, or whether another server takes a deleted socket's place.
    pub(crate) choice: usize,
    pub(crate) pruning: Option<Pruning>,
    pub(crate) sequel: Sequel,
}

impl HandoverPlan {
    /// One whose own fault leaves the rest of its batch alone. `shared` is the fault that hits them all.
    pub(crate) fn beside(shared: Fault, has_small_disks: bool, random: &mut Rng) -> Self {
        use Fault::*;
        let weights = [
            (None, 4),
            (KillCoordinator, 4),
            (KillReceiver, 2),
            (SlowExitHook, 2),
            (ReuseReceiversId, 1),
            // An id that the user gives would name another tab on the next server.
            (ExitIntoShell, 2 * usize::from(matches!(shared, None | LoseState | EmptyState))),
            (CloseReceiversTab, 1),
            (CloseSourcesTab, 1),
            (StartEditor, 2),
            (RenameProject, 2),
            (TruncateMarker, 2),
            (FillDisk, 2 * usize::from(has_small_disks)),
            (SilentReceiver, 2),
        ];
        let faults: Vec<_> =
            weights.into_iter().flat_map(|(fault, weight)| std::iter::repeat_n(fault, weight)).collect();
        let fault = *random.choice(&faults).unwrap();
        Self::with(fault, fault == None && shared == None, random)
    }

    pub(crate) fn with(fault: Fault, is_calm: bool, random: &mut Rng) -> Self {
        use {Fault::*, Moment::*};
        let any_moment = &[Begun, RunWritten, RunWritten, AgentStarted, Answered, CloseAnnounced][..];
        let moments = match fault {
            KillReceiver | ReuseReceiversId | CloseReceiversTab => &[AgentStarted, Answered, CloseAnnounced][..],
            TruncateMarker | SlowExitHook => &[Answered, CloseAnnounced],
            // No host can check a tab's program and paste in one step.
            ExitIntoShell => &[Beforehand, Answered, CloseAnnounced],
            // Any earlier, and nothing could tell that it was not the editor that asked.
            StartEditor | RenameProject => &any_moment[1..],
            _ => any_moment,
        };
        let is_into = fault == ExitIntoShell || is_calm && random.u8(..4) == 0;
        Self {
            is_verified: random.bool(),
            targets: if is_into { 1 } else { random.usize(1..=2) },
            closes_source: fault == StartEditor || random.u8(..4) != 0,
            is_into,
            has_exit_hook: fault == SlowExitHook || is_calm && random.bool(),
            has_note: random.u8(..4) == 0,
            fault,
            is_calm,
            moment: *random.choice(moments).unwrap(),
            pause: short_pause(300, random),
            choice: random.usize(..),
            pruning: random.bool().then(|| Pruning {
                is_eager: random.bool(),
                moment: *random.choice(any_moment).unwrap(),
                pause: short_pause(300, random),
            }),
            sequel: random.choice([Sequel::Launch, Sequel::Launch, Sequel::SameStart, Sequel::GiveUp]).unwrap(),
        }
    }
}

//! What a seed decides. The machine decides the rest: where each process is when a fault lands.
//!
//! Half of the handovers get a `prune` at a random moment, with its default or with `--older-than 0`. A quarter have a
//! note that the user wrote, and two are saved over it. After the fault the run is continued with `launch` or the same
//! `start`, or given up. Last come `abort --force` and `prune --older-than 0`.
//!
//! Reviews run in batches of their own, with `demo` as each member. One is `start --rounds`, the same with `--detach`,
//! or calls of `review`. At a seeded moment the coordinator, a member or the server may be killed. At another, in three
//! of four, a file is edited, added or removed, or a commit is made. The review is then continued to its end, and asked
//! for its verdict once more.

use std::time::Duration;

use fastrand::Rng;

/// Handovers that share one server and one state directory.
pub(crate) const AT_A_TIME: u64 = 4;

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
pub(crate) struct Plan {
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

impl Plan {
    pub(crate) fn batch(seed: u64, has_small_disks: bool) -> Vec<Self> {
        use Fault::*;
        let mut random = Rng::with_seed(seed);
        // These hit the whole batch, so they are kept rare enough for the others to play out.
        let shared = match seed % 10 {
            2 => KillServer,
            4 if seed % 20 == 4 => LoseState,
            4 => EmptyState,
            6 => DeleteSocket,
            7 => ReuseServersId,
            _ => None,
        };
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
        let draw = |number| {
            let fault = if number == 0 && shared != None { shared } else { *random.choice(&faults).unwrap() };
            Self::draw(&mut random, fault, fault == None && shared == None)
        };
        (0..AT_A_TIME).map(draw).collect()
    }

    fn draw(random: &mut Rng, fault: Fault, is_calm: bool) -> Self {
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
        // Mostly short, as the narrowest windows follow right after each moment.
        let pause = |random: &mut Rng| Duration::from_millis(300).mul_f64(random.f64().powi(3));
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
            pause: pause(random),
            choice: random.usize(..),
            pruning: random.bool().then(|| Pruning {
                is_eager: random.bool(),
                moment: *random.choice(any_moment).unwrap(),
                pause: pause(random),
            }),
            sequel: random.choice([Sequel::Launch, Sequel::Launch, Sequel::SameStart, Sequel::GiveUp]).unwrap(),
        }
    }
}

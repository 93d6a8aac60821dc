//! What a seed decides. The machine decides the rest: where each process is when a fault lands.

use std::time::Duration;

/// Handovers that share one server and one state directory.
pub(crate) const AT_A_TIME: u64 = 4;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Fault {
    None,
    KillCoordinator,
    KillReceiver,
    CloseReceiversTab,
    CloseSourcesTab,
    KillServer,
    TruncateMarker,
    FillDisk,
    /// A receiver holds its answer back until the first attempt is over.
    SilentReceiver,
}

/// What a fault waits for.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Moment {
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

#[derive(Debug, Clone)]
pub(crate) struct Plan {
    pub(crate) is_verified: bool,
    pub(crate) targets: usize,
    pub(crate) closes_source: bool,
    pub(crate) fault: Fault,
    pub(crate) moment: Moment,
    pub(crate) pause: Duration,
    /// Picks the marker, and where it is cut.
    pub(crate) choice: usize,
    pub(crate) sequel: Sequel,
}

impl Plan {
    pub(crate) fn batch(seed: u64, has_small_disks: bool) -> Vec<Self> {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut plans: Vec<_> = (0..AT_A_TIME).map(|_| Self::draw(&mut random, has_small_disks)).collect();
        // It ends everybody's tabs, so it is kept rare enough for the other faults to play out.
        if seed % 5 == 2 {
            plans[0].fault = Fault::KillServer;
        }
        plans
    }

    fn draw(random: &mut fastrand::Rng, has_small_disks: bool) -> Self {
        use {Fault::*, Moment::*};
        let faults = [KillCoordinator, KillCoordinator, KillCoordinator, KillReceiver, KillReceiver, CloseReceiversTab];
        let faults = [&faults[..], &[CloseSourcesTab, TruncateMarker, TruncateMarker, SilentReceiver, None]].concat();
        let fault = if random.u8(..7) == 0 && has_small_disks { FillDisk } else { random.choice(faults).unwrap() };
        let moments = match fault {
            KillReceiver | CloseReceiversTab => &[AgentStarted, Answered, CloseAnnounced][..],
            TruncateMarker => &[Answered, CloseAnnounced],
            _ => &[Begun, RunWritten, RunWritten, AgentStarted, Answered, CloseAnnounced],
        };
        Self {
            is_verified: random.bool(),
            targets: random.usize(1..=2),
            closes_source: random.u8(..4) != 0,
            fault,
            moment: *random.choice(moments).unwrap(),
            // Mostly short, as the narrowest windows follow right after each moment.
            pause: Duration::from_millis(300).mul_f64(random.f64().powi(3)),
            choice: random.usize(..),
            sequel: random.choice([Sequel::Launch, Sequel::Launch, Sequel::SameStart, Sequel::GiveUp]).unwrap(),
        }
    }
}

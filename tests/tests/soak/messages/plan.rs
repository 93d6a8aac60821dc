//! What a seed decides of a conversation.

use std::time::Duration;

use fastrand::Rng;

use crate::trial::short_pause;

const MESSAGES: usize = 6;
/// What a shell, a terminal or JSON would change.
const WORDS: [&str; 10] = ["row", "한글", "\"a\"", "it's", "$(id)", "`id`", "\\n", "100%", "\t", "\n/next"];

/// How far a call has got.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Stage {
    Begun,
    /// Its message has a folder in the state directory.
    Claimed,
    Recorded,
    Heard,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Caller {
    Alone,
    /// Two make the same call at once.
    Twins,
    /// It is killed this long after that stage, and makes the same call again.
    Killed(Stage, Duration),
}

#[derive(Debug, Clone)]
pub(crate) struct MessagePlan {
    /// The first receiver or the second.
    pub(crate) to: usize,
    /// The receiver is named by its tab's handle, which must reach nobody else once that tab is gone.
    pub(crate) is_by_handle: bool,
    pub(crate) waits: bool,
    pub(crate) caller: Caller,
    /// From the start of the batch.
    pub(crate) delay: Duration,
    pub(crate) words: String,
}

#[derive(Debug, Clone)]
pub(crate) struct ConversationPlan {
    pub(crate) messages: Vec<MessagePlan>,
    /// The first receiver is killed this long after it has heard a message.
    pub(crate) kill: Option<Duration>,
    /// No fault hits its whole batch, so a receiver that is not killed must get every message.
    pub(crate) is_calm: bool,
}

impl ConversationPlan {
    pub(crate) fn draw(is_calm: bool, random: &mut Rng) -> Self {
        let messages = (0..MESSAGES).map(|_| MessagePlan::draw(random)).collect();
        Self { messages, kill: (random.u8(..4) == 0).then(|| short_pause(100, random)), is_calm }
    }
}

impl MessagePlan {
    fn draw(random: &mut Rng) -> Self {
        let stage = random.choice([Stage::Begun, Stage::Claimed, Stage::Recorded, Stage::Heard]).unwrap();
        let killed = Caller::Killed(stage, short_pause(if stage == Stage::Begun { 50 } else { 2 }, random));
        Self {
            to: random.usize(..2),
            is_by_handle: random.u8(..4) == 0,
            waits: random.bool(),
            caller: random.choice([Caller::Alone, Caller::Twins, killed, killed]).unwrap(),
            // Half at once, and half among the faults of the handovers.
            delay: Duration::from_millis(if random.bool() { 0 } else { random.u64(..1500) }),
            words: (0..random.usize(1..400)).flat_map(|_| [random.choice(WORDS).unwrap(), " "]).collect(),
        }
    }
}

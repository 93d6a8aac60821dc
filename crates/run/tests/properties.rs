//! The handshake under any order of events, against a model that keeps no files.

#![allow(clippy::unwrap_used, clippy::panic)]

use std::path::{Path, PathBuf};

use handover_display_core::{Context, Registry};
use handover_run::{Answer, Brief, Handover, Handshake, Request, Run};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const TARGETS: [&str; 2] = ["one", "two"];

#[derive(Debug, Clone, Copy)]
enum Event {
    Ack { target: usize, is_reworded: bool },
    Ready(usize),
    Confirm,
    WrongReceipt(usize),
    CutAck(usize),
    CutReady(usize),
    Abort,
}

fn event() -> impl Strategy<Value = Event> {
    let target = || 0..TARGETS.len();
    prop_oneof![
        16 => target().prop_map(|target| Event::Ack { target, is_reworded: false }),
        3 => target().prop_map(|target| Event::Ack { target, is_reworded: true }),
        24 => target().prop_map(Event::Ready),
        16 => Just(Event::Confirm),
        2 => target().prop_map(Event::WrongReceipt),
        2 => target().prop_map(Event::CutAck),
        2 => target().prop_map(Event::CutReady),
        1 => Just(Event::Abort),
    ]
}

/// The rules, as docs/handover.md gives them.
#[derive(Default)]
struct Model {
    is_verified: bool,
    acks: [Option<u8>; 2],
    readies: [bool; 2],
    /// The wordings that the source confirmed.
    confirmed: Option<[Option<u8>; 2]>,
    is_aborted: bool,
    wordings: u8,
}

impl Model {
    fn is_confirmed(&self) -> bool {
        self.confirmed == Some(self.acks)
    }

    fn is_complete(&self) -> bool {
        !self.is_aborted && self.readies == [true; 2] && (!self.is_verified || self.is_confirmed())
    }

    /// A new ACK never returns to earlier words, where the outcome would depend on the clock.
    fn wording(&self, target: usize, is_reworded: bool) -> u8 {
        self.acks[target].filter(|_| !is_reworded).unwrap_or(self.wordings + 1)
    }

    /// Tells whether the event is accepted.
    fn apply(&mut self, event: Event) -> bool {
        match event {
            Event::CutAck(target) => self.acks[target] = None,
            Event::CutReady(target) => self.readies[target] = false,
            Event::Abort => self.is_aborted = true,
            _ if self.is_aborted => return false,
            Event::WrongReceipt(_) => return false,
            Event::Ack { target, is_reworded } => {
                let wording = self.wording(target, is_reworded);
                self.wordings += 1;
                let is_new = self.acks[target].replace(wording) != Some(wording);
                self.readies[target] &= !(is_new && self.is_verified);
            }
            Event::Ready(_) if self.is_verified && !self.is_confirmed() => return false,
            Event::Ready(target) => self.readies[target] = true,
            Event::Confirm if self.acks.contains(&None) => return false,
            Event::Confirm => self.confirmed = Some(self.acks),
        }
        true
    }
}

fn cut(marker: &Path) -> bool {
    if let Ok(bytes) = std::fs::read(marker) {
        std::fs::write(marker, &bytes[..bytes.len() / 2]).unwrap();
    }
    true
}

async fn new_run(home: &Path, handshake: Handshake) -> (Context, Handover, PathBuf) {
    let context = Context::new([("HOME", home)], home);
    let handover = Handover::new(context.clone(), Registry::new(), "/bin/handover-display").unwrap();
    let mut request = Request::new(Brief::new("Fix the importer"));
    request.targets = TARGETS.map(|name| format!("{name}=demo")).into();
    request.handshake = handshake;
    let dir = handover.init(&request, true).await.unwrap().run_dir;
    (context, handover, dir)
}

async fn play(is_verified: bool, events: Vec<Event>) {
    let (home, handshake) =
        (tempfile::tempdir().unwrap(), if is_verified { Handshake::Verified } else { Handshake::Fast });
    let (context, handover, dir) = new_run(home.path(), handshake).await;
    let brief = std::fs::read_to_string(dir.join("handoff.md")).unwrap();
    let answer = |target: usize, wording: u8| {
        let mut answer =
            Answer::new(TARGETS[target], format!("Understood, in wording {wording}"), "Add a failing test");
        answer.receipt = brief.lines().last().map(str::to_owned);
        answer
    };
    let marker = |target: usize, name: &str| dir.join("targets").join(TARGETS[target]).join(name);

    let (run, mut model) = (Run::load(&dir).unwrap(), Model { is_verified, ..Model::default() });
    // Whatever came before, the plain steps then complete a run that was not aborted.
    let acks = [0, 1].map(|target| Event::Ack { target, is_reworded: false });
    for event in events.into_iter().chain(acks).chain([Event::Confirm, Event::Ready(0), Event::Ready(1)]) {
        let is_accepted = match event {
            Event::Ack { target, is_reworded } => {
                run.ack(&context, &answer(target, model.wording(target, is_reworded))).await.is_ok()
            }
            Event::Ready(target) => run.ready(&context, &answer(target, 0)).await.is_ok(),
            Event::Confirm => matches!(run.confirm(&context, None, None).await, Ok(Ok(_))),
            Event::WrongReceipt(target) => {
                let mut answer = answer(target, 0);
                answer.receipt = Some("0".repeat(12));
                run.ready(&context, &answer).await.is_ok()
            }
            Event::CutAck(target) => cut(&marker(target, "ack.json")),
            Event::CutReady(target) => cut(&marker(target, "ready.json")),
            Event::Abort => handover.abort(&dir).await.is_ok(),
        };
        let validation = run.validate();
        assert_eq!(is_accepted, model.apply(event), "{event:?}");
        assert_eq!(validation.complete, model.is_complete(), "after {event:?}: {:?}", validation.errors);
        assert_eq!(validation.source_confirmed, is_verified && model.is_confirmed(), "after {event:?}");
    }
    assert_eq!(run.validate().complete, !model.is_aborted);
}

fn seeded() -> ProptestConfig {
    let mut config = ProptestConfig { cases: 64, failure_persistence: None, ..ProptestConfig::default() };
    // `PROPTEST_RNG_SEED` picks another.
    if config.rng_seed == RngSeed::Random {
        config.rng_seed = RngSeed::Fixed(1);
    }
    config
}

proptest! {
    #![proptest_config(seeded())]

    /// Core's rule is the one that is tried in real shells.
    #[test]
    fn prompts_are_quoted_as_core_quotes(words in proptest::collection::vec(r#"[-=a\\'" $%@é]{0,6}"#, 0..20)) {
        prop_assert_eq!(handover_sys::shell::join(&words), handover_display_core::shell::join(&words));
    }

    #[test]
    fn a_run_is_complete_exactly_when_the_model_is(
        is_verified in proptest::bool::weighted(0.75),
        events in proptest::collection::vec(event(), 0..30),
    ) {
        tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(play(is_verified, events));
    }
}

/// No command line can carry this much on Linux, so the limit is reached only through the library.
#[tokio::test]
async fn a_summary_or_next_action_past_its_limit_is_refused() {
    let home = tempfile::tempdir().unwrap();
    let (context, _, dir) = new_run(home.path(), Handshake::Fast).await;
    let (long, short) = ("x".repeat((256 << 10) + 1), "Understood".to_owned());
    for (summary, next_action) in [(long.clone(), short.clone()), (short, long)] {
        let answer = Answer::new(TARGETS[0], summary, next_action);
        let error = Run::load(&dir).unwrap().ready(&context, &answer).await.unwrap_err();
        assert!(error.message().contains("limit of 256 KiB"), "{error}");
    }
}

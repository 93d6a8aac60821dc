//! Taking samples in turn, and their percentiles.

use std::time::{Duration, Instant};

/// The times that one piece of work took, sorted.
pub(crate) struct Samples(Vec<Duration>);

impl Samples {
    pub(crate) fn count(&self) -> usize {
        self.0.len()
    }

    /// By nearest rank, in milliseconds.
    pub(crate) fn percentile(&self, percent: usize) -> f64 {
        self.0[(self.0.len() * percent).div_ceil(100) - 1].as_secs_f64() * 1000.0
    }

    pub(crate) fn median(&self) -> f64 {
        self.percentile(50)
    }
}

/// Each round takes one sample of every contestant, so that a change in load falls on all alike.
/// Who goes first rotates, and a tenth as many rounds warm the caches beforehand.
pub(crate) fn alternate<const N: usize>(rounds: usize, contestants: [&dyn Fn() -> Duration; N]) -> [Samples; N] {
    let warm_up = rounds.div_ceil(10);
    let mut times = [const { Vec::new() }; N];
    for round in 0..warm_up + rounds {
        for turn in (0..N).map(|place| (place + round) % N) {
            let time = contestants[turn]();
            times[turn].extend((round >= warm_up).then_some(time));
        }
    }
    times.map(|mut times| {
        times.sort();
        Samples(times)
    })
}

pub(crate) fn timed(work: impl FnOnce()) -> Duration {
    let started = Instant::now();
    work();
    started.elapsed()
}

#[cfg(test)]
mod tests {
    use std::cell::RefCell;

    use super::*;

    #[test]
    fn contestants_take_turns_and_the_warm_up_is_left_out() {
        let calls = RefCell::new(String::new());
        let call = |name| {
            calls.borrow_mut().push(name);
            Duration::from_secs(calls.borrow().matches(name).count() as u64)
        };
        let [first, _] = alternate(20, [&|| call('a'), &|| call('b')]);
        assert!(calls.borrow().starts_with("abbaabba"));
        assert_eq!((first.count(), first.median(), first.percentile(95)), (20, 12_000.0, 21_000.0));
    }
}

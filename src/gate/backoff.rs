//! The pauses between attempts. The only use of the backoff crate: the deadline is not its business.

use std::time::Duration;

use ::backoff::backoff::Backoff as _;
use ::backoff::{ExponentialBackoff, ExponentialBackoffBuilder};

const FIRST: Duration = Duration::from_millis(20);

pub struct Backoff {
    schedule: ExponentialBackoff,
    longest: Duration,
}

impl Backoff {
    /// The pauses settle between half of `longest` and all of it: three quarters, give or take a third.
    pub fn new(longest: Duration) -> Self {
        let settled = longest * 3 / 4;
        let schedule = ExponentialBackoffBuilder::new()
            .with_initial_interval(FIRST.min(settled))
            .with_multiplier(1.5)
            .with_randomization_factor(1.0 / 3.0)
            .with_max_interval(settled)
            .with_max_elapsed_time(None)
            .build();
        Self { schedule, longest }
    }

    pub fn next_pause(&mut self) -> Duration {
        self.schedule.next_backoff().map_or(self.longest, |pause| pause.min(self.longest))
    }

    pub fn reset(&mut self) {
        self.schedule.reset();
    }
}

#[test]
fn pauses_start_short_and_settle_below_the_interval() {
    let mut backoff = Backoff::new(Duration::from_millis(500));
    let all: Vec<_> = (0..200).map(|_| backoff.next_pause().as_millis()).collect();
    assert!((13..=27).contains(&all[0]), "{all:?}");
    assert!(all[10..].iter().all(|pause| (249..=500).contains(pause)), "{all:?}");
    assert!(all[10..].iter().any(|pause| *pause != all[10]), "no jitter");
}

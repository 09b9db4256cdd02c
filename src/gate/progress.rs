//! Says why the gate is waiting: when the reason changes, and now and then while it does not.

use std::mem::{Discriminant, discriminant};
use std::time::Duration;

use super::{Attempt, Policy};
use crate::check::{Code, Strictness};
use crate::model::{ErrorKind, TopicName};

const REMINDER: Duration = Duration::from_secs(10);
/// Keeps a reason that flaps from becoming a line for each attempt.
const LEAST_GAP: Duration = Duration::from_secs(1);

type Reason = (Code, Option<TopicName>, Option<Discriminant<ErrorKind>>);

pub struct Progress {
    strictness: Strictness,
    timeout: Option<Duration>,
    last: Option<(Reason, Duration)>,
}

impl Progress {
    pub fn new(policy: &Policy) -> Self {
        Self { strictness: policy.strictness, timeout: policy.timeout.duration(), last: None }
    }

    pub fn note(&mut self, look: &Attempt, now: Duration) {
        let mut blocking = look.findings.iter().filter(|finding| finding.blocks(self.strictness));
        let Some(first) = blocking.next() else { return };
        let cause = first.problem.fault().map(|fault| discriminant(&fault.cause));
        let reason = (first.problem.code(), first.topic.clone(), cause);
        let is_due = |(last, at): &(Reason, Duration)| now - *at >= if *last == reason { REMINDER } else { LEAST_GAP };
        if !self.last.as_ref().is_none_or(is_due) {
            return;
        }
        self.last = Some((reason, now));
        let limit = self.timeout.map(|timeout| format!(" of {}s", timeout.as_secs_f64())).unwrap_or_default();
        let more = match blocking.count() {
            0 => String::new(),
            count => format!(" (and {count} more)"),
        };
        tracing::info!("waiting ({}s{limit}): {first}{more}", now.as_secs());
    }
}

//! Logs why the gate is waiting: when the reason changes, and now and then while it does not.

use std::mem::{Discriminant, discriminant};
use std::time::Duration;

use super::RetryPolicy;
use crate::check::{Code, Finding, Strictness};
use crate::model::{ErrorKind, Resource};

/// The pause before the same reason is logged again.
const REMINDER_PAUSE: Duration = Duration::from_secs(10);
/// The pause before another reason is logged, so that one that flaps is not a line for each attempt.
const MIN_PAUSE: Duration = Duration::from_secs(1);

#[derive(PartialEq)]
struct Reason {
    code: Code,
    resource: Resource,
    error: Option<Discriminant<ErrorKind>>,
}

pub struct ProgressLog {
    strictness: Strictness,
    timeout: Option<Duration>,
    last_line: Option<(Reason, Duration)>,
}

impl ProgressLog {
    pub fn new(policy: &RetryPolicy) -> Self {
        Self { strictness: policy.strictness, timeout: policy.timeout.duration(), last_line: None }
    }

    pub fn note(&mut self, findings: &[Finding], now: Duration) {
        let mut blocking = findings.iter().filter(|finding| finding.blocks(self.strictness));
        let Some(first) = blocking.next() else { return };
        let error = first.problem.client_error().map(|error| discriminant(&error.kind));
        let reason = Reason { code: first.code(), resource: first.resource.clone(), error };
        if let Some((last_reason, logged_at)) = &self.last_line {
            let pause = if *last_reason == reason { REMINDER_PAUSE } else { MIN_PAUSE };
            if now < *logged_at + pause {
                return;
            }
        }
        self.last_line = Some((reason, now));
        let limit = self.timeout.map(|timeout| format!(" of {}s", timeout.as_secs_f64())).unwrap_or_default();
        let more = match blocking.count() {
            0 => String::new(),
            count => format!(" (and {count} more)"),
        };
        tracing::info!("waiting ({}s{limit}): {first}{more}", now.as_secs());
    }
}

//! Says what the gate is doing, in two forms: a few lines for a log, and a status for a terminal to redraw.

use std::mem::{Discriminant, discriminant};
use std::time::Duration;

use super::RetryPolicy;
use crate::check::{Code, Finding, Strictness};
use crate::model::{ErrorKind, Resource};

/// The target of the log's lines on waiting and on long work.
pub const PROGRESS_TARGET: &str = "topic_preflight::progress";
/// The target of the same as a status. Each event replaces the last, and one with no message ends it.
pub const STATUS_TARGET: &str = "topic_preflight::status";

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

/// Sets the status to a step of long work.
pub fn show_work(work: &str) {
    tracing::trace!(target: STATUS_TARGET, "{work}");
}

/// Logs why the gate is waiting: when the reason changes, and now and then while it does not.
///
/// The status lasts as long as this does.
pub struct ProgressLog {
    strictness: Strictness,
    timeout: Option<Duration>,
    last_line: Option<(Reason, Duration)>,
}

impl ProgressLog {
    pub fn new(policy: &RetryPolicy, now: Duration) -> Self {
        let timeout = policy.timeout.duration();
        tracing::trace!(target: STATUS_TARGET, seconds_left = seconds_until(timeout, now), "asking the cluster");
        Self { strictness: policy.strictness, timeout, last_line: None }
    }

    /// `gives_up_at` is when the wait ends if these findings stay.
    pub fn note(&mut self, findings: &[Finding], now: Duration, gives_up_at: Option<Duration>) {
        let mut blocking = findings.iter().filter(|finding| finding.blocks(self.strictness));
        let seconds_left = seconds_until(gives_up_at, now);
        let Some(first) = blocking.next() else {
            return tracing::trace!(target: STATUS_TARGET, seconds_left, "waiting for the changes to take effect");
        };
        let more = match blocking.count() {
            0 => String::new(),
            count => format!(" (and {count} more)"),
        };
        tracing::trace!(target: STATUS_TARGET, seconds_left, "waiting: {first}{more}");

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
        tracing::info!(target: PROGRESS_TARGET, "waiting ({}s{limit}): {first}{more}", now.as_secs());
    }
}

impl Drop for ProgressLog {
    fn drop(&mut self) {
        tracing::trace!(target: STATUS_TARGET, has_ended = true);
    }
}

/// Infinite if there is no `end`.
fn seconds_until(end: Option<Duration>, now: Duration) -> f64 {
    end.map_or(f64::INFINITY, |end| end.saturating_sub(now).as_secs_f64())
}

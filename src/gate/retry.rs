//! The retry loop. Every command and mode waits here, and an attempt never waits to retry.

use std::time::Duration;

use tokio::time::{Instant, sleep_until};

use super::progress::ProgressLog;
use super::retry_state::{Next, RetryState};
use super::session::{Control, Session};
use crate::check::{Assessment, Finding, Strictness};
use crate::model::Exit;
use crate::transport::Timeouts;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Timeout {
    /// No waiting, but for the gate's own changes to take effect. It has a minute at most.
    #[default]
    Once,
    /// Like `Once`, with a shorter limit.
    OnceWithin(Duration),
    Within(Duration),
    Forever,
}

impl Timeout {
    pub fn is_once(self) -> bool {
        matches!(self, Self::Once | Self::OnceWithin(_))
    }

    pub fn duration(self) -> Option<Duration> {
        match self {
            Self::Once => Some(Duration::from_secs(60)),
            Self::OnceWithin(duration) | Self::Within(duration) => Some(duration),
            Self::Forever => None,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct RetryPolicy {
    pub timeout: Timeout,
    pub request_timeout: Duration,
    pub grace: Duration,
    pub retry_interval: Duration,
    pub strictness: Strictness,
}

impl RetryPolicy {
    /// The policy of a check whose verdict is not enforced, and so is not worth a longer wait than the grace.
    /// With no grace, it makes one attempt in the time of one request.
    pub fn for_report_only(self) -> Self {
        let limit = if self.grace.is_zero() { self.request_timeout } else { self.grace };
        let limit = self.timeout.duration().map_or(limit, |timeout| timeout.min(limit));
        let is_once = self.grace.is_zero() || self.timeout.is_once();
        Self { timeout: if is_once { Timeout::OnceWithin(limit) } else { Timeout::Within(limit) }, ..self }
    }

    pub fn timeouts(&self, started: Instant) -> Timeouts {
        Timeouts {
            request: self.request_timeout,
            deadline: self.timeout.duration().map(|timeout| started + timeout),
            redial: (!self.timeout.is_once()).then_some(self.retry_interval / 2),
        }
    }
}

/// What the loop repeats.
pub trait Task: Send {
    fn attempt(&mut self) -> impl Future<Output = Attempt> + Send;
}

pub struct Attempt {
    pub assessment: Assessment,
    pub retry: Retry,
}

/// Whether an attempt should be followed by another.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Retry {
    /// As long as its findings are worth waiting for.
    IfBlocked,
    /// The gate's own changes are still to be sent or to take effect, so only the deadline ends the run.
    Always,
    Never,
}

impl From<Assessment> for Attempt {
    fn from(assessment: Assessment) -> Self {
        Self { assessment, retry: Retry::IfBlocked }
    }
}

pub struct WaitResult {
    /// That of the last complete attempt, with the errors of a later one that was not complete.
    pub assessment: Assessment,
    pub signal: Option<Exit>,
    /// Whether a broker answered in any attempt.
    pub has_had_contact: bool,
}

/// Repeats the task until it passes, the policy gives up, or the caller stops it.
pub async fn wait(session: &Session<'_>, control: &mut Control<'_>, task: &mut impl Task) -> WaitResult {
    let mut history = History::default();
    let on_attempt = control.on_attempt;
    let attempts = async {
        let policy = session.gate.options.retry;
        let mut state = RetryState::new(policy);
        let mut progress = ProgressLog::new(&policy, session.elapsed());
        loop {
            let began = Instant::now();
            let mut attempt = task.attempt().await;
            // A timeout that the deadline cut short says nothing, and must not replace a real cause.
            if session.client.timeouts().has_expired() {
                let findings = &attempt.assessment.findings;
                if findings.iter().any(|finding| was_cut_short(finding, &policy)) && !history.is_empty() {
                    return;
                }
                drop_cut_short(&mut attempt.assessment, &policy);
            }
            if let Some(on_attempt) = on_attempt {
                let so_far = session.check_outcome(attempt.assessment.clone(), Vec::new());
                on_attempt(&so_far, began.elapsed());
            }
            let next = state.after(&attempt, session.elapsed());
            if let Next::RetryAt(_) = next {
                progress.note(&attempt.assessment.findings, session.elapsed(), state.gives_up_at());
            }
            history.record(attempt.assessment);
            match next {
                Next::End => return,
                Next::EndAt(time) => return sleep_until(session.started + time).await,
                Next::RetryAt(time) => sleep_until(session.started + time).await,
            }
        }
    };
    let signal = tokio::select! {
        biased;
        exit = &mut control.stop => Some(exit),
        () = attempts => None,
    };
    WaitResult { has_had_contact: history.has_had_contact, assessment: history.into_assessment(), signal }
}

/// Whether the finding blocks only because a step had next to no time.
fn was_cut_short(finding: &Finding, policy: &RetryPolicy) -> bool {
    let fair_wait = policy.request_timeout.min(Duration::from_secs(1));
    let waited = finding.problem.client_error().and_then(|error| error.kind.time_waited());
    finding.blocks(policy.strictness) && waited.is_some_and(|waited| waited < fair_wait)
}

/// Leaves out such findings of an attempt that got no answer, if it has a real cause too.
/// Those of an observation stay, since without them a topic would look ready.
fn drop_cut_short(assessment: &mut Assessment, policy: &RetryPolicy) {
    let is_real = |finding: &Finding| !was_cut_short(finding, policy);
    if assessment.observation.is_none() && assessment.findings.iter().any(is_real) {
        assessment.findings.retain(is_real);
    }
}

#[derive(Default)]
struct History {
    last_complete: Option<Assessment>,
    later_errors: Vec<Finding>,
    has_had_contact: bool,
}

impl History {
    fn is_empty(&self) -> bool {
        self.last_complete.is_none() && self.later_errors.is_empty()
    }

    fn record(&mut self, assessment: Assessment) {
        self.has_had_contact |= assessment.shows_contact();
        if assessment.observation.is_some() {
            self.last_complete = Some(assessment);
            self.later_errors.clear();
        } else {
            self.later_errors = assessment.findings;
        }
    }

    fn into_assessment(self) -> Assessment {
        let mut assessment = self.last_complete.unwrap_or_default();
        if !assessment.findings.iter().any(Finding::stands_alone) {
            assessment.findings.splice(..0, self.later_errors);
        }
        assessment
    }
}

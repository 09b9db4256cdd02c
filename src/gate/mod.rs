//! The loop: the only owner of the clock and of the retry policy. An attempt never waits to retry.

mod backoff;
mod observe;
mod progress;
mod reconcile;
mod retry_state;
mod sent_changes;

use std::pin::pin;
use std::time::Duration;

use tokio::time::{Instant, sleep_until};

pub use observe::Observer;
use progress::Progress;
pub use reconcile::{Reconciler, dry_run};
use retry_state::{Next, RetryState};

use crate::check::{Finding, Strictness};
use crate::model::{ClientError, Cluster, Exit, Observation, TopicState};
use crate::transport::Timeouts;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Timeout {
    #[default]
    Once,
    Within(Duration),
    Forever,
}

impl Timeout {
    pub fn duration(self) -> Option<Duration> {
        match self {
            Self::Once => Some(Duration::from_secs(60)),
            Self::Within(duration) => Some(duration),
            Self::Forever => None,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Policy {
    pub timeout: Timeout,
    pub request_timeout: Duration,
    pub grace: Duration,
    pub retry_interval: Duration,
    pub strictness: Strictness,
}

impl Policy {
    pub fn timeouts(&self, started: Instant) -> Timeouts {
        Timeouts {
            request: self.request_timeout,
            deadline: self.timeout.duration().map(|timeout| started + timeout),
            redial: (self.timeout != Timeout::Once).then_some(self.retry_interval / 2),
        }
    }
}

/// What one attempt came to.
#[derive(Clone, Debug, Default)]
pub struct Attempt {
    /// Nothing when a request went unanswered.
    pub cluster: Option<Cluster>,
    /// In the order asked for. Empty when the attempt did not get as far as the topics.
    pub topics: Vec<TopicState>,
    pub findings: Vec<Finding>,
    /// In a dry run: the findings that its changes would mend. They do not count against it.
    pub fixable: Vec<Finding>,
    pub course: Course,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Course {
    #[default]
    ByFindings,
    /// The gate's own changes are still to be sent or to take effect, so only the deadline ends the run.
    Working,
    Final,
}

impl Attempt {
    pub fn complete(observation: Observation, findings: Vec<Finding>) -> Self {
        Self { cluster: Some(observation.cluster), topics: observation.topics, findings, ..Self::default() }
    }

    pub fn unanswered(faults: Vec<ClientError>) -> Box<Self> {
        Box::new(Self { findings: faults.into_iter().map(Finding::from).collect(), ..Self::default() })
    }

    pub fn disqualified(cluster: Cluster, finding: Finding) -> Box<Self> {
        Box::new(Self { cluster: Some(cluster), findings: vec![finding], ..Self::default() })
    }

    fn has_silence(&self) -> bool {
        let mut faults = self.findings.iter().filter_map(|finding| finding.problem.fault());
        faults.any(|fault| fault.cause.is_silence())
    }
}

/// How the waiting ended.
pub struct WaitResult {
    /// The last complete attempt, with the faults of a later one that was not.
    pub look: Attempt,
    pub signal: Option<Exit>,
}

/// Repeats `attempt` until it passes, patience runs out or `signal` comes.
pub async fn wait(
    policy: &Policy,
    started: Instant,
    signal: impl Future<Output = Exit>,
    mut attempt: impl AsyncFnMut() -> Attempt,
) -> WaitResult {
    let mut history = History::default();
    let attempts = async {
        let (mut retry_state, mut progress) = (RetryState::new(*policy), Progress::new(policy));
        loop {
            let began = Instant::now();
            let look = attempt().await;
            // Silence that the deadline cut short says nothing, and must not replace a real cause.
            let was_cut = policy.timeouts(started).is_spent() && began.elapsed() < Duration::from_secs(1);
            if was_cut && look.has_silence() && !history.is_empty() {
                return;
            }
            let next = retry_state.after(&look, started.elapsed());
            if let Next::LookAt(_) = next {
                progress.note(&look, started.elapsed());
            }
            history.record(look);
            match next {
                Next::End => return,
                Next::EndAt(time) => return sleep_until(started + time).await,
                Next::LookAt(time) => sleep_until(started + time).await,
            }
        }
    };
    let signal = tokio::select! {
        biased;
        exit = pin!(signal) => Some(exit),
        () = attempts => None,
    };
    WaitResult { look: history.into_look(), signal }
}

#[derive(Default)]
struct History {
    complete: Option<Attempt>,
    later_faults: Vec<Finding>,
}

impl History {
    fn is_empty(&self) -> bool {
        self.complete.is_none() && self.later_faults.is_empty()
    }

    fn record(&mut self, look: Attempt) {
        match look.cluster {
            Some(_) => *self = Self { complete: Some(look), later_faults: Vec::new() },
            None => self.later_faults = look.findings,
        }
    }

    fn into_look(self) -> Attempt {
        let mut look = self.complete.unwrap_or_default();
        if !look.findings.iter().any(|finding| finding.problem.stands_alone()) {
            look.findings.splice(..0, self.later_faults);
        }
        look
    }
}

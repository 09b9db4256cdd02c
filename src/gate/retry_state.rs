//! Decides whether to try again, and when. Time is an argument, counted from the start of the run.

use std::collections::{BTreeSet, HashMap};
use std::time::Duration;

use super::backoff::Backoff;
use super::retry::{Attempt, Retry, RetryPolicy};
use crate::check::{Code, Finding, FindingId, Problem};

/// The least pause after a rejected login. Quicker retries could lock the account.
const LOGIN_RETRY_PAUSE: Duration = Duration::from_secs(1);
/// The most that is added to that pause while a broker is limiting logins.
const MAX_RATE_LIMIT_PAUSE: Duration = Duration::from_secs(4);

#[derive(Debug, PartialEq)]
pub enum Next {
    End,
    EndAt(Duration),
    RetryAt(Duration),
}

pub struct RetryState {
    policy: RetryPolicy,
    backoff: Backoff,
    rate_limit_backoff: Backoff,
    /// When each definite wrong answer was first seen.
    first_seen: HashMap<FindingId, Duration>,
    codes_seen: BTreeSet<Code>,
    /// `None` unless the latest attempt gave a definite wrong answer that can end the wait.
    grace_ends: Option<Duration>,
}

impl RetryState {
    pub fn new(policy: RetryPolicy) -> Self {
        let backoff = Backoff::new(policy.retry_interval);
        let rate_limit_backoff = Backoff::new(MAX_RATE_LIMIT_PAUSE);
        Self {
            policy,
            backoff,
            rate_limit_backoff,
            first_seen: HashMap::new(),
            codes_seen: BTreeSet::new(),
            grace_ends: None,
        }
    }

    pub fn after(&mut self, attempt: &Attempt, now: Duration) -> Next {
        let blocking: Vec<_> =
            attempt.assessment.findings.iter().filter(|finding| finding.blocks(self.policy.strictness)).collect();
        let grace_ends = self.oldest_definite(&blocking, attempt, now).map(|since| since + self.policy.grace);
        self.grace_ends = if attempt.retry == Retry::IfBlocked { grace_ends } else { None };
        let is_over = match attempt.retry {
            Retry::Always => false,
            Retry::Never => true,
            Retry::IfBlocked => {
                blocking.is_empty() || self.policy.timeout.is_once() || grace_ends.is_some_and(|end| now >= end)
            }
        };
        if is_over {
            return Next::End;
        }
        // A new kind of finding means that start-up has moved on, and the next step often follows soon.
        for finding in &blocking {
            if self.codes_seen.insert(finding.problem.code()) {
                self.backoff.reset();
            }
        }
        let wanted =
            (now + self.backoff.next_pause()).min(grace_ends.filter(|end| *end > now).unwrap_or(Duration::MAX));
        let was_refused = blocking.iter().any(|finding| finding.problem.code() == Code::Login);
        let mut errors = blocking.iter().filter_map(|finding| finding.problem.client_error());
        let is_rate_limited = errors.any(|error| error.kind.is_rate_limit());
        let earliest = if was_refused || is_rate_limited { now + LOGIN_RETRY_PAUSE } else { now };
        let mut wanted = wanted.max(earliest);
        if is_rate_limited {
            wanted += self.rate_limit_backoff.next_pause();
        }
        let Some(deadline) = self.policy.timeout.duration() else { return Next::RetryAt(wanted) };

        let last_attempt = deadline - (deadline / 10).min(Duration::from_millis(300));
        if earliest < last_attempt {
            return Next::RetryAt(wanted.min(last_attempt));
        }
        // What is left goes to "did you mean", where there is a use for it.
        if blocking.is_empty() || blocking.iter().any(|finding| finding.code() == Code::Missing) {
            Next::End
        } else {
            Next::EndAt(deadline)
        }
    }

    /// When the wait ends if the latest attempt's findings stay. `None` if it never does.
    pub fn gives_up_at(&self) -> Option<Duration> {
        [self.grace_ends, self.policy.timeout.duration()].into_iter().flatten().min()
    }

    /// When the oldest definite wrong answer that still stands was first seen.
    fn oldest_definite(&mut self, blocking: &[&Finding], attempt: &Attempt, now: Duration) -> Option<Duration> {
        // One good bootstrap address is enough, so a wrong port among them ends nothing while another may come up.
        let may_yet_answer = blocking
            .iter()
            .any(|finding| matches!(&finding.problem, Problem::Client(error) if error.kind.is_retriable()));
        let mut current = HashMap::new();
        for finding in blocking {
            if finding.problem.is_retriable() || (may_yet_answer && finding.code() == Code::WrongProtocol) {
                continue;
            }
            let id = finding.id();
            let since = self.first_seen.get(&id).copied().unwrap_or(now);
            current.insert(id, since);
        }
        let oldest = current.values().min().copied();
        if attempt.assessment.observation.is_some() {
            self.first_seen = current;
        } else {
            // An attempt that got no answer does not show that anything has been fixed.
            self.first_seen.extend(current);
        }
        oldest
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::check::tests::{address, cluster};
    use crate::check::{Assessment, ClusterProblem, RequirementProblem, Strictness};
    use crate::gate::Timeout;
    use crate::model::{ErrorKind, Observation, Resource, Step};

    const fn seconds(count: u64) -> Duration {
        Duration::from_secs(count)
    }

    fn retry_state(timeout: Timeout) -> RetryState {
        RetryState::new(RetryPolicy {
            timeout,
            request_timeout: seconds(5),
            grace: seconds(10),
            retry_interval: Duration::from_millis(500),
            strictness: Strictness::WarningsPass,
        })
    }

    fn seen(finding: impl Into<Finding>) -> Attempt {
        Assessment::new(Observation::new(cluster(), HashMap::new()), vec![finding.into()]).into()
    }

    fn unanswered(kinds: &[ErrorKind]) -> Attempt {
        Assessment::unanswered(kinds.iter().map(|kind| kind.clone().at(&address())).collect()).into()
    }

    fn mismatch() -> Attempt {
        seen(Finding::new(Resource::Cluster, RequirementProblem::IdleConsumers { consumers: 2, actual: 1 }))
    }

    const CLOSED: ErrorKind = ErrorKind::Closed(Step::ApiVersions);

    #[test]
    fn what_is_retriable_is_waited_for_until_the_deadline() {
        let mut retry_state = retry_state(Timeout::Within(seconds(60)));
        assert!(matches!(retry_state.after(&unanswered(&[CLOSED]), seconds(0)), Next::RetryAt(_)));
        assert!(matches!(retry_state.after(&unanswered(&[CLOSED]), seconds(59)), Next::RetryAt(_)));
        assert_eq!(retry_state.after(&unanswered(&[CLOSED]), Duration::from_millis(59_701)), Next::EndAt(seconds(60)));
    }

    #[test]
    fn the_grace_runs_from_first_sight_and_through_an_outage() {
        let mut retry_state = retry_state(Timeout::Forever);
        assert_ne!(retry_state.after(&mismatch(), seconds(30)), Next::End);
        assert_ne!(retry_state.after(&mismatch(), seconds(39)), Next::End);
        assert_ne!(retry_state.after(&unanswered(&[CLOSED]), seconds(40)), Next::End);
        assert_eq!(retry_state.after(&mismatch(), seconds(41)), Next::End);
    }

    #[test]
    fn a_wrong_answer_that_healed_gets_a_new_grace() {
        let mut retry_state = retry_state(Timeout::Forever);
        retry_state.after(&mismatch(), seconds(0));
        retry_state.after(&seen(ClusterProblem::TooFewBrokers { needed: 3, listed: 1 }), seconds(5));
        assert_ne!(retry_state.after(&mismatch(), seconds(12)), Next::End);
    }

    #[test]
    fn a_wrong_port_ends_the_run_only_when_no_other_address_may_come_up() {
        for (kinds, ends) in [(&[ErrorKind::Http][..], true), (&[ErrorKind::Http, CLOSED], false)] {
            let mut retry_state = retry_state(Timeout::Forever);
            retry_state.after(&unanswered(kinds), seconds(0));
            assert_eq!(retry_state.after(&unanswered(kinds), seconds(11)) == Next::End, ends);
        }
    }

    #[test]
    fn a_refused_login_is_retried_once_a_second_at_most() {
        let refused = unanswered(&[ErrorKind::Login(crate::model::AuthError::Unproven(""))]);
        let mut retry_state = retry_state(Timeout::Within(seconds(5)));
        assert_eq!(retry_state.after(&refused, seconds(0)), Next::RetryAt(seconds(1)));
        assert_eq!(retry_state.after(&refused, seconds(4)), Next::EndAt(seconds(5)));
    }

    #[test]
    fn warnings_and_once_are_never_waited_for() {
        let warning = seen(ClusterProblem::Insecure);
        assert_eq!(retry_state(Timeout::Forever).after(&warning, seconds(0)), Next::End);
        assert_eq!(retry_state(Timeout::Once).after(&unanswered(&[CLOSED]), seconds(0)), Next::End);
    }
}

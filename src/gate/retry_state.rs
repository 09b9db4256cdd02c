//! Decides whether to look again, and when. Time is an argument, counted from the start of the run.

use std::collections::{BTreeSet, HashMap};
use std::time::Duration;

use super::backoff::Backoff;
use super::{Attempt, Course, Policy, Timeout};
use crate::check::{Code, Finding, Identity, Problem};

/// Quicker retries of a refused login could lock the account.
const BETWEEN_LOGINS: Duration = Duration::from_secs(1);

#[derive(Debug, PartialEq)]
pub enum Next {
    End,
    EndAt(Duration),
    LookAt(Duration),
}

pub struct RetryState {
    policy: Policy,
    backoff: Backoff,
    /// When each definite wrong answer was first seen.
    first_sight: HashMap<Identity, Duration>,
    codes_seen: BTreeSet<Code>,
}

impl RetryState {
    pub fn new(policy: Policy) -> Self {
        let backoff = Backoff::new(policy.retry_interval);
        Self { policy, backoff, first_sight: HashMap::new(), codes_seen: BTreeSet::new() }
    }

    pub fn after(&mut self, look: &Attempt, now: Duration) -> Next {
        let blocking: Vec<_> = look.findings.iter().filter(|finding| finding.blocks(self.policy.strictness)).collect();
        let grace_ends = self.oldest_definite(&blocking, look, now).map(|since| since + self.policy.grace);
        let is_over = match look.course {
            Course::Working => false,
            Course::Final => true,
            Course::ByFindings => {
                blocking.is_empty() || self.policy.timeout == Timeout::Once || grace_ends.is_some_and(|end| now >= end)
            }
        };
        if is_over {
            return Next::End;
        }
        // A new kind of obstacle means that start-up has moved on, and the next step often follows soon.
        for finding in &blocking {
            if self.codes_seen.insert(finding.problem.code()) {
                self.backoff.start_again();
            }
        }
        let wanted = (now + self.backoff.take()).min(grace_ends.filter(|end| *end > now).unwrap_or(Duration::MAX));
        let was_refused = blocking.iter().any(|finding| finding.problem.code() == Code::Login);
        let earliest = if was_refused { now + BETWEEN_LOGINS } else { now };
        let wanted = wanted.max(earliest);
        let Some(deadline) = self.policy.timeout.duration() else { return Next::LookAt(wanted) };

        let last_look = deadline - (deadline / 10).min(Duration::from_millis(300));
        if earliest < last_look {
            return Next::LookAt(wanted.min(last_look));
        }
        // What is left goes to "did you mean", where there is a use for it.
        match blocking.is_empty() || blocking.iter().any(|finding| finding.problem.code() == Code::Missing) {
            true => Next::End,
            false => Next::EndAt(deadline),
        }
    }

    fn oldest_definite(&mut self, blocking: &[&Finding], look: &Attempt, now: Duration) -> Option<Duration> {
        // One good bootstrap address is enough, so a wrong port among them ends nothing while another may come up.
        let may_yet_answer =
            blocking.iter().any(|one| matches!(one.problem, Problem::ClientError(_)) && one.problem.is_retriable());
        let current: HashMap<_, _> = (blocking.iter())
            .filter(|finding| !finding.problem.is_retriable())
            .filter(|finding| !(may_yet_answer && finding.problem.code() == Code::WrongProtocol))
            .map(|finding| {
                let identity = finding.identity();
                let since = self.first_sight.get(&identity).copied().unwrap_or(now);
                (identity, since)
            })
            .collect();
        let oldest = current.values().min().copied();
        // An attempt that got no answer does not show that anything has healed.
        match look.cluster {
            Some(_) => self.first_sight = current,
            None => self.first_sight.extend(current),
        }
        oldest
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::check::Strictness;
    use crate::check::tests::{address, cluster};
    use crate::model::{ClientError, ErrorKind, Step};

    const fn seconds(count: u64) -> Duration {
        Duration::from_secs(count)
    }

    fn retry_state(timeout: Timeout) -> RetryState {
        RetryState::new(Policy {
            timeout,
            request_timeout: seconds(5),
            grace: seconds(10),
            retry_interval: Duration::from_millis(500),
            strictness: Strictness::WarningsPass,
        })
    }

    fn seen(problem: Problem) -> Attempt {
        *Attempt::disqualified(cluster(), Finding::general(problem))
    }

    fn faults(causes: &[ErrorKind]) -> Attempt {
        *Attempt::unanswered(
            causes.iter().map(|cause| ClientError { address: address(), cause: cause.clone() }).collect(),
        )
    }

    fn mismatch() -> Attempt {
        seen(Problem::IdleConsumers { consumers: 2, actual: 1 })
    }

    const CLOSED: ErrorKind = ErrorKind::Closed(Step::Greeting);

    #[test]
    fn what_may_heal_is_waited_for_until_the_deadline() {
        let mut retry_state = retry_state(Timeout::Within(seconds(60)));
        assert!(matches!(retry_state.after(&faults(&[CLOSED]), seconds(0)), Next::LookAt(_)));
        assert!(matches!(retry_state.after(&faults(&[CLOSED]), seconds(59)), Next::LookAt(_)));
        assert_eq!(retry_state.after(&faults(&[CLOSED]), Duration::from_millis(59_701)), Next::EndAt(seconds(60)));
    }

    #[test]
    fn the_grace_runs_from_first_sight_and_through_an_outage() {
        let mut retry_state = retry_state(Timeout::Forever);
        assert_ne!(retry_state.after(&mismatch(), seconds(30)), Next::End);
        assert_ne!(retry_state.after(&mismatch(), seconds(39)), Next::End);
        assert_ne!(retry_state.after(&faults(&[CLOSED]), seconds(40)), Next::End);
        assert_eq!(retry_state.after(&mismatch(), seconds(41)), Next::End);
    }

    #[test]
    fn a_wrong_answer_that_healed_gets_a_new_grace() {
        let mut retry_state = retry_state(Timeout::Forever);
        retry_state.after(&mismatch(), seconds(0));
        retry_state.after(&seen(Problem::TooFewBrokers { needed: 3, listed: 1 }), seconds(5));
        assert_ne!(retry_state.after(&mismatch(), seconds(12)), Next::End);
    }

    #[test]
    fn a_wrong_port_ends_the_run_only_when_no_other_address_may_come_up() {
        for (causes, ends) in [(&[ErrorKind::Http][..], true), (&[ErrorKind::Http, CLOSED], false)] {
            let mut retry_state = retry_state(Timeout::Forever);
            retry_state.after(&faults(causes), seconds(0));
            assert_eq!(retry_state.after(&faults(causes), seconds(11)) == Next::End, ends);
        }
    }

    #[test]
    fn a_refused_login_is_retried_once_a_second_at_most() {
        let refused = faults(&[ErrorKind::Login(crate::model::AuthError::Unproven(""))]);
        let mut retry_state = retry_state(Timeout::Within(seconds(5)));
        assert_eq!(retry_state.after(&refused, seconds(0)), Next::LookAt(seconds(1)));
        assert_eq!(retry_state.after(&refused, seconds(4)), Next::EndAt(seconds(5)));
    }

    #[test]
    fn warnings_and_once_are_never_waited_for() {
        let warning = seen(Problem::NoFailureMargin { replicas: 2 });
        assert_eq!(retry_state(Timeout::Forever).after(&warning, seconds(0)), Next::End);
        assert_eq!(retry_state(Timeout::Once).after(&faults(&[CLOSED]), seconds(0)), Next::End);
    }
}

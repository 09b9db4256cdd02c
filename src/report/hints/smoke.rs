//! What to do when `smoke` fails.

use super::{Hint, TopicContext, acl, connection};
use crate::check::SmokeProblem;
use crate::model::RoundTripError;

pub fn hint(problem: &SmokeProblem, topic: &TopicContext<'_>) -> Hint {
    match problem {
        SmokeProblem::NotDeleted(_) => Hint::command(topic.commands.delete()),
        SmokeProblem::RoundTrip(RoundTripError::Rejected { error, .. }) if error.is_denial() => {
            acl::for_scratch_topics(topic.outcome)
        }
        SmokeProblem::RoundTrip(RoundTripError::Rejected { error, .. }) if error.is_about_min_isr() => {
            Hint::new("bring back the brokers that are down, or lower the cluster's default min.insync.replicas")
        }
        SmokeProblem::RoundTrip(RoundTripError::Unanswered { error, .. }) => {
            Hint::new(connection::for_error(&error.kind, &topic.outcome.caller))
        }
        SmokeProblem::NotLeading(_) | SmokeProblem::RoundTrip(_) => {
            Hint::new("see that broker's log, and any proxy in front of it")
        }
    }
}

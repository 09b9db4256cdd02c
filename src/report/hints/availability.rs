//! What to do about a topic that cannot take reads or writes.

use super::{Hint, TopicContext, connection};
use crate::check::{AvailabilityProblem, RequirementProblem};
use crate::contract::MIN_ISR;
use crate::model::{Caller, ErrorKind};

pub fn hint(problem: &AvailabilityProblem, topic: &TopicContext<'_>) -> Option<Hint> {
    let hint = match problem {
        AvailabilityProblem::NoLeader { .. }
        | AvailabilityProblem::NotServing { .. }
        | AvailabilityProblem::BelowMinIsr { .. } => Hint::new(format!(
            "bring back the brokers that hold its replicas; {} lists them",
            topic.commands.describe()
        )),
        AvailabilityProblem::LeaderLacksListener { .. } => {
            Hint::new("give every broker that listener in listeners and advertised.listeners")
        }
        AvailabilityProblem::LeaderUnreachable { brokers, error, .. } => {
            unreachable_broker(brokers.first, &error.kind, &topic.outcome.caller)
        }
        AvailabilityProblem::ReplicaUnreachable { brokers, .. } => Hint::new(format!(
            "if broker {} is down and stays in the in-sync set, check the controller; if it is up, it may only be \
             unreachable from here",
            brokers.first
        )),
        AvailabilityProblem::UnderReplicated { .. } => return None,
        AvailabilityProblem::MinIsrAboveReplicas { .. } | AvailabilityProblem::NoFailureMargin { .. } => {
            // Another fix of this topic already changes one of the two numbers.
            if topic.unmet_requirements().any(changes_failure_margin) {
                return None;
            }
            Hint::new("add replicas, so that there are more than min.insync.replicas")
                .with_note("a lower min.insync.replicas would do too, but then fewer copies protect each write")
        }
    };
    Some(hint)
}

fn changes_failure_margin(problem: &RequirementProblem) -> bool {
    match problem {
        RequirementProblem::Replicas { .. } => true,
        RequirementProblem::Config { requirement, .. } => requirement.key == MIN_ISR,
        _ => false,
    }
}

pub fn unreachable_broker(broker: i32, kind: &ErrorKind, caller: &Caller) -> Hint {
    if kind.code().is_refusal() || matches!(kind, ErrorKind::Token { .. }) {
        return Hint::new(format!("on broker {broker}: {}", connection::for_error(kind, caller)));
    }
    Hint::new(format!(
        "if broker {broker} is down, start it or wait for a new leader; if it is up, set its advertised.listeners to \
         an address that reaches it from here; off the application's network, set PREFLIGHT_DIAL_LEADERS=false"
    ))
}

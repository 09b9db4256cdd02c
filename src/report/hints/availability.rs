//! What to do about a topic that cannot take reads or writes.

use super::{Commands, Hint, connection};
use crate::check::AvailabilityProblem;
use crate::model::{ConfigSource, ErrorKind, MIN_ISR_NAME};

pub fn hint(problem: &AvailabilityProblem, commands: &Commands<'_>) -> Option<Hint> {
    let hint = match problem {
        AvailabilityProblem::NoLeader { .. }
        | AvailabilityProblem::NotServing { .. }
        | AvailabilityProblem::BelowMinIsr { .. } => {
            Hint::new(format!("bring back the brokers that hold its replicas; {} lists them", commands.describe()))
        }
        AvailabilityProblem::LeaderLacksListener { .. } => {
            Hint::new("give every broker that listener in listeners and advertised.listeners")
        }
        AvailabilityProblem::LeaderUnreachable { broker, error, .. } => unreachable_broker(*broker, &error.kind),
        AvailabilityProblem::UnderReplicated { .. } => return None,
        AvailabilityProblem::MinIsrAboveReplicas { set_by: ConfigSource::Topic, .. } => {
            Hint::new("add replicas, or lower min.insync.replicas on the topic and in the contract")
        }
        AvailabilityProblem::MinIsrAboveReplicas { replicas, set_by: ConfigSource::Inherited, .. } => {
            Hint::new(commands.set(MIN_ISR_NAME, &(replicas - 1).max(1).to_string()))
                .with_note("this overrides the broker's default for this topic alone")
        }
        AvailabilityProblem::NoFailureMargin { .. } => Hint::new("add a replica, or lower min.insync.replicas by one"),
    };
    Some(hint)
}

fn unreachable_broker(broker: i32, kind: &ErrorKind) -> Hint {
    if kind.code().is_refusal() || matches!(kind, ErrorKind::Token { .. }) {
        return Hint::new(format!("on broker {broker}: {}", connection::for_error(kind)));
    }
    Hint::new(format!(
        "if broker {broker} is down, start it or wait for a new leader; if it is up, set its advertised.listeners to \
         an address that reaches it from here; off the application's network, set PREFLIGHT_DIAL_LEADERS=false"
    ))
}

//! What to do about a consumer group or a transactional id.

use super::{Hint, acl, availability, commands};
use crate::check::{CoordinatorCause, CoordinatorProblem};
use crate::contract::Key;
use crate::model::Resource;
use crate::report::Outcome;

pub fn hint(CoordinatorProblem { kind, cause }: &CoordinatorProblem, resource: &Resource, outcome: &Outcome) -> Hint {
    let replicas_config = kind.replicas_config();
    match cause {
        CoordinatorCause::Denied | CoordinatorCause::LacksRead => acl::for_coordinated(resource, outcome),
        CoordinatorCause::NotOffered | CoordinatorCause::OperationsNotShown => Hint::new(format!(
            "this broker cannot show it, so drop it or set PREFLIGHT_WARN_ONLY={}",
            Key::of_coordinator(*kind)
        )),
        CoordinatorCause::Failed(_) => Hint::new("see the broker's log for that error"),
        CoordinatorCause::Unreachable { broker, error, .. } => {
            availability::unreachable_broker(*broker, &error.kind, &outcome.caller)
        }
        CoordinatorCause::NoLeader { .. } => Hint::new(format!(
            "bring back the brokers that hold its replicas; {} --describe --topic {} lists them",
            commands::tool(outcome, "topics"),
            kind.internal_topic()
        )),
        CoordinatorCause::CannotBeCreated { brokers, .. } => {
            Hint::new(format!("start more brokers; if there will be no more, set {replicas_config}={brokers} on them"))
        }
        CoordinatorCause::NotCreatedYet => {
            Hint::new(format!("see the brokers' logs; the usual cause is fewer brokers than {replicas_config}"))
        }
    }
}

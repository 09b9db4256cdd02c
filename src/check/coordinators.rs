//! Groups and transactional ids: the principal may use each, and its coordinator answers.

use super::{ClusterProblem, CoordinatorCause, CoordinatorProblem, Finding, Origin, Rules, Severity};
use crate::contract::Contract;
use crate::model::{
    BrokerError, ClientError, CoordinatorKey, CoordinatorState, CoordinatorType, InternalTopic, Leader, Observation,
    Operation,
};

pub fn findings(contract: &Contract, rules: &Rules, observation: &Observation) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (key, mention) in contract.coordinator_keys() {
        let Some(cause) = cause(&key, rules, observation) else { continue };
        let mut finding = match cause {
            // Only the contract makes `dev` create an internal topic.
            CoordinatorCause::NotCreatedYet if mention.is_inferred => continue,
            CoordinatorCause::CannotBeCreated { replicas, brokers } if mention.is_inferred => match key.kind {
                CoordinatorType::Group => ClusterProblem::OffsetsTopic { replicas, brokers }.into(),
                CoordinatorType::Transaction => ClusterProblem::TransactionTopic { replicas, brokers }.into(),
            },
            cause => Finding::new(key.resource(), CoordinatorProblem { kind: key.kind, cause }),
        };
        if mention.is_optional || rules.only_warn_of(&finding.problem) {
            finding.severity = Severity::Warning;
        }
        let location = mention.location.clone();
        finding.origin = Some(Origin {
            location,
            is_in_message: contract.has_several_sources || mention.is_inferred,
            is_pattern: false,
        });
        findings.push(finding);
    }
    findings
}

/// The warning that no consumer group can work, for a contract that names none.
pub fn offsets_topic_warning(rules: &Rules, observation: &Observation) -> Option<Finding> {
    let names_a_group = observation.coordinators.keys().any(|key| key.kind == CoordinatorType::Group);
    if names_a_group || !observation.internal_topics.get(&CoordinatorType::Group)?.state.is_missing() {
        return None;
    }
    let replicas = unmet_replicas(CoordinatorType::Group, rules, observation)?;
    Some(ClusterProblem::OffsetsTopic { replicas, brokers: observation.cluster.brokers.len() }.into())
}

fn cause(key: &CoordinatorKey, rules: &Rules, observation: &Observation) -> Option<CoordinatorCause> {
    match observation.coordinators.get(key) {
        None => Some(CoordinatorCause::Failed(BrokerError::left_out())),
        Some(CoordinatorState::Found { .. }) if key.kind == CoordinatorType::Transaction => None,
        Some(CoordinatorState::Found { operations: None, .. }) => Some(CoordinatorCause::OperationsNotShown),
        Some(CoordinatorState::Found { operations: Some(operations), .. }) => {
            (!operations.allows(Operation::Read)).then_some(CoordinatorCause::LacksRead)
        }
        Some(CoordinatorState::Denied) => Some(CoordinatorCause::Denied),
        Some(CoordinatorState::NotOffered) => Some(CoordinatorCause::NotOffered),
        Some(CoordinatorState::Failed(error)) => Some(CoordinatorCause::Failed(error.clone())),
        Some(CoordinatorState::NotFound { unreachable }) => {
            let is_awaited = rules.awaits_coordinators && rules.dials_leaders;
            why_not_found(key, unreachable.as_ref(), rules, observation)
                .or(is_awaited.then_some(CoordinatorCause::NotCreatedYet))
        }
    }
}

/// `None` when nothing visible speaks against it, as on a cluster where no client has needed a coordinator yet.
fn why_not_found(
    key: &CoordinatorKey,
    unreachable: Option<&(i32, ClientError)>,
    rules: &Rules,
    observation: &Observation,
) -> Option<CoordinatorCause> {
    let internal = observation.internal_topics.get(&key.kind);
    if let Some(description) = internal.and_then(|topic| topic.state.present()) {
        let partition = key.partition(description.partitions.len());
        let Leader::Named(broker) = description.partitions[partition].leader else {
            return Some(CoordinatorCause::NoLeader { partition });
        };
        let error = observation.unreachable_brokers.get(&broker)?.clone();
        return Some(CoordinatorCause::Unreachable { broker, error, is_certain: true });
    }
    let is_missing = internal.is_some_and(InternalTopic::is_certainly_missing);
    // With brokers left unasked, the topic may exist all the same, from a time when the cluster was larger.
    if (is_missing || rules.dials_leaders)
        && let Some(replicas) = unmet_replicas(key.kind, rules, observation)
    {
        return Some(CoordinatorCause::CannotBeCreated { replicas, brokers: observation.cluster.brokers.len() });
    }
    match unreachable {
        Some((broker, error)) if !is_missing => {
            Some(CoordinatorCause::Unreachable { broker: *broker, error: error.clone(), is_certain: false })
        }
        _ => None,
    }
}

/// The replica count that the internal topic would get, if that is more than there are or will be brokers.
fn unmet_replicas(kind: CoordinatorType, rules: &Rules, observation: &Observation) -> Option<usize> {
    let replicas = observation.internal_topics.get(&kind)?.replicas?;
    (replicas > observation.known_brokers().max(rules.min_brokers)).then_some(replicas)
}

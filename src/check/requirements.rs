//! The requirements that a contract states on one topic.

use super::{RequirementProblem, WhyUnverifiable, group_partitions};
use crate::contract::{self, IntRange, Key, MIN_ISR, Requirement, Topic};
use crate::model::{AuthorizedOperations, Cluster, Configs, Observation, Operation, Partition, TopicDescription};

pub fn unmet(topic: &Topic, description: &TopicDescription, cluster: &Cluster) -> Vec<RequirementProblem> {
    let mut problems = Vec::new();
    let actual = description.partition_count();
    if let Some(expected) = topic.range(&Key::Partitions)
        && !expected.contains(actual)
    {
        problems.push(RequirementProblem::PartitionCount { expected, actual });
    }
    if let Some(consumers) = topic.range(&Key::Consumers).map(IntRange::least_count)
        && consumers > actual
    {
        problems.push(RequirementProblem::IdleConsumers { consumers, actual });
    }
    if let Some(expected) = topic.range(&Key::Replicas) {
        problems.extend(replicas(expected, description, cluster));
    }
    problems.extend(access(topic, description.operations));
    for requirement in topic.configs() {
        if requirement.key != MIN_ISR || !meets_uncapped_min_isr(topic, description) {
            problems.extend(config(requirement, description));
        }
    }
    problems
}

/// Whether the topic has its stated min ISR and the replicas for it. A cap for small clusters must not weaken it then.
fn meets_uncapped_min_isr(topic: &Topic, description: &TopicDescription) -> bool {
    let (Some(stated), Some(actual)) = (topic.uncapped_min_isr, description.min_isr()) else { return false };
    let (fewest_replicas, _) = description.replica_counts();
    actual <= fewest_replicas && stated.contains(actual as i128)
}

/// Whether a partition seems to be in a reassignment, during which it lists its old and new replicas together.
pub fn looks_reassigned(expected: IntRange, partition: &Partition, cluster: &Cluster) -> bool {
    partition.replicas.len() as i128 > expected.max && cluster.is_catching_up(partition)
}

#[derive(Eq, Ord, PartialEq, PartialOrd)]
struct OtherReplicas {
    actual: usize,
    is_reassigning: bool,
}

fn replicas(
    expected: IntRange,
    description: &TopicDescription,
    cluster: &Cluster,
) -> impl Iterator<Item = RequirementProblem> {
    let difference = move |partition: &Partition| {
        let actual = partition.replicas.len();
        if actual > 0 && expected.contains(actual as i128) {
            return None;
        }
        Some(OtherReplicas { actual, is_reassigning: looks_reassigned(expected, partition, cluster) })
    };
    group_partitions(description, difference).map(move |(OtherReplicas { actual, is_reassigning }, partitions)| {
        if actual == 0 {
            RequirementProblem::Unverifiable { key: Some(Key::Replicas), why: WhyUnverifiable::ReplicasNotShown }
        } else if is_reassigning {
            RequirementProblem::Reassigning { expected, actual, partitions }
        } else {
            RequirementProblem::Replicas { expected, actual, partitions }
        }
    })
}

/// Checks the operations that the application needs on the topic against those that the broker shows.
pub fn access(topic: &Topic, shown: Option<AuthorizedOperations>) -> Vec<RequirementProblem> {
    let needed = topic.access();
    match shown {
        Some(shown) => {
            let lacking = needed.into_iter().filter(|operation| !shown.allows(*operation));
            lacking.map(|operation| RequirementProblem::Denied { operation, key: Some(Key::Access) }).collect()
        }
        None if needed.is_empty() => Vec::new(),
        None => {
            vec![RequirementProblem::Unverifiable { key: Some(Key::Access), why: WhyUnverifiable::OperationsNotShown }]
        }
    }
}

/// Whether this principal may create a topic on which it has these operations. `None` when that is unproven.
///
/// Create on the cluster is enough, and does not show on the topic.
pub fn may_create(on_topic: Option<AuthorizedOperations>, observation: &Observation) -> Option<bool> {
    let shown = [on_topic, observation.cluster_operations];
    if shown.iter().flatten().any(|operations| operations.allows(Operation::Create)) {
        return Some(true);
    }
    shown.iter().all(Option::is_some).then_some(false)
}

fn config(requirement: &Requirement, description: &TopicDescription) -> Option<RequirementProblem> {
    let key = || Some(requirement.key.clone());
    let unverifiable = |why| Some(RequirementProblem::Unverifiable { key: key(), why });
    let configs = match &description.configs {
        Configs::Read(configs) => configs,
        Configs::Denied => {
            return Some(RequirementProblem::Denied { operation: Operation::DescribeConfigs, key: key() });
        }
        Configs::NotOffered => return unverifiable(WhyUnverifiable::ConfigsNotOffered),
        Configs::Failed(error) => return unverifiable(WhyUnverifiable::Error(error.clone())),
    };
    match (contract::holds(requirement, configs), description.config(requirement.key.name())) {
        (Some(true), _) => None,
        (Some(false), Some(config)) => Some(RequirementProblem::Config {
            requirement: Box::new(requirement.clone()),
            actual: config.value.clone().unwrap_or_default(),
            set_by: config.source,
        }),
        _ => unverifiable(WhyUnverifiable::ValueNotShown),
    }
}

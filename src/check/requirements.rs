//! The requirements that a contract states on one topic.

use super::group_by;
use crate::check::{Obstacle, Problem};
use crate::contract;
use crate::contract::{IntRange, Key, MIN_ISR, Requirement, Topic};
use crate::model::{Configs, Operation, Partition, Present};

pub fn unmet(topic: &Topic, present: &Present) -> Vec<Problem> {
    let mut problems = Vec::new();
    let actual = present.partition_count();
    if let Some(expected) = topic.range(&Key::Partitions).filter(|range| !range.contains(actual)) {
        problems.push(Problem::PartitionCount { expected, actual });
    }
    if let Some(consumers) = topic.range(&Key::Consumers).map(IntRange::least_count).filter(|size| *size > actual) {
        problems.push(Problem::IdleConsumers { consumers, actual });
    }
    if let Some(expected) = topic.range(&Key::Replicas) {
        problems.extend(replicas(expected, present));
    }
    problems.extend(access(topic, present));
    // A cap for small clusters must not weaken a topic that has the replicas for its stated min ISR.
    let min_isr = present.min_isr().filter(|min_isr| *min_isr <= present.replica_counts().0);
    let is_as_stated =
        topic.uncapped_min_isr.zip(min_isr).is_some_and(|(stated, actual)| stated.contains(actual as i128));
    let configs = topic.configs().filter(|requirement| !(is_as_stated && requirement.key == MIN_ISR));
    problems.extend(configs.filter_map(|requirement| config(requirement, present)));
    problems
}

/// During a reassignment a partition lists its old and new replicas together.
pub fn looks_reassigned(expected: IntRange, partition: &Partition) -> bool {
    partition.replicas.len() as i128 > expected.max && partition.in_sync.len() < partition.replicas.len()
}

fn replicas(expected: IntRange, present: &Present) -> impl Iterator<Item = Problem> {
    let differing = move |partition: &Partition| {
        let actual = partition.replicas.len();
        (actual == 0 || !expected.contains(actual as i128)).then(|| (actual, looks_reassigned(expected, partition)))
    };
    group_by(present, differing).map(move |(shared, partitions)| match shared {
        (0, _) => Problem::Unverifiable { key: Some(Key::Replicas), why: Obstacle::ReplicasNotShown },
        (actual, true) => Problem::Reassigning { expected, actual, partitions },
        (actual, false) => Problem::Replicas { expected, actual, partitions },
    })
}

fn access(topic: &Topic, present: &Present) -> Vec<Problem> {
    if topic.requirement(&Key::Access).is_none() {
        return Vec::new();
    }
    let Some(permits) = present.permits else {
        return vec![Problem::Unverifiable { key: Some(Key::Access), why: Obstacle::PermitsNotShown }];
    };
    [("read", Operation::Read, permits.read), ("write", Operation::Write, permits.write)]
        .into_iter()
        .filter(|(word, _, is_permitted)| topic.needs_access(word) && !is_permitted)
        .map(|(_, operation, _)| Problem::Denied { operation, key: Some(Key::Access) })
        .collect()
}

fn config(requirement: &Requirement, present: &Present) -> Option<Problem> {
    let key = || Some(requirement.key.clone());
    let why = match &present.configs {
        Configs::Denied => return Some(Problem::Denied { operation: Operation::DescribeConfigs, key: key() }),
        Configs::NotOffered => Obstacle::ConfigsNotOffered,
        Configs::Failed(error) => Obstacle::Error(error.clone()),
        Configs::Read(configs) => match (contract::holds(requirement, configs), present.config(requirement.key.name()))
        {
            (Some(true), _) => return None,
            (Some(false), Some(config)) => {
                let actual = config.value.clone().unwrap_or_default();
                return Some(Problem::Config { requirement: requirement.clone(), actual, source: config.source });
            }
            _ => Obstacle::ValueNotShown,
        },
    };
    Some(Problem::Unverifiable { key: key(), why })
}

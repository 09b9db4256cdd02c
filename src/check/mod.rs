//! Compares a contract with an observation. Pure: no socket, clock, file or environment.

mod copartition;
mod finding;
mod requirements;
#[cfg(test)]
pub mod tests;
mod usable;

use std::collections::BTreeMap;

pub use finding::{Code, Finding, Identity, MinIsr, Obstacle, Origin, Partitions, Problem, Severity, Strictness};

use crate::contract::{Contract, Key, Topic};
use crate::model::{Cluster, NewTopic, Observation, Operation, Partition, Present, TopicState};

/// What is asked of the cluster besides the contract.
#[derive(Clone, Debug, Default)]
pub struct Rules {
    pub cluster_id: Option<String>,
    pub min_brokers: usize,
    pub dials_leaders: bool,
    pub warn_only: Vec<WarnOnly>,
}

/// Something that only warns.
#[derive(Clone, Debug, PartialEq)]
pub enum WarnOnly {
    Key(Key),
    Code(Code),
}

/// A finding that makes everything else about this cluster meaningless.
pub fn disqualify(rules: &Rules, cluster: &Cluster) -> Option<Finding> {
    let problem = match &rules.cluster_id {
        Some(expected) if cluster.id.as_ref() != Some(expected) => {
            Problem::WrongCluster { expected: expected.clone(), actual: cluster.id.clone() }
        }
        // A broker that has not yet heard from its controller lists no broker and knows no topic.
        _ if cluster.brokers.is_empty() => Problem::TooFewBrokers { needed: rules.min_brokers.max(1), listed: 0 },
        _ => return None,
    };
    Some(Finding::general(problem))
}

/// Every finding: those about the cluster first, then each topic's in the contract's order.
pub fn check(contract: &Contract, rules: &Rules, observation: &Observation) -> Vec<Finding> {
    let mut findings = Vec::new();
    let listed = observation.cluster.brokers.len();
    if listed < rules.min_brokers {
        findings.push(Finding::general(Problem::TooFewBrokers { needed: rules.min_brokers, listed }));
    }
    if let Some(replicas) = observation.unmet_offsets_replicas {
        findings.push(Finding::general(Problem::OffsetsTopic { replicas, brokers: listed }));
    }
    let groups = copartition::Groups::new(contract, observation);
    for (topic, state) in contract.topics.iter().zip(&observation.topics) {
        let problems = match state {
            TopicState::Present(present) => {
                let mut problems = requirements::unmet(topic, present);
                problems.extend(groups.inequality(topic, present));
                problems.extend(usable::obstacles(topic, present, observation));
                problems
            }
            TopicState::Pending => Vec::new(),
            TopicState::Missing(_) => {
                vec![Problem::Missing { wanted: new_topic(topic, &groups), similar: None }]
            }
            TopicState::Denied => vec![Problem::Denied { operation: Operation::Describe, key: None }],
            // Nothing of the topic was seen, so an excuse for its leaders must not pass it.
            TopicState::Failed(error)
                if error.is_retriable && !rules.warn_only.contains(&WarnOnly::Code(Code::NoLeader)) =>
            {
                vec![Problem::NoLeader { partitions: Partitions { numbers: Vec::new(), out_of: 0 } }]
            }
            TopicState::Failed(error) => {
                vec![Problem::Unverifiable { key: None, why: Obstacle::Error(error.clone()) }]
            }
        };
        findings.extend(problems.into_iter().map(|problem| finding(contract, rules, topic, problem)));
    }
    findings
}

fn finding(contract: &Contract, rules: &Rules, topic: &Topic, problem: Problem) -> Finding {
    let (code, key) = (problem.code(), problem.key());
    let is_excused = rules.warn_only.iter().any(|excuse| match excuse {
        WarnOnly::Key(excused) => key.as_ref() == Some(excused),
        WarnOnly::Code(excused) => code == *excused,
    });
    let warns = code.only_warns() || topic.is_optional() || is_excused;
    let origin = match key.and_then(|key| topic.requirement(&key)) {
        Some(requirement) => Some(&requirement.location),
        None => (code == Code::Missing).then_some(&topic.location),
    };
    Finding {
        severity: if warns { Severity::Warning } else { Severity::Error },
        topic: Some(topic.name.clone()),
        problem,
        origin: origin
            .map(|location| Origin { location: location.clone(), is_one_of_several: contract.has_several_sources }),
    }
}

fn new_topic(topic: &Topic, groups: &copartition::Groups) -> NewTopic {
    // A bound is left out: what the topic inherits may well satisfy it, and the next look tells.
    let exact =
        topic.configs().filter_map(|requirement| Some((requirement.key.to_string(), requirement.constraint.exact()?)));
    NewTopic {
        partitions: groups.count_for(topic).or(topic.partition_counts().map(|range| range.least_count())),
        replicas: topic.least_replicas(),
        configs: exact.collect(),
    }
}

/// The partitions that share each trait, so that many with one problem make one finding.
fn group_by<T: Ord>(
    present: &Present,
    trait_of: impl Fn(&Partition) -> Option<T>,
) -> impl Iterator<Item = (T, Partitions)> {
    let mut groups = BTreeMap::<T, Vec<i32>>::new();
    for (number, partition) in (0..).zip(&present.partitions) {
        if let Some(shared) = trait_of(partition) {
            groups.entry(shared).or_default().push(number);
        }
    }
    let out_of = present.partitions.len();
    groups.into_iter().map(move |(shared, numbers)| (shared, Partitions { numbers, out_of }))
}

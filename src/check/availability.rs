//! What every topic needs, whatever its requirements: leaders that serve, and enough replicas in sync.

use super::requirements::looks_reassigned;
use super::{AvailabilityProblem, MinIsr, Problem, RequirementProblem, WhyUnverifiable, brokers, group_partitions};
use crate::contract::{Key, MIN_ISR, Topic};
use crate::model::{Cluster, ConfigSource, Configs, Leader, MIN_ISR_NAME, Observation, Partition, TopicDescription};

pub fn problems(topic: &Topic, description: &TopicDescription, observation: &Observation) -> Vec<Problem> {
    let short_sets = short_in_sync_sets(topic, description, &observation.cluster);
    let depends_on_min_isr =
        short_sets.iter().any(|problem| matches!(problem, AvailabilityProblem::UnderReplicated { .. }));
    let mut problems: Vec<_> =
        brokers::problems(description, observation).into_iter().chain(short_sets).map(Problem::from).collect();
    // The next attempt may well show the value, so it is not assumed.
    if let Configs::Failed(error) = &description.configs
        && error.is_retriable
        && depends_on_min_isr
        && topic.requirement(&MIN_ISR).is_none()
    {
        let why = WhyUnverifiable::Error(error.clone());
        problems.push(RequirementProblem::Unverifiable { key: Some(MIN_ISR), why }.into());
    }
    problems.extend(failure_margin(description, observation.cluster.caps_min_isr).map(Problem::from));
    problems
}

/// An in-sync set that lacks some replicas.
#[derive(Eq, Ord, PartialEq, PartialOrd)]
enum ShortSet {
    BelowMinIsr { in_sync: usize, min_isr: MinIsr },
    Writable { in_sync: usize, replicas: usize, min_isr: MinIsr },
}

fn short_in_sync_sets(topic: &Topic, description: &TopicDescription, cluster: &Cluster) -> Vec<AvailabilityProblem> {
    let read_min_isr = description.min_isr();
    let expected_replicas = topic.range(&Key::Replicas);
    let short_set = |partition: &Partition| {
        let (in_sync, replicas) = (partition.in_sync.len(), partition.replicas.len());
        // Without a leader the set means nothing: some releases empty it, and others keep the dead broker.
        if in_sync >= replicas || partition.leader == Leader::None {
            return None;
        }
        let min_isr = read_min_isr.map_or(MinIsr::Assumed(if replicas >= 3 { 2 } else { 1 }), MinIsr::Read);
        if in_sync < min_isr.value() {
            return Some(ShortSet::BelowMinIsr { in_sync, min_isr });
        }
        if expected_replicas.is_some_and(|expected| looks_reassigned(expected, partition, cluster)) {
            return None;
        }
        Some(ShortSet::Writable { in_sync, replicas, min_isr })
    };
    let problems = group_partitions(description, short_set).map(|(set, partitions)| match set {
        ShortSet::BelowMinIsr { in_sync, min_isr } => AvailabilityProblem::BelowMinIsr { in_sync, min_isr, partitions },
        ShortSet::Writable { in_sync, replicas, min_isr } => {
            AvailabilityProblem::UnderReplicated { in_sync, replicas, min_isr, partitions }
        }
    });
    problems.collect()
}

fn failure_margin(description: &TopicDescription, is_capped: bool) -> Option<AvailabilityProblem> {
    let min_isr = description.min_isr()?;
    let counts = description.partitions.iter().map(|partition| partition.replicas.len());
    let replicas = counts.filter(|count| *count > 0).min()?;
    if min_isr > replicas {
        let set_by = description.config(MIN_ISR_NAME).map_or(ConfigSource::Inherited, |config| config.source);
        return Some(AvailabilityProblem::MinIsrAboveReplicas { min_isr, replicas, set_by, is_capped });
    }
    (min_isr == replicas && replicas > 1).then_some(AvailabilityProblem::NoFailureMargin { replicas })
}

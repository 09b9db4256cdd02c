//! What every topic needs, whatever its requirements: leaders that serve, and enough replicas in sync.

use super::group_by;
use super::requirements::looks_reassigned;
use crate::check::{MinIsr, Obstacle, Problem};
use crate::contract::{Key, MIN_ISR, Topic};
use crate::model::{Configs, Leader, Observation, Partition, Present, Source};

pub fn obstacles(topic: &Topic, present: &Present, observation: &Observation) -> Vec<Problem> {
    let mut problems = leaders(present, observation);
    problems.extend(in_sync_sets(topic, present));
    // Whether a short set is enough depends on a value that the next look may well show.
    if let Configs::Failed(error) = &present.configs
        && error.is_retriable
        && topic.requirement(&MIN_ISR).is_none()
        && problems.iter().any(|problem| matches!(problem, Problem::UnderReplicated { .. }))
    {
        problems.push(Problem::Unverifiable { key: Some(MIN_ISR), why: Obstacle::Error(error.clone()) });
    }
    problems.extend(margin(present, observation.cluster.caps_min_isr));
    problems
}

fn leaders(present: &Present, observation: &Observation) -> Vec<Problem> {
    let with = |leader: Leader| group_by(present, move |partition| (partition.leader == leader).then_some(()));
    let mut problems = Vec::new();
    problems.extend(with(Leader::None).map(|((), partitions)| Problem::NoLeader { partitions }));
    problems.extend(with(Leader::LacksListener).map(|((), partitions)| Problem::LeaderLacksListener { partitions }));

    let troubled = group_by(present, |partition| match partition.leader {
        Leader::Named(broker) if observation.leader_faults.contains_key(&broker) => Some(broker),
        Leader::NotServing(broker, _) => Some(broker),
        _ => None,
    });
    for (broker, partitions) in troubled {
        let first = &present.partitions[partitions.numbers[0] as usize];
        if let Some(fault) = observation.leader_faults.get(&broker) {
            let via = observation.cluster.via.clone();
            problems.push(Problem::LeaderUnreachable { broker, via, fault: fault.clone(), partitions });
        } else if let Leader::NotServing(_, error) = &first.leader {
            problems.push(Problem::NotServing { broker, error: error.clone(), partitions });
        }
    }
    problems
}

fn in_sync_sets(topic: &Topic, present: &Present) -> impl Iterator<Item = Problem> {
    let (read, expected) = (present.min_isr(), topic.range(&Key::Replicas));
    let short = move |partition: &Partition| {
        let (in_sync, replicas) = (partition.in_sync.len(), partition.replicas.len());
        // Without a leader the set means nothing: some releases empty it, others keep the dead broker.
        if in_sync >= replicas || partition.leader == Leader::None {
            return None;
        }
        let min_isr = read.map_or(MinIsr::Assumed(if replicas >= 3 { 2 } else { 1 }), MinIsr::Read);
        if in_sync < min_isr.value() {
            return Some((in_sync, None, min_isr));
        }
        let is_reassigning = expected.is_some_and(|expected| looks_reassigned(expected, partition));
        (!is_reassigning).then_some((in_sync, Some(replicas), min_isr))
    };
    group_by(present, short).map(|((in_sync, writable_of, min_isr), partitions)| match writable_of {
        Some(replicas) => Problem::UnderReplicated { in_sync, replicas, min_isr, partitions },
        None => Problem::BelowMinIsr { in_sync, min_isr, partitions },
    })
}

fn margin(present: &Present, is_capped: bool) -> Option<Problem> {
    let min_isr = present.min_isr()?;
    let counts = present.partitions.iter().map(|partition| partition.replicas.len());
    let replicas = counts.filter(|count| *count > 0).min()?;
    if min_isr > replicas {
        let source = present.config(MIN_ISR.name()).map_or(Source::Inherited, |config| config.source);
        return Some(Problem::MinIsrAboveReplicas { min_isr, replicas, source, is_capped });
    }
    (min_isr == replicas && replicas > 1).then_some(Problem::NoFailureMargin { replicas })
}

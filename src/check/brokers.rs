//! The brokers behind one topic: each leader must answer and serve, and each in-sync follower should answer.

use std::collections::{BTreeMap, BTreeSet};

use super::{AvailabilityProblem, Brokers, Partitions, group_partitions};
use crate::model::{Leader, Observation, TopicDescription};

/// When more brokers than this have one problem, a topic gets one finding for them all.
/// A finding for each would take memory in step with the partitions.
const MAX_BROKERS_APART: usize = 3;

type PartitionsByBroker = BTreeMap<i32, Vec<i32>>;

pub fn problems(description: &TopicDescription, observation: &Observation) -> Vec<AvailabilityProblem> {
    let led_by = |leader: Leader| {
        let mut groups = group_partitions(description, move |partition| (partition.leader == leader).then_some(()));
        groups.next().map(|((), partitions)| partitions)
    };
    let mut problems = Vec::new();
    if let Some(partitions) = led_by(Leader::None) {
        problems.push(AvailabilityProblem::NoLeader { partitions });
    }
    if let Some(partitions) = led_by(Leader::LacksListener) {
        problems.push(AvailabilityProblem::LeaderLacksListener { partitions });
    }

    let errors = &observation.unreachable_brokers;
    // A broker that refuses the certificate or the login has another code and another fix.
    let mut refusing_leaders = PartitionsByBroker::new();
    let mut silent_leaders = PartitionsByBroker::new();
    let mut idle_leaders = PartitionsByBroker::new();
    let mut silent_followers = PartitionsByBroker::new();
    for (number, partition) in (0..).zip(&description.partitions) {
        if let Leader::Named(leader) | Leader::NotServing(leader, _) = partition.leader {
            match errors.get(&leader) {
                Some(error) if error.kind.code().is_refusal() => {
                    refusing_leaders.entry(leader).or_default().push(number)
                }
                Some(_) => silent_leaders.entry(leader).or_default().push(number),
                None if partition.leader != Leader::Named(leader) => {
                    idle_leaders.entry(leader).or_default().push(number)
                }
                None => {}
            }
            for follower in partition.in_sync.iter().filter(|id| errors.contains_key(id)) {
                silent_followers.entry(*follower).or_default().push(number);
            }
        }
    }
    // A broker that already fails as a leader is not reported again.
    silent_followers.retain(|id, _| !refusing_leaders.contains_key(id) && !silent_leaders.contains_key(id));

    let out_of = description.partitions.len();
    for (brokers, partitions) in [refusing_leaders, silent_leaders].into_iter().flat_map(|all| grouped(all, out_of)) {
        let (via, error) = (observation.cluster.via.clone(), errors[&brokers.first].clone());
        problems.push(AvailabilityProblem::LeaderUnreachable { brokers, via, error, partitions });
    }
    for (brokers, partitions) in grouped(idle_leaders, out_of) {
        let error = description.partitions.iter().find_map(|partition| match &partition.leader {
            Leader::NotServing(id, error) if *id == brokers.first => Some((**error).clone()),
            _ => None,
        });
        problems.extend(error.map(|error| AvailabilityProblem::NotServing { brokers, error, partitions }));
    }
    for (brokers, partitions) in grouped(silent_followers, out_of) {
        let error = errors[&brokers.first].clone();
        problems.push(AvailabilityProblem::ReplicaUnreachable { brokers, error, partitions });
    }
    problems
}

/// The subjects of the findings: each broker with its partitions, or all of them together if there are many.
fn grouped(by_broker: PartitionsByBroker, out_of: usize) -> Vec<(Brokers, Partitions)> {
    if by_broker.len() > MAX_BROKERS_APART
        && let Some(&first) = by_broker.keys().next()
    {
        let brokers = Brokers { first, others: by_broker.len() - 1 };
        let numbers: BTreeSet<_> = by_broker.into_values().flatten().collect();
        return vec![(brokers, Partitions { numbers: numbers.into_iter().collect(), out_of })];
    }
    let apart =
        by_broker.into_iter().map(|(first, numbers)| (Brokers { first, others: 0 }, Partitions { numbers, out_of }));
    apart.collect()
}

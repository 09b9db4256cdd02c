//! Topics that share a `copartition` label must have equal partition counts.

use std::collections::HashMap;

use super::RequirementProblem;
use crate::contract::{Contract, IntRange, Topic};
use crate::model::{Observation, TopicDescription, TopicName};

/// The groups of a contract, by label.
pub struct CopartitionGroups<'a>(HashMap<&'a str, Group<'a>>);

#[derive(Default)]
struct Group<'a> {
    /// The counts that every member's own requirements allow. `None` when no member states one.
    stated: Option<IntRange>,
    /// Partitions can only be added, so of the members that exist, the one with the most sets the count.
    largest: Option<Member<'a>>,
}

#[derive(Clone, Copy)]
struct Member<'a> {
    name: &'a TopicName,
    partitions: i32,
}

impl<'a> CopartitionGroups<'a> {
    pub fn new(contract: &'a Contract, observation: &Observation) -> Self {
        let mut groups = HashMap::<_, Group<'_>>::new();
        for topic in &contract.topics {
            let Some(label) = topic.copartition() else { continue };
            let group = groups.entry(label).or_default();
            if let Some(own) = topic.partition_counts() {
                group.stated = Some(group.stated.map_or(own, |others| own.and(others)));
            }
            let Some(description) = observation.description(&topic.name) else { continue };
            let partitions = description.partition_count();
            if group.largest.is_none_or(|largest| partitions > largest.partitions) {
                group.largest = Some(Member { name: &topic.name, partitions });
            }
        }
        Self(groups)
    }

    /// The partition count for a new topic. `None` when it has no label, or nothing in its group gives a count.
    pub fn count_for(&self, topic: &Topic) -> Option<i32> {
        let group = self.0.get(topic.copartition()?)?;
        match group.largest {
            Some(largest) if group.stated.is_none_or(|stated| stated.contains(largest.partitions)) => {
                Some(largest.partitions)
            }
            _ => group.stated.map(IntRange::least_count),
        }
    }

    pub fn inequality(&self, topic: &Topic, description: &TopicDescription) -> Option<RequirementProblem> {
        let label = topic.copartition()?;
        let group = self.0.get(label)?;
        let largest = group.largest?;
        let actual = description.partition_count();
        if actual == largest.partitions {
            return None;
        }
        Some(RequirementProblem::Copartition {
            label: label.to_owned(),
            peer: largest.name.clone(),
            expected: largest.partitions,
            actual,
            can_grow: group.stated.is_none_or(|stated| i128::from(largest.partitions) <= stated.max),
        })
    }
}

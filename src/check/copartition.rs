//! Topics that share a `copartition` label must have equal partition counts.

use std::collections::{HashMap, HashSet};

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

impl Group<'_> {
    /// The counts that both the group and this member allow.
    fn allowed_for(&self, topic: &Topic) -> Option<IntRange> {
        self.stated.into_iter().chain(topic.partition_counts()).reduce(IntRange::and)
    }
}

#[derive(Clone, Copy)]
struct Member<'a> {
    name: &'a TopicName,
    partitions: i32,
}

impl<'a> CopartitionGroups<'a> {
    pub fn new(contract: &'a Contract, observation: &Observation) -> Self {
        let mut groups = HashMap::<_, Group<'_>>::new();
        let required = contract.topics.iter().filter(|topic| !topic.is_optional());
        let labels_of_required: HashSet<_> = required.filter_map(Topic::copartition).collect();
        for topic in &contract.topics {
            let Some(label) = topic.copartition() else { continue };
            // An optional topic is held to the count of the required ones, and never sets it for them.
            if topic.is_optional() && labels_of_required.contains(label) {
                continue;
            }
            if topic.is_created_by_application() && observation.description(&topic.name).is_none() {
                continue;
            }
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
        let allowed = group.allowed_for(topic);
        match group.largest {
            Some(largest) if allowed.is_none_or(|allowed| allowed.contains(largest.partitions)) => {
                Some(largest.partitions)
            }
            _ => allowed.map(IntRange::least_count),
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
            can_grow: actual < largest.partitions
                && group.allowed_for(topic).is_none_or(|allowed| i128::from(largest.partitions) <= allowed.max),
        })
    }
}

//! Topics that share a `copartition` label must have equal partition counts.

use std::collections::HashMap;

use crate::check::Problem;
use crate::contract::{Contract, IntRange, Topic};
use crate::model::{Observation, Present};

pub struct Groups<'a>(HashMap<&'a str, Group<'a>>);

struct Group<'a> {
    /// What every member's own requirements allow.
    constraint: IntRange,
    /// Partitions can only be added, so of the members that exist, the one with the most sets the count.
    largest: Option<(i32, &'a Topic)>,
    has_stated_count: bool,
}

impl<'a> Groups<'a> {
    pub fn new(contract: &'a Contract, observation: &Observation) -> Self {
        let mut groups = HashMap::new();
        for (topic, state) in contract.topics.iter().zip(&observation.topics) {
            let Some(label) = topic.copartition() else { continue };
            let group = groups.entry(label).or_insert(Group {
                constraint: IntRange::at_least(1),
                largest: None,
                has_stated_count: false,
            });
            let own = topic.partition_counts();
            group.constraint = own.map_or(group.constraint, |own| own.and(group.constraint));
            group.has_stated_count |= own.is_some();
            let count = state.present().map(Present::partition_count);
            if count > group.largest.map(|(largest, _)| largest) {
                group.largest = count.map(|count| (count, topic));
            }
        }
        Self(groups)
    }

    /// The count for a new topic that has a label, unless nothing in its group states one.
    pub fn count_for(&self, topic: &Topic) -> Option<i32> {
        let group = self.0.get(topic.copartition()?)?;
        match group.largest {
            Some((largest, _)) if group.constraint.contains(largest) => Some(largest),
            _ => group.has_stated_count.then(|| group.constraint.least_count()),
        }
    }

    pub fn inequality(&self, topic: &Topic, present: &Present) -> Option<Problem> {
        let label = topic.copartition()?;
        let group = self.0.get(label)?;
        let (expected, peer) = group.largest?;
        let actual = present.partition_count();
        (actual != expected && peer.name != topic.name).then(|| Problem::Copartition {
            label: label.to_owned(),
            peer: peer.name.clone(),
            expected,
            actual,
            can_grow: i128::from(expected) <= group.constraint.max,
        })
    }
}

//! What an `ok` line says: the things that were checked, as they were found.

use std::collections::{BTreeMap, BTreeSet};

use crate::contract::{MIN_ISR, Topic};
use crate::model::{Attribution, CoordinatorState, KeyAnalysis, TopicDescription};
use crate::text::{clipped, counted};

/// `required` holds the contract's entries for the topic: its own, and one for each pattern that it matches.
pub fn topic(description: &TopicDescription, required: &[&Topic], keys: Option<&KeyAnalysis>) -> String {
    let mut facts = vec![counted(description.partitions.len(), "partition")];
    match description.replica_counts() {
        (_, 0) => {}
        (fewest, most) if fewest == most => facts.push(counted(most, "replica")),
        (fewest, most) => facts.push(format!("{fewest} to {most} replicas")),
    }
    facts.extend(description.min_isr().map(|min_isr| format!("min.insync.replicas={min_isr}")));

    let requirements =
        required.iter().flat_map(|topic| topic.configs()).filter(|requirement| requirement.key != MIN_ISR);
    let configs = requirements.filter_map(|requirement| description.config(requirement.key.name()));
    let values: BTreeMap<_, _> =
        configs.map(|config| (&config.name, config.value.as_deref().unwrap_or_default())).collect();
    facts.extend(values.into_iter().map(|(name, value)| format!("{name}={}", clipped(value, 60))));

    let labels: BTreeSet<_> = required.iter().filter_map(|topic| topic.copartition()).collect();
    facts.extend(labels.into_iter().map(|label| format!("copartition={label}")));
    if let Some(KeyAnalysis { attribution: Attribution::Single { partitioner, .. }, keys, .. }) = keys {
        facts.push(format!("{} placed by {partitioner}", counted(keys, "key")));
    }
    let operations: BTreeSet<_> = required.iter().flat_map(|topic| topic.access()).collect();
    if !operations.is_empty() {
        let words: Vec<_> = operations.iter().map(|operation| format!("{operation:?}").to_lowercase()).collect();
        facts.push(format!("may {}", words.join(" and ")));
    }
    facts.join(", ")
}

pub fn coordinator(state: &CoordinatorState) -> String {
    let CoordinatorState::Found { broker, operations } = state else {
        return "may describe it; no coordinator answers yet".to_owned();
    };
    let access = if operations.is_some() { "may read" } else { "may describe it" };
    match broker {
        Some(broker) => format!("{access}; its coordinator is broker {broker}"),
        None => format!("{access}; its coordinator answers"),
    }
}

//! What a check skipped or could not see. These qualify the verdict, and are not findings.

use super::Rules;
use crate::contract::{Contract, Topic};
use crate::model::{CoordinatorState, CoordinatorType, Observation};
use crate::text::listed;

pub fn notes(contract: &Contract, rules: &Rules, observation: &Observation) -> Vec<String> {
    let mut notes = Vec::new();
    if !rules.dials_leaders {
        notes.push(
            "PREFLIGHT_DIAL_LEADERS=false: no leader or follower was dialled, nor any coordinator, so only metadata says that they are up"
                .to_owned(),
        );
    }
    if observation.lacks_list_offsets {
        notes.push(
            "the broker does not offer ListOffsets, so leaders were dialled but not asked whether they serve"
                .to_owned(),
        );
    }
    let mut without_min_isr = Vec::new();
    let mut without_replicas = Vec::new();
    for name in contract.names() {
        let Some(description) = observation.description(name) else { continue };
        if let (0, _) = description.replica_counts() {
            without_replicas.push(name);
        } else if description.min_isr().is_none() {
            without_min_isr.push(name);
        }
    }
    if !without_min_isr.is_empty() {
        notes.push(format!(
            "min.insync.replicas could not be read for {} (that needs DescribeConfigs), so it is assumed to be 2 \
             with three or more replicas, and else 1",
            listed(&without_min_isr)
        ));
    }
    if !without_replicas.is_empty() {
        notes.push(format!(
            "the broker lists no replicas for {}, so the in-sync sets were not checked",
            listed(&without_replicas)
        ));
    }
    if !contract.patterns.is_empty() {
        notes.push("a pattern matches only topics that this principal may describe, as a subscription does".to_owned());
    }
    notes.extend(super::ownership::notes(contract, rules, observation));
    notes.extend(super::partitioning::notes(contract, observation));
    if rules.sample_size.is_none() && contract.topics.iter().any(Topic::requires_partitioner) {
        notes.push(
            "partitioner= was checked until the contract first held, and records are no longer sampled".to_owned(),
        );
    }
    for kind in CoordinatorType::ALL {
        notes.extend(coordinator_notes(kind, rules, observation));
    }
    notes
}

fn coordinator_notes(kind: CoordinatorType, rules: &Rules, observation: &Observation) -> Vec<String> {
    let mut permitted = Vec::new();
    let mut not_found = Vec::new();
    let mut has_unreachable_broker = false;
    for (key, state) in observation.coordinators.iter().filter(|(key, _)| key.kind == kind) {
        match state {
            CoordinatorState::Found { .. } => permitted.push(&key.id),
            CoordinatorState::NotFound { unreachable } => {
                has_unreachable_broker |= unreachable.is_some();
                permitted.push(&key.id);
                not_found.push(&key.id);
            }
            CoordinatorState::Denied | CoordinatorState::NotOffered | CoordinatorState::Failed(_) => {}
        }
    }
    let mut notes = Vec::new();
    if !not_found.is_empty() {
        let topic = kind.internal_topic();
        let internal = observation.internal_topics.get(&kind);
        let why = match internal {
            _ if !rules.dials_leaders => "only the bootstrap broker was asked".to_owned(),
            Some(internal) if internal.is_certainly_missing() => {
                format!("{topic} does not exist until a client first needs it")
            }
            _ if has_unreachable_broker => "not every broker could be asked".to_owned(),
            Some(internal) if internal.state.present().is_some() => {
                format!("no broker takes its partition of {topic} as its own")
            }
            _ => format!(
                "either {topic} does not exist yet, or a partition of it has no leader (Describe on that topic tells which)"
            ),
        };
        let (noun, unchecked) = match kind {
            CoordinatorType::Group => ("group", ", so only Describe on it was checked, and not Read"),
            CoordinatorType::Transaction => ("transactional id", ""),
        };
        notes.push(format!("no coordinator answered for {noun} {}{unchecked}: {why}", listed(&not_found)));
        if internal.is_none_or(|internal| internal.state.present().is_none() && internal.replicas.is_none()) {
            notes.push(format!(
                "whether {topic} can be created was not checked: that needs DescribeConfigs on the cluster"
            ));
        }
    }
    if kind == CoordinatorType::Transaction && !permitted.is_empty() {
        notes.push(format!(
            "no read can prove Write on transactional id {}; only Describe was checked",
            listed(&permitted)
        ));
    }
    notes
}

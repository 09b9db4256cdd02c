//! The reassignment that gives a topic the replicas that the contract requires.

use serde_json::json;

use super::{Hint, TopicContext, commands};
use crate::contract::IntRange;
use crate::model::Partition;

/// A longer plan would not be read by anyone.
const MAX_PARTITIONS: usize = 100;
const COPIES: &str = "a new replica copies its whole partition, and this plan takes no account of racks";
const DROPS: &str = "this removes copies of the data";

pub fn hint(expected: IntRange, topic: &TopicContext<'_>) -> Hint {
    let brokers: Vec<_> =
        topic.outcome.cluster.iter().flat_map(|cluster| &cluster.brokers).map(|broker| broker.id).collect();
    let partitions = topic.description.map_or(&[][..], |description| &description.partitions);
    // Room for the required min ISR, which is set by a later command.
    let least =
        topic.required.and_then(|required| required.least_replicas()).unwrap_or(expected.least_count()) as usize;
    if least > brokers.len() {
        return Hint::new(format!("start more brokers: {least} replicas need as many, and {} are live", brokers.len()));
    }
    let count = topic.grown_count().map_or(partitions.len(), |count| count as usize);
    if count > MAX_PARTITIONS {
        return Hint::new(format!(
            "give each partition {least} replicas with kafka-reassign-partitions.sh, a few partitions at a time"
        ));
    }

    let mut moves = Vec::new();
    let mut removes_copies = false;
    for number in 0..count {
        // A partition that the growth before this adds has the wrong count too, on brokers that are not known yet.
        let current = partitions.get(number);
        let actual = current.map_or(0, |partition| partition.replicas.len());
        if current.is_some() && expected.contains(actual as i128) {
            continue;
        }
        let wanted = if actual as i128 > expected.max { expected.max as usize } else { least };
        removes_copies |= wanted < actual;
        let replicas = choose_replicas(current, &brokers, number, wanted);
        moves.push(json!({"topic": topic.commands.topic, "partition": number, "replicas": replicas}));
    }
    let plan = json!({"version": 1, "partitions": moves});
    let tool = commands::tool(topic.outcome, "reassign-partitions");
    let line = format!("echo '{plan}' | {tool} --execute --additional --reassignment-json-file /dev/stdin");
    Hint::command(line).with_note(if removes_copies { DROPS } else { COPIES })
}

/// Keeps the replicas that are in sync, so that as little as possible is copied, and spreads the new ones.
fn choose_replicas(current: Option<&Partition>, brokers: &[i32], number: usize, wanted: usize) -> Vec<i32> {
    let mut chosen = Vec::new();
    if let Some(partition) = current {
        chosen.extend(partition.replicas.iter().filter(|id| partition.in_sync.contains(id)));
        chosen.extend(partition.replicas.iter().filter(|id| !partition.in_sync.contains(id)));
    }
    for broker in brokers.iter().cycle().skip(number).take(brokers.len()) {
        if !chosen.contains(broker) {
            chosen.push(*broker);
        }
    }
    chosen.truncate(wanted);
    chosen
}

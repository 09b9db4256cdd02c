//! What `describe --format json` prints. Fields may be added; those here keep their names and meanings.

use std::collections::BTreeMap;

use serde::Serialize;

use super::describe::{leader, omissions, why_unread};
use super::{Listing, Topics, json};
use crate::model::{Cluster, Configs, TopicDescription, TopicName, TopicState};

#[derive(Serialize)]
struct Document<'a> {
    schema: u8,
    cluster: json::Cluster<'a>,
    topics: Vec<Topic<'a>>,
    notes: Vec<String>,
}

#[derive(Serialize)]
struct Topic<'a> {
    name: &'a str,
    partition_count: usize,
    /// `None` when the partitions differ in it, or the broker lists no replicas.
    replica_count: Option<usize>,
    /// `None` when they could not be read. A value is `None` when the broker hides it.
    overrides: Option<BTreeMap<&'a str, Option<&'a str>>>,
    overrides_error: Option<String>,
    partitions: Vec<Partition<'a>>,
}

#[derive(Serialize)]
struct Partition<'a> {
    id: usize,
    leader: Option<i32>,
    replicas: &'a [i32],
    in_sync: &'a [i32],
}

pub fn render(cluster: &Cluster, topics: &Topics, listing: Listing) -> String {
    let mut notes: Vec<_> = omissions(listing).iter().map(ToString::to_string).collect();
    let mut described = Vec::new();
    for name in &topics.names {
        match topics.states.get(name).and_then(TopicState::present) {
            Some(description) => described.push(topic(name, description)),
            None => notes.push(format!("{name} could not be described.")),
        }
    }
    json::line(&Document { schema: 1, cluster: cluster.into(), topics: described, notes })
}

fn topic<'a>(name: &'a TopicName, description: &'a TopicDescription) -> Topic<'a> {
    let (fewest, most) = description.replica_counts();
    let overrides = match &description.configs {
        Configs::Read(configs) => Some(configs.iter().map(|one| (one.name.as_str(), one.value.as_deref())).collect()),
        Configs::Denied | Configs::NotOffered | Configs::Failed(_) => None,
    };
    let partitions = description.partitions.iter().enumerate().map(|(id, partition)| Partition {
        id,
        leader: leader(partition),
        replicas: &partition.replicas,
        in_sync: &partition.in_sync,
    });
    Topic {
        name: name.as_str(),
        partition_count: description.partitions.len(),
        replica_count: if fewest == most && most > 0 { Some(most) } else { None },
        overrides,
        overrides_error: why_unread(&description.configs),
        partitions: partitions.collect(),
    }
}

#[test]
fn what_is_unknown_is_null_or_a_note_and_a_brokers_text_stays_text() {
    use serde_json::{Value, json};

    use crate::check::tests::{cluster, partition, present};
    use crate::model::Leader;

    let hostile = "\u{1b}[2J\u{9b}\u{202e}\n##[error]";
    let leaderless = crate::model::Partition { leader: Leader::None, ..partition(2, 0) };
    let names = ["uneven", "unseen"].map(|name| TopicName::new(name).unwrap()).to_vec();
    let states = [(names[0].clone(), present(vec![partition(3, 3), leaderless], &[("vendor.note", hostile)]))].into();
    let text = render(&cluster(), &Topics { names, states, ..Topics::default() }, Listing::Named);
    assert!(text.trim_end().chars().all(|c| c == ' ' || c.is_ascii_graphic()) && !text.contains("##["), "{text:?}");

    let document: Value = serde_json::from_str(&text).unwrap();
    let expected = json!([{
        "name": "uneven",
        "partition_count": 2,
        "replica_count": null,
        "overrides": {"vendor.note": hostile},
        "overrides_error": null,
        "partitions": [
            {"id": 0, "leader": 1, "replicas": [1, 2, 3], "in_sync": [1, 2, 3]},
            {"id": 1, "leader": null, "replicas": [1, 2], "in_sync": []},
        ],
    }]);
    assert_eq!(document["topics"], expected);
    assert_eq!(document["notes"], json!(["unseen could not be described."]));
}

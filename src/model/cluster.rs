//! What was observed on a cluster, as plain data.

use std::collections::{BTreeMap, HashMap};

use super::{Address, ClientError, Partition, TopicDescription, TopicName, TopicState};

#[derive(Clone, Debug)]
pub struct Broker {
    pub id: i32,
    pub address: Address,
}

#[derive(Clone, Debug)]
pub struct Cluster {
    pub id: Option<String>,
    /// In order of id.
    pub brokers: Vec<Broker>,
    /// The controller's id. Under KRaft it is that of any broker.
    pub controller: i32,
    /// The bootstrap address that answered.
    pub via: Address,
    /// Whether a min ISR above the replica count is taken as the replica count, as it is from Kafka 3.7 on.
    pub caps_min_isr: bool,
}

impl Cluster {
    pub fn broker(&self, id: i32) -> Option<&Broker> {
        self.brokers.binary_search_by_key(&id, |broker| broker.id).ok().map(|at| &self.brokers[at])
    }

    /// Whether a live broker holds a replica that is not in sync, as the new replicas of a reassignment are.
    /// A replica on a stopped broker is out of sync too, but that broker is not listed.
    pub fn is_catching_up(&self, partition: &Partition) -> bool {
        partition.replicas.iter().any(|id| !partition.in_sync.contains(id) && self.broker(*id).is_some())
    }
}

/// Everything that one attempt saw.
#[derive(Clone, Debug)]
pub struct Observation {
    pub cluster: Cluster,
    /// A topic that is absent from this map was not seen, which is not the same as missing from the cluster.
    pub topics: HashMap<TopicName, TopicState>,
    /// The brokers that were dialled and did not answer, by id.
    pub unreachable_brokers: BTreeMap<i32, ClientError>,
    /// Whether some leader answered and does not offer ListOffsets, so that nothing shows whether it serves.
    pub lacks_list_offsets: bool,
    /// The replica count of the offsets topic, when it is absent and needs more brokers than there are.
    pub unmet_offsets_replicas: Option<usize>,
}

impl Observation {
    pub fn new(cluster: Cluster, topics: HashMap<TopicName, TopicState>) -> Self {
        Self {
            cluster,
            topics,
            unreachable_brokers: BTreeMap::new(),
            lacks_list_offsets: false,
            unmet_offsets_replicas: None,
        }
    }

    /// The topic's partitions and configs. `None` unless it was seen to exist.
    pub fn description(&self, name: &TopicName) -> Option<&TopicDescription> {
        self.topics.get(name)?.present()
    }
}

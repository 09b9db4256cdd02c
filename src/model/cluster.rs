//! What was observed on a cluster, as plain data.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use super::{
    Address, AuthorizedOperations, ClientError, CoordinatorKey, CoordinatorState, CoordinatorType, KeyAnalysis,
    Partition, SampleError, TopicDescription, TopicName, TopicState,
};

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
    /// The broker that advertises the very address that described the cluster.
    pub fn bootstrap_broker(&self) -> Option<&Broker> {
        self.brokers.iter().find(|broker| broker.address == self.via)
    }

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
    pub coordinators: BTreeMap<CoordinatorKey, CoordinatorState>,
    /// The internal topics that there was a reason to look at.
    pub internal_topics: BTreeMap<CoordinatorType, InternalTopic>,
    /// What this principal may do on the cluster. It is asked for only when the verdict depends on it.
    pub cluster_operations: Option<AuthorizedOperations>,
    /// The topics whose records were sampled.
    pub samples: HashMap<TopicName, Result<KeyAnalysis, SampleError>>,
    /// The name of every topic that this principal may describe. `None` when the check had no use for them.
    pub listing: Option<Result<Arc<[TopicName]>, ClientError>>,
}

#[derive(Clone, Debug)]
pub struct InternalTopic {
    pub state: TopicState,
    /// The replica count that a broker would create it with. `None` when that may not be read.
    pub replicas: Option<usize>,
}

impl InternalTopic {
    /// Whether the broker said that it does not exist. A broker before 2.8 is not asked for it by name, and its
    /// listing, which gives no operations, leaves out a topic that this principal may not see too.
    pub fn is_certainly_missing(&self) -> bool {
        matches!(self.state, TopicState::Missing(Some(_)))
    }
}

impl Observation {
    pub fn new(cluster: Cluster, topics: HashMap<TopicName, TopicState>) -> Self {
        Self {
            cluster,
            topics,
            unreachable_brokers: BTreeMap::new(),
            lacks_list_offsets: false,
            coordinators: BTreeMap::new(),
            internal_topics: BTreeMap::new(),
            cluster_operations: None,
            samples: HashMap::new(),
            listing: None,
        }
    }

    /// How many brokers the cluster has. One that is only restarting is unlisted, but still shows among the replicas.
    pub fn known_brokers(&self) -> usize {
        let mut known: BTreeSet<_> = self.cluster.brokers.iter().map(|broker| broker.id).collect();
        for description in self.topics.values().filter_map(TopicState::present) {
            known.extend(description.partitions.iter().flat_map(|partition| &partition.replicas));
        }
        known.len()
    }

    /// The topic's partitions and configs. `None` unless it was seen to exist.
    pub fn description(&self, name: &TopicName) -> Option<&TopicDescription> {
        self.topics.get(name)?.present()
    }
}

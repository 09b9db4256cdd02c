//! What was observed on a cluster, as plain data.

use std::collections::BTreeMap;

use super::{Address, AuthorizedOperations, BrokerError, ClientError};

pub const MIN_ISR_NAME: &str = "min.insync.replicas";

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
    /// Under KRaft, any broker.
    pub controller: i32,
    /// The bootstrap address that answered.
    pub via: Address,
    /// From Kafka 3.7 on, a min ISR above the replica count is taken as the replica count.
    pub caps_min_isr: bool,
}

impl Cluster {
    pub fn broker(&self, id: i32) -> Option<&Broker> {
        self.brokers.binary_search_by_key(&id, |broker| broker.id).ok().map(|at| &self.brokers[at])
    }
}

#[derive(Clone, Debug)]
pub struct Observation {
    pub cluster: Cluster,
    /// In the order asked for.
    pub topics: Vec<TopicState>,
    /// The leaders that were dialled and did not answer.
    pub leader_faults: BTreeMap<i32, ClientError>,
    /// The replica count of the offsets topic, when it is absent and needs more brokers than there are.
    pub unmet_offsets_replicas: Option<usize>,
}

#[derive(Clone, Debug)]
pub enum TopicState {
    /// With what this principal would be allowed to do on it.
    Missing(Option<AuthorizedOperations>),
    Denied,
    Failed(BrokerError),
    Present(Present),
    /// It has no verdict until a change to it can be made.
    Pending,
}

impl TopicState {
    pub fn left_out() -> Self {
        Self::Failed(BrokerError::left_out())
    }

    pub fn is_missing(&self) -> bool {
        matches!(self, Self::Missing(_))
    }

    pub fn present(&self) -> Option<&Present> {
        match self {
            Self::Present(present) => Some(present),
            _ => None,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Present {
    /// Never empty, and a partition's number is its position.
    pub partitions: Vec<Partition>,
    /// Nothing when the broker does not say.
    pub permits: Option<AuthorizedOperations>,
    pub configs: Configs,
}

impl Present {
    pub fn partition_count(&self) -> i32 {
        i32::try_from(self.partitions.len()).unwrap_or(i32::MAX)
    }

    /// The least and the most that any partition has.
    pub fn replica_counts(&self) -> (usize, usize) {
        let counts = || self.partitions.iter().map(|partition| partition.replicas.len());
        (counts().min().unwrap_or(0), counts().max().unwrap_or(0))
    }

    pub fn config(&self, name: &str) -> Option<&Config> {
        self.configs.get(name)
    }

    pub fn min_isr(&self) -> Option<usize> {
        self.config(MIN_ISR_NAME)?.value.as_deref()?.trim().parse().ok()
    }
}

#[derive(Clone, Debug)]
pub struct Partition {
    pub leader: Leader,
    /// Empty on services that hide replication, such as Event Hubs.
    pub replicas: Vec<i32>,
    pub in_sync: Vec<i32>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Leader {
    None,
    /// It has no listener of the name that the gate came in by.
    LacksListener,
    Named(i32),
    /// It answered, but not as this partition's leader.
    NotServing(i32, BrokerError),
    /// Of a partition that a dry run expects.
    Simulated,
}

#[derive(Clone, Debug)]
pub enum Configs {
    NotOffered,
    Denied,
    Failed(BrokerError),
    Read(Vec<Config>),
}

impl Configs {
    pub fn keep_overrides(&mut self) {
        if let Self::Read(configs) = self {
            configs.retain(|config| config.source == Source::Topic);
            configs.shrink_to_fit();
        }
    }

    pub fn get(&self, name: &str) -> Option<&Config> {
        match self {
            Self::Read(configs) => configs.iter().find(|config| config.name == name),
            _ => None,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Config {
    pub name: String,
    /// Nothing when the broker hides it.
    pub value: Option<String>,
    pub source: Source,
    pub value_type: ValueType,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Source {
    Topic,
    Inherited,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ValueType {
    Boolean,
    Whole,
    Double,
    List,
    Other,
}

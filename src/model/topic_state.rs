//! What a broker says about one topic.

use super::{AuthorizedOperations, BrokerError, Config, Configs, MIN_ISR_NAME};

#[derive(Clone, Debug)]
pub enum TopicState {
    /// It does not exist. Holds what this principal would be allowed to do on it.
    Missing(Option<AuthorizedOperations>),
    Denied,
    Failed(BrokerError),
    Present(TopicDescription),
    /// It has no verdict until a change to it can be made.
    Pending,
}

impl TopicState {
    /// Stands for a topic that a reply should have had.
    pub fn left_out() -> Self {
        Self::Failed(BrokerError::left_out())
    }

    pub fn is_missing(&self) -> bool {
        matches!(self, Self::Missing(_))
    }

    pub fn present(&self) -> Option<&TopicDescription> {
        if let Self::Present(description) = self { Some(description) } else { None }
    }
}

#[derive(Clone, Debug)]
pub struct TopicDescription {
    /// The partitions. There is at least one, and a partition's number is its position.
    pub partitions: Vec<Partition>,
    /// What this principal may do on it. `None` when the broker does not say.
    pub operations: Option<AuthorizedOperations>,
    pub configs: Configs,
}

impl TopicDescription {
    pub fn partition_count(&self) -> i32 {
        i32::try_from(self.partitions.len()).unwrap_or(i32::MAX)
    }

    /// The fewest and the most replicas that any partition has.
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
    NotServing(i32, Box<BrokerError>),
    /// The leader of a partition that a dry run would add.
    Simulated,
}

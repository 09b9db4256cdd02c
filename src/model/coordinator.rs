//! Consumer groups and transactional ids. Each has a broker as its coordinator, and its state in an internal topic.

use std::sync::Arc;

use super::{AuthorizedOperations, BrokerError, ClientError, Location, Resource, TopicName};

#[derive(Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub enum CoordinatorType {
    Group,
    Transaction,
}

impl CoordinatorType {
    pub const ALL: [Self; 2] = [Self::Group, Self::Transaction];

    /// The topic whose partition leaders are the coordinators. A broker creates it when a client first needs it.
    pub fn internal_topic(self) -> TopicName {
        let name = match self {
            Self::Group => "__consumer_offsets",
            Self::Transaction => "__transaction_state",
        };
        TopicName::new(name).expect("Kafka's own names are legal")
    }

    /// The broker config that gives the internal topic's replica count.
    pub fn replicas_config(self) -> &'static str {
        match self {
            Self::Group => "offsets.topic.replication.factor",
            Self::Transaction => "transaction.state.log.replication.factor",
        }
    }
}

/// A group id or a transactional id.
#[derive(Clone, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub struct CoordinatorKey {
    pub kind: CoordinatorType,
    pub id: Arc<str>,
}

impl CoordinatorKey {
    pub fn resource(&self) -> Resource {
        match self.kind {
            CoordinatorType::Group => Resource::Group(self.id.clone()),
            CoordinatorType::Transaction => Resource::TransactionalId(self.id.clone()),
        }
    }

    /// The partition of the internal topic that holds it. A broker takes Java's hash of the id.
    pub fn partition(&self, partitions: usize) -> usize {
        let hash = self.id.encode_utf16().fold(0_i32, |hash, unit| hash.wrapping_mul(31).wrapping_add(unit.into()));
        hash.checked_abs().unwrap_or(0) as usize % partitions
    }
}

/// A group or a transactional id that the application's settings name, and the contract does not.
#[derive(Clone, Debug)]
pub struct InferredId {
    pub key: CoordinatorKey,
    pub location: Location,
}

/// What the brokers said about one group or transactional id.
#[derive(Clone, Debug)]
pub enum CoordinatorState {
    /// Its coordinator answered.
    Found {
        /// `None` when it answered at a bootstrap address, which does not say which broker it is.
        broker: Option<i32>,
        /// What this principal may do with a group. No broker shows that for a transactional id.
        operations: Option<AuthorizedOperations>,
    },
    Denied,
    /// The broker does not offer the request.
    NotOffered,
    Failed(BrokerError),
    /// Every broker that was asked and answered is not its coordinator.
    NotFound {
        /// A broker that did not answer, and so may be the coordinator.
        unreachable: Option<(i32, ClientError)>,
    },
}

#[test]
fn the_partition_follows_javas_hash() {
    let partition = |id: &str| CoordinatorKey { kind: CoordinatorType::Group, id: id.into() }.partition(50);
    // "polygenelubricants" hashes to the one integer that has no absolute value.
    assert_eq!(["a", "hello", "polygenelubricants"].map(partition), [47, 22, 0]);
}

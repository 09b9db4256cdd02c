//! An error code in a broker's reply.

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{text} (error {code})")]
pub struct BrokerError {
    pub code: i16,
    /// The broker's message, or else the code's name.
    pub text: String,
    pub is_retriable: bool,
}

impl BrokerError {
    /// Stands for an entry that a reply should have had. It is never taken as success.
    pub fn left_out() -> Self {
        Self { code: -1, text: "the reply left it out".to_owned(), is_retriable: true }
    }

    /// Whether an ACL on the topic or on the cluster is lacking.
    pub fn is_denial(&self) -> bool {
        matches!(self.code, 29 | 31)
    }

    /// Whether a write with acks=all found too few replicas in sync.
    pub fn is_about_min_isr(&self) -> bool {
        matches!(self.code, 19 | 20)
    }

    /// Whether the partition count was rejected: the topic has that many already, or the cluster has no room.
    pub fn is_about_partition_count(&self) -> bool {
        self.code == 37
    }

    /// Whether the replica count was rejected: there are too few brokers, or the service forbids that count.
    pub fn is_about_replica_count(&self) -> bool {
        self.code == 38
    }
}

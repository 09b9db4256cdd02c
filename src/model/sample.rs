//! What a sample of a topic's newest records shows about their keys.

use super::{BrokerError, ClientError, KeyHashes, Partitioner};

/// A sampled record that has a key.
#[derive(Clone, Copy, Eq, Ord, PartialEq, PartialOrd)]
pub struct Placement {
    pub key: KeyHashes,
    pub partition: u32,
}

/// What placed a topic's keys. `matches` and `strays` are out of `placements`.
#[derive(Clone, Debug, Default)]
pub struct KeyAnalysis {
    pub attribution: Attribution,
    /// The sampled records that have a key.
    pub records: usize,
    /// The different keys.
    pub keys: usize,
    /// The keys, each counted once for every partition that it is in.
    pub placements: usize,
    /// The keys that were found in two or more partitions, each counted once.
    pub split_keys: usize,
    /// How many keys are where each of `Partitioner::ALL` puts them, at the present count or an earlier one.
    pub matches: [usize; 5],
    /// The smaller partition counts that some keys were placed for.
    pub earlier_counts: Vec<u32>,
    /// The keys that the attribution does not explain.
    pub strays: usize,
    /// The partitions that had no leader to ask.
    pub unread_partitions: usize,
}

/// What placed the keys.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Attribution {
    /// There are too few keys to tell anything from chance.
    #[default]
    TooFewKeys,
    /// Every partitioner agrees on a topic with one partition.
    OnePartition,
    Single {
        partitioner: Partitioner,
        /// The others that this sample is too small to rule out.
        rivals: Vec<Partitioner>,
    },
    Mixed {
        /// The one that placed most keys comes first.
        partitioners: Vec<Partitioner>,
        /// Whether many keys are where none of them puts them.
        has_unknown: bool,
    },
    /// No known partitioner explains the keys, as with round robin or a custom one.
    Unknown,
}

impl KeyAnalysis {
    /// The share of the keys that are where this partitioner puts them. It is 100 only for all of them.
    pub fn percent(&self, partitioner: Partitioner) -> usize {
        self.matches[partitioner as usize] * 100 / self.placements.max(1)
    }
}

impl Attribution {
    /// Its name in reports. `None` when there is nothing to tell.
    pub fn name(&self) -> Option<&'static str> {
        match self {
            Self::TooFewKeys | Self::OnePartition => None,
            Self::Single { partitioner, .. } => Some(partitioner.name()),
            Self::Mixed { .. } => Some("mixed"),
            Self::Unknown => Some("unknown"),
        }
    }
}

/// Why a topic could not be sampled.
#[derive(Clone, Debug, thiserror::Error)]
pub enum SampleError {
    #[error("this principal lacks Read on it")]
    Denied,
    #[error("the broker does not offer Fetch and ListOffsets")]
    NotOffered,
    #[error("records come only from their leaders, and PREFLIGHT_DIAL_LEADERS is false")]
    LeadersNotDialled,
    #[error("the broker answered {0}")]
    Failed(BrokerError),
    #[error("the broker is throttling this client")]
    Throttled,
    #[error(transparent)]
    Unanswered(#[from] ClientError),
    #[error("partition {partition} has a record batch that {error}")]
    Batch { partition: i32, error: BatchError },
}

impl SampleError {
    pub fn is_retriable(&self) -> bool {
        match self {
            Self::Failed(error) => error.is_retriable,
            Self::Unanswered(error) => error.kind.is_retriable(),
            Self::Throttled => true,
            Self::Denied | Self::NotOffered | Self::LeadersNotDialled | Self::Batch { .. } => false,
        }
    }
}

/// Why a record batch cannot be read. It holds nothing of the batch, not even in a decompressor's own message.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum BatchError {
    #[error("is damaged")]
    Damaged,
    #[error("is in a format from before Kafka 0.11")]
    OldFormat,
    #[error("is compressed with a codec that Kafka does not define")]
    UnknownCodec,
    #[error("is over the limit of {0} MiB")]
    TooLarge(usize),
    #[error("needs over {0} MiB when it is decompressed")]
    TooLargeDecompressed(usize),
    #[error("has a key of over {0} MiB")]
    KeyTooLarge(usize),
}

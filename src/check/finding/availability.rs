//! Problems that keep a topic from taking reads and writes, whatever the contract requires of it.

use std::fmt;

use super::{Class, Code, Details, Family, Partitions, Problem};
use crate::model::{Address, BrokerError, ClientError, ConfigSource};
use crate::text::counted;

#[derive(Clone, Debug, thiserror::Error)]
pub enum AvailabilityProblem {
    #[error("has no leader for {partitions}")]
    NoLeader { partitions: Partitions },
    #[error("the leader of {partitions} lacks the listener that the gate came in by")]
    LeaderLacksListener { partitions: Partitions },
    #[error("{} is named leader of {partitions}, but is not serving yet: {error}", brokers.subject())]
    NotServing { brokers: Brokers, error: BrokerError, partitions: Partitions },
    #[error("{} leads {partitions}; {via} gives its address as {}, but {}", brokers.subject(), error.address, error.kind)]
    LeaderUnreachable { brokers: Brokers, via: Address, error: ClientError, partitions: Partitions },
    #[error(
        "{} is an in-sync follower of {partitions} and does not answer, so writes with acks=all may stall: {error}",
        brokers.subject()
    )]
    ReplicaUnreachable { brokers: Brokers, error: ClientError, partitions: Partitions },
    #[error(
        "has {} on {partitions}, below {min_isr}, so writes with acks=all are refused",
        counted(in_sync, "in-sync replica")
    )]
    BelowMinIsr { in_sync: usize, min_isr: MinIsr, partitions: Partitions },
    #[error("has {in_sync} of {replicas} replicas in sync on {partitions}; {}", outlook(*min_isr))]
    UnderReplicated { in_sync: usize, replicas: usize, min_isr: MinIsr, partitions: Partitions },
    #[error(
        "has min.insync.replicas={min_isr} ({set_by}) but only {}, so {}",
        counted(replicas, "replica"),
        effect_of_high_min_isr(*is_capped)
    )]
    MinIsrAboveReplicas {
        min_isr: usize,
        replicas: usize,
        set_by: ConfigSource,
        /// Whether the broker takes the replica count in its place.
        is_capped: bool,
    },
    #[error(
        "has min.insync.replicas={replicas} with {replicas} replicas, so writes with acks=all stop when any one \
         broker does"
    )]
    NoFailureMargin { replicas: usize },
}

/// The brokers that have one problem. The message describes the first.
#[derive(Clone, Copy, Debug)]
pub struct Brokers {
    pub first: i32,
    pub others: usize,
}

impl Brokers {
    fn subject(self) -> String {
        match self.others {
            0 => format!("broker {}", self.first),
            others => format!("broker {} (like {others} others)", self.first),
        }
    }
}

fn outlook(min_isr: MinIsr) -> String {
    match min_isr {
        MinIsr::Read(_) => format!("still writable with {min_isr}"),
        MinIsr::Assumed(_) => "min.insync.replicas is unknown, so writes with acks=all may be rejected".to_owned(),
    }
}

fn effect_of_high_min_isr(is_capped: bool) -> &'static str {
    if is_capped {
        "the broker caps it, and no broker may fail"
    } else {
        "a broker before Kafka 3.7 refuses every write with acks=all"
    }
}

impl Family for AvailabilityProblem {
    fn class(&self) -> Class {
        match self {
            Self::NoLeader { .. } | Self::NotServing { .. } => Class::retriable(Code::NoLeader),
            Self::LeaderLacksListener { .. } => Class::retriable(Code::LeaderUnreachable),
            Self::LeaderUnreachable { error, .. } if error.kind.code().is_refusal() => error.class(),
            Self::LeaderUnreachable { error, .. } => Class::new(Code::LeaderUnreachable, error.kind.is_retriable()),
            Self::ReplicaUnreachable { .. } => Class::retriable(Code::ReplicaUnreachable),
            Self::BelowMinIsr { .. } => Class::retriable(Code::BelowMinIsr),
            Self::UnderReplicated { .. } => Class::retriable(Code::UnderReplicated),
            Self::MinIsrAboveReplicas { is_capped: false, .. } => Class::definite(Code::BelowMinIsr),
            Self::MinIsrAboveReplicas { is_capped: true, .. } | Self::NoFailureMargin { .. } => {
                Class::retriable(Code::NoFailureMargin)
            }
        }
    }

    fn details(&self) -> Details<'_> {
        match self {
            Self::NoLeader { partitions } | Self::LeaderLacksListener { partitions } => {
                Details::default().on(partitions)
            }
            Self::NotServing { brokers, partitions, .. }
            | Self::LeaderUnreachable { brokers, partitions, .. }
            | Self::ReplicaUnreachable { brokers, partitions, .. } => {
                Details { broker: Some(brokers.first), ..Details::default().on(partitions) }
            }
            Self::BelowMinIsr { in_sync, min_isr, partitions } => {
                Details::comparing(format!(">={}", min_isr.value()), in_sync).on(partitions)
            }
            Self::UnderReplicated { in_sync, replicas, partitions, .. } => {
                Details::comparing(replicas, in_sync).on(partitions)
            }
            Self::MinIsrAboveReplicas { min_isr, replicas, set_by, .. } => {
                Details { source: Some(*set_by), ..Details::comparing(format!("<={replicas}"), min_isr) }
            }
            Self::NoFailureMargin { .. } => Details::default(),
        }
    }

    fn shared_cause(&self) -> Option<String> {
        // Which partitions it touches differs from topic to topic, and is left out.
        Some(match self {
            Self::NoLeader { .. } => "no leader".to_owned(),
            Self::LeaderLacksListener { .. } => "no listener".to_owned(),
            Self::NotServing { brokers, .. } => format!("{} does not serve", brokers.first),
            Self::LeaderUnreachable { brokers, .. } | Self::ReplicaUnreachable { brokers, .. } => {
                format!("{} is unreachable", brokers.first)
            }
            Self::BelowMinIsr { in_sync, min_isr, .. } => format!("{in_sync} below {min_isr}"),
            Self::UnderReplicated { in_sync, replicas, min_isr, .. } => format!("{in_sync} of {replicas}, {min_isr}"),
            Self::MinIsrAboveReplicas { .. } | Self::NoFailureMargin { .. } => self.to_string(),
        })
    }
}

impl From<AvailabilityProblem> for Problem {
    fn from(problem: AvailabilityProblem) -> Self {
        Self::Availability(problem)
    }
}

/// The min ISR that a partition was judged by.
#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub enum MinIsr {
    Read(usize),
    Assumed(usize),
}

impl MinIsr {
    pub fn value(self) -> usize {
        match self {
            Self::Read(value) | Self::Assumed(value) => value,
        }
    }
}

impl fmt::Display for MinIsr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Read(value) => write!(f, "min.insync.replicas={value}"),
            Self::Assumed(value) => write!(f, "an assumed min.insync.replicas={value} (it could not be read)"),
        }
    }
}

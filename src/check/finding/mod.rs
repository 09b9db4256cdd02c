//! What is wrong, with what was expected and what was found.

mod code;
mod message;

use std::collections::HashMap;

pub use code::Code;

use crate::contract::{Constraint, IntRange, Key, Requirement};
use crate::model::{
    Action, Address, BrokerError, ClientError, Exit, InputError, Location, NewTopic, Operation, Source, TopicName,
};

#[derive(Clone, Debug)]
pub struct Finding {
    pub severity: Severity,
    pub topic: Option<TopicName>,
    pub problem: Problem,
    pub origin: Option<Origin>,
}

/// Where the requirement stands.
#[derive(Clone, Debug)]
pub struct Origin {
    pub location: Location,
    /// The message then names it.
    pub is_one_of_several: bool,
}

/// What makes findings of two looks the same one.
pub type Identity = (Code, Option<TopicName>, Option<Key>);

#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub enum Severity {
    Error,
    Warning,
}

#[derive(Clone, Debug)]
pub enum Problem {
    Settings(InputError),
    ClientError(ClientError),
    WrongCluster {
        expected: String,
        actual: Option<String>,
    },
    TooFewBrokers {
        needed: usize,
        listed: usize,
    },
    Missing {
        wanted: NewTopic,
        similar: Option<String>,
    },
    Denied {
        operation: Operation,
        key: Option<Key>,
    },
    Unverifiable {
        key: Option<Key>,
        why: Obstacle,
    },
    PartitionCount {
        expected: IntRange,
        actual: i32,
    },
    IdleConsumers {
        consumers: i32,
        actual: i32,
    },
    /// `can_grow` when the contract allows every topic with the label to have `expected` partitions.
    Copartition {
        label: String,
        peer: TopicName,
        expected: i32,
        actual: i32,
        can_grow: bool,
    },
    Replicas {
        expected: IntRange,
        actual: usize,
        partitions: Partitions,
    },
    Config {
        requirement: Requirement,
        actual: String,
        source: Source,
    },
    NoLeader {
        partitions: Partitions,
    },
    LeaderLacksListener {
        partitions: Partitions,
    },
    NotServing {
        broker: i32,
        error: BrokerError,
        partitions: Partitions,
    },
    LeaderUnreachable {
        broker: i32,
        via: Address,
        fault: ClientError,
        partitions: Partitions,
    },
    BelowMinIsr {
        in_sync: usize,
        min_isr: MinIsr,
        partitions: Partitions,
    },
    /// `is_capped` when the broker takes the replica count in its place.
    MinIsrAboveReplicas {
        min_isr: usize,
        replicas: usize,
        source: Source,
        is_capped: bool,
    },
    UnderReplicated {
        in_sync: usize,
        replicas: usize,
        min_isr: MinIsr,
        partitions: Partitions,
    },
    Reassigning {
        expected: IntRange,
        actual: usize,
        partitions: Partitions,
    },
    NoFailureMargin {
        replicas: usize,
    },
    OffsetsTopic {
        replicas: usize,
        brokers: usize,
    },
    ChangeRefused {
        action: Action,
        error: BrokerError,
    },
    /// A topic that is to be deleted.
    StillExists,
    /// The broker's certificate is not checked.
    Insecure,
}

/// Some of a topic's partitions, in order.
#[derive(Clone, Debug)]
pub struct Partitions {
    pub numbers: Vec<i32>,
    pub out_of: usize,
}

#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub enum MinIsr {
    Read(usize),
    Assumed(usize),
}

/// Why a requirement could not be checked.
#[derive(Clone, Debug)]
pub enum Obstacle {
    ConfigsNotOffered,
    ValueNotShown,
    ReplicasNotShown,
    PermitsNotShown,
    Error(BrokerError),
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Strictness {
    #[default]
    WarningsPass,
    WarningsFail,
}

impl Finding {
    /// A finding that is about no one topic.
    pub fn general(problem: Problem) -> Self {
        let severity = if problem.code().only_warns() { Severity::Warning } else { Severity::Error };
        Self { severity, topic: None, problem, origin: None }
    }

    pub fn about(topic: &TopicName, problem: Problem) -> Self {
        Self { topic: Some(topic.clone()), ..Self::general(problem) }
    }

    pub fn by_topic(findings: &[Self]) -> HashMap<&TopicName, Vec<&Self>> {
        let mut by_topic = HashMap::<_, Vec<_>>::new();
        for finding in findings {
            finding.topic.iter().for_each(|topic| by_topic.entry(topic).or_default().push(finding));
        }
        by_topic
    }

    pub fn identity(&self) -> Identity {
        (self.problem.code(), self.topic.clone(), self.problem.key())
    }

    pub fn exit(&self, strictness: Strictness) -> Exit {
        match (self.severity, strictness) {
            (Severity::Error, _) => self.problem.code().exit(),
            (Severity::Warning, Strictness::WarningsFail) => Exit::Broken,
            (Severity::Warning, Strictness::WarningsPass) => Exit::Ready,
        }
    }

    pub fn blocks(&self, strictness: Strictness) -> bool {
        self.exit(strictness) != Exit::Ready
    }
}

impl From<ClientError> for Finding {
    fn from(fault: ClientError) -> Self {
        Self::general(Problem::ClientError(fault))
    }
}

impl Problem {
    pub fn code(&self) -> Code {
        match self {
            Self::Settings(_) => Code::Settings,
            Self::ClientError(fault) => fault.cause.code(),
            Self::WrongCluster { .. } => Code::WrongCluster,
            Self::TooFewBrokers { .. } => Code::TooFewBrokers,
            Self::Missing { .. } => Code::Missing,
            Self::Denied { .. } => Code::Denied,
            Self::ChangeRefused { error, .. } if error.is_denial() => Code::Denied,
            Self::ChangeRefused { .. } => Code::ChangeRefused,
            Self::Unverifiable { .. } => Code::Unverifiable,
            Self::PartitionCount { .. }
            | Self::IdleConsumers { .. }
            | Self::Copartition { .. }
            | Self::Replicas { .. }
            | Self::Config { .. }
            | Self::StillExists => Code::Mismatch,
            Self::NoLeader { .. } | Self::NotServing { .. } => Code::NoLeader,
            Self::LeaderUnreachable { fault, .. } if fault.cause.code().is_refusal() => fault.cause.code(),
            Self::LeaderLacksListener { .. } | Self::LeaderUnreachable { .. } => Code::LeaderUnreachable,
            Self::BelowMinIsr { .. } | Self::MinIsrAboveReplicas { is_capped: false, .. } => Code::BelowMinIsr,
            Self::UnderReplicated { .. } => Code::UnderReplicated,
            Self::Reassigning { .. } => Code::Reassigning,
            Self::NoFailureMargin { .. } | Self::MinIsrAboveReplicas { .. } => Code::NoFailureMargin,
            Self::OffsetsTopic { .. } => Code::OffsetsTopic,
            Self::Insecure => Code::Insecure,
        }
    }

    /// Whether start-up commonly heals it. Anything else is a definite wrong answer.
    pub fn is_retriable(&self) -> bool {
        match self {
            Self::ClientError(fault) | Self::LeaderUnreachable { fault, .. } => fault.cause.is_retriable(),
            Self::Unverifiable { why: Obstacle::Error(error), .. } | Self::ChangeRefused { error, .. } => {
                error.is_retriable
            }
            Self::TooFewBrokers { .. }
            | Self::Missing { .. }
            | Self::StillExists
            | Self::NoLeader { .. }
            | Self::LeaderLacksListener { .. }
            | Self::NotServing { .. }
            | Self::BelowMinIsr { .. } => true,
            _ => self.code().only_warns(),
        }
    }

    /// Whether every other finding would only mislead beside it.
    pub fn stands_alone(&self) -> bool {
        matches!(self, Self::WrongCluster { .. })
    }

    /// The contract key that it is about.
    pub fn key(&self) -> Option<Key> {
        match self {
            Self::Denied { key, .. } | Self::Unverifiable { key, .. } => key.clone(),
            Self::PartitionCount { .. } => Some(Key::Partitions),
            Self::IdleConsumers { .. } => Some(Key::Consumers),
            Self::Copartition { .. } => Some(Key::Copartition),
            Self::Replicas { .. } | Self::Reassigning { .. } => Some(Key::Replicas),
            Self::Config { requirement, .. } => Some(requirement.key.clone()),
            _ => None,
        }
    }

    pub fn partitions(&self) -> Option<&Partitions> {
        match self {
            Self::Replicas { partitions, .. }
            | Self::NoLeader { partitions }
            | Self::LeaderLacksListener { partitions }
            | Self::NotServing { partitions, .. }
            | Self::LeaderUnreachable { partitions, .. }
            | Self::BelowMinIsr { partitions, .. }
            | Self::UnderReplicated { partitions, .. }
            | Self::Reassigning { partitions, .. } => Some(partitions),
            _ => None,
        }
    }

    pub fn fault(&self) -> Option<&ClientError> {
        match self {
            Self::ClientError(fault) | Self::LeaderUnreachable { fault, .. } => Some(fault),
            _ => None,
        }
    }

    /// The partition count that it has and the one that would mend it, if adding partitions can.
    pub fn growth(&self) -> Option<(i32, i32)> {
        match *self {
            Self::PartitionCount { expected, actual } if expected.min > actual.into() => {
                Some((actual, expected.least_count()))
            }
            Self::IdleConsumers { consumers, actual } => Some((actual, consumers)),
            Self::Copartition { expected, actual, can_grow: true, .. } => Some((actual, expected)),
            _ => None,
        }
    }

    pub fn expected_and_actual(&self) -> (Option<String>, Option<String>) {
        let whole = |range: &IntRange| Constraint::Whole(*range).brief();
        let (expected, actual) = match self {
            Self::WrongCluster { expected, actual } => return (Some(expected.clone()), actual.clone()),
            Self::TooFewBrokers { needed, listed } => (format!(">={needed}"), listed.to_string()),
            Self::PartitionCount { expected, actual } => (whole(expected), actual.to_string()),
            Self::IdleConsumers { consumers, actual } => (format!(">={consumers}"), actual.to_string()),
            Self::Copartition { expected, actual, .. } => (expected.to_string(), actual.to_string()),
            Self::Replicas { expected, actual, .. } | Self::Reassigning { expected, actual, .. } => {
                (whole(expected), actual.to_string())
            }
            Self::Config { requirement, actual, .. } => (requirement.constraint.brief(), actual.clone()),
            Self::BelowMinIsr { in_sync, min_isr, .. } => (format!(">={}", min_isr.value()), in_sync.to_string()),
            Self::UnderReplicated { in_sync, replicas, .. } => (replicas.to_string(), in_sync.to_string()),
            Self::MinIsrAboveReplicas { min_isr, replicas, .. } => (format!("<={replicas}"), min_isr.to_string()),
            _ => return (None, None),
        };
        (Some(expected), Some(actual))
    }
}

impl MinIsr {
    pub fn value(self) -> usize {
        match self {
            Self::Read(value) | Self::Assumed(value) => value,
        }
    }
}

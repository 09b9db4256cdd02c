//! Problems with what the contract requires of a topic: it is not so, or it cannot be checked.

use super::{Class, Code, Details, Family, Partitions, Problem};
use crate::contract::{Constraint, IntRange, Key, Requirement};
use crate::model::{BrokerError, ConfigSource, NewTopic, Operation, TopicName};
use crate::text::{clipped, counted, did_you_mean};

#[derive(Clone, Debug, thiserror::Error)]
pub enum RequirementProblem {
    #[error("does not exist{}", did_you_mean(similar.as_deref()))]
    Missing { wanted: NewTopic, similar: Option<String> },
    #[error("matches no topic that this principal may describe")]
    NoMatch,
    #[error("{}", explain_denial(*operation, key.as_ref()))]
    Denied { operation: Operation, key: Option<Key> },
    #[error("{}cannot be checked: {why}", key.as_ref().map(|key| format!("{key} ")).unwrap_or_default())]
    Unverifiable { key: Option<Key>, why: WhyUnverifiable },
    #[error("has {}, needs {}", counted(actual, "partition"), Constraint::Whole(*expected))]
    PartitionCount { expected: IntRange, actual: i32 },
    #[error("has {} for {consumers} consumers, so {} would idle", counted(actual, "partition"), consumers - actual)]
    IdleConsumers { consumers: i32, actual: i32 },
    #[error("has {}, needs {expected} like {peer} (copartition={label})", counted(actual, "partition"))]
    Copartition {
        label: String,
        peer: TopicName,
        expected: i32,
        actual: i32,
        /// Whether the contract lets every topic with the label have `expected` partitions.
        can_grow: bool,
    },
    #[error("has {} on {partitions}, needs {}", counted(actual, "replica"), Constraint::Whole(*expected))]
    Replicas { expected: IntRange, actual: usize, partitions: Partitions },
    #[error(
        "has {actual} replicas on {partitions}, needs {}; some on live brokers are out of sync, as in a \
         reassignment",
        Constraint::Whole(*expected)
    )]
    Reassigning { expected: IntRange, actual: usize, partitions: Partitions },
    #[error("has {}={} ({set_by}), needs {}", requirement.key, clipped(actual, 200), requirement.constraint)]
    Config { requirement: Box<Requirement>, actual: String, set_by: ConfigSource },
}

#[derive(Clone, Debug, thiserror::Error)]
pub enum WhyUnverifiable {
    #[error("the broker does not offer DescribeConfigs")]
    ConfigsNotOffered,
    #[error("the broker does not show this config")]
    ValueNotShown,
    #[error("the broker lists no replicas")]
    ReplicasNotShown,
    #[error("the broker does not report this principal's operations")]
    OperationsNotShown,
    #[error("the broker answered {0}")]
    Error(BrokerError),
}

/// Adding partitions to a topic.
#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub struct Growth {
    pub from: i32,
    pub to: i32,
}

fn explain_denial(operation: Operation, key: Option<&Key>) -> String {
    match (operation, key) {
        (Operation::Describe, _) => {
            "this principal lacks Describe on it, so the broker does not say whether it exists".to_owned()
        }
        (Operation::DescribeConfigs, Some(key)) => {
            format!("{key} cannot be checked: this principal lacks DescribeConfigs on the topic")
        }
        (Operation::Create, _) => "does not exist, and this principal lacks Create on it and on the cluster".to_owned(),
        _ => format!("this principal lacks {operation:?} on it"),
    }
}

impl RequirementProblem {
    /// The problem of a topic that this principal may not describe.
    pub fn not_visible() -> Self {
        Self::Denied { operation: Operation::Describe, key: None }
    }

    /// The problem of a topic for which the broker answered with an error.
    pub fn not_described(error: BrokerError) -> Self {
        Self::Unverifiable { key: None, why: WhyUnverifiable::Error(error) }
    }

    /// The growth that fixes it. `None` when adding partitions does not.
    pub fn growth(&self) -> Option<Growth> {
        match *self {
            Self::PartitionCount { expected, actual } if expected.min > actual.into() => {
                Some(Growth { from: actual, to: expected.least_count() })
            }
            Self::IdleConsumers { consumers, actual } => Some(Growth { from: actual, to: consumers }),
            Self::Copartition { expected, actual, can_grow: true, .. } => Some(Growth { from: actual, to: expected }),
            _ => None,
        }
    }
}

impl Family for RequirementProblem {
    fn class(&self) -> Class {
        let mismatch = Class::definite(Code::Mismatch);
        match self {
            Self::Missing { .. } | Self::NoMatch => Class::retriable(Code::Missing),
            Self::Denied { key, .. } => Class::definite(Code::Denied).about(key.clone()),
            Self::Unverifiable { key, why } => {
                let is_retriable = matches!(why, WhyUnverifiable::Error(error) if error.is_retriable);
                Class::new(Code::Unverifiable, is_retriable).about(key.clone())
            }
            Self::PartitionCount { .. } => mismatch.about(Key::Partitions),
            Self::IdleConsumers { .. } => mismatch.about(Key::Consumers),
            Self::Copartition { .. } => mismatch.about(Key::Copartition),
            Self::Replicas { .. } => mismatch.about(Key::Replicas),
            Self::Reassigning { .. } => Class::retriable(Code::Reassigning).about(Key::Replicas),
            Self::Config { requirement, .. } => mismatch.about(requirement.key.clone()),
        }
    }

    fn shared_cause(&self) -> Option<String> {
        matches!(self, Self::Unverifiable { .. }).then(|| self.to_string())
    }

    fn details(&self) -> Details<'_> {
        let brief = |range: &IntRange| Constraint::Whole(*range).brief();
        match self {
            Self::Missing { .. } | Self::NoMatch | Self::Denied { .. } | Self::Unverifiable { .. } => {
                Details::default()
            }
            Self::PartitionCount { expected, actual } => Details::comparing(brief(expected), actual),
            Self::IdleConsumers { consumers, actual } => Details::comparing(format!(">={consumers}"), actual),
            Self::Copartition { expected, actual, .. } => Details::comparing(expected, actual),
            Self::Replicas { expected, actual, partitions } | Self::Reassigning { expected, actual, partitions } => {
                Details::comparing(brief(expected), actual).on(partitions)
            }
            Self::Config { requirement, actual, set_by } => {
                Details { source: Some(*set_by), ..Details::comparing(requirement.constraint.brief(), actual) }
            }
        }
    }
}

impl From<RequirementProblem> for Problem {
    fn from(problem: RequirementProblem) -> Self {
        Self::Requirement(problem)
    }
}

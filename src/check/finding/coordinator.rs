//! Problems of a consumer group or a transactional id.

use super::{Class, Code, Details, Family, Problem};
use crate::contract::Key;
use crate::model::{BrokerError, ClientError, CoordinatorType};
use crate::text::counted;

#[derive(Clone, Debug, thiserror::Error)]
#[error("{}", self.explain())]
pub struct CoordinatorProblem {
    pub kind: CoordinatorType,
    pub cause: CoordinatorCause,
}

#[derive(Clone, Debug)]
pub enum CoordinatorCause {
    /// The principal has no ACL on it at all.
    Denied,
    /// The principal may describe the group, and not join it.
    LacksRead,
    NotOffered,
    OperationsNotShown,
    Failed(BrokerError),
    Unreachable {
        broker: i32,
        error: ClientError,
        /// Whether that broker is known to be the coordinator. Otherwise no other broker is.
        is_certain: bool,
    },
    NoLeader {
        partition: usize,
    },
    CannotBeCreated {
        replicas: usize,
        brokers: usize,
    },
    /// In `dev`: the brokers have been asked to create the internal topic, and no coordinator answers yet.
    NotCreatedYet,
}

impl CoordinatorProblem {
    fn explain(&self) -> String {
        let topic = self.kind.internal_topic();
        let (request, needed) = match self.kind {
            CoordinatorType::Group => ("DescribeGroups", "Read"),
            CoordinatorType::Transaction => ("DescribeTransactions", "Write"),
        };
        match &self.cause {
            CoordinatorCause::Denied => format!("this principal lacks {needed} and Describe on it"),
            CoordinatorCause::LacksRead => "this principal lacks Read on it, so no consumer can join it".to_owned(),
            CoordinatorCause::NotOffered => format!("cannot be checked: the broker does not offer {request}"),
            CoordinatorCause::OperationsNotShown => {
                "cannot be checked: the broker does not report this principal's operations".to_owned()
            }
            CoordinatorCause::Failed(error) => format!("cannot be checked: the broker answered {error}"),
            CoordinatorCause::Unreachable { broker, error, is_certain: true } => {
                format!("its coordinator is broker {broker}, which does not answer: {error}")
            }
            CoordinatorCause::Unreachable { broker, error, is_certain: false } => {
                format!("no broker that answers is its coordinator, and broker {broker} does not answer: {error}")
            }
            CoordinatorCause::NoLeader { partition } => {
                format!("has no coordinator: partition {partition} of {topic} has no leader")
            }
            CoordinatorCause::CannotBeCreated { replicas, brokers } => format!(
                "can have no coordinator: {topic} needs {} to be created, and the cluster has {brokers}",
                counted(replicas, "broker")
            ),
            CoordinatorCause::NotCreatedYet => format!("has no coordinator yet: {topic} is not ready"),
        }
    }
}

impl Family for CoordinatorProblem {
    fn class(&self) -> Class {
        let class = match &self.cause {
            CoordinatorCause::Denied | CoordinatorCause::LacksRead => Class::definite(Code::Denied),
            CoordinatorCause::NotOffered | CoordinatorCause::OperationsNotShown => Class::definite(Code::Unverifiable),
            CoordinatorCause::Failed(error) if !error.is_retriable => Class::definite(Code::Unverifiable),
            CoordinatorCause::Unreachable { error, .. } if error.kind.code().is_refusal() => error.class(),
            CoordinatorCause::Unreachable { error, .. } => {
                Class::new(Code::CoordinatorUnavailable, error.kind.is_retriable())
            }
            CoordinatorCause::Failed(_)
            | CoordinatorCause::NoLeader { .. }
            | CoordinatorCause::CannotBeCreated { .. }
            | CoordinatorCause::NotCreatedYet => Class::retriable(Code::CoordinatorUnavailable),
        };
        class.about(Key::of_coordinator(self.kind))
    }

    fn details(&self) -> Details<'_> {
        match &self.cause {
            CoordinatorCause::Unreachable { broker, .. } => Details { broker: Some(*broker), ..Details::default() },
            CoordinatorCause::CannotBeCreated { replicas, brokers } => {
                Details::comparing(format!(">={replicas}"), brokers)
            }
            _ => Details::default(),
        }
    }
}

impl From<CoordinatorProblem> for Problem {
    fn from(problem: CoordinatorProblem) -> Self {
        Self::Coordinator(problem)
    }
}

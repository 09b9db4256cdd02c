//! A change to one topic, and its result.

use std::fmt;

use super::{BrokerError, ClientError, Config, Operation, TopicName};
use crate::text::{clipped, counted};

const MAX_SHOWN_VALUE: usize = 200;

#[derive(Clone, Debug, Eq, Hash, PartialEq)]
pub struct Change {
    pub topic: TopicName,
    pub action: Action,
}

#[derive(Clone, Debug, Eq, Hash, PartialEq)]
pub enum Action {
    Create(NewTopic),
    Grow { from: i32, to: i32 },
    Set(Vec<ConfigChange>),
    Delete,
}

/// The kinds of action, in the order in which they are sent.
#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub enum ActionKind {
    Create,
    Grow,
    Set,
    Delete,
}

/// The topic that would meet the contract. A count that is `None` is left to the broker.
#[derive(Clone, Debug, Default, Eq, Hash, PartialEq)]
pub struct NewTopic {
    pub partitions: Option<i32>,
    pub replicas: Option<i32>,
    /// The brokers of each partition, leader first. When it is empty, the broker places them.
    pub assignment: Vec<Vec<i32>>,
    pub configs: Vec<(String, String)>,
}

#[derive(Clone, Debug, Eq, Hash, PartialEq)]
pub struct ConfigChange {
    pub key: String,
    /// The value before. `None` when the broker does not show it.
    pub from: Option<String>,
    pub to: String,
}

#[derive(Clone, Debug)]
pub enum ChangeResult {
    Applied,
    /// In a dry run: the broker would apply it.
    Accepted(TopicDefaults),
    /// In a dry run: the broker could not safely be asked.
    NotValidated,
    /// Someone else got there first.
    AlreadyDone,
    Rejected(BrokerError),
    NotSent(ClientError),
    /// It may have happened, or may yet. With no error, the run was stopped while it waited for the answer.
    Unknown(Option<ClientError>),
}

/// What a broker says that a new topic would get.
#[derive(Clone, Debug, Default)]
pub struct TopicDefaults {
    pub partitions: Option<i32>,
    pub replicas: Option<i32>,
    pub configs: Vec<Config>,
}

impl ChangeResult {
    pub fn client_error(&self) -> Option<&ClientError> {
        match self {
            Self::NotSent(error) => Some(error),
            Self::Unknown(error) => error.as_ref(),
            Self::Applied | Self::Accepted(_) | Self::NotValidated | Self::AlreadyDone | Self::Rejected(_) => None,
        }
    }

    /// Whether the change was rejected or got no answer.
    pub fn is_failure(&self) -> bool {
        matches!(self, Self::Rejected(_) | Self::NotSent(_) | Self::Unknown(_))
    }

    /// Whether this run made the change. `None` when that is not known.
    pub fn is_applied(&self) -> Option<bool> {
        match self {
            Self::Unknown(_) => None,
            other => Some(matches!(other, Self::Applied)),
        }
    }
}

impl Action {
    pub fn kind(&self) -> ActionKind {
        match self {
            Self::Create(_) => ActionKind::Create,
            Self::Grow { .. } => ActionKind::Grow,
            Self::Set(_) => ActionKind::Set,
            Self::Delete => ActionKind::Delete,
        }
    }
}

impl ActionKind {
    /// Its name in reports.
    pub fn name(self) -> &'static str {
        match self {
            Self::Create => "create",
            Self::Grow => "grow",
            Self::Set => "set",
            Self::Delete => "delete",
        }
    }

    /// The ACL operation that it needs.
    pub fn operation(self) -> Operation {
        match self {
            Self::Create => Operation::Create,
            Self::Grow => Operation::Alter,
            Self::Set => Operation::AlterConfigs,
            Self::Delete => Operation::Delete,
        }
    }
}

/// The words that follow "would" or "could not".
impl fmt::Display for Action {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Create(NewTopic { partitions, replicas, configs, .. }) => {
                let partitions = count_or_default(*partitions, "partition");
                write!(f, "create it with {partitions}, {}", count_or_default(*replicas, "replica"))?;
                for (key, value) in configs {
                    write!(f, ", {key}={}", clipped(value, MAX_SHOWN_VALUE))?;
                }
                Ok(())
            }
            Self::Grow { from, to } => write!(f, "grow it from {from} to {to} partitions"),
            Self::Set(configs) => {
                let configs: Vec<_> = configs.iter().map(ToString::to_string).collect();
                write!(f, "set {}", configs.join(", "))
            }
            Self::Delete => f.write_str("delete it"),
        }
    }
}

fn count_or_default(count: Option<i32>, noun: &str) -> String {
    match count {
        Some(count) => counted(count, noun),
        None => format!("the default {noun}s"),
    }
}

impl fmt::Display for ConfigChange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}={}", self.key, clipped(&self.to, MAX_SHOWN_VALUE))?;
        match &self.from {
            Some(from) => write!(f, " (from {})", clipped(from, MAX_SHOWN_VALUE)),
            None => Ok(()),
        }
    }
}

//! A change to one topic, and what became of it.

use std::fmt;

use crate::model::{BrokerError, ClientError, Config, Operation, TopicName};
use crate::text::{clipped, counted};

#[derive(Clone, Debug, Eq, Hash, PartialEq)]
pub struct Change {
    pub topic: TopicName,
    pub action: Action,
}

#[derive(Clone, Debug, Eq, Hash, PartialEq)]
pub enum Action {
    Create(NewTopic),
    Grow { from: i32, to: i32 },
    Set(Vec<Setting>),
    Delete,
}

/// The topic that would meet the contract. A count that is not given is left to the broker.
#[derive(Clone, Debug, Default, Eq, Hash, PartialEq)]
pub struct NewTopic {
    pub partitions: Option<i32>,
    pub replicas: Option<i32>,
    pub configs: Vec<(String, String)>,
}

#[derive(Clone, Debug, Eq, Hash, PartialEq)]
pub struct Setting {
    pub key: String,
    /// Nothing when the broker does not show it.
    pub from: Option<String>,
    pub to: String,
}

#[derive(Clone, Debug)]
pub enum ChangeResult {
    Applied,
    /// In a dry run: the broker would apply it.
    Accepted(Defaults),
    /// In a dry run: the broker could not safely be asked.
    NotJudged,
    /// Someone else got there first.
    Needless,
    Refused(BrokerError),
    NotSent(ClientError),
    /// It may have happened, or may yet. With no fault, the run was stopped while it waited for the answer.
    Unknown(Option<ClientError>),
}

/// What a broker says that a new topic would get.
#[derive(Clone, Debug, Default)]
pub struct Defaults {
    pub partitions: Option<i32>,
    pub replicas: Option<i32>,
    pub configs: Vec<Config>,
}

impl ChangeResult {
    pub fn fault(&self) -> Option<&ClientError> {
        match self {
            Self::NotSent(fault) | Self::Unknown(Some(fault)) => Some(fault),
            _ => None,
        }
    }

    pub fn is_applied(&self) -> Option<bool> {
        match self {
            Self::Unknown(_) => None,
            other => Some(matches!(other, Self::Applied)),
        }
    }
}

impl Action {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Create(_) => "create",
            Self::Grow { .. } => "grow",
            Self::Set(_) => "set",
            Self::Delete => "delete",
        }
    }

    /// The ACL that it needs.
    pub fn operation(&self) -> Operation {
        match self {
            Self::Create(_) => Operation::Create,
            Self::Grow { .. } => Operation::Alter,
            Self::Set(_) => Operation::AlterConfigs,
            Self::Delete => Operation::Delete,
        }
    }
}

/// What follows "would" or "could not".
impl fmt::Display for Action {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Create(NewTopic { partitions, replicas, configs }) => {
                let count = |count: &Option<i32>, noun| {
                    count.map_or(format!("the default {noun}s"), |count| counted(count, noun))
                };
                write!(f, "create it with {}, {}", count(partitions, "partition"), count(replicas, "replica"))?;
                configs.iter().try_for_each(|(key, value)| write!(f, ", {key}={}", clipped(value, 200)))
            }
            Self::Grow { from, to } => write!(f, "grow it from {from} to {to} partitions"),
            Self::Set(settings) => {
                let each = settings.iter().map(|Setting { key, from, to }| {
                    let was = from.as_ref().map(|from| format!(" (from {})", clipped(from, 200)));
                    format!("{key}={}{}", clipped(to, 200), was.unwrap_or_default())
                });
                write!(f, "set {}", each.collect::<Vec<_>>().join(", "))
            }
            Self::Delete => f.write_str("delete it"),
        }
    }
}

//! What the application does with a topic: its operations, consumer groups and transactional ids.

use std::collections::BTreeMap;

use super::{Constraint, Contract, Key, Topic};
use crate::model::{CoordinatorKey, CoordinatorType, InferredId, Location, Operation};

/// The access that a topic's own group or transactional id implies. One from the defaults implies none.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct ImpliedAccess {
    read: bool,
    write: bool,
}

impl ImpliedAccess {
    /// Call this before the defaults are added.
    pub fn of(topic: &Topic) -> Self {
        Self {
            read: topic.requirement(&Key::GroupId).is_some(),
            write: topic.requirement(&Key::TransactionalId).is_some(),
        }
    }
}

/// Where a contract names a group or a transactional id.
pub struct Mention<'a> {
    pub location: &'a Location,
    /// Whether only optional topics name it.
    pub is_optional: bool,
    /// Whether only a framework's settings name it.
    pub is_inferred: bool,
}

impl Key {
    pub fn of_coordinator(kind: CoordinatorType) -> Self {
        match kind {
            CoordinatorType::Group => Self::GroupId,
            CoordinatorType::Transaction => Self::TransactionalId,
        }
    }
}

impl Topic {
    /// The operations that the application needs on this topic once it exists.
    pub fn access(&self) -> Vec<Operation> {
        let mut operations = Vec::new();
        if self.states_access("read") || self.implied_access.read {
            operations.push(Operation::Read);
        }
        if self.states_access("write") || self.implied_access.write {
            operations.push(Operation::Write);
        }
        operations
    }

    /// Whether the contract says that the application reads this topic and never writes to it.
    pub fn is_only_read(&self) -> bool {
        self.states_access("read") && !self.access().contains(&Operation::Write)
    }

    /// Whether the application creates this topic itself, as Kafka Streams does.
    pub fn is_created_by_application(&self) -> bool {
        self.states_access("create")
    }

    fn states_access(&self, word: &str) -> bool {
        matches!(self.constraint(&Key::Access), Some(Constraint::Set(words)) if words.contains(word))
    }
}

impl Contract {
    /// Every group and transactional id, each once.
    pub fn coordinator_keys(&self) -> BTreeMap<CoordinatorKey, Mention<'_>> {
        let mut keys = BTreeMap::new();
        for topic in self.entries() {
            for kind in CoordinatorType::ALL {
                let Some(requirement) = topic.requirement(&Key::of_coordinator(kind)) else { continue };
                let Constraint::Set(ids) = &requirement.constraint else { continue };
                for id in ids {
                    let first = Mention { location: &requirement.location, is_optional: true, is_inferred: false };
                    let mention = keys.entry(CoordinatorKey { kind, id: id.as_str().into() }).or_insert(first);
                    mention.is_optional &= topic.is_optional();
                }
            }
        }
        for InferredId { key, location } in &self.inferred_ids {
            keys.entry(key.clone()).or_insert(Mention { location, is_optional: true, is_inferred: true });
        }
        keys
    }
}

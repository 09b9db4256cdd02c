//! What the application does with a topic, and so which ACLs it needs.

use super::{Constraint, Key, Topic};
use crate::model::Operation;

impl Topic {
    /// The operations that the application needs on this topic.
    pub fn access(&self) -> Vec<Operation> {
        let words = [("read", Operation::Read), ("write", Operation::Write)];
        words.into_iter().filter(|(word, _)| self.states_access(word)).map(|(_, operation)| operation).collect()
    }

    /// Whether the contract says that the application reads this topic and never writes to it.
    pub fn is_only_read(&self) -> bool {
        self.states_access("read") && !self.states_access("write")
    }

    fn states_access(&self, word: &str) -> bool {
        matches!(self.constraint(&Key::Access), Some(Constraint::Set(words)) if words.contains(word))
    }
}

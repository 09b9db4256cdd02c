//! Finds a requirement in a part of a file that is passed over, where wrong indentation or another dialect put it.

use std::collections::HashSet;

use super::{PlainError, bitnami};
use crate::contract::Key;
use crate::contract::formats::document::ReadResult;
use crate::contract::formats::yaml::{Field, Node, Value};

/// The keys that state a requirement at any depth, as [`folded`] gives them.
const REQUIREMENTS: [&str; 7] =
    ["topics", "partitions", "numpartitions", "partitioncount", "replication", "replicationfactor", "retentionminutes"];
/// The keys that could also state one beside the list of topics.
const NEIGHBOURS: [&str; 6] = ["replicas", "config", "configs", "prefix", "suffix", "defaults"];
/// The same, as parts of a key.
const NEIGHBOUR_PARTS: [&str; 5] = ["topic", "partition", "replication", "retention", "defaultreplica"];

/// Rejects a requirement anywhere below `field`.
pub fn reject_inside(field: &Field<'_, '_>) -> ReadResult {
    Aliased::default().reject_below(field.node)
}

/// Whether a key beside a list of topics could be meant for them.
pub fn is_about_topics(key: &str) -> bool {
    let word = folded(key);
    let has_part = NEIGHBOUR_PARTS.iter().any(|part| word.contains(part));
    is_requirement(key) || has_part || NEIGHBOURS.contains(&word.as_str())
}

fn is_requirement(key: &str) -> bool {
    REQUIREMENTS.contains(&folded(key).as_str()) || matches!(Key::known(key), Some(Key::Config(_)))
}

/// The key in lower case, with no punctuation.
fn folded(key: &str) -> String {
    key.to_ascii_lowercase().replace(['_', '-', '.'], "")
}

/// The values inside a list of topics. One that also stands elsewhere is an anchor's, and is read through its alias.
#[derive(Default)]
pub struct Aliased(HashSet<usize>);

impl Aliased {
    pub fn in_topics(topics: &Node<'_>) -> Self {
        let mut aliased = Self::default();
        aliased.insert(topics);
        aliased
    }

    fn insert(&mut self, node: &Node<'_>) {
        self.0.extend(address(node));
        for child in node.children() {
            self.insert(child);
        }
    }

    /// Rejects a field beside the list of topics that could be meant for them, or holds a requirement.
    pub fn reject_neighbour(&self, field: &Field<'_, '_>) -> ReadResult {
        if bitnami::is_provisioning(field.key, field.node) {
            return Ok(());
        }
        if is_about_topics(field.key) && !self.covers(field.node) {
            return Err(PlainError::StrayField(field.key.to_owned()).at(field.line));
        }
        self.reject_below(field.node)
    }

    fn reject_below(&self, node: &Node<'_>) -> ReadResult {
        if self.covers(node) {
            return Ok(());
        }
        let Value::Map(children) = &node.value else {
            return node.children().iter().try_for_each(|child| self.reject_below(child));
        };
        let (pairs, _) = children.as_chunks();
        for [key, value] in pairs {
            let name = key.text().unwrap_or_default();
            if bitnami::is_provisioning(name, value) {
                continue;
            }
            if is_requirement(name) && !self.covers(value) {
                return Err(PlainError::StrayField(name.to_owned()).at(key.line));
            }
            self.reject_below(value)?;
        }
        Ok(())
    }

    /// Whether the topics use `node`, or every value in it.
    fn covers(&self, node: &Node<'_>) -> bool {
        if address(node).is_some_and(|address| self.0.contains(&address)) {
            return true;
        }
        let Value::Map(children) = &node.value else { return false };
        children.iter().skip(1).step_by(2).all(|value| self.covers(value))
    }
}

/// Where a value's content is in memory, which an alias shares with its anchor. `None` if it has no content.
fn address(node: &Node<'_>) -> Option<usize> {
    match &node.value {
        Value::List(children) | Value::Map(children) => Some(children.as_ptr().addr()),
        Value::Plain(text) | Value::Quoted(text) if !text.is_empty() => Some(text.as_ptr().addr()),
        _ => None,
    }
}

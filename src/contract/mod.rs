//! What the user requires of the cluster's topics.

mod allowed;
mod draft;
mod key;
mod name;
mod number;
#[cfg(test)]
mod properties;
mod strimzi;
mod syntax;
#[cfg(test)]
pub mod tests;
mod value;
mod yaml;

use std::fmt;

pub use allowed::{Allowed, Span};
pub use draft::{Draft, MOST_TOPICS};
pub use key::{Key, MIN_ISR, MIN_ISR_NAME};
pub use name::{TopicName, collision_form};
pub use syntax::Medium;
pub use value::holds;

use crate::mistake::{Mistakes, Place};

#[derive(Clone, Debug, Default)]
pub struct Contract {
    pub topics: Vec<Topic>,
    /// Findings then say which source a requirement came from.
    pub has_several_sources: bool,
    /// The limit that `cap_replicas` lowered some requirement to.
    pub replica_cap: Option<usize>,
}

#[derive(Clone, Debug)]
pub struct Topic {
    pub name: TopicName,
    pub place: Place,
    /// One for each key, in key order.
    requirements: Vec<Requirement>,
    /// The min ISR as stated, where `cap_replicas` has lowered it.
    pub uncapped_min_isr: Option<Span>,
}

#[derive(Clone, Debug)]
pub struct Requirement {
    pub key: Key,
    pub allowed: Allowed,
    pub place: Place,
}

impl Contract {
    /// Topics from the command line, with no requirements.
    pub fn of_names(words: &[String], mistakes: &mut Mistakes) -> Self {
        let (place, mut seen) = (Place::arguments(), std::collections::HashSet::new());
        let names = words
            .iter()
            .filter(|word| seen.insert(*word))
            .filter_map(|word| mistakes.take(&place, TopicName::new(word)));
        Self { topics: names.map(|name| Topic::new(name, place.clone())).collect(), ..Self::default() }
    }

    pub fn names(&self) -> impl Iterator<Item = &TopicName> {
        self.topics.iter().map(|topic| &topic.name)
    }

    /// Lets a small cluster meet it. A topic that already has the stated replicas and min ISR still passes.
    pub fn cap_replicas(&mut self, cap: usize) {
        for topic in &mut self.topics {
            for Requirement { key, allowed, .. } in &mut topic.requirements {
                let Allowed::Whole(span) = allowed else { continue };
                if span.min <= cap as i128 || ![Key::Replicas, MIN_ISR].contains(key) {
                    continue;
                }
                let capped = span.capped(cap as i128);
                match key {
                    Key::Replicas => span.min = capped.min,
                    _ => topic.uncapped_min_isr = Some(std::mem::replace(span, capped)),
                }
                self.replica_cap = Some(cap);
            }
        }
    }
}

impl Topic {
    /// The topic that one line of contract text states, if it states exactly one and has no mistake.
    pub fn parse(line: &str) -> Option<Self> {
        let mut mistakes = Mistakes::default();
        let mut draft = Draft::new(&mut mistakes);
        draft.add_text(line, &Place::new(""), Medium::File);
        let [topic] = draft.finish().topics.try_into().ok()?;
        (mistakes.count() == 0).then_some(topic)
    }

    pub fn new(name: TopicName, place: Place) -> Self {
        Self { name, place, requirements: Vec::new(), uncapped_min_isr: None }
    }

    fn position(&self, key: &Key) -> Result<usize, usize> {
        self.requirements.binary_search_by(|requirement| requirement.key.cmp(key))
    }

    pub fn requirement(&self, key: &Key) -> Option<&Requirement> {
        self.position(key).ok().map(|at| &self.requirements[at])
    }

    fn allowed(&self, key: &Key) -> Option<&Allowed> {
        self.requirement(key).map(|requirement| &requirement.allowed)
    }

    pub fn span(&self, key: &Key) -> Option<Span> {
        match self.allowed(key)? {
            Allowed::Whole(span) => Some(*span),
            _ => None,
        }
    }

    pub fn configs(&self) -> impl Iterator<Item = &Requirement> {
        self.requirements.iter().filter(|requirement| matches!(requirement.key, Key::Config(_)))
    }

    /// The partition counts that both `partitions` and `consumers` allow, if either is stated.
    pub fn partition_counts(&self) -> Option<Span> {
        let for_consumers = self.span(&Key::Consumers).map(|span| Span::at_least(span.min));
        [self.span(&Key::Partitions), for_consumers].into_iter().flatten().reduce(Span::and)
    }

    /// The replica count for a new topic: the least that is allowed and leaves room for min ISR.
    pub fn least_replicas(&self) -> Option<i32> {
        let for_min_isr = self.span(&MIN_ISR).map_or(1, Span::least_count);
        Some(self.span(&Key::Replicas)?.least_count().max(for_min_isr))
    }

    pub fn copartition(&self) -> Option<&str> {
        match self.allowed(&Key::Copartition)? {
            Allowed::Text(label) => Some(label),
            _ => None,
        }
    }

    pub fn needs_access(&self, operation: &str) -> bool {
        matches!(self.allowed(&Key::Access), Some(Allowed::Set(all)) if all.contains(operation))
    }

    pub fn is_optional(&self) -> bool {
        self.allowed(&Key::Optional) == Some(&Allowed::Flag(true))
    }
}

/// The topic as one line of contract text.
impl fmt::Display for Topic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name.in_contract())?;
        self.requirements.iter().try_for_each(|requirement| write!(f, " {requirement}"))
    }
}

impl fmt::Display for Requirement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let terms = self.allowed.terms().into_iter();
        let terms = terms.map(|(operator, value)| format!("{}{operator}{}", self.key, syntax::spell_value(&value)));
        f.write_str(&terms.collect::<Vec<_>>().join(" "))
    }
}

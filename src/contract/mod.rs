//! What the user requires of the cluster's topics.

mod builder;
mod constraint;
mod key;
mod number;
mod quoting;
#[cfg(test)]
mod round_trip_tests;
mod strimzi;
mod syntax;
#[cfg(test)]
pub mod tests;
mod value;
mod yaml;

use std::fmt;

pub use builder::{ContractBuilder, MAX_TOPICS};
pub use constraint::{Constraint, IntRange};
pub use key::{Key, MIN_ISR};
pub use syntax::Medium;
pub use value::holds;

use crate::model::{InputErrors, Location, TopicName};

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
    pub location: Location,
    /// One for each key, in key order.
    requirements: Vec<Requirement>,
    /// The min ISR as stated, where `cap_replicas` has lowered it.
    pub uncapped_min_isr: Option<IntRange>,
}

#[derive(Clone, Debug)]
pub struct Requirement {
    pub key: Key,
    pub constraint: Constraint,
    pub location: Location,
}

impl Contract {
    /// Topics from the command line, with no requirements.
    pub fn of_names(words: &[String], errors: &mut InputErrors) -> Self {
        let (location, mut seen) = (Location::arguments(), std::collections::HashSet::new());
        let names = words
            .iter()
            .filter(|word| seen.insert(*word))
            .filter_map(|word| errors.take(&location, TopicName::new(word)));
        Self { topics: names.map(|name| Topic::new(name, location.clone())).collect(), ..Self::default() }
    }

    pub fn names(&self) -> impl Iterator<Item = &TopicName> {
        self.topics.iter().map(|topic| &topic.name)
    }

    /// Lets a small cluster meet it. A topic that already has the stated replicas and min ISR still passes.
    pub fn cap_replicas(&mut self, cap: usize) {
        for topic in &mut self.topics {
            for Requirement { key, constraint, .. } in &mut topic.requirements {
                let Constraint::Whole(range) = constraint else { continue };
                if range.min <= cap as i128 || ![Key::Replicas, MIN_ISR].contains(key) {
                    continue;
                }
                let capped = range.capped(cap as i128);
                match key {
                    Key::Replicas => range.min = capped.min,
                    _ => topic.uncapped_min_isr = Some(std::mem::replace(range, capped)),
                }
                self.replica_cap = Some(cap);
            }
        }
    }
}

impl Topic {
    /// The topic that one line of contract text states, if it states exactly one and has no mistake.
    pub fn parse(line: &str) -> Option<Self> {
        let mut errors = InputErrors::default();
        let mut builder = ContractBuilder::new(&mut errors);
        builder.add_text(line, &Location::new(""), Medium::File);
        let [topic] = builder.finish().topics.try_into().ok()?;
        (errors.count() == 0).then_some(topic)
    }

    pub fn new(name: TopicName, location: Location) -> Self {
        Self { name, location, requirements: Vec::new(), uncapped_min_isr: None }
    }

    fn position(&self, key: &Key) -> Result<usize, usize> {
        self.requirements.binary_search_by(|requirement| requirement.key.cmp(key))
    }

    pub fn requirement(&self, key: &Key) -> Option<&Requirement> {
        self.position(key).ok().map(|at| &self.requirements[at])
    }

    fn constraint(&self, key: &Key) -> Option<&Constraint> {
        self.requirement(key).map(|requirement| &requirement.constraint)
    }

    pub fn range(&self, key: &Key) -> Option<IntRange> {
        match self.constraint(key)? {
            Constraint::Whole(range) => Some(*range),
            _ => None,
        }
    }

    pub fn configs(&self) -> impl Iterator<Item = &Requirement> {
        self.requirements.iter().filter(|requirement| matches!(requirement.key, Key::Config(_)))
    }

    /// The partition counts that both `partitions` and `consumers` allow, if either is stated.
    pub fn partition_counts(&self) -> Option<IntRange> {
        let for_consumers = self.range(&Key::Consumers).map(|range| IntRange::at_least(range.min));
        [self.range(&Key::Partitions), for_consumers].into_iter().flatten().reduce(IntRange::and)
    }

    /// The replica count for a new topic: the least that is allowed and leaves room for min ISR.
    pub fn least_replicas(&self) -> Option<i32> {
        let for_min_isr = self.range(&MIN_ISR).map_or(1, IntRange::least_count);
        Some(self.range(&Key::Replicas)?.least_count().max(for_min_isr))
    }

    pub fn copartition(&self) -> Option<&str> {
        match self.constraint(&Key::Copartition)? {
            Constraint::Text(label) => Some(label),
            _ => None,
        }
    }

    pub fn needs_access(&self, operation: &str) -> bool {
        matches!(self.constraint(&Key::Access), Some(Constraint::Set(all)) if all.contains(operation))
    }

    pub fn is_optional(&self) -> bool {
        self.constraint(&Key::Optional) == Some(&Constraint::Flag(true))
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
        let terms = self.constraint.terms().into_iter();
        let terms = terms.map(|(operator, value)| format!("{}{operator}{}", self.key, syntax::spell_value(&value)));
        f.write_str(&terms.collect::<Vec<_>>().join(" "))
    }
}

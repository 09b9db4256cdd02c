//! What the user requires of the cluster's topics.

mod access;
mod builder;
mod compare;
mod constraint;
pub mod formats;
mod key;
mod number;
mod pattern;
mod prefix;
mod quoting;
#[cfg(test)]
mod round_trip_tests;
mod selection;
#[cfg(test)]
pub mod tests;
mod value;

use std::collections::{HashMap, HashSet};
use std::fmt;
use std::sync::Arc;

use access::ImpliedAccess;
pub use builder::{ContractBuilder, MAX_TOPICS};
pub use compare::holds;
pub use constraint::{Constraint, IntRange};
pub use formats::Medium;
pub use key::{Key, MIN_ISR, key_names};
pub use pattern::RequiredPattern;
use pattern::TopicPattern;
pub use selection::Unselected;

use crate::model::{InferredId, InputErrors, Location, Partitioner, TopicName};

/// The topics that must exist, and what each must be like.
#[derive(Clone, Debug, Default)]
pub struct Contract {
    pub topics: Vec<Topic>,
    pub patterns: Vec<RequiredPattern>,
    pub unselected: Unselected,
    /// The group and the transactional id in a framework's settings. They only ever warn.
    pub inferred_ids: Vec<InferredId>,
    /// Whether it comes from several variables or files. Findings then name the source of a requirement.
    pub has_several_sources: bool,
    /// The limit that `cap_replicas` lowered some requirement to.
    pub replica_cap: Option<usize>,
    /// Remarks on how it was read, for the report.
    pub notes: Vec<String>,
}

/// A required topic.
#[derive(Clone, Debug)]
pub struct Topic {
    pub name: TopicName,
    pub location: Location,
    /// One for each key, in key order.
    requirements: Vec<Requirement>,
    /// The min ISR as stated, where `cap_replicas` has lowered it.
    pub uncapped_min_isr: Option<IntRange>,
    /// Whether it comes from the resource of an operator, which creates the topic and undoes changes to it.
    pub is_managed_by_operator: bool,
    /// The pattern that it stands for, or that it matched. `None` for a topic that the contract names.
    pub pattern: Option<Arc<str>>,
    implied_access: ImpliedAccess,
}

/// What one key of a topic must be, as in `partitions>=6`.
#[derive(Clone, Debug)]
pub struct Requirement {
    pub key: Key,
    pub constraint: Constraint,
    pub location: Location,
}

impl Contract {
    /// Topics and `/patterns/` from the command line, with no requirements.
    pub fn of_names_and_patterns(words: &[String], errors: &mut InputErrors) -> Self {
        let location = Location::arguments();
        let mut names = Vec::new();
        let mut patterns = Vec::new();
        for word in words {
            match word.strip_prefix('/').and_then(|rest| rest.strip_suffix('/')) {
                Some(expression) => patterns.extend(errors.take(&location, TopicPattern::new(expression))),
                None => names.push(word.clone()),
            }
        }
        let patterns = patterns.into_iter().map(|pattern| RequiredPattern::new(pattern, location.clone())).collect();
        Self { patterns, ..Self::of_names(&names, errors) }
    }

    /// Topics from the command line, with no requirements.
    pub fn of_names(words: &[String], errors: &mut InputErrors) -> Self {
        let location = Location::arguments();
        let mut seen = HashSet::new();
        let mut topics = Vec::new();
        for word in words {
            if !seen.insert(word) {
                continue;
            }
            if let Some(name) = errors.take(&location, TopicName::new(word)) {
                topics.push(Topic::new(name, location.clone()));
            }
        }
        Self { topics, ..Self::default() }
    }

    /// The name of each topic, once.
    pub fn names(&self) -> impl Iterator<Item = &TopicName> {
        let mut seen = HashSet::new();
        // Only the matches of patterns can repeat a name.
        self.topics.iter().map(|topic| &topic.name).filter(move |name| self.patterns.is_empty() || seen.insert(*name))
    }

    /// The requirements of each topic, and then those of each pattern.
    pub fn entries(&self) -> impl Iterator<Item = &Topic> {
        self.topics.iter().chain(self.patterns.iter().map(|pattern| &pattern.template))
    }

    /// The entries for each topic: its own, and one for each pattern that it has matched.
    pub fn topics_by_name(&self) -> HashMap<&TopicName, Vec<&Topic>> {
        let mut by_name = HashMap::<_, Vec<_>>::new();
        for topic in &self.topics {
            by_name.entry(&topic.name).or_default().push(topic);
        }
        by_name
    }

    fn entries_mut(&mut self) -> impl Iterator<Item = &mut Topic> {
        self.topics.iter_mut().chain(self.patterns.iter_mut().map(|pattern| &mut pattern.template))
    }

    /// Whether any of its patterns matches the name.
    pub fn has_pattern_for(&self, name: &TopicName) -> bool {
        self.patterns.iter().any(|required| required.pattern.matches(name))
    }

    pub fn is_empty(&self) -> bool {
        self.topics.is_empty() && self.patterns.is_empty()
    }

    /// Each topic and pattern as a line of contract text.
    pub fn lines(&self) -> Vec<String> {
        self.entries().map(ToString::to_string).collect()
    }

    /// Reads the exact counts of these keys as lower bounds, so that growing a topic does not break the contract.
    pub fn make_lower_bounds(&mut self, keys: &[Key]) {
        let mut has_changed = false;
        for topic in self.entries_mut() {
            for requirement in topic.requirements.iter_mut().filter(|requirement| keys.contains(&requirement.key)) {
                if let Constraint::Whole(range) = &mut requirement.constraint
                    && range.min == range.max
                {
                    *range = IntRange::at_least(range.min);
                    has_changed = true;
                }
            }
        }
        if has_changed {
            let keys: Vec<_> = keys.iter().map(Key::name).collect();
            self.notes.push(format!("PREFLIGHT_AT_LEAST: exact {} are read as lower bounds", keys.join(" and ")));
        }
    }

    /// Lowers the required replicas and min ISR to `cap`, so that a small cluster can meet the contract.
    ///
    /// A topic that already has the stated replicas and min ISR still passes.
    pub fn cap_replicas(&mut self, cap: usize) {
        let limit = cap as i128;
        let mut has_changed = false;
        for topic in self.entries_mut() {
            for Requirement { key, constraint, .. } in &mut topic.requirements {
                let Constraint::Whole(range) = constraint else { continue };
                if range.min <= limit {
                    continue;
                }
                if *key == Key::Replicas {
                    range.min = limit;
                    has_changed = true;
                } else if *key == MIN_ISR {
                    topic.uncapped_min_isr = Some(*range);
                    *range = range.capped(limit);
                    has_changed = true;
                }
            }
        }
        if has_changed {
            self.replica_cap = Some(cap);
        }
    }
}

impl Topic {
    /// Parses one line of contract text. `None` if it has an error, or does not state exactly one topic.
    pub fn parse(line: &str) -> Option<Self> {
        let mut errors = InputErrors::default();
        let mut builder = ContractBuilder::new(&mut errors);
        builder.add_text(line, &Location::new(""), Medium::File);
        let [topic] = builder.finish().topics.try_into().ok()?;
        errors.into_result(topic).ok()
    }

    pub fn new(name: TopicName, location: Location) -> Self {
        Self {
            name,
            location,
            requirements: Vec::new(),
            uncapped_min_isr: None,
            is_managed_by_operator: false,
            pattern: None,
            implied_access: ImpliedAccess::default(),
        }
    }

    /// The index of the requirement for `key`, or as `Err` the index at which to insert one.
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

    /// Whether the contract says what places this topic's keys, so that its records must be sampled.
    pub fn requires_partitioner(&self) -> bool {
        self.requirement(&Key::Partitioner).is_some()
    }

    /// The partitioner that the contract names. `None` for `any` too.
    pub fn partitioner(&self) -> Option<Partitioner> {
        Partitioner::named(&self.constraint(&Key::Partitioner)?.exact()?)
    }

    pub fn copartition(&self) -> Option<&str> {
        match self.constraint(&Key::Copartition)? {
            Constraint::Text(label) => Some(label),
            _ => None,
        }
    }

    pub fn is_optional(&self) -> bool {
        self.constraint(&Key::Optional) == Some(&Constraint::Flag(true))
    }
}

/// The topic as one line of contract text.
impl fmt::Display for Topic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.pattern {
            Some(pattern) => f.write_str(pattern)?,
            None => f.write_str(&quoting::quote_name(&self.name))?,
        }
        self.requirements.iter().try_for_each(|requirement| write!(f, " {requirement}"))
    }
}

/// The requirement as contract text.
impl fmt::Display for Requirement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut terms = Vec::new();
        for term in self.constraint.terms() {
            terms.push(format!("{}{}{}", self.key, term.operator.symbol(), quoting::quote_value(&term.value)));
        }
        f.write_str(&terms.join(" "))
    }
}

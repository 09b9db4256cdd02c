//! Gathers topics from every source into one contract, and rejects one that no cluster could meet.

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, HashMap};
use std::fmt;

use super::access::ImpliedAccess;
use super::compare::intersect;
use super::constraint::Operator;
use super::formats::pending::Pending;
use super::key::KeyError;
use super::pattern::{MAX_PATTERNS, PatternError, RequiredPattern, TopicPattern};
use super::selection::{Selection, Selector, Unselected};
use super::value::{self, ValueError};
use super::{Constraint, Contract, IntRange, Key, MIN_ISR, Requirement, Topic};
use crate::model::{InputErrors, Location, TopicName, collision_form};
use crate::text::listed;

pub const MAX_TOPICS: usize = 20_000;
const MAX_KEYS: usize = 256;
/// Limits on the defaults times the topics, since each topic gets its own copy.
pub(super) const MAX_DEFAULT_VALUES: usize = 320_000;
pub(super) const MAX_DEFAULT_BYTES: usize = 16 << 20;

#[derive(Debug, thiserror::Error)]
#[error("on {0} topics, the defaults are past the limit of 320,000 values or 16 MiB in all")]
struct DefaultsTooLarge(usize);

/// Why a topic cannot be in the contract.
#[derive(Debug, thiserror::Error)]
enum TopicError {
    #[error("`{name}` collides with `{other}` ({other_location}): Kafka takes `.` and `_` as the same in topic names")]
    Collision { name: TopicName, other: TopicName, other_location: Location },
    #[error("the contract is past the limit of 20,000 topics")]
    TooMany,
}

/// Why a requirement cannot be read, or cannot be met.
#[derive(Debug, thiserror::Error)]
enum RequirementError {
    #[error(transparent)]
    Key(#[from] KeyError),
    #[error(transparent)]
    Value(#[from] ValueError),
    #[error("past the limit of {MAX_KEYS} keys on one topic")]
    TooManyKeys,
    #[error("{} cannot be both {} and {} ({})", .new.key, .new.constraint, .old.constraint, .old.location)]
    Conflict { old: Box<Requirement>, new: Box<Requirement> },
    #[error("{key} of {min} is above {limiting_key} of {max}, so nothing can satisfy both")]
    AboveOtherKey { key: Key, min: i128, limiting_key: Key, max: i128 },
    #[error("copartition={0} is on no other topic; the label joins two or more")]
    LoneCopartition(String),
    #[error("copartition={0} joins topics whose partition counts cannot be equal")]
    UnequalCopartition(String),
}

impl RequirementError {
    /// Records the error under the name of its topic.
    fn report(self, topic: &Topic, location: &Location, errors: &mut InputErrors) {
        errors.add(location, format_args!("topic {}: {self}", topic.pattern.as_deref().unwrap_or(topic.name.as_str())));
    }
}

/// A contract that is being read. The methods that take text are in `formats`.
pub struct ContractBuilder<'m> {
    pub errors: &'m mut InputErrors,
    topics: Vec<Topic>,
    patterns: Vec<RequiredPattern>,
    /// Indexes into `topics`.
    by_collision_form: HashMap<String, usize>,
    defaults: Vec<Requirement>,
    overrides: Vec<Requirement>,
    selection: Option<Selection>,
    unmanaged: Vec<Unmanaged>,
    pub(super) pending: Pending,
    pub(super) mentions: usize,
    is_past_limit: bool,
}

/// A resource that its operator ignores. It counts only if no managed resource has the same topic.
struct Unmanaged {
    /// An index into `topics`.
    topic: usize,
    location: Location,
    requirements: Vec<Requirement>,
}

/// What a requirement is added to.
#[derive(Clone, Copy)]
pub(super) enum Target {
    /// The topic at this index.
    Topic(usize),
    /// The pattern at this index.
    Pattern(usize),
    /// The unmanaged resource at this index.
    Unmanaged(usize),
    Defaults,
    Overrides,
    /// A topic that was rejected. Its requirements are still read, to report their own errors.
    Rejected,
}

impl<'m> ContractBuilder<'m> {
    pub fn new(errors: &'m mut InputErrors) -> Self {
        Self {
            errors,
            topics: Vec::new(),
            patterns: Vec::new(),
            by_collision_form: HashMap::new(),
            defaults: Vec::new(),
            overrides: Vec::new(),
            selection: None,
            unmanaged: Vec::new(),
            pending: Pending::default(),
            mentions: 0,
            is_past_limit: false,
        }
    }

    /// Whether there are so many topics or errors that reading should stop.
    pub fn is_abandoned(&self) -> bool {
        self.is_past_limit || self.errors.is_full()
    }

    /// How many times a topic has been named so far.
    pub fn mentions(&self) -> usize {
        self.mentions
    }

    /// Adds a topic, or finds the one that already has this name. An error is recorded at `location`.
    pub(super) fn add_topic(&mut self, name: Result<TopicName, impl fmt::Display>, location: &Location) -> Target {
        self.mentions += 1;
        let Some(name) = self.errors.take(location, name) else {
            return Target::Rejected;
        };
        let index = self.find_or_insert(name, location);
        self.errors.take(location, index).map_or(Target::Rejected, Target::Topic)
    }

    pub(super) fn topic(&self, name: &TopicName) -> Option<&Topic> {
        let topic = &self.topics[*self.by_collision_form.get(&collision_form(name.as_str()))?];
        (topic.name == *name).then_some(topic)
    }

    /// Marks a topic as managed by an operator.
    pub(super) fn manage(&mut self, target: Target) {
        if let Target::Topic(index) = target {
            self.topics[index].is_managed_by_operator = true;
        }
    }

    /// Returns a target for the requirements that an unmanaged resource has on a topic.
    pub(super) fn unmanaged(&mut self, target: Target, location: Location) -> Target {
        let Target::Topic(topic) = target else { return target };
        self.unmanaged.push(Unmanaged { topic, location, requirements: Vec::new() });
        Target::Unmanaged(self.unmanaged.len() - 1)
    }

    /// Adds the requirements of unmanaged resources. Returns a note on those that gave way to a managed one.
    fn merge_unmanaged(&mut self) -> Option<String> {
        let mut replaced = Vec::new();
        for resource in std::mem::take(&mut self.unmanaged) {
            let topic = &mut self.topics[resource.topic];
            if topic.is_managed_by_operator {
                replaced.push(format!("{} ({})", topic.name, resource.location));
                continue;
            }
            for requirement in resource.requirements {
                let location = requirement.location.clone();
                if let Err(error) = merge(&mut topic.requirements, requirement) {
                    error.report(topic, &location, self.errors);
                }
            }
        }
        if replaced.is_empty() {
            return None;
        }
        Some(format!("a managed resource stands in place of the unmanaged one for {}", listed(&replaced)))
    }

    /// Adds a pattern, or finds the same one. An error is recorded at `location`.
    pub(super) fn add_pattern(
        &mut self,
        pattern: Result<TopicPattern, impl fmt::Display>,
        location: &Location,
    ) -> Target {
        self.mentions += 1;
        let Some(pattern) = self.errors.take(location, pattern) else { return Target::Rejected };
        if let Some(index) = self.patterns.iter().position(|other| other.pattern.text() == pattern.text()) {
            return Target::Pattern(index);
        }
        if self.patterns.len() == MAX_PATTERNS {
            self.is_past_limit = true;
            self.errors.add(location, PatternError::TooMany);
            return Target::Rejected;
        }
        self.patterns.push(RequiredPattern::new(pattern, location.clone()));
        Target::Pattern(self.patterns.len() - 1)
    }

    fn find_or_insert(&mut self, name: TopicName, location: &Location) -> Result<usize, TopicError> {
        match self.by_collision_form.entry(collision_form(name.as_str())) {
            Entry::Occupied(entry) => {
                let index = *entry.get();
                let other = &self.topics[index];
                if other.name == name {
                    return Ok(index);
                }
                Err(TopicError::Collision { name, other: other.name.clone(), other_location: other.location.clone() })
            }
            Entry::Vacant(entry) => {
                let index = self.topics.len();
                if index == MAX_TOPICS {
                    self.is_past_limit = true;
                    return Err(TopicError::TooMany);
                }
                entry.insert(index);
                self.topics.push(Topic::new(name, location.clone()));
                Ok(index)
            }
        }
    }

    /// Parses a requirement and adds it to `target`. An error is recorded at `location`.
    pub(super) fn add_requirement(
        &mut self,
        target: Target,
        key: Result<Key, KeyError>,
        operator: Operator,
        value: &str,
        location: &Location,
    ) {
        let add_to = |requirements: &mut Vec<Requirement>| {
            let key = key?;
            let constraint = value::parse(&key, operator, value)?;
            merge(requirements, Requirement { key, constraint, location: location.clone() })
        };
        let added = match target {
            Target::Topic(index) => add_to(&mut self.topics[index].requirements),
            Target::Unmanaged(index) => add_to(&mut self.unmanaged[index].requirements),
            Target::Pattern(index) => add_to(&mut self.patterns[index].template.requirements),
            Target::Defaults => add_to(&mut self.defaults),
            Target::Overrides => add_to(&mut self.overrides),
            Target::Rejected => add_to(&mut Vec::new()),
        };
        let Err(error) = added else { return };
        match target {
            Target::Topic(index) => error.report(&self.topics[index], location, self.errors),
            Target::Unmanaged(index) => error.report(&self.topics[self.unmanaged[index].topic], location, self.errors),
            Target::Pattern(index) => error.report(&self.patterns[index].template, location, self.errors),
            Target::Defaults | Target::Overrides | Target::Rejected => self.errors.add(location, error),
        }
    }

    /// Of the topics that are added after this, keeps only those that `selectors` select.
    pub(super) fn select(&mut self, selectors: Vec<Selector>, location: Location) {
        let (earlier_topics, earlier_patterns) = (self.topics.len(), self.patterns.len());
        self.selection = Some(Selection { selectors, location, earlier_topics, earlier_patterns });
    }

    /// Applies the selection, the overrides and the defaults, and records an error for whatever no cluster could meet.
    pub fn finish(mut self) -> Contract {
        if self.is_abandoned() {
            return Contract::default();
        }
        self.resolve_config_maps();
        let mut notes = Vec::from_iter(self.merge_unmanaged());
        self.reject_pending();
        let mut unselected = Unselected::default();
        // After an error, the topic that a selector means may be the one that could not be read.
        if let Some(selection) = &self.selection
            && self.errors.is_empty()
        {
            unselected = selection.apply(&mut self.topics, &mut self.patterns, self.errors);
            notes.push(unselected.note());
        }
        let for_all = self.take_defaults_and_overrides();
        if are_too_large(&for_all, self.topics.len()) {
            self.errors.add(&for_all[0].location, DefaultsTooLarge(self.topics.len()));
            return Contract::default();
        }
        let has_several_sources = has_several_sources(&self.topics);
        for topic in self.topics.iter_mut().chain(self.patterns.iter_mut().map(|pattern| &mut pattern.template)) {
            topic.implied_access = ImpliedAccess::of(topic);
            topic.requirements.retain(|stated| self.overrides.iter().all(|replacement| replacement.key != stated.key));
            apply_defaults(topic, &for_all);
            reject_above(topic, MIN_ISR, Key::Replicas, self.errors);
            reject_above(topic, Key::Consumers, Key::Partitions, self.errors);
        }
        let templates = self.patterns.iter().map(|pattern| &pattern.template);
        // A selection may well leave one topic of a group.
        let allows_lone = self.selection.is_some();
        reject_impossible_copartitions(self.topics.iter().chain(templates), allows_lone, self.errors);
        Contract {
            topics: self.topics,
            patterns: self.patterns,
            unselected,
            has_several_sources,
            notes,
            ..Contract::default()
        }
    }

    /// The requirements for every topic, in key order. An override wins over a default.
    fn take_defaults_and_overrides(&mut self) -> Vec<Requirement> {
        let mut requirements = std::mem::take(&mut self.defaults);
        requirements.retain(|default| self.overrides.iter().all(|replacement| replacement.key != default.key));
        requirements.extend(self.overrides.iter().cloned());
        requirements.sort_by(|one, other| one.key.cmp(&other.key));
        requirements
    }
}

/// Whether a copy of the defaults for each topic would be past a limit. Each item of a list counts as a value.
fn are_too_large(defaults: &[Requirement], topics: usize) -> bool {
    let count_values = |default: &Requirement| match &default.constraint {
        Constraint::Set(items) => items.len().max(1),
        _ => 1,
    };
    let values: usize = defaults.iter().map(count_values).sum();
    let bytes: usize = defaults.iter().map(|default| default.to_string().len()).sum();
    values.saturating_mul(topics) > MAX_DEFAULT_VALUES || bytes.saturating_mul(topics) > MAX_DEFAULT_BYTES
}

fn has_several_sources(topics: &[Topic]) -> bool {
    let Some(first) = topics.first() else { return false };
    let is_elsewhere = |location: &Location| location.source() != first.location.source();
    topics.iter().any(|topic| {
        is_elsewhere(&topic.location)
            || topic.requirements.iter().any(|requirement| is_elsewhere(&requirement.location))
    })
}

/// Inserts `new` in key order, or combines it with the requirement that has the same key.
fn merge(requirements: &mut Vec<Requirement>, new: Requirement) -> Result<(), RequirementError> {
    match requirements.binary_search_by(|old| old.key.cmp(&new.key)) {
        Err(_) if requirements.len() == MAX_KEYS => return Err(RequirementError::TooManyKeys),
        Err(index) => requirements.insert(index, new),
        Ok(index) => {
            let old = &mut requirements[index];
            let Some(constraint) = intersect(&new.key, &old.constraint, &new.constraint) else {
                return Err(RequirementError::Conflict { old: Box::new(old.clone()), new: Box::new(new) });
            };
            if constraint != old.constraint {
                *old = Requirement { constraint, ..new };
            }
        }
    }
    Ok(())
}

/// Adds each default whose key the topic does not state.
///
/// The defaults are in key order, so `replicas` is settled before min ISR is capped by it.
fn apply_defaults(topic: &mut Topic, defaults: &[Requirement]) {
    topic.requirements.reserve_exact(defaults.len());
    for default in defaults {
        let Err(index) = topic.position(&default.key) else { continue };
        let mut requirement = default.clone();
        if default.key == MIN_ISR
            && let Constraint::Whole(range) = &mut requirement.constraint
            && let Some(replicas) = topic.range(&Key::Replicas)
        {
            *range = range.capped(replicas.max);
        }
        topic.requirements.insert(index, requirement);
    }
}

/// Records an error if `key` must be higher than `limiting_key` can be.
fn reject_above(topic: &Topic, key: Key, limiting_key: Key, errors: &mut InputErrors) {
    if let Some(requirement) = topic.requirement(&key)
        && let Constraint::Whole(range) = requirement.constraint
        && let Some(limit) = topic.range(&limiting_key)
        && range.min > limit.max
    {
        let error = RequirementError::AboveOtherKey { key, min: range.min, limiting_key, max: limit.max };
        error.report(topic, &requirement.location, errors);
    }
}

fn reject_impossible_copartitions<'a>(
    topics: impl Iterator<Item = &'a Topic>,
    allows_lone: bool,
    errors: &mut InputErrors,
) {
    let mut groups = BTreeMap::<_, Vec<&Topic>>::new();
    for topic in topics {
        if let Some(label) = topic.copartition() {
            groups.entry(label).or_default().push(topic);
        }
    }
    for (label, members) in groups {
        let first = members[0];
        let counts = members.iter().filter_map(|topic| topic.partition_counts()).reduce(IntRange::and);
        if members.len() == 1 && first.pattern.is_none() && !allows_lone {
            RequirementError::LoneCopartition(label.to_owned()).report(first, &first.location, errors);
        } else if counts.is_some_and(IntRange::is_empty) {
            RequirementError::UnequalCopartition(label.to_owned()).report(first, &first.location, errors);
        }
    }
}

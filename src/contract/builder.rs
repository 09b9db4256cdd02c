//! Gathers topics from every source into one contract, and refuses one that cannot hold.

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, HashMap};

use super::syntax::{self, Medium, Statement};
use super::value::{self, Operator};
use super::yaml::is_yaml;
use super::{Constraint, Contract, IntRange, Key, MIN_ISR, Requirement, Topic};
use crate::model::{InputErrors, Location, TopicName, collision_form};

pub const MAX_TOPICS: usize = 20_000;
const MAX_KEYS: usize = 256;

pub struct ContractBuilder<'m> {
    pub errors: &'m mut InputErrors,
    topics: Vec<Topic>,
    by_collision_form: HashMap<String, usize>,
    defaults: Vec<Requirement>,
    mentions: usize,
    is_past_limit: bool,
}

/// What the next requirement belongs to.
#[derive(Clone, Copy)]
pub(super) enum Owner {
    Topic(usize),
    Defaults,
    /// A topic that was refused. Its requirements are still read, for their own mistakes.
    Refused,
}

impl<'m> ContractBuilder<'m> {
    pub fn new(errors: &'m mut InputErrors) -> Self {
        Self {
            errors,
            topics: Vec::new(),
            by_collision_form: HashMap::new(),
            defaults: Vec::new(),
            mentions: 0,
            is_past_limit: false,
        }
    }

    /// Whether reading any more is pointless.
    pub fn is_abandoned(&self) -> bool {
        self.is_past_limit || self.errors.is_full()
    }

    /// How many times a topic has been named so far.
    pub fn mentions(&self) -> usize {
        self.mentions
    }

    /// Contract text, or in a file Strimzi's YAML or JSON too.
    pub fn add(&mut self, text: &str, source: &Location, medium: Medium) {
        match medium {
            Medium::File if is_yaml(text) => self.add_yaml(text, source),
            Medium::File if text.starts_with("```") || text.starts_with("//") => {
                let cause = "begins with a Markdown fence or a `//` comment; remove it, and use `#` for comments";
                self.errors.add(&source.at_line(1), cause);
            }
            Medium::Variable if is_yaml(text) && text.contains("KafkaTopic") => {
                self.errors.add(source, "holds a manifest; mount it as a file, and name that in PREFLIGHT_TOPICS_FILE");
            }
            _ => self.add_text(text, source, medium),
        }
    }

    pub(super) fn add_text(&mut self, text: &str, source: &Location, medium: Medium) {
        let mut owner = None;
        for (location, statement) in syntax::statements(text, source, medium) {
            match statement {
                Statement::Topic(name) => owner = Some(self.topic(name, &location)),
                Statement::Close => owner = None,
                Statement::InputError(cause) => self.errors.add(&location, cause),
                Statement::Requirement(key, operator, value) => match owner {
                    Some(owner) => self.require(owner, Key::parse(key), operator, value, &location),
                    None => self.errors.add(
                        &location,
                        format!(
                            "{} belongs to no topic: a name comes first, and `;` or an unindented \
                             line ends the topic before",
                            crate::text::cited(key)
                        ),
                    ),
                },
            }
            if self.is_abandoned() {
                return;
            }
        }
    }

    pub fn add_defaults(&mut self, text: &str, source: &Location) {
        for (location, statement) in syntax::statements(text, source, Medium::Variable) {
            match statement {
                Statement::Close => {}
                Statement::Topic(Err(cause)) | Statement::InputError(cause) => self.errors.add(&location, cause),
                Statement::Topic(Ok(name)) => self.errors.add(
                    &location,
                    format!("`{name}` is not a requirement; defaults look like `replicas=3 min.isr=2`"),
                ),
                Statement::Requirement(key, operator, value) => {
                    self.require(Owner::Defaults, Key::parse(key), operator, value, &location);
                }
            }
        }
    }

    pub(super) fn topic(&mut self, name: Result<TopicName, String>, location: &Location) -> Owner {
        self.mentions += 1;
        let Some(name) = self.errors.take(location, name) else {
            return Owner::Refused;
        };
        let cause = match self.by_collision_form.entry(collision_form(name.as_str())) {
            Entry::Occupied(known) => {
                let other = &self.topics[*known.get()];
                if other.name == name {
                    return Owner::Topic(*known.get());
                }
                format!(
                    "`{name}` collides with `{}` ({}): Kafka takes `.` and `_` as the same in topic names",
                    other.name, other.location
                )
            }
            Entry::Vacant(_) if self.topics.len() == MAX_TOPICS => {
                self.is_past_limit = true;
                "the contract is past the limit of 20,000 topics".to_owned()
            }
            Entry::Vacant(slot) => {
                let at = *slot.insert(self.topics.len());
                self.topics.push(Topic::new(name, location.clone()));
                return Owner::Topic(at);
            }
        };
        self.errors.add(location, cause);
        Owner::Refused
    }

    pub(super) fn require(
        &mut self,
        owner: Owner,
        key: Result<Key, String>,
        operator: Operator,
        text: &str,
        location: &Location,
    ) {
        let mut nowhere = Vec::new();
        let (name, requirements) = match owner {
            Owner::Topic(at) => {
                let topic = &mut self.topics[at];
                (Some(&topic.name), &mut topic.requirements)
            }
            Owner::Defaults => (None, &mut self.defaults),
            Owner::Refused => (None, &mut nowhere),
        };
        let added = key.and_then(|key| {
            let constraint = value::parse(&key, operator, text)?;
            merge(requirements, Requirement { key, constraint, location: location.clone() })
        });
        if let Err(cause) = added {
            self.errors.add(location, name.map_or_else(|| cause.clone(), |name| format!("topic {name}: {cause}")));
        }
    }

    pub fn finish(mut self) -> Contract {
        if self.is_abandoned() {
            return Contract::default();
        }
        let first_source = self.topics.first().map(|topic| topic.location.source());
        let has_several_sources = self.topics.iter().any(|topic| {
            let locations = topic.requirements.iter().map(|requirement| &requirement.location);
            locations.chain([&topic.location]).any(|location| Some(location.source()) != first_source)
        });
        for topic in &mut self.topics {
            apply_defaults(topic, &self.defaults);
            refuse_impossible(topic, self.errors);
        }
        refuse_impossible_groups(&self.topics, self.errors);
        Contract { topics: self.topics, has_several_sources, replica_cap: None }
    }
}

fn merge(requirements: &mut Vec<Requirement>, new: Requirement) -> Result<(), String> {
    match requirements.binary_search_by(|old| old.key.cmp(&new.key)) {
        Err(_) if requirements.len() == MAX_KEYS => {
            return Err(format!("past the limit of {MAX_KEYS} keys on one topic"));
        }
        Err(at) => requirements.insert(at, new),
        Ok(at) => {
            let old = &mut requirements[at];
            let joint = value::both(&new.key, &old.constraint, &new.constraint).ok_or_else(|| {
                format!("{} cannot be both {} and {} ({})", new.key, new.constraint, old.constraint, old.location)
            })?;
            if joint != old.constraint {
                *old = Requirement { constraint: joint, ..new };
            }
        }
    }
    Ok(())
}

/// The defaults are in key order, so `replicas` is settled before min ISR is capped by it.
fn apply_defaults(topic: &mut Topic, defaults: &[Requirement]) {
    for default in defaults {
        let Err(at) = topic.position(&default.key) else { continue };
        let mut requirement = default.clone();
        if let (Constraint::Whole(range), Some(replicas)) = (&mut requirement.constraint, topic.range(&Key::Replicas))
            && default.key == MIN_ISR
        {
            *range = range.capped(replicas.max);
        }
        topic.requirements.insert(at, requirement);
    }
}

fn refuse_impossible(topic: &Topic, errors: &mut InputErrors) {
    for (lower, upper) in [(MIN_ISR, Key::Replicas), (Key::Consumers, Key::Partitions)] {
        if let (Some(low), Some(high), Some(stated)) =
            (topic.range(&lower), topic.range(&upper), topic.requirement(&lower))
            && low.min > high.max
        {
            let cause = format!(
                "topic {}: {lower} of {} is above {upper} of {}, so nothing can satisfy both",
                topic.name, low.min, high.max
            );
            errors.add(&stated.location, cause);
        }
    }
}

fn refuse_impossible_groups(topics: &[Topic], errors: &mut InputErrors) {
    let mut groups = BTreeMap::<_, Vec<&Topic>>::new();
    for topic in topics {
        if let Some(label) = topic.copartition() {
            groups.entry(label).or_default().push(topic);
        }
    }
    for (label, members) in groups {
        let counts = members.iter().filter_map(|topic| topic.partition_counts()).reduce(IntRange::and);
        let cause = match counts {
            _ if members.len() == 1 => "is on no other topic; the label joins two or more",
            Some(counts) if counts.is_empty() => "joins topics whose partition counts cannot be equal",
            _ => continue,
        };
        errors.add(&members[0].location, format!("topic {}: copartition={label} {cause}", members[0].name));
    }
}

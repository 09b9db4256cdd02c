//! Jikkou's ConfigMaps and the topics that refer to them. They are joined once every file has been read.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};
use std::mem;

use super::document::{ReadResult, field_value};
use super::yaml::Mapping;
use crate::contract::builder::{ContractBuilder, MAX_DEFAULT_BYTES, MAX_DEFAULT_VALUES, Target};
use crate::contract::constraint::Operator;
use crate::contract::key::Key;
use crate::model::Location;
use crate::text::cited;

#[derive(Debug, thiserror::Error)]
enum RefError {
    #[error("no file has a core.jikkou.io ConfigMap named {}; add its file to PREFLIGHT_TOPICS_FILE", cited(.0))]
    Missing(String),
    #[error("the ConfigMap {} has other data at {first} than at {second}", cited(.name))]
    Ambiguous { name: String, first: Location, second: Location },
    #[error("configMapRefs add more than the limit of 320,000 values or 16 MiB in all")]
    TooLarge,
}

/// The ConfigMaps and the references that have been read so far.
#[derive(Default)]
pub struct ConfigMaps {
    by_name: HashMap<String, ConfigMap>,
    topics: Vec<ReferringTopic>,
}

struct ConfigMap {
    location: Location,
    data: Vec<StoredConfig>,
    /// Where the same name has other data.
    rival: Option<Location>,
}

/// A topic whose configs depend on ConfigMaps.
pub(super) struct ReferringTopic {
    pub target: Target,
    pub own_configs: Vec<StoredConfig>,
    pub refs: Vec<ConfigMapRef>,
}

pub(super) struct ConfigMapRef {
    pub name: String,
    pub location: Location,
}

/// A config that is not judged until a topic requires it, since a ConfigMap may hold anything, secrets too.
pub(super) struct StoredConfig {
    key: String,
    value: ReadResult<String>,
    location: Location,
}

impl StoredConfig {
    /// The fields of `mapping`, in key order.
    pub fn all_of(mapping: &Mapping<'_, '_>, source: &Location) -> Vec<Self> {
        let mut configs = Vec::new();
        for field in mapping.fields() {
            let known = Key::known(field.key);
            let key = known.as_ref().map_or(field.key, Key::name).to_owned();
            configs.push(Self { key, value: field_value(known.as_ref(), field), location: source.at_line(field.line) });
        }
        configs.sort_by(|one, other| one.key.cmp(&other.key));
        configs
    }

    fn is_same_as(&self, other: &Self) -> bool {
        self.key == other.key && self.value.as_ref().ok() == other.value.as_ref().ok()
    }
}

impl ConfigMaps {
    pub(super) fn add(&mut self, name: &str, data: Vec<StoredConfig>, location: Location) {
        match self.by_name.entry(name.to_owned()) {
            Entry::Vacant(entry) => {
                entry.insert(ConfigMap { location, data, rival: None });
            }
            Entry::Occupied(entry) => {
                let first = entry.into_mut();
                let is_same = first.data.len() == data.len()
                    && first.data.iter().zip(&data).all(|(one, other)| one.is_same_as(other));
                if !is_same {
                    first.rival = Some(location);
                }
            }
        }
    }

    pub(super) fn add_topic(&mut self, topic: ReferringTopic) {
        self.topics.push(topic);
    }

    fn data(&self, name: &str) -> Result<&[StoredConfig], RefError> {
        let config_map = self.by_name.get(name).ok_or_else(|| RefError::Missing(name.to_owned()))?;
        if let Some(rival) = &config_map.rival {
            let first = config_map.location.clone();
            return Err(RefError::Ambiguous { name: name.to_owned(), first, second: rival.clone() });
        }
        Ok(&config_map.data)
    }
}

/// What references have added so far. Each topic gets its own copy, as of the defaults, so their limits apply.
#[derive(Default)]
struct Expansion {
    values: usize,
    bytes: usize,
}

impl Expansion {
    /// Counts one copy of `data`. Each item of a list counts as a value.
    fn add(&mut self, data: &[StoredConfig]) {
        for config in data {
            let value = config.value.as_deref().unwrap_or_default();
            self.values += value.split(',').count();
            self.bytes += config.key.len() + value.len();
        }
    }

    fn is_past_limit(&self) -> bool {
        self.values > MAX_DEFAULT_VALUES || self.bytes > MAX_DEFAULT_BYTES
    }
}

impl ContractBuilder<'_> {
    /// Gives each referring topic the configs of its ConfigMaps, and those of its own that they do not replace.
    pub(in crate::contract) fn resolve_config_maps(&mut self) {
        let config_maps = mem::take(&mut self.pending.config_maps);
        let mut expansion = Expansion::default();
        for topic in &config_maps.topics {
            let mut replaced = HashSet::new();
            for reference in &topic.refs {
                if self.is_abandoned() {
                    return;
                }
                let Some(data) = self.errors.take(&reference.location, config_maps.data(&reference.name)) else {
                    continue;
                };
                expansion.add(data);
                if expansion.is_past_limit() {
                    self.errors.add(&reference.location, RefError::TooLarge);
                    return;
                }
                for config in data {
                    replaced.insert(&config.key);
                    self.add_stored_config(topic.target, config);
                }
            }
            for config in topic.own_configs.iter().filter(|config| !replaced.contains(&config.key)) {
                self.add_stored_config(topic.target, config);
            }
        }
    }

    fn add_stored_config(&mut self, target: Target, config: &StoredConfig) {
        if self.is_abandoned() {
            return;
        }
        let location = &config.location;
        match &config.value {
            Ok(value) => self.add_requirement(target, Key::parse_config(&config.key), Operator::Equal, value, location),
            Err(at_line) => self.errors.add(location, &at_line.error),
        }
    }
}

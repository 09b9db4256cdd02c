//! One entry of a list or map of topics.

use super::{PlainError, stray};
use crate::contract::Key;
use crate::contract::builder::Target;
use crate::contract::formats::document::{ReadResult, Sink};
use crate::contract::formats::yaml::{Field, Mapping, Node, Value};

/// The fields that only describe a topic to people.
const NOTES: [&str; 15] = [
    "description",
    "desc",
    "comment",
    "comments",
    "note",
    "notes",
    "remarks",
    "doc",
    "documentation",
    "purpose",
    "owner",
    "team",
    "contact",
    "labels",
    "tags",
];

/// How one format writes a topic, and the counts that a file gives to a topic that states none.
pub struct EntryReader<'r, 'n, 'a> {
    pub replica_fields: &'static [&'static str],
    pub config_fields: &'static [&'static str],
    pub default_partitions: Option<&'r Field<'n, 'a>>,
    pub default_replicas: Option<&'r Field<'n, 'a>>,
}

impl EntryReader<'_, '_, '_> {
    /// Reads a list of names, or of mappings that have a `name`.
    pub fn read_list(&self, items: &[Node<'_>], sink: &mut Sink<'_, '_>) {
        for item in items {
            if sink.is_abandoned() {
                return;
            }
            if let Err(error) = self.read_item(item, sink) {
                sink.reject(error);
            }
        }
    }

    /// Reads a map from each topic's name to its fields.
    pub fn read_map(&self, topics: &Mapping<'_, '_>, sink: &mut Sink<'_, '_>) {
        for entry in topics.fields() {
            if sink.is_abandoned() {
                return;
            }
            if let Err(error) = self.read_pair(entry, sink) {
                sink.reject(error);
            }
        }
    }

    fn read_item(&self, item: &Node<'_>, sink: &mut Sink<'_, '_>) -> ReadResult {
        if item.text().is_some() {
            let name = Field { key: "name", line: item.line, node: item };
            return self.read_topic(&name, &Mapping::default(), sink);
        }
        let fields = item.mapping()?;
        let name = fields.get("name").ok_or(PlainError::NoName("`name`").at(item.line))?;
        self.read_topic(name, &fields, sink)
    }

    /// With a `name` among the fields, the key is only a label.
    fn read_pair(&self, entry: &Field<'_, '_>, sink: &mut Sink<'_, '_>) -> ReadResult {
        if !matches!(entry.node.value, Value::Map(_) | Value::Null) {
            return Err(PlainError::NotFields(entry.key.to_owned()).at(entry.line));
        }
        let fields = entry.node.mapping()?;
        if let Some(name) = fields.get("name") {
            return self.read_topic(name, &fields, sink);
        }
        // Either would be taken for a topic's name, though it is meant for other topics.
        if self.config_fields.contains(&entry.key) || entry.key == "defaults" {
            return Err(PlainError::StrayField(entry.key.to_owned()).at(entry.line));
        }
        let key = Node { line: entry.line, value: Value::Quoted(entry.key.into()) };
        self.read_topic(&Field { key: "name", line: entry.line, node: &key }, &fields, sink)
    }

    fn read_topic(&self, name: &Field<'_, '_>, fields: &Mapping<'_, '_>, sink: &mut Sink<'_, '_>) -> ReadResult {
        let known = [&["name", "partitions"], self.replica_fields, self.config_fields, &NOTES].concat();
        sink.reject_unknown_fields(fields, &known, "a topic");
        let topic = sink.add_topic(name)?;
        add_count(topic, Key::Partitions, &stated(fields, &["partitions"]), self.default_partitions, sink);
        add_count(topic, Key::Replicas, &stated(fields, self.replica_fields), self.default_replicas, sink);
        for configs in stated(fields, self.config_fields) {
            add_configs(topic, configs, sink)?;
        }
        stated(fields, &NOTES).into_iter().try_for_each(stray::reject_inside)
    }
}

/// Requires each config in the mapping that `configs` holds.
pub fn add_configs(topic: Target, configs: &Field<'_, '_>, sink: &mut Sink<'_, '_>) -> ReadResult {
    for config in configs.node.mapping()?.fields() {
        sink.add_requirement(topic, Key::parse_config(config.key), config);
    }
    Ok(())
}

/// The fields that have one of these names.
fn stated<'m, 'n, 'a>(fields: &'m Mapping<'n, 'a>, names: &[&str]) -> Vec<&'m Field<'n, 'a>> {
    fields.fields().iter().filter(|field| names.contains(&field.key)).collect()
}

/// Requires every stated count, so that two which differ are an error. With none, it requires the default.
fn add_count(topic: Target, key: Key, counts: &[&Field], default: Option<&Field>, sink: &mut Sink<'_, '_>) {
    for count in counts {
        sink.add_requirement(topic, Ok(key.clone()), count);
    }
    if counts.is_empty()
        && let Some(default) = default
    {
        sink.add_requirement(topic, Ok(key), default);
    }
}

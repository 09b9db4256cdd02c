//! A `topics` list or map at the top of a file: the state file of kafka-gitops, or a home-made one.

use super::PlainError;
use super::entry::EntryReader;
use super::stray::Aliased;
use crate::contract::formats::document::{ReadResult, Sink};
use crate::contract::formats::yaml::{Mapping, Value};

/// The sections in which kafka-gitops grants access.
const ACCESS_SECTIONS: [&str; 4] = ["services", "users", "customServiceAcls", "customUserAcls"];

/// Reads `topics`, if the file has it.
pub fn read(root: &Mapping<'_, '_>, sink: &mut Sink<'_, '_>) -> ReadResult {
    let Some(topics) = root.get("topics") else { return Ok(()) };
    let settings = match root.get("settings") {
        Some(field) if matches!(field.node.value, Value::Map(_)) => field.node.mapping()?,
        _ => Mapping::default(),
    };
    if let Some(file) = settings.mapping("files")?.get("topics") {
        return Err(PlainError::OtherFile.at(file.line));
    }
    let topic_settings = settings.mapping("topics")?;
    let defaults = topic_settings.mapping("defaults")?;
    sink.reject_unknown_fields(&topic_settings, &["defaults", "blacklist", "whitelist"], "settings.topics");
    sink.reject_unknown_fields(&defaults, &["replication"], "settings.topics.defaults");

    let reader = EntryReader {
        replica_fields: &["replicas", "replication", "replicationFactor", "replication_factor"],
        config_fields: &["config", "configs"],
        default_partitions: None,
        default_replicas: defaults.get("replication"),
    };
    match &topics.node.value {
        Value::List(items) => reader.read_list(items, sink),
        Value::Map(_) | Value::Null => reader.read_map(&topics.node.mapping()?, sink),
        _ => return Err(PlainError::NotTopics.at(topics.line)),
    }

    let aliased = Aliased::in_topics(topics.node);
    let neighbours = root.fields().iter().filter(|field| field.key != "settings").chain(settings.fields());
    for field in neighbours {
        if field.key != "topics" && !ACCESS_SECTIONS.contains(&field.key) {
            aliased.reject_neighbour(field)?;
        }
    }
    Ok(())
}

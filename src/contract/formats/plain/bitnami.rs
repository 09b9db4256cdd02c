//! `provisioning.topics` in the values of Bitnami's Kafka chart, or of a chart that has it as a subchart.

use super::entry::EntryReader;
use super::{PlainError, stray};
use crate::contract::formats::document::{ReadResult, Sink};
use crate::contract::formats::yaml::{Field, Mapping, Node, Value};

const READ_FIELDS: [&str; 3] = ["topics", "numPartitions", "replicationFactor"];
/// The fields that hold shell commands.
const SCRIPT_FIELDS: [&str; 3] = ["extraProvisioningCommands", "preScript", "postScript"];
/// What Helm, which reads YAML 1.1, takes as false.
const FALSE_WORDS: [&str; 4] = ["false", "no", "off", "n"];

pub fn accepts(values: &Mapping<'_, '_>) -> bool {
    values.fields().iter().any(|field| leads_to_provisioning(field.key, field.node))
}

/// Whether a field is the `provisioning` of this chart. That of another chart has no `topics`.
pub fn is_provisioning(key: &str, node: &Node<'_>) -> bool {
    if key != "provisioning" {
        return false;
    }
    match node.mapping() {
        Ok(fields) => fields.get("topics").is_some(),
        // Reading it reports the error.
        Err(_) => node.children().iter().any(|child| child.text() == Some("topics")),
    }
}

fn leads_to_provisioning(key: &str, node: &Node<'_>) -> bool {
    if is_provisioning(key, node) {
        return true;
    }
    let Value::Map(children) = &node.value else { return false };
    let (pairs, _) = children.as_chunks();
    pairs.iter().any(|[key, value]| leads_to_provisioning(key.text().unwrap_or_default(), value))
}

/// Reads the topics of the chart and of its subcharts, if they have any.
pub fn read(values: &Mapping<'_, '_>, sink: &mut Sink<'_, '_>) -> ReadResult {
    for field in values.fields() {
        if is_provisioning(field.key, field.node) {
            read_provisioning(&field.node.mapping()?, sink)?;
        } else if leads_to_provisioning(field.key, field.node) {
            read(&field.node.mapping()?, sink)?;
        }
    }
    Ok(())
}

fn read_provisioning(provisioning: &Mapping<'_, '_>, sink: &mut Sink<'_, '_>) -> ReadResult {
    let Some(topics) = provisioning.get("topics") else { return Ok(()) };
    if provisioning.get("enabled").is_some_and(is_false) {
        return Ok(());
    }
    let reader = EntryReader {
        replica_fields: &["replicationFactor"],
        config_fields: &["config"],
        default_partitions: provisioning.get("numPartitions"),
        default_replicas: provisioning.get("replicationFactor"),
    };
    match &topics.node.value {
        Value::List(items) => reader.read_list(items, sink),
        Value::Null => {}
        _ => return Err(PlainError::NotATopicList.at(topics.line)),
    }
    for field in provisioning.fields() {
        if SCRIPT_FIELDS.contains(&field.key) {
            reject_topic_commands(field.node)?;
        } else if !READ_FIELDS.contains(&field.key) && stray::is_about_topics(field.key) {
            return Err(PlainError::StrayField(field.key.to_owned()).at(field.line));
        }
    }
    Ok(())
}

/// Whether Helm takes the value as false. To Helm, `"false"` in quotes is text, and so true.
fn is_false(field: &Field<'_, '_>) -> bool {
    let Value::Plain(text) = &field.node.value else { return false };
    FALSE_WORDS.iter().any(|word| word.eq_ignore_ascii_case(text))
}

fn reject_topic_commands(script: &Node<'_>) -> ReadResult {
    let text = script.text().unwrap_or_default();
    let is_about_topics = text.contains("kafka-topics") || (text.contains("kafka-configs") && text.contains("topic"));
    if is_about_topics && (text.contains("--create") || text.contains("--alter")) {
        return Err(PlainError::TopicCommand.at(script.line));
    }
    script.children().iter().try_for_each(reject_topic_commands)
}

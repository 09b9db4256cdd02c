//! Strimzi's `KafkaTopic` resources. A field that could be a requirement is read or rejected, never passed over.

use super::document::{Document, DocumentError, KAFKA_TOPIC, ReadResult, Reader, Sink};
use super::yaml::{Field, Mapping, Value};
use crate::contract::Key;

pub const READER: Reader = Reader { accepts, read };

const API_GROUP: &str = "kafka.strimzi.io";
const ROOT_FIELDS: [&str; 5] = ["apiVersion", "kind", "metadata", "spec", "status"];
const SPEC_FIELDS: [&str; 4] = ["topicName", "partitions", "replicas", "config"];
/// The fields that state or hold requirements.
const REQUIREMENT_FIELDS: [&str; 4] = ["spec", "partitions", "replicas", "config"];
const METADATA_FIELDS: [&str; 16] = [
    "name",
    "namespace",
    "labels",
    "annotations",
    "generateName",
    "uid",
    "resourceVersion",
    "generation",
    "selfLink",
    "creationTimestamp",
    "deletionTimestamp",
    "deletionGracePeriodSeconds",
    "ownerReferences",
    "finalizers",
    "managedFields",
    "clusterName",
];

fn accepts(document: &Document<'_, '_>) -> bool {
    document.kind == Some(KAFKA_TOPIC) && document.api_group() == Some(API_GROUP)
}

fn read(document: &Document<'_, '_>, sink: &mut Sink<'_, '_>) -> ReadResult {
    let root = &document.root;
    let metadata = root.mapping("metadata")?;
    let spec = root.mapping("spec")?;
    sink.reject_unknown_fields(root, &ROOT_FIELDS, "a KafkaTopic");
    sink.reject_unknown_fields(&metadata, &METADATA_FIELDS, "metadata");
    sink.reject_unknown_fields(&spec, &SPEC_FIELDS, "spec");
    for parent in metadata.fields().iter().chain(root.get("status")) {
        reject_misplaced_fields(parent)?;
    }

    let Some(name) = spec.get("topicName").or(metadata.get("name")) else {
        return Err(DocumentError::NoName { kind: KAFKA_TOPIC, name_field: "spec.topicName" }.at(document.line));
    };
    let mut topic = sink.add_topic(name)?;
    if is_unmanaged(&metadata) {
        topic = sink.unmanaged(topic, name.line);
    } else {
        sink.manage(topic);
    }
    if let Some(partitions) = spec.get("partitions") {
        sink.add_requirement(topic, Ok(Key::Partitions), partitions);
    }
    if let Some(replicas) = spec.get("replicas") {
        sink.add_requirement(topic, Ok(Key::Replicas), replicas);
    }
    for config in spec.mapping("config")?.fields() {
        sink.add_requirement(topic, Key::parse_config(config.key), config);
    }
    Ok(())
}

/// Whether the Topic Operator is told to ignore the resource.
fn is_unmanaged(metadata: &Mapping<'_, '_>) -> bool {
    let Ok(annotations) = metadata.mapping("annotations") else { return false };
    let managed = annotations.get("strimzi.io/managed").and_then(|field| field.node.text());
    managed.is_some_and(|text| text.eq_ignore_ascii_case("false"))
}

/// Rejects a requirement that wrong indentation has put under `parent`, where it would not be read.
fn reject_misplaced_fields(parent: &Field<'_, '_>) -> ReadResult {
    if !matches!(parent.node.value, Value::Map(_)) {
        return Ok(());
    }
    let holds_only_text = matches!(parent.key, "labels" | "annotations");
    for field in parent.node.mapping()?.fields() {
        let is_nested = !field.node.children().is_empty();
        // A label such as `partitions: "6"` is only a label.
        let is_quoted = matches!(field.node.value, Value::Quoted(_));
        let is_requirement = REQUIREMENT_FIELDS.contains(&field.key) && !is_quoted;
        if is_requirement || (holds_only_text && is_nested) {
            let error = DocumentError::MisplacedField { parent: parent.key.to_owned(), key: field.key.to_owned() };
            return Err(error.at(field.line));
        }
    }
    Ok(())
}

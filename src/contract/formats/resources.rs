//! Reads the Kubernetes resources in `resource_types`.
//!
//! A field that could be a requirement is read or rejected, never passed over.

use super::document::{Document, DocumentError, KAFKA_TOPIC, ReadResult, Reader, Sink};
use super::jikkou::list_items;
use super::resource_types::{NameField, ResourceType};
use super::yaml::{Field, Mapping, Value};
use crate::contract::Key;
use crate::contract::builder::Target;

pub const READER: Reader = Reader { accepts, read };

const ROOT_FIELDS: [&str; 5] = ["apiVersion", "kind", "metadata", "spec", "status"];
pub const METADATA_FIELDS: [&str; 16] = [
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

fn resource_type(document: &Document<'_, '_>) -> Option<&'static ResourceType> {
    ResourceType::find(document.api_group()?, document.kind?)
}

fn accepts(document: &Document<'_, '_>) -> bool {
    resource_type(document).is_some()
}

fn read(document: &Document<'_, '_>, sink: &mut Sink<'_, '_>) -> ReadResult {
    let row = resource_type(document).expect("the reader has accepted the document");
    read_as(row, document, sink)
}

/// Reads `document` as a resource of the type `row`.
pub fn read_as(row: &ResourceType, document: &Document<'_, '_>, sink: &mut Sink<'_, '_>) -> ReadResult {
    check_fields(row, document, sink)?;
    let metadata = document.root.mapping("metadata")?;
    let spec = document.root.mapping("spec")?;
    let topic = add_topic(row, document, &metadata, &spec, sink)?;
    let Some(parent) = row.requirements_in else { return add_requirements(row, topic, &spec, sink) };
    let requirements = spec.mapping(parent)?;
    sink.reject_unknown_fields(&requirements, &[row.partitions, row.replicas, row.configs], parent);
    add_requirements(row, topic, &requirements, sink)
}

/// Rejects the fields that are unknown, or stand where they would not be read.
pub fn check_fields(row: &ResourceType, document: &Document<'_, '_>, sink: &mut Sink<'_, '_>) -> ReadResult {
    let root = &document.root;
    let metadata = root.mapping("metadata")?;
    let spec = root.mapping("spec")?;
    let root_name = if row.kind == KAFKA_TOPIC { "a KafkaTopic" } else { "a Topic" };
    sink.reject_unknown_fields(root, &ROOT_FIELDS, root_name);
    sink.reject_unknown_fields(&metadata, &METADATA_FIELDS, "metadata");
    sink.reject_unknown_fields(&spec, &row.spec_fields(), "spec");

    let requirement_fields = row.requirement_fields();
    for parent in metadata.fields() {
        reject_misplaced_fields(parent, &requirement_fields)?;
    }
    if let Some(status) = root.get("status") {
        let fields = if row.has_counts_in_status { &["spec", row.configs][..] } else { &requirement_fields };
        reject_misplaced_fields(status, fields)?;
    }
    for parent in spec.fields().iter().filter(|field| row.other_fields.contains(&field.key)) {
        reject_requirements_in_reference(row, parent)?;
    }
    Ok(())
}

fn add_topic(
    row: &ResourceType,
    document: &Document<'_, '_>,
    metadata: &Mapping<'_, '_>,
    spec: &Mapping<'_, '_>,
    sink: &mut Sink<'_, '_>,
) -> ReadResult<Target> {
    let annotations;
    let own_name = match row.name {
        Some(NameField::Spec(field)) => spec.get(field),
        Some(NameField::Annotation(key)) => {
            annotations = metadata.mapping("annotations")?;
            annotations.get(key)
        }
        None => None,
    };
    let Some(name) = own_name.or(metadata.get("name")) else {
        let error = match row.spec_name() {
            Some(name_field) => DocumentError::NoName { kind: row.kind, name_field },
            None => DocumentError::NoMetadataName(row.kind),
        };
        return Err(error.at(document.line));
    };
    let topic = sink.add_topic(name)?;
    if is_unmanaged(row, metadata) {
        return Ok(sink.unmanaged(topic, name.line));
    }
    if row.has_operator {
        sink.manage(topic);
    }
    Ok(topic)
}

fn add_requirements(
    row: &ResourceType,
    topic: Target,
    fields: &Mapping<'_, '_>,
    sink: &mut Sink<'_, '_>,
) -> ReadResult {
    for (name, key) in [(row.partitions, Key::Partitions), (row.replicas, Key::Replicas)] {
        let Some(count) = fields.get(name) else { continue };
        let is_brokers_default = row.has_default_counts && count.node.text() == Some("-1");
        if !is_brokers_default {
            sink.add_requirement(topic, Ok(key), count);
        }
    }
    let configs = fields.mapping(row.configs)?;
    if let Some(refs) = row.config_map_refs.and_then(|name| fields.get(name)) {
        let names: Vec<_> = list_items(refs)?.iter().map(|node| Field { node, line: node.line, ..*refs }).collect();
        return sink.add_config_map_refs(topic, &names, &configs);
    }
    for config in configs.fields() {
        let key = if row.has_underscored_configs {
            Key::parse_config(&config.key.replace('_', "."))
        } else {
            Key::parse_config(config.key)
        };
        sink.add_requirement(topic, key, config);
    }
    Ok(())
}

/// Whether the operator is told to ignore the resource.
fn is_unmanaged(row: &ResourceType, metadata: &Mapping<'_, '_>) -> bool {
    let Some(key) = row.managed_annotation else { return false };
    let Ok(annotations) = metadata.mapping("annotations") else { return false };
    let managed = annotations.get(key).and_then(|field| field.node.text());
    managed.is_some_and(|text| text.eq_ignore_ascii_case("false"))
}

/// Rejects one of `requirement_fields` that wrong indentation has put under `parent`, where it would not be read.
pub fn reject_misplaced_fields(parent: &Field<'_, '_>, requirement_fields: &[&str]) -> ReadResult {
    if !matches!(parent.node.value, Value::Map(_)) {
        return Ok(());
    }
    let holds_only_text = matches!(parent.key, "labels" | "annotations");
    for field in parent.node.mapping()?.fields() {
        let is_nested = !field.node.children().is_empty();
        // A label such as `partitions: "6"` is only a label.
        let is_quoted = matches!(field.node.value, Value::Quoted(_));
        let is_requirement = requirement_fields.contains(&field.key) && !is_quoted;
        if is_requirement || (holds_only_text && is_nested) {
            return misplaced(field, parent.key);
        }
    }
    Ok(())
}

/// Rejects a requirement or the topic's name at any depth of a field such as `clusterRef`, which is not read.
fn reject_requirements_in_reference(row: &ResourceType, reference: &Field<'_, '_>) -> ReadResult {
    let mut keys = row.requirement_fields();
    // A reference has a `name` of its own.
    keys.extend(row.spec_name().filter(|field| *field != "name"));
    let mut nodes = vec![reference.node];
    while let Some(node) = nodes.pop() {
        if !matches!(node.value, Value::Map(_)) {
            nodes.extend(node.children());
            continue;
        }
        for field in node.mapping()?.fields() {
            if keys.contains(&field.key) {
                return misplaced(field, reference.key);
            }
            nodes.push(field.node);
        }
    }
    Ok(())
}

fn misplaced(field: &Field<'_, '_>, parent: &str) -> ReadResult {
    Err(DocumentError::MisplacedField { parent: parent.to_owned(), key: field.key.to_owned() }.at(field.line))
}

//! What only Jikkou has: lists whose items have no `kind`, topics to delete, and ConfigMaps of its own.

use super::document::{Document, DocumentError, KAFKA_TOPIC, ReadResult, Reader, Sink};
use super::resource_types::{JIKKOU, JIKKOU_GROUP, JIKKOU_LIST};
use super::resources::{self, METADATA_FIELDS};
use super::walker::reject_hidden_topics;
use super::yaml::{Field, Mapping, Node, Value};

pub const TOPIC_READER: Reader = Reader { accepts: is_topic, read: read_topic };
pub const LIST_READER: Reader = Reader { accepts: is_list, read: read_list };
pub const CONFIG_MAP_READER: Reader = Reader { accepts: is_config_map, read: read_config_map };

const CORE_GROUP: &str = "core.jikkou.io";
const DELETE_ANNOTATION: &str = "jikkou.io/delete";
const LIST_FIELDS: [&str; 4] = ["apiVersion", "kind", "metadata", "items"];
const CONFIG_MAP_FIELDS: [&str; 5] = ["apiVersion", "kind", "metadata", "data", "immutable"];

fn is_topic(document: &Document<'_, '_>) -> bool {
    document.kind == Some(KAFKA_TOPIC) && document.api_group() == Some(JIKKOU_GROUP)
}

fn is_list(document: &Document<'_, '_>) -> bool {
    document.kind == Some(JIKKOU_LIST) && document.api_group() == Some(JIKKOU_GROUP)
}

fn is_config_map(document: &Document<'_, '_>) -> bool {
    document.kind == Some("ConfigMap") && document.api_group() == Some(CORE_GROUP)
}

fn read_topic(document: &Document<'_, '_>, sink: &mut Sink<'_, '_>) -> ReadResult {
    read_unless_deleted(document, false, sink)
}

fn read_unless_deleted(topic: &Document<'_, '_>, is_list_deleted: bool, sink: &mut Sink<'_, '_>) -> ReadResult {
    let is_deleted = delete_annotation(&topic.root.mapping("metadata")?)?.unwrap_or(is_list_deleted);
    if is_deleted {
        sink.count_mention();
        // Wrong indentation can put the next topic inside this one.
        return resources::check_fields(&JIKKOU, topic, sink);
    }
    resources::read_as(&JIKKOU, topic, sink)
}

/// The value of the delete annotation. `None` if it is absent.
fn delete_annotation(metadata: &Mapping<'_, '_>) -> ReadResult<Option<bool>> {
    let annotations = metadata.mapping("annotations")?;
    let Some(field) = annotations.get(DELETE_ANNOTATION) else { return Ok(None) };
    match field.scalar()?.to_ascii_lowercase().parse() {
        Ok(is_deleted) => Ok(Some(is_deleted)),
        Err(_) => Err(DocumentError::NotTrueOrFalse(DELETE_ANNOTATION).at(field.line)),
    }
}

fn read_list(list: &Document<'_, '_>, sink: &mut Sink<'_, '_>) -> ReadResult {
    let metadata = list.root.mapping("metadata")?;
    sink.reject_unknown_fields(&list.root, &LIST_FIELDS, "a KafkaTopicList");
    sink.reject_unknown_fields(&metadata, &METADATA_FIELDS, "metadata");
    for parent in metadata.fields() {
        resources::reject_misplaced_fields(parent, &["items"])?;
    }
    let is_deleted = delete_annotation(&metadata)?.unwrap_or(false);
    let Some(items) = list.root.get("items") else { return Ok(()) };
    for item in list_items(items)? {
        if sink.is_abandoned() {
            break;
        }
        if let Err(error) = read_item(item, is_deleted, sink) {
            sink.reject(error);
        }
    }
    Ok(())
}

fn read_item(item: &Node<'_>, is_list_deleted: bool, sink: &mut Sink<'_, '_>) -> ReadResult {
    let root = item.mapping()?;
    let kind = root.get("kind").map(Field::scalar).transpose()?;
    let topic = Document { line: item.line, kind, root };
    let is_other_kind = kind.is_some_and(|kind| kind != KAFKA_TOPIC);
    let is_other_group = topic.api_group().is_some_and(|group| group != JIKKOU_GROUP);
    if is_other_kind || is_other_group {
        return Err(DocumentError::ForeignItem.at(item.line));
    }
    read_unless_deleted(&topic, is_list_deleted, sink)
}

/// The items of a field that must be a list. Null counts as an empty list.
pub fn list_items<'n, 'a>(field: &Field<'n, 'a>) -> ReadResult<&'n [Node<'a>]> {
    if !matches!(field.node.value, Value::List(_) | Value::Null) {
        return Err(DocumentError::NeedsItems(field.key.to_owned()).at(field.line));
    }
    Ok(field.node.children())
}

fn read_config_map(config_map: &Document<'_, '_>, sink: &mut Sink<'_, '_>) -> ReadResult {
    let root = &config_map.root;
    let metadata = root.mapping("metadata")?;
    sink.reject_unknown_fields(root, &CONFIG_MAP_FIELDS, "a ConfigMap");
    sink.reject_unknown_fields(&metadata, &METADATA_FIELDS, "metadata");
    for parent in metadata.fields() {
        resources::reject_misplaced_fields(parent, &["data"])?;
    }
    for field in root.fields() {
        reject_hidden_topics(field.node)?;
    }
    let name = metadata.get("name").ok_or(DocumentError::NoMetadataName("ConfigMap").at(config_map.line))?;
    sink.add_config_map(name, &root.mapping("data")?)
}

//! Walks the documents of a YAML file, and hands each to the reader of its format.
//!
//! A resource that no reader accepts is passed over, unless it could be a topic or hold one.

use std::ops::ControlFlow;

use super::document::{Document, DocumentError, KAFKA_TOPIC, ReadResult, Reader, Sink};
use super::kustomize;
use super::resource_types::{JIKKOU_GROUP, is_topic_resource, kinds_mentioned};
use super::yaml::{self, Field, Node, Value};
use crate::contract::ContractBuilder;
use crate::model::Location;
use crate::text::nearest;

/// Adds the topics of every document in `text` to `builder`.
pub fn walk(text: &str, source: &Location, readers: &[Reader], builder: &mut ContractBuilder<'_>) {
    let mut walker = Walker { readers, sink: Sink::new(builder, source, text) };
    let parsed = yaml::each_document(text, |node| {
        walker.visit(node);
        if walker.sink.is_abandoned() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    if let Err(error) = parsed
        && !walker.sink.is_abandoned()
    {
        walker.sink.reject(error.into());
    }
}

struct Walker<'w, 'm> {
    readers: &'w [Reader],
    sink: Sink<'w, 'm>,
}

impl Walker<'_, '_> {
    /// Reads a document or a list of documents, and records any error.
    fn visit(&mut self, node: &Node<'_>) {
        if self.sink.is_abandoned() {
            return;
        }
        match &node.value {
            Value::Null => {}
            Value::List(items) => items.iter().for_each(|item| self.visit(item)),
            Value::Map(_) => {
                if let Err(error) = self.read_document(node) {
                    self.sink.reject(error);
                }
            }
            Value::Plain(_) | Value::Quoted(_) | Value::Tagged => self.sink.reject(DocumentError::NoKind.at(node.line)),
        }
    }

    fn read_document(&mut self, node: &Node<'_>) -> ReadResult {
        let root = node.mapping()?;
        let kind = root.get("kind").map(Field::scalar).transpose()?;
        let document = Document { line: node.line, kind, root };
        if let Some(reader) = self.readers.iter().find(|reader| (reader.accepts)(&document)) {
            return (reader.read)(&document, &mut self.sink);
        }
        if is_list(&document) {
            return self.read_list(&document);
        }
        if kustomize::accepts(&document) {
            kustomize::reject_topic_changes(&document, &mut self.sink)?;
        }
        reject_unless_other_resource(&document)?;
        if kind == Some("KafkaUser") {
            self.sink.note_kafka_user(document.line);
        }
        if kind == Some("ConfigMap") {
            return self.read_config_map(&document);
        }
        reject_hidden_topics(node)
    }

    /// Reads a ConfigMap, whose data may be a copy of topic resources for a pod to mount.
    fn read_config_map(&mut self, config_map: &Document<'_, '_>) -> ReadResult {
        for field in config_map.root.fields() {
            if field.key != "data"
                || !matches!(field.node.value, Value::Map(_))
                || is_topic_mapping(field.node.children())
            {
                reject_hidden_topics(field.node)?;
                continue;
            }
            for node in field.node.children() {
                if node.text().is_some_and(holds_topic_manifest) {
                    self.sink.add_copies(node)?;
                } else {
                    reject_hidden_topics(node)?;
                }
            }
        }
        Ok(())
    }

    fn read_list(&mut self, list: &Document<'_, '_>) -> ReadResult {
        for field in list.root.fields() {
            if field.key == "items" {
                self.visit(field.node);
            } else {
                reject_hidden_topics(field.node)?;
            }
        }
        Ok(())
    }
}

/// Whether it is a `List`, a `KafkaTopicList` or the like, as `kubectl get` prints.
fn is_list(document: &Document<'_, '_>) -> bool {
    document.kind.is_some_and(|kind| kind.ends_with("List")) && document.root.get("items").is_some()
}

/// Rejects a document that no reader accepts, unless it is a Kubernetes resource and clearly not a topic.
fn reject_unless_other_resource(document: &Document<'_, '_>) -> ReadResult {
    let kind_field = document.root.get("kind").ok_or(DocumentError::NoKind.at(document.line))?;
    let kind = kind_field.scalar()?;
    if kind == KAFKA_TOPIC {
        let api_version = document.root.get("apiVersion").ok_or(DocumentError::NoApiVersion.at(document.line))?;
        return Err(DocumentError::UnknownApiVersion(api_version.scalar()?.to_owned()).at(api_version.line));
    }
    if is_named_like_topic(kind) || has_partitions(document) || has_jikkou_items(document) {
        return Err(DocumentError::UnknownKind(kind.to_owned()).at(kind_field.line));
    }
    Ok(())
}

fn is_named_like_topic(kind: &str) -> bool {
    let kind = kind.to_ascii_lowercase();
    kind.ends_with("topic") || kind.ends_with("topics") || nearest(&kind, ["kafkatopic"], 2).is_some()
}

fn has_partitions(document: &Document<'_, '_>) -> bool {
    document.root.mapping("spec").is_ok_and(|spec| spec.get("partitions").is_some())
}

/// Whether it may be Jikkou's list under a mistyped `kind`. Its items have no `kind` to be known by.
fn has_jikkou_items(document: &Document<'_, '_>) -> bool {
    document.api_group() == Some(JIKKOU_GROUP) && document.root.get("items").is_some()
}

/// Rejects a topic inside another resource: in a template's objects, a ConfigMap's text or a patch.
pub fn reject_hidden_topics(node: &Node<'_>) -> ReadResult {
    let is_topic = match &node.value {
        Value::Map(children) => is_topic_mapping(children),
        _ => node.text().is_some_and(holds_topic_manifest),
    };
    if is_topic {
        return Err(DocumentError::HiddenTopic.at(node.line));
    }
    node.children().iter().try_for_each(reject_hidden_topics)
}

/// Whether a mapping is a topic resource. One with no `metadata`, `spec` or `items` only refers to a topic.
fn is_topic_mapping(children: &[Node<'_>]) -> bool {
    let (pairs, _) = children.as_chunks();
    let texts_of =
        |name| pairs.iter().filter(move |[key, _]| key.text() == Some(name)).filter_map(|[_, value]| value.text());
    let api_version = texts_of("apiVersion").next().unwrap_or_default();
    let (group, _) = api_version.split_once('/').unwrap_or_default();
    let has_kind = texts_of("kind").any(|kind| is_topic_resource(group, kind));
    let has_body = pairs.iter().any(|[key, _]| matches!(key.text(), Some("metadata" | "spec" | "items")));
    has_kind && has_body
}

/// Whether a scalar has the key `metadata` and the `kind` of a topic resource in it, as YAML or JSON.
fn holds_topic_manifest(text: &str) -> bool {
    let is_punctuation = |c: char| c.is_whitespace() || matches!(c, '"' | '\'' | ':');
    let follows_kind = |start: usize| text[..start].trim_end_matches(is_punctuation).ends_with("kind");
    let is_key = |after: &str| after.trim_start_matches(['"', '\'', '\\', ' ', '\t']).starts_with(':');
    let has_metadata = text.split("metadata").skip(1).any(is_key);
    let has_topic_name = text.split("topicName").skip(1).any(is_key) && text.contains("apiVersion");
    let is_stated = |kind| text.match_indices(kind).any(|(start, _)| follows_kind(start));
    (has_metadata || has_topic_name) && kinds_mentioned(text).any(is_stated)
}

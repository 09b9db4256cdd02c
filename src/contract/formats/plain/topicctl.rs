//! The files of topicctl. Those of a cluster and of ACLs have the same outline as a topic's, and are passed over.

use super::{PlainError, entry, stray};
use crate::contract::Key;
use crate::contract::builder::Target;
use crate::contract::formats::document::{Document, ReadResult, Sink};
use crate::contract::formats::yaml::{Field, Mapping, Node, Value};

const META_FIELDS: [&str; 7] = ["name", "cluster", "region", "environment", "description", "labels", "consumers"];
const SPEC_FIELDS: [&str; 6] =
    ["partitions", "replicationFactor", "retentionMinutes", "settings", "placement", "migration"];
/// The `spec` of a cluster or of ACLs has one of these.
const OTHER_SPEC_FIELDS: [&str; 3] = ["bootstrapAddrs", "zkAddrs", "acls"];
const MILLIS_PER_MINUTE: u64 = 60_000;

pub fn accepts(document: &Document<'_, '_>) -> bool {
    document.root.get("meta").is_some() && document.root.get("spec").is_some()
}

pub fn read(document: &Document<'_, '_>, sink: &mut Sink<'_, '_>) -> ReadResult {
    let meta = document.root.mapping("meta")?;
    let spec = document.root.mapping("spec")?;
    if has_any(&spec, &OTHER_SPEC_FIELDS) && !has_any(&spec, &SPEC_FIELDS) {
        return Ok(());
    }
    sink.reject_unknown_fields(&document.root, &["meta", "spec"], "a topicctl topic");
    sink.reject_unknown_fields(&meta, &META_FIELDS, "meta");
    sink.reject_unknown_fields(&spec, &SPEC_FIELDS, "spec");

    let name = meta.get("name").ok_or(PlainError::NoName("meta.name").at(document.line))?;
    let topic = sink.add_topic(name)?;
    for field in spec.fields() {
        match field.key {
            "partitions" => sink.add_requirement(topic, Ok(Key::Partitions), field),
            "replicationFactor" => sink.add_requirement(topic, Ok(Key::Replicas), field),
            "retentionMinutes" => add_retention(topic, field, sink)?,
            "settings" => entry::add_configs(topic, field, sink)?,
            "placement" | "migration" => stray::reject_inside(field)?,
            _ => {}
        }
    }
    meta.get("labels").map_or(Ok(()), stray::reject_inside)
}

fn has_any(spec: &Mapping<'_, '_>, keys: &[&str]) -> bool {
    keys.iter().any(|key| spec.get(key).is_some())
}

/// Requires `retention.ms`, unless `minutes` is 0, which topicctl takes as unset.
fn add_retention(topic: Target, minutes: &Field<'_, '_>, sink: &mut Sink<'_, '_>) -> ReadResult {
    let text = minutes.scalar()?;
    if text == "0" {
        return Ok(());
    }
    let millis = to_millis(text).ok_or(PlainError::NotMinutes.at(minutes.line))?;
    let node = Node { line: minutes.line, value: Value::Plain(millis.to_string().into()) };
    sink.add_requirement(topic, Key::parse_config("retention.ms"), &Field { node: &node, ..*minutes });
    Ok(())
}

/// `None` for anything but a decimal number that fits. With a leading zero, topicctl would read it as octal.
fn to_millis(minutes: &str) -> Option<u64> {
    if minutes.starts_with(['0', '+']) {
        return None;
    }
    minutes.parse::<u64>().ok()?.checked_mul(MILLIS_PER_MINUTE)
}

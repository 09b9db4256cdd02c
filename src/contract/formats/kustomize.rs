//! Kustomizations. None is applied, so one that could change a topic resource is rejected.

use super::document::{Document, DocumentError, ReadResult, Sink};
use super::resource_types::{is_topic_kind, mentions_topic_resource};
use super::yaml::{Node, Value};

/// The fields that can change a resource of any kind.
const UNTARGETED_FIELDS: [&str; 4] = ["namePrefix", "nameSuffix", "transformers", "components"];
const PATCH_FIELDS: [&str; 3] = ["patches", "patchesJson6902", "patchesStrategicMerge"];

pub fn accepts(document: &Document<'_, '_>) -> bool {
    matches!(document.kind, Some("Kustomization" | "Component"))
        && matches!(document.api_group(), None | Some("kustomize.config.k8s.io"))
}

/// Rejects the first field that could rename or change a topic resource.
pub fn reject_topic_changes(document: &Document<'_, '_>, sink: &mut Sink<'_, '_>) -> ReadResult {
    let items = |name| document.root.get(name).map_or(&[][..], |field| field.node.children());
    for name in UNTARGETED_FIELDS {
        if let Some(field) = document.root.get(name)
            && !is_empty(field.node)
        {
            return Err(DocumentError::Unbuilt(name).at(field.line));
        }
    }
    for name in PATCH_FIELDS {
        for patch in items(name) {
            check_patch(patch, name, sink)?;
        }
    }
    for replacement in items("replacements") {
        let spares_topics = |target| child(target, "select").is_some_and(selects_other_kind);
        if !child(replacement, "targets").is_some_and(|targets| targets.children().iter().all(spares_topics)) {
            return Err(DocumentError::Unbuilt("replacements").at(replacement.line));
        }
    }
    Ok(())
}

/// Rejects a patch that could apply to a topic. With no target, a patch applies to the resource that it names.
fn check_patch(patch: &Node<'_>, field: &'static str, sink: &mut Sink<'_, '_>) -> ReadResult {
    let unbuilt = Err(DocumentError::Unbuilt(field).at(patch.line));
    if let Some(target) = child(patch, "target") {
        return if selects_other_kind(target) { Ok(()) } else { unbuilt };
    }
    let source = child(patch, "path").or(child(patch, "patch")).unwrap_or(patch);
    let Some(text) = source.text() else { return unbuilt };
    let is_inline = text.contains(':');
    if !is_inline {
        sink.add_patch_file(text, field, patch.line);
    } else if mentions_topic_resource(text) {
        return unbuilt;
    }
    Ok(())
}

/// Whether a selector names one kind, and that is not a topic's. A kind can also be a pattern.
fn selects_other_kind(selector: &Node<'_>) -> bool {
    let kind = child(selector, "kind").and_then(Node::text).unwrap_or_default();
    !kind.is_empty() && !is_topic_kind(kind) && kind.bytes().all(|byte| byte.is_ascii_alphanumeric())
}

fn child<'n, 'a>(node: &'n Node<'a>, key: &str) -> Option<&'n Node<'a>> {
    Some(node.mapping().ok()?.get(key)?.node)
}

fn is_empty(node: &Node<'_>) -> bool {
    match &node.value {
        Value::Null => true,
        Value::List(items) => items.is_empty(),
        _ => node.text() == Some(""),
    }
}

//! YAML and JSON that is not a Kubernetes resource. A field that could be a requirement is read or rejected.
//!
//! Such a file can hold passwords, so an error cites a value only if it is a topic's own.

mod bitnami;
mod entry;
mod stray;
mod topicctl;
mod topics;
pub(super) mod unread;

use super::document::{Document, DocumentError, ReadResult, Reader, Sink};
use super::walker::reject_hidden_topics;
use super::yaml::AtLine;
use crate::text::cited;

pub const READER: Reader = Reader { accepts, read };

#[derive(Debug, thiserror::Error)]
pub enum PlainError {
    #[error(transparent)]
    Unread(unread::UnreadFormat),
    #[error("`topics` needs a list of topics, or a map from each name to its fields")]
    NotTopics,
    #[error("`provisioning.topics` needs a list of topics")]
    NotATopicList,
    #[error("a topic has no {0}")]
    NoName(&'static str),
    #[error("{} needs fields such as `partitions: 6` below it, or no value", cited(.0))]
    NotFields(String),
    #[error("{} could be a requirement, but is not read here; state it on each topic", cited(.0))]
    StrayField(String),
    #[error("`retentionMinutes` needs a whole number of minutes, with no sign or leading zero")]
    NotMinutes,
    #[error("`settings.files.topics` is not followed; name that file in PREFLIGHT_TOPICS_FILE instead")]
    OtherFile,
    #[error("a command that creates or alters a topic is not read; list the topic in `provisioning.topics`")]
    TopicCommand,
}

impl PlainError {
    fn at(self, line: usize) -> AtLine<DocumentError> {
        DocumentError::Plain(self).at(line)
    }
}

/// Whether a file is a chart's values, however it begins. As contract text, its passwords would be cited in errors.
pub fn has_provisioning_line(content: &str) -> bool {
    content.lines().any(|line| line.split('#').next().unwrap_or_default().trim() == "provisioning:")
}

fn accepts(document: &Document<'_, '_>) -> bool {
    // A chart's values may have a `kind` of their own.
    let is_resource = document.kind.is_some() && document.root.get("apiVersion").is_some();
    if is_resource {
        return false;
    }
    lists_topics(document) || topicctl::accepts(document) || unread::of_document(document).is_some()
}

/// Whether it has `topics` at the top or under `provisioning`. One values file can have both.
fn lists_topics(document: &Document<'_, '_>) -> bool {
    document.root.get("topics").is_some() || bitnami::accepts(&document.root)
}

fn read(document: &Document<'_, '_>, sink: &mut Sink<'_, '_>) -> ReadResult {
    if let Some(format) = unread::of_document(document) {
        return Err(PlainError::Unread(format).at(document.line));
    }
    if lists_topics(document) {
        bitnami::read(&document.root, sink)?;
        topics::read(&document.root, sink)?;
    } else {
        topicctl::read(document, sink)?;
    }
    document.root.fields().iter().try_for_each(|field| reject_hidden_topics(field.node))
}

//! The formats that a contract can be written in, and how one is told from another.
//!
//! To add a format that is YAML or JSON, write a `Reader` in a file of its own and list it in `READERS`.
//! A Kubernetes resource needs only a row in `resource_types`.

mod config_maps;
mod document;
mod jikkou;
mod kustomize;
pub(super) mod pending;
mod plain;
mod resource_types;
mod resources;
mod scanner;
#[cfg(test)]
mod tests;
mod text;
mod walker;
pub mod yaml;

use std::collections::BTreeSet;

use super::ContractBuilder;
use crate::model::Location;
use document::Reader;

/// The readers of YAML documents. The first that accepts a document reads it.
const READERS: &[Reader] =
    &[jikkou::TOPIC_READER, jikkou::LIST_READER, jikkou::CONFIG_MAP_READER, resources::READER, plain::READER];

const BYTE_ORDER_MARK: char = '\u{feff}';
/// DOS ends a file with it.
const CTRL_Z: char = '\u{1a}';

/// Where a contract was written, which decides what it may hold.
#[derive(Clone, Copy, PartialEq)]
pub enum Medium {
    /// An environment variable: contract text, with no comments.
    Variable,
    /// A file: contract text with comments, YAML or JSON.
    File,
}

#[derive(Debug, thiserror::Error)]
enum FormatError {
    #[error("begins with a Markdown fence or a `//` comment; remove it, and use `#` for comments")]
    ForeignMarkup,
    #[error("holds a manifest; mount it as a file, and name that in PREFLIGHT_TOPICS_FILE")]
    ManifestInVariable,
}

impl ContractBuilder<'_> {
    /// Adds the topics of one variable or file, in whichever format it is.
    pub fn add(&mut self, content: &str, source: &Location, medium: Medium) {
        match medium {
            Medium::Variable => self.add_variable(content, source),
            Medium::File => self.add_file(content, source),
        }
    }

    fn add_variable(&mut self, content: &str, source: &Location) {
        if is_yaml(content) && resource_types::mentions_topic_resource(content) {
            self.errors.add(source, FormatError::ManifestInVariable);
        } else {
            self.add_text(content, source, Medium::Variable);
        }
    }

    fn add_file(&mut self, content: &str, source: &Location) {
        let stripped = yaml::strip_marks(content);
        if is_yaml(&stripped) {
            let earlier_mentions = self.mentions();
            walker::walk(&stripped, source, READERS, self);
            if self.mentions() == earlier_mentions {
                self.pending.files_without_topics.insert(pending::FileName::new(source.source()));
            }
        } else if let Some(line) = plain::unread::first_hcl_line(source.source(), &stripped) {
            self.errors.add(&source.at_line(line), plain::unread::UnreadFormat::Terraform);
        } else if stripped.starts_with("```") || stripped.starts_with("//") {
            self.errors.add(&source.at_line(1), FormatError::ForeignMarkup);
        } else if plain::has_provisioning_line(&stripped) {
            walker::walk(&stripped, source, READERS, self);
        } else {
            self.add_text(&text::blank_marks(content), source, Medium::File);
        }
    }
}

/// The topics of a file that holds nothing but names, as any prose does. `None` for any other file.
pub fn bare_words(content: &str) -> Option<BTreeSet<String>> {
    if is_yaml(&yaml::strip_marks(content)) {
        return None;
    }
    text::bare_words(&text::blank_marks(content))
}

/// Whether `content` is YAML or JSON, judged by its first line that is not a comment.
fn is_yaml(content: &str) -> bool {
    let mut lines = content.split(['\n', '\r']).map(str::trim).filter(|line| !line.is_empty());
    let Some(first) = lines.find(|line| !line.starts_with('#')) else { return false };
    if first == "[" {
        return lines.next().is_some_and(|line| line.starts_with('{'));
    }
    let is_document_marker = first.split_whitespace().next() == Some("---");
    let is_directive = first.starts_with('%');
    let item = first.trim_start_matches(['-', '[', ' ', '\t']);
    is_document_marker || is_directive || item.starts_with('{') || starts_with_yaml_key(item)
}

/// Whether `line` begins like `key: value`. In contract text, no space follows a name's colon, though one may
/// follow a colon in a pattern.
fn starts_with_yaml_key(line: &str) -> bool {
    let Some((key, rest)) = line.split_once(':') else { return false };
    let is_one_word = !key.trim_end().contains([' ', '=', '#', ',']);
    let is_pattern = key.starts_with('/');
    is_one_word && !is_pattern && (rest.is_empty() || rest.starts_with(char::is_whitespace))
}

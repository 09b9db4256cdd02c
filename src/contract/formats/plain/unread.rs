//! The formats that are recognised only to be named in an error. Nothing in such a file is cited.

use crate::contract::formats::document::Document;
use crate::contract::formats::yaml::{Mapping, Node};

const HCL_BLOCKS: [&str; 8] = ["terraform", "provider", "resource", "data", "module", "variable", "locals", "output"];

#[derive(Debug, thiserror::Error)]
pub enum UnreadFormat {
    #[error("is Terraform, which is not read; list the topics as contract text, such as `orders:6:3`")]
    Terraform,
    #[error("is AsyncAPI, which is not read; list the topics as contract text, such as `orders:6:3`")]
    AsyncApi,
    #[error("is a JulieOps topology, which is not read; list the topics as contract text, such as `orders:6:3`")]
    JulieOps,
}

/// The format of a YAML or JSON document. `None` if it is none of these.
pub fn of_document(document: &Document<'_, '_>) -> Option<UnreadFormat> {
    let root = &document.root;
    let has = |key| root.get(key).is_some();
    if has("asyncapi") {
        return Some(UnreadFormat::AsyncApi);
    }
    if has("terraform_version") || has_topic_resource(root) {
        return Some(UnreadFormat::Terraform);
    }
    let projects = root.get("projects").map_or(&[][..], |field| field.node.children());
    if (has("context") && has("projects")) || projects.iter().any(has_topics) {
        return Some(UnreadFormat::JulieOps);
    }
    // These two words are too common to outweigh a list of topics, or a `kind`.
    if (has("terraform") || has("resource")) && document.kind.is_none() && !super::lists_topics(document) {
        return Some(UnreadFormat::Terraform);
    }
    None
}

fn has_topic_resource(root: &Mapping<'_, '_>) -> bool {
    root.mapping("resource").is_ok_and(|types| types.fields().iter().any(|field| field.key.ends_with("_topic")))
}

fn has_topics(project: &Node<'_>) -> bool {
    project.mapping().is_ok_and(|fields| fields.get("topics").is_some())
}

/// The first line that only Terraform's HCL would have. `None` if there is none, as in all valid contract text.
pub fn first_hcl_line(file_name: &str, content: &str) -> Option<usize> {
    let is_variables_file = file_name.ends_with(".tfvars");
    let is_hcl = |line| opens_hcl_block(line) || (is_variables_file && is_assignment(line));
    content.lines().position(is_hcl).map(|index| index + 1)
}

/// Whether `line` begins like `resource "kafka_topic" "orders" {`.
fn opens_hcl_block(line: &str) -> bool {
    let Some((header, _)) = line.split_once('{') else { return false };
    let keyword = header.split_whitespace().next().unwrap_or_default();
    let is_label_character = |c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '-' | '"' | ' ' | '\t');
    HCL_BLOCKS.contains(&keyword) && header.chars().all(is_label_character)
}

/// Whether `line` begins like `topics = `.
fn is_assignment(line: &str) -> bool {
    let Some((name, _)) = line.split_once(" = ") else { return false };
    name.trim_end().chars().all(|c| c.is_ascii_alphabetic() || c == '_')
}

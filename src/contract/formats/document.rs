//! What the reader of a YAML format works with: the document, the sink for its topics, and the errors.

use super::config_maps::{ConfigMapRef, ReferringTopic, StoredConfig};
use super::pending::{FileName, PatchFile};
use super::plain::PlainError;
use super::resource_types::products;
use super::yaml::{AtLine, Field, Mapping, Node, Value, YamlError};
use crate::contract::builder::{ContractBuilder, Target};
use crate::contract::constraint::Operator;
use crate::contract::key::{Key, KeyError};
use crate::model::{Location, TopicName};
use crate::text::{cited, did_you_mean, nearest};

/// The `kind` that most operators give a topic.
pub const KAFKA_TOPIC: &str = "KafkaTopic";
/// How many unknown fields of one mapping are reported.
const MAX_UNKNOWN_FIELDS: usize = 10;

/// The reader of one format.
pub struct Reader {
    /// Whether a document is in this format.
    pub accepts: fn(&Document<'_, '_>) -> bool,
    /// Gives the document's topics to the sink. An error ends this document only.
    pub read: fn(&Document<'_, '_>, &mut Sink<'_, '_>) -> ReadResult,
}

/// A mapping at the top of a file, or an item of a list there.
pub struct Document<'n, 'a> {
    pub line: usize,
    /// `None` if it is not a Kubernetes resource.
    pub kind: Option<&'n str>,
    pub root: Mapping<'n, 'a>,
}

impl Document<'_, '_> {
    /// The part of `apiVersion` before the `/`. `None` if there is no such part.
    pub fn api_group(&self) -> Option<&str> {
        let api_version = self.root.get("apiVersion")?.scalar().ok()?;
        let (group, _) = api_version.split_once('/')?;
        Some(group)
    }
}

pub type ReadResult<T = ()> = Result<T, AtLine<DocumentError>>;

#[derive(Debug, thiserror::Error)]
pub enum DocumentError {
    #[error(transparent)]
    Yaml(YamlError),
    #[error(transparent)]
    Plain(PlainError),
    #[error("is an unrendered template: run `helm template` first")]
    UnrenderedTemplate,
    #[error("is an unrendered template: render it first, as `jikkou prepare` does")]
    UnrenderedJinja,
    #[error("has a no-break space, which YAML does not take as a space")]
    NoBreakSpace,
    #[error(
        "is YAML with no `kind`, `topics` or `provisioning.topics`, and not a topicctl file. Give one of those, or \
         contract text such as `orders:6:3`"
    )]
    NoKind,
    #[error("kind {} is not read with this apiVersion; give a topic resource of one of {}", cited(.0), products())]
    UnknownKind(String),
    #[error("a {KAFKA_TOPIC} has no apiVersion")]
    NoApiVersion,
    #[error("this {KAFKA_TOPIC} is of {}, which is not read; give that of one of {}", cited(.0), products())]
    UnknownApiVersion(String),
    #[error("a topic resource stands inside another resource, where it is not read; give it as a document of its own")]
    HiddenTopic,
    #[error(
        "`{0}` can change a topic resource, so build it first: \
         `kustomize build FOLDER | PREFLIGHT_TOPICS_FILE=/dev/stdin topic-preflight`"
    )]
    Unbuilt(&'static str),
    #[error("a {kind} has no metadata.name or spec.{name_field}")]
    NoName { kind: &'static str, name_field: &'static str },
    #[error("a {0} has no metadata.name")]
    NoMetadataName(&'static str),
    #[error("an item of Jikkou's KafkaTopicList is not its {KAFKA_TOPIC}; give it as a document of its own")]
    ForeignItem,
    #[error("{} needs a list, with `- ` before each item", cited(.0))]
    NeedsItems(String),
    #[error("`{0}` must be true or false")]
    NotTrueOrFalse(&'static str),
    #[error("{parent} has no field {}{}; check its indentation", cited(.key), did_you_mean(*.suggestion))]
    UnknownField { parent: &'static str, key: String, suggestion: Option<&'static str> },
    #[error("{} is inside {parent}; check its indentation", cited(.key))]
    MisplacedField { parent: String, key: String },
    #[error("{} is octal to Kubernetes; drop the leading zero", cited(.0))]
    Octal(String),
}

impl DocumentError {
    pub fn at(self, line: usize) -> AtLine<Self> {
        AtLine { line, error: self }
    }
}

impl From<AtLine<YamlError>> for AtLine<DocumentError> {
    fn from(AtLine { line, error }: AtLine<YamlError>) -> Self {
        DocumentError::Yaml(error).at(line)
    }
}

/// Takes the topics, requirements and errors of one YAML file into the contract.
pub struct Sink<'s, 'm> {
    builder: &'s mut ContractBuilder<'m>,
    source: &'s Location,
    /// The whole file.
    text: &'s str,
}

impl<'s, 'm> Sink<'s, 'm> {
    pub fn new(builder: &'s mut ContractBuilder<'m>, source: &'s Location, text: &'s str) -> Self {
        Self { builder, source, text }
    }

    pub fn is_abandoned(&self) -> bool {
        self.builder.is_abandoned()
    }

    /// Adds the topic that `name` names.
    pub fn add_topic(&mut self, name: &Field<'_, '_>) -> ReadResult<Target> {
        let location = self.source.at_line(name.line);
        let name = TopicName::new(name.scalar()?);
        Ok(self.builder.add_topic(name, &location))
    }

    /// Marks `topic` as one that an operator creates and keeps as its resource says.
    pub fn manage(&mut self, topic: Target) {
        self.builder.manage(topic);
    }

    /// Returns a target for the requirements of a resource, on `line`, that its operator ignores.
    pub fn unmanaged(&mut self, topic: Target, line: usize) -> Target {
        self.builder.unmanaged(topic, self.source.at_line(line))
    }

    /// Takes the manifests in a scalar's text as copies of documents that must stand elsewhere.
    pub fn add_copies(&mut self, node: &Node<'_>) -> ReadResult {
        let location = self.source.at_line(node.line);
        self.builder.add_copies(node.text().unwrap_or_default(), &location).map_err(|error| error.at(node.line))
    }

    /// Notes that the file speaks of topics, though it may require none.
    pub fn count_mention(&mut self) {
        self.builder.mentions += 1;
    }

    /// Keeps the data of one of Jikkou's ConfigMaps for the topics that refer to it.
    pub fn add_config_map(&mut self, name: &Field<'_, '_>, data: &Mapping<'_, '_>) -> ReadResult {
        self.count_mention();
        let data = StoredConfig::all_of(data, self.source);
        self.builder.pending.config_maps.add(name.scalar()?, data, self.source.at_line(name.line));
        Ok(())
    }

    /// Requires the configs of the ConfigMaps in `names`, and those of `own_configs` that they do not replace.
    pub fn add_config_map_refs(
        &mut self,
        topic: Target,
        names: &[Field<'_, '_>],
        own_configs: &Mapping<'_, '_>,
    ) -> ReadResult {
        let mut refs = Vec::new();
        for name in names {
            refs.push(ConfigMapRef { name: name.scalar()?.to_owned(), location: self.source.at_line(name.line) });
        }
        let own_configs = StoredConfig::all_of(own_configs, self.source);
        self.builder.pending.config_maps.add_topic(ReferringTopic { target: topic, own_configs, refs });
        Ok(())
    }

    /// Remembers a `KafkaUser` on `line`, to name it if no topic comes with it.
    pub fn note_kafka_user(&mut self, line: usize) {
        self.builder.pending.kafka_user.get_or_insert_with(|| self.source.at_line(line));
    }

    /// Requires the patch at `path`, which is relative to this file, to be read and to hold no topic.
    pub fn add_patch_file(&mut self, path: &str, field: &'static str, line: usize) {
        let (folder, _) = self.source.source().rsplit_once('/').unwrap_or_default();
        let path = FileName::new(&format!("{folder}/{path}"));
        self.builder.pending.patch_files.push(PatchFile { path, field, location: self.source.at_line(line) });
    }

    /// Requires `key` to equal the value of `field`.
    pub fn add_requirement(&mut self, topic: Target, key: Result<Key, KeyError>, field: &Field<'_, '_>) {
        if self.is_abandoned() {
            return;
        }
        let location = self.source.at_line(field.line);
        match field_value(key.as_ref().ok(), field) {
            Ok(value) => self.builder.add_requirement(topic, key, Operator::Equal, &value, &location),
            Err(error) => self.reject(error),
        }
    }

    /// Records an error. A template or a no-break space near it is reported in its place.
    pub fn reject(&mut self, error: AtLine<DocumentError>) {
        let AtLine { line, error } = underlying_error(self.text, error.line).unwrap_or(error);
        self.builder.errors.add(&self.source.at_line(line), error);
    }

    /// Records an error for each field that is not in `known`. `parent` is the mapping's name in the message.
    pub fn reject_unknown_fields(&mut self, mapping: &Mapping<'_, '_>, known: &[&'static str], parent: &'static str) {
        let unknown = mapping.fields().iter().filter(|field| !known.contains(&field.key));
        for field in unknown.take(MAX_UNKNOWN_FIELDS) {
            let suggestion = nearest(field.key, known.iter().copied(), 2);
            let error = DocumentError::UnknownField { parent, key: field.key.to_owned(), suggestion };
            self.reject(error.at(field.line));
        }
    }
}

/// Looks for a template or a no-break space on `error_line` and the lines beside it.
///
/// YAML reads both as something else, so the error that they lead to would not name the real cause.
fn underlying_error(text: &str, error_line: usize) -> Option<AtLine<DocumentError>> {
    let numbered_lines = (1..).zip(text.lines());
    for (number, line) in numbered_lines.skip(error_line.saturating_sub(2)).take(3) {
        let code = line.split('#').next().unwrap_or_default();
        if code.contains("{%") {
            return Some(DocumentError::UnrenderedJinja.at(number));
        }
        if code.contains("{{") {
            return Some(DocumentError::UnrenderedTemplate.at(number));
        }
        if code.contains('\u{a0}') {
            return Some(DocumentError::NoBreakSpace.at(number));
        }
    }
    None
}

/// The value that `field` gives to `key`, as contract text has it.
pub fn field_value(key: Option<&Key>, field: &Field<'_, '_>) -> ReadResult<String> {
    let may_be_empty = key.is_some_and(|key| key.kind().may_be_empty());
    if may_be_empty && is_empty_list(field) {
        return Ok(String::new());
    }
    let value = requirement_value(field)?;
    if value.contains("{%") && value.contains("%}") {
        return Err(DocumentError::UnrenderedJinja.at(field.line));
    }
    Ok(value)
}

/// Whether a field's value is `[]` or `""`.
fn is_empty_list(field: &Field<'_, '_>) -> bool {
    match &field.node.value {
        Value::List(nodes) => nodes.is_empty(),
        Value::Quoted(text) => text.is_empty(),
        _ => false,
    }
}

/// A field's value as contract text has it. A list is joined with commas.
fn requirement_value(field: &Field<'_, '_>) -> ReadResult<String> {
    match &field.node.value {
        Value::List(nodes) if !nodes.is_empty() => {
            let mut items = Vec::new();
            for node in nodes.iter() {
                let item = Field { node, ..*field };
                items.push(item.scalar()?);
            }
            Ok(items.join(","))
        }
        Value::Plain(text) if is_octal(text) => Err(DocumentError::Octal(text.to_string()).at(field.line)),
        _ => Ok(field.scalar()?.to_owned()),
    }
}

/// Whether YAML 1.1 would read another number than YAML 1.2 does.
fn is_octal(text: &str) -> bool {
    let digits = text.trim_start_matches(['+', '-']).replace('_', "");
    digits.starts_with('0')
        && digits.trim_start_matches('0').len() > 1
        && digits.bytes().all(|byte| matches!(byte, b'0'..=b'7'))
}

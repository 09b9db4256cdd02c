//! Strimzi's `KafkaTopic` resources as topics. Whatever could be a topic or a requirement is read or refused.

use super::Key;
use super::builder::{ContractBuilder, Owner};
use super::value::Operator;
use super::yaml::{self, Field, Flaw, Node, Value};
use crate::model::{Location, TopicName};
use crate::text::{cited, did_you_mean, nearest};

const KIND: &str = "KafkaTopic";
const TOP: [&str; 5] = ["apiVersion", "kind", "metadata", "spec", "status"];
const SPEC: [&str; 4] = ["topicName", "partitions", "replicas", "config"];
const METADATA: [&str; 16] = [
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

type Fields<'n, 'a> = [Field<'n, 'a>];

impl ContractBuilder<'_> {
    pub(super) fn add_yaml(&mut self, text: &str, source: &Location) {
        let mut reader = Reader { builder: self, source, text };
        let read = yaml::each_document(text, |document| {
            reader.object(document);
            if reader.builder.is_abandoned() { Err(Flaw::default()) } else { Ok(()) }
        });
        if let Err(flaw) = read
            && !reader.builder.is_abandoned()
        {
            reader.refuse(flaw);
        }
    }
}

struct Reader<'r, 'm> {
    builder: &'r mut ContractBuilder<'m>,
    source: &'r Location,
    text: &'r str,
}

impl Reader<'_, '_> {
    fn refuse(&mut self, (line, cause): Flaw) {
        // YAML reads these as something else, so what it finds wrong would not name the real cause.
        let disguised = |(line, text): (usize, &str)| match text.split('#').next()? {
            code if code.contains("{{") => Some((line, "is an unrendered template: run `helm template` first")),
            code if code.contains('\u{a0}') => {
                Some((line, "has a no-break space, which YAML does not take as a space"))
            }
            _ => None,
        };
        let mut near = (1..).zip(self.text.lines()).skip(line.saturating_sub(2)).take(3);
        let (line, cause) = near.find_map(disguised).unwrap_or((line, &cause));
        self.builder.errors.add(&self.source.at_line(line), cause);
    }

    fn object(&mut self, node: &Node<'_>) {
        if !self.builder.is_abandoned() {
            self.try_object(node).unwrap_or_else(|flaw| self.refuse(flaw));
        }
    }

    fn try_object(&mut self, node: &Node<'_>) -> Result<(), Flaw> {
        const NO_KIND: &str = "is YAML with no `kind`, so not a Kubernetes resource. Give Strimzi KafkaTopic \
                               resources, or contract text such as `orders:6:3`";
        match &node.value {
            Value::Null => return Ok(()),
            Value::List(items) => {
                items.iter().for_each(|item| self.object(item));
                return Ok(());
            }
            Value::Map(_) => {}
            _ => return Err((node.line, NO_KIND.to_owned())),
        }
        let fields = node.fields()?;
        let kind = find(&fields, "kind").ok_or((node.line, NO_KIND.to_owned()))?;
        match scalar(kind)? {
            KIND => self.topic(node.line, &fields),
            name if name.ends_with("List") && find(&fields, "items").is_some() => {
                for field in &fields {
                    match field.key {
                        "items" => self.object(field.node),
                        _ => refuse_hidden(field.node)?,
                    }
                }
                Ok(())
            }
            name if could_be_topic(name) || is_shaped_like_topic(&fields) => {
                Err((kind.line, format!("kind {} is not read: only Strimzi's {KIND} is", cited(name))))
            }
            _ => refuse_hidden(node),
        }
    }

    fn topic(&mut self, line: usize, fields: &Fields<'_, '_>) -> Result<(), Flaw> {
        let version = find(fields, "apiVersion").ok_or((line, format!("a {KIND} has no apiVersion")))?;
        if !scalar(version)?.starts_with("kafka.strimzi.io/") {
            let cause = format!("this {KIND} is of {}; only that of kafka.strimzi.io is read", cited(scalar(version)?));
            return Err((version.line, cause));
        }
        let part = |name| find(fields, name).map_or(Ok(Vec::new()), |field| field.node.fields());
        let (metadata, spec) = (part("metadata")?, part("spec")?);
        self.refuse_unknown(fields, &TOP, "a KafkaTopic");
        self.refuse_unknown(&metadata, &METADATA, "metadata");
        self.refuse_unknown(&spec, &SPEC, "spec");
        let misplaced = |field: &Field<'_, '_>, within: &str| {
            Err((field.line, format!("{} is inside {within}; check its indentation", cited(field.key))))
        };
        let is_requirement = |field: &Field<'_, '_>| ["spec", "partitions", "replicas", "config"].contains(&field.key);
        for holder in metadata.iter().chain(find(fields, "status")) {
            let is_labels = ["labels", "annotations"].contains(&holder.key);
            for field in if matches!(holder.node.value, Value::Map(_)) { holder.node.fields()? } else { Vec::new() } {
                let is_nested = !field.node.children().is_empty();
                if is_labels && is_nested || is_requirement(&field) && !matches!(field.node.value, Value::Quoted(_)) {
                    return misplaced(&field, holder.key);
                }
            }
        }

        let name = find(&spec, "topicName").or(find(&metadata, "name"));
        let name = name.ok_or((line, format!("a {KIND} has no metadata.name or spec.topicName")))?;
        let owner = self
            .builder
            .topic(TopicName::new(scalar(name)?).map_err(|error| error.to_string()), &self.source.at_line(name.line));
        for count in ["partitions", "replicas"].iter().filter_map(|key| find(&spec, key)) {
            self.require(owner, Key::parse(count.key), count);
        }
        for config in find(&spec, "config").map_or(Ok(Vec::new()), |field| field.node.fields())? {
            let key = Key::parse(config.key).and_then(|key| match key {
                Key::Config(_) => Ok(key),
                _ => Err(format!("{} is not a topic config; check its indentation", cited(config.key))),
            });
            self.require(owner, key, &config);
        }
        Ok(())
    }

    fn refuse_unknown(&mut self, fields: &Fields<'_, '_>, known: &[&str], within: &str) {
        for field in fields.iter().filter(|field| !known.contains(&field.key)).take(10) {
            let meant = did_you_mean(nearest(field.key, known.iter().copied(), 2));
            self.refuse((
                field.line,
                format!("{within} has no field {}{meant}; check its indentation", cited(field.key)),
            ));
        }
    }

    fn require(&mut self, owner: Owner, key: Result<Key, String>, field: &Field<'_, '_>) {
        if self.builder.is_abandoned() {
            return;
        }
        match value(field) {
            Ok(text) => self.builder.require(owner, key, Operator::Equal, &text, &self.source.at_line(field.line)),
            Err(flaw) => self.refuse(flaw),
        }
    }
}

fn find<'f, 'n, 'a>(fields: &'f Fields<'n, 'a>, key: &str) -> Option<&'f Field<'n, 'a>> {
    fields.iter().find(|field| field.key == key)
}

fn scalar<'n>(field: &Field<'n, '_>) -> Result<&'n str, Flaw> {
    let why = if matches!(field.node.value, Value::Null) { "has no value" } else { "needs one plain value" };
    let text = field.node.text().map(str::trim).filter(|text| !text.is_empty());
    text.ok_or_else(|| (field.line, format!("{} {why}", cited(field.key))))
}

fn value(field: &Field<'_, '_>) -> Result<String, Flaw> {
    match &field.node.value {
        Value::List(items) if !items.is_empty() => {
            let items: Result<Vec<_>, _> = items.iter().map(|node| scalar(&Field { node, ..*field })).collect();
            Ok(items?.join(","))
        }
        Value::Plain(text) if is_octal(text) => {
            Err((field.line, format!("{} is octal to Kubernetes; drop the leading zero", cited(text))))
        }
        _ => scalar(field).map(str::to_owned),
    }
}

/// Whether YAML 1.1 would read another number than YAML 1.2 does.
fn is_octal(text: &str) -> bool {
    let digits = text.trim_start_matches(['+', '-']).replace('_', "");
    digits.starts_with('0')
        && digits.trim_start_matches('0').len() > 1
        && digits.bytes().all(|byte| matches!(byte, b'0'..=b'7'))
}

fn could_be_topic(kind: &str) -> bool {
    let kind = kind.to_ascii_lowercase();
    kind.ends_with("topic") || kind.ends_with("topics") || nearest(&kind, ["kafkatopic"], 2).is_some()
}

fn is_shaped_like_topic(fields: &Fields<'_, '_>) -> bool {
    let spec = find(fields, "spec").and_then(|spec| spec.node.fields().ok()).unwrap_or_default();
    find(&spec, "partitions").is_some()
}

/// A topic inside another resource: a template's objects, a ConfigMap's text, a patch.
fn refuse_hidden(node: &Node<'_>) -> Result<(), Flaw> {
    let is_topic = match &node.value {
        Value::Map(nodes) => {
            let pairs = || nodes.as_chunks().0.iter().map(|[key, value]| (key.text(), value));
            pairs().any(|(key, value)| key == Some("kind") && value.text() == Some(KIND))
                && pairs().any(|(key, _)| matches!(key, Some("metadata" | "spec")))
        }
        _ => node.text().is_some_and(|text| {
            let is_noise = |c: char| c.is_whitespace() || "\"':".contains(c);
            let mut before = text.match_indices(KIND).map(|(at, _)| text[..at].trim_end_matches(is_noise));
            text.contains("metadata") && before.any(|before| before.ends_with("kind"))
        }),
    };
    if is_topic {
        return Err((
            node.line,
            format!("a {KIND} stands inside another resource, where it is not read; give it as a document of its own"),
        ));
    }
    node.children().iter().try_for_each(refuse_hidden)
}

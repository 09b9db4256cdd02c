//! YAML and JSON as a tree with line numbers and size limits. It knows nothing of topics.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::ops::ControlFlow;
use std::rc::Rc;

use granit_parser::{Event, Parser, ScalarStyle};

use super::{BYTE_ORDER_MARK, CTRL_Z};
use crate::text::cited;

const MAX_DEPTH: usize = 64;
const MAX_VALUES: usize = 2_000_000;
/// What aliases may add to a file, in bytes, with each value counted as at least `VALUE_SIZE`.
const MAX_EXPANSION: usize = 16 << 20;
const VALUE_SIZE: usize = 16;

/// The parser's anchor id for a node that has no anchor.
const NO_ANCHOR: usize = 0;

/// An error and the line that it is on.
#[derive(Debug)]
pub struct AtLine<E> {
    pub line: usize,
    pub error: E,
}

#[derive(Debug, thiserror::Error)]
pub enum YamlError {
    #[error("is not valid YAML: {0}")]
    Syntax(String),
    #[error("is past the limit of {MAX_DEPTH} levels of YAML nesting")]
    TooDeep,
    #[error("is past the limit of 2,000,000 YAML values in a file")]
    TooManyValues,
    #[error("its aliases expand past the limit of 16 MiB")]
    AliasesTooLarge,
    #[error("an alias stands inside its own anchor")]
    RecursiveAlias,
    #[error("expected lines of `key: value` here")]
    NotAMapping,
    #[error("a key is not plain text")]
    KeyNotText,
    #[error("{} stands twice; between two documents goes a line of `---`", cited(.0))]
    DuplicateKey(String),
    #[error("{} has no value", cited(.0))]
    NoValue(String),
    #[error("{} needs one plain value", cited(.0))]
    NotAScalar(String),
}

impl YamlError {
    fn at(self, line: usize) -> AtLine<Self> {
        AtLine { line, error: self }
    }
}

/// A value and the line that it starts on.
#[derive(Clone)]
pub struct Node<'a> {
    pub line: usize,
    pub value: Value<'a>,
}

#[derive(Clone)]
pub enum Value<'a> {
    Null,
    /// A scalar with no quotes, so YAML may take it for a number.
    Plain(Cow<'a, str>),
    Quoted(Cow<'a, str>),
    /// A scalar whose tag gives it a meaning that is not its text.
    Tagged,
    List(Rc<[Node<'a>]>),
    /// Keys and values in turn.
    Map(Rc<[Node<'a>]>),
}

/// One `key: value` of a mapping.
pub struct Field<'n, 'a> {
    pub key: &'n str,
    /// The line of the key.
    pub line: usize,
    pub node: &'n Node<'a>,
}

impl<'n> Field<'n, '_> {
    /// The value's text, trimmed. Anything but a scalar that is not blank is an error.
    pub fn scalar(&self) -> Result<&'n str, AtLine<YamlError>> {
        if matches!(self.node.value, Value::Null) {
            return Err(YamlError::NoValue(self.key.to_owned()).at(self.line));
        }
        let text = self.node.text().unwrap_or_default().trim();
        if text.is_empty() {
            return Err(YamlError::NotAScalar(self.key.to_owned()).at(self.line));
        }
        Ok(text)
    }
}

/// The fields of a mapping, in order, each key once.
#[derive(Default)]
pub struct Mapping<'n, 'a>(Vec<Field<'n, 'a>>);

impl<'n, 'a> Mapping<'n, 'a> {
    pub fn fields(&self) -> &[Field<'n, 'a>] {
        &self.0
    }

    pub fn get(&self, key: &str) -> Option<&Field<'n, 'a>> {
        self.0.iter().find(|field| field.key == key)
    }

    /// The mapping under `key`. It is empty if the key is absent.
    pub fn mapping(&self, key: &str) -> Result<Self, AtLine<YamlError>> {
        match self.get(key) {
            Some(field) => field.node.mapping(),
            None => Ok(Self::default()),
        }
    }
}

impl<'a> Node<'a> {
    /// A scalar's text. `None` for any other value.
    pub fn text(&self) -> Option<&str> {
        match &self.value {
            Value::Plain(text) | Value::Quoted(text) => Some(text),
            _ => None,
        }
    }

    /// A list's items, or a mapping's keys and values in turn.
    pub fn children(&self) -> &[Self] {
        match &self.value {
            Value::List(nodes) | Value::Map(nodes) => nodes,
            _ => &[],
        }
    }

    /// The node as a mapping, with the fields that `<<` merges in. Null counts as an empty mapping.
    pub fn mapping(&self) -> Result<Mapping<'_, 'a>, AtLine<YamlError>> {
        if !matches!(self.value, Value::Map(_) | Value::Null) {
            return Err(YamlError::NotAMapping.at(self.line));
        }
        let mut fields = Vec::new();
        let mut keys = HashSet::new();
        let mut merged: &[Self] = &[];
        let (pairs, _) = self.children().as_chunks();
        for [key, node] in pairs {
            let line = key.line;
            let key = key.text().ok_or(YamlError::KeyNotText.at(line))?;
            if !keys.insert(key) {
                return Err(YamlError::DuplicateKey(key.to_owned()).at(line));
            }
            match (key, &node.value) {
                ("<<", Value::List(maps)) => merged = maps,
                ("<<", _) => merged = std::slice::from_ref(node),
                _ => fields.push(Field { key, line, node }),
            }
        }
        for map in merged {
            for field in map.mapping()?.0 {
                if keys.insert(field.key) {
                    fields.push(field);
                }
            }
        }
        Ok(Mapping(fields))
    }
}

/// Removes the byte-order marks of files that were joined, and the Ctrl-Z that ends a DOS file.
pub fn strip_marks(text: &str) -> Cow<'_, str> {
    let text = text.trim_end_matches(CTRL_Z);
    if text.contains(BYTE_ORDER_MARK) { text.replace(BYTE_ORDER_MARK, "").into() } else { text.into() }
}

/// Parses `text`, and calls `read` with one document at a time until it breaks.
///
/// The text of a file goes through [`strip_marks`] first.
pub fn each_document<'a>(
    text: &'a str,
    mut read: impl FnMut(&Node<'a>) -> ControlFlow<()>,
) -> Result<(), AtLine<YamlError>> {
    let mut tree = TreeBuilder::default();
    for parsed in Parser::new_from_str(text) {
        let (event, span) = parsed.map_err(|error| parser_error(error.info()).at(error.marker().line()))?;
        let line = span.start.line();
        let document = tree.push(event, line).map_err(|error| error.at(line))?;
        if let Some(document) = document
            && read(&document).is_break()
        {
            break;
        }
    }
    Ok(())
}

fn parser_error(message: impl Into<String>) -> YamlError {
    let message = message.into();
    // The parser cites the character, which may be a password's.
    if message.starts_with("unexpected character") {
        return YamlError::Syntax("unexpected character; a value that begins with one needs quotes".to_owned());
    }
    if message.contains("recursion limit") { YamlError::TooDeep } else { YamlError::Syntax(message) }
}

/// A node, with its size and depth once its aliases are expanded.
#[derive(Clone)]
struct Measured<'a> {
    node: Node<'a>,
    size: usize,
    depth: usize,
}

/// A list or mapping whose end has not come yet.
struct OpenCollection<'a> {
    line: usize,
    anchor: usize,
    children: Vec<Node<'a>>,
    size: usize,
    /// The depth of its deepest child.
    depth: usize,
}

/// Builds documents from the parser's events. An alias shares its anchor's nodes, and is only counted.
#[derive(Default)]
struct TreeBuilder<'a> {
    open: Vec<OpenCollection<'a>>,
    anchors: HashMap<usize, Measured<'a>>,
    values: usize,
    /// The size that aliases have added so far.
    expansion: usize,
}

impl<'a> TreeBuilder<'a> {
    /// Takes the next event. Returns the document that it completes, if any.
    fn push(&mut self, event: Event<'a>, line: usize) -> Result<Option<Node<'a>>, YamlError> {
        match event {
            Event::SequenceStart { anchor_id, .. } | Event::MappingStart { anchor_id, .. } => {
                if self.open.len() == MAX_DEPTH {
                    return Err(YamlError::TooDeep);
                }
                let children = Vec::new();
                self.open.push(OpenCollection { line, anchor: anchor_id, children, size: VALUE_SIZE, depth: 0 });
                Ok(None)
            }
            Event::SequenceEnd { .. } => self.close(Value::List),
            Event::MappingEnd { .. } => self.close(Value::Map),
            Event::Scalar { value, style, anchor_id, tag, .. } => {
                let size = VALUE_SIZE + value.len();
                let value = match tag.as_ref().map(|tag| tag.core_suffix()) {
                    Some(Some("str")) => Value::Quoted(value),
                    None | Some(Some("int" | "float" | "bool" | "null")) => untagged(value, style),
                    Some(_) => Value::Tagged,
                };
                self.attach(Measured { node: Node { line, value }, size, depth: 0 }, anchor_id)
            }
            Event::Alias { anchor_id, .. } => {
                let target = self.anchors.get(&anchor_id).ok_or(YamlError::RecursiveAlias)?.clone();
                self.expansion += target.size;
                if self.expansion > MAX_EXPANSION {
                    return Err(YamlError::AliasesTooLarge);
                }
                if self.open.len() + target.depth > MAX_DEPTH {
                    return Err(YamlError::TooDeep);
                }
                self.attach(target, NO_ANCHOR)
            }
            _ => Ok(None),
        }
    }

    /// Ends the innermost collection, as the value that `wrap` makes of its children.
    fn close(&mut self, wrap: fn(Rc<[Node<'a>]>) -> Value<'a>) -> Result<Option<Node<'a>>, YamlError> {
        let Some(OpenCollection { line, anchor, children, size, depth }) = self.open.pop() else { return Ok(None) };
        let node = Node { line, value: wrap(children.into()) };
        self.attach(Measured { node, size, depth: depth + 1 }, anchor)
    }

    /// Adds a finished node to its parent. A node with no parent is a document, and is returned.
    fn attach(&mut self, child: Measured<'a>, anchor: usize) -> Result<Option<Node<'a>>, YamlError> {
        self.values += 1;
        if self.values > MAX_VALUES {
            return Err(YamlError::TooManyValues);
        }
        if anchor != NO_ANCHOR {
            self.anchors.insert(anchor, child.clone());
        }
        let Some(parent) = self.open.last_mut() else { return Ok(Some(child.node)) };
        parent.size += child.size;
        parent.depth = parent.depth.max(child.depth);
        parent.children.push(child.node);
        Ok(None)
    }
}

fn untagged(text: Cow<'_, str>, style: ScalarStyle) -> Value<'_> {
    if !matches!(style, ScalarStyle::Plain { .. }) {
        return Value::Quoted(text);
    }
    match &*text {
        "" | "~" | "null" | "Null" | "NULL" => Value::Null,
        _ => Value::Plain(text),
    }
}

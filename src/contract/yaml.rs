//! YAML and JSON as a tree that knows its lines, within limits.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use granit_parser::{Event, Parser, ScalarStyle};

use crate::text::cited;

const MAX_DEPTH: usize = 64;
const MAX_VALUES: usize = 2_000_000;
/// What aliases may add to a file, in bytes, with each value counted as at least `VALUE_SIZE`.
const MAX_EXPANSION: usize = 16 << 20;
const VALUE_SIZE: usize = 16;

/// A line, and what is wrong there.
pub type Flaw = (usize, String);

#[derive(Clone)]
pub struct Node<'a> {
    pub line: usize,
    pub value: Value<'a>,
}

#[derive(Clone)]
pub enum Value<'a> {
    Null,
    /// With no quotes, so YAML may take it for a number.
    Plain(Cow<'a, str>),
    Quoted(Cow<'a, str>),
    /// A scalar whose tag gives it a meaning that is not its text.
    Tagged,
    List(Rc<[Node<'a>]>),
    /// Keys and values in turn.
    Map(Rc<[Node<'a>]>),
}

pub struct Field<'n, 'a> {
    pub key: &'n str,
    pub line: usize,
    pub node: &'n Node<'a>,
}

impl<'a> Node<'a> {
    pub fn text(&self) -> Option<&str> {
        match &self.value {
            Value::Plain(text) | Value::Quoted(text) => Some(text),
            _ => None,
        }
    }

    pub fn children(&self) -> &[Self] {
        match &self.value {
            Value::List(nodes) | Value::Map(nodes) => nodes,
            _ => &[],
        }
    }

    /// A mapping's fields, with those that `<<` merges in. Null counts as an empty mapping.
    pub fn fields(&self) -> Result<Vec<Field<'_, 'a>>, Flaw> {
        if !matches!(self.value, Value::Map(_) | Value::Null) {
            return Err((self.line, "expected lines of `key: value` here".to_owned()));
        }
        let (mut fields, mut keys, mut merged) = (Vec::new(), HashSet::new(), &[][..]);
        for [key, node] in self.children().as_chunks().0 {
            let (line, key) = (key.line, key.text().ok_or((key.line, "a key is not plain text".to_owned()))?);
            if !keys.insert(key) {
                return Err((line, format!("{} stands twice; between two documents goes a line of `---`", cited(key))));
            }
            match (key, &node.value) {
                ("<<", Value::List(maps)) => merged = maps,
                ("<<", _) => merged = std::slice::from_ref(node),
                _ => fields.push(Field { key, line, node }),
            }
        }
        for map in merged {
            fields.extend(map.fields()?.into_iter().filter(|field| keys.insert(field.key)));
        }
        Ok(fields)
    }
}

/// A node, with its size and depth once its aliases are expanded.
#[derive(Clone)]
struct Measured<'a> {
    node: Node<'a>,
    size: usize,
    depth: usize,
}

struct Open<'a> {
    line: usize,
    anchor: usize,
    children: Vec<Node<'a>>,
    size: usize,
    depth: usize,
}

/// Hands over one document at a time. An alias shares its anchor's nodes, and is only counted.
pub fn each_document<'a>(text: &'a str, mut read: impl FnMut(&Node<'a>) -> Result<(), Flaw>) -> Result<(), Flaw> {
    let (mut open, mut anchors) = (Vec::<Open<'a>>::new(), HashMap::<usize, Measured<'a>>::new());
    let (mut values, mut expansion) = (0, 0);
    for parsed in Parser::new_from_str(text) {
        let (event, span) = parsed.map_err(|error| match error.info() {
            why if why.contains("recursion limit") => too_deep(error.marker().line()),
            why => (error.marker().line(), format!("is not valid YAML: {why}")),
        })?;
        let line = span.start.line();
        let (anchor, done) = match event {
            Event::SequenceStart { anchor_id, .. } | Event::MappingStart { anchor_id, .. } => {
                if open.len() == MAX_DEPTH {
                    return Err(too_deep(line));
                }
                open.push(Open { line, anchor: anchor_id, children: Vec::new(), size: VALUE_SIZE, depth: 0 });
                continue;
            }
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => {
                let Some(Open { line, anchor, children, size, depth }) = open.pop() else { continue };
                let value =
                    if matches!(event, Event::MappingEnd { .. }) { Value::Map } else { Value::List }(children.into());
                (anchor, Measured { node: Node { line, value }, size, depth: depth + 1 })
            }
            Event::Scalar { value, style, anchor_id, tag, .. } => {
                let size = VALUE_SIZE + value.len();
                let value = match tag.as_ref().map(|tag| tag.core_suffix()) {
                    Some(Some("str")) => Value::Quoted(value),
                    None | Some(Some("int" | "float" | "bool" | "null")) => untagged(value, style),
                    Some(_) => Value::Tagged,
                };
                (anchor_id, Measured { node: Node { line, value }, size, depth: 0 })
            }
            Event::Alias { anchor_id, .. } => {
                let target =
                    anchors.get(&anchor_id).ok_or((line, "an alias stands inside its own anchor".to_owned()))?;
                expansion += target.size;
                if expansion > MAX_EXPANSION {
                    return Err((line, "its aliases expand past the limit of 16 MiB".to_owned()));
                }
                if open.len() + target.depth > MAX_DEPTH {
                    return Err(too_deep(line));
                }
                (0, target.clone())
            }
            _ => continue,
        };
        values += 1;
        if values > MAX_VALUES {
            return Err((line, "is past the limit of 2,000,000 YAML values in a file".to_owned()));
        }
        if anchor != 0 {
            anchors.insert(anchor, done.clone());
        }
        match open.last_mut() {
            Some(parent) => {
                (parent.size, parent.depth) = (parent.size + done.size, parent.depth.max(done.depth));
                parent.children.push(done.node);
            }
            None => read(&done.node)?,
        }
    }
    Ok(())
}

fn untagged(text: Cow<'_, str>, style: ScalarStyle) -> Value<'_> {
    match &*text {
        _ if !matches!(style, ScalarStyle::Plain { .. }) => Value::Quoted(text),
        "" | "~" | "null" | "Null" | "NULL" => Value::Null,
        _ => Value::Plain(text),
    }
}

fn too_deep(line: usize) -> Flaw {
    (line, format!("is past the limit of {MAX_DEPTH} levels of YAML nesting"))
}

/// By its first line that is no comment. In contract text, no space follows a name's colon.
pub fn is_yaml(text: &str) -> bool {
    let mut lines = text.split(['\n', '\r']).map(str::trim);
    let first = lines.find(|line| !line.is_empty() && !line.starts_with('#')).unwrap_or_default();
    let item = first.trim_start_matches(['-', '[', ' ', '\t']);
    let after_key =
        item.split_once(':').filter(|(key, _)| !key.trim_end().contains([' ', '=', '#', ','])).map(|(_, rest)| rest);
    first.split_whitespace().next() == Some("---")
        || first.starts_with('%')
        || item.starts_with('{')
        || first == "[" && lines.find(|line| !line.is_empty()).is_some_and(|line| line.starts_with('{'))
        || after_key.is_some_and(|rest| rest.is_empty() || rest.starts_with(char::is_whitespace))
}

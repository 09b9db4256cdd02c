//! A `.properties` or YAML file as documents of flat keys.

use std::ops::ControlFlow;

use crate::auth::Secret;
use crate::config::client::properties::{self, EscapeError};
use crate::contract::formats::yaml::{self, AtLine, Node, Value, YamlError};
use crate::model::{InputErrors, Location};

const MAX_KEYS: usize = 100_000;
const MAX_KEY_SIZE: usize = 1000;

#[derive(Clone, Copy, PartialEq)]
pub enum Syntax {
    Properties,
    Yaml,
}

#[derive(Debug, thiserror::Error)]
enum DocumentError {
    /// The parser's own message may cite the file's text.
    #[error("is not valid YAML")]
    Syntax,
    #[error("is not valid YAML: it is indented with a tab, and YAML takes only spaces")]
    Tab,
    #[error("is not valid YAML: it has a no-break space, which YAML does not take as a space")]
    NoBreakSpace,
    #[error("is not valid YAML: it begins with a Markdown fence")]
    Fence,
    #[error("has a key twice; between two documents goes a line of `---`")]
    DuplicateKey,
    #[error(transparent)]
    Yaml(YamlError),
    #[error("is past the limit of {MAX_KEYS} keys")]
    TooManyKeys,
    #[error("has a key that is longer than {MAX_KEY_SIZE} bytes")]
    LongKey,
}

/// Why a value cannot be used. It is an error only if the gate needs that value.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum TextError {
    #[error("{}", EscapeError)]
    Escape,
    #[error("is not plain text")]
    NotText,
    #[error("is not valid UTF-8")]
    NotUtf8,
    #[error("is a number that YAML would rewrite; put it in quotes")]
    Number,
}

/// A value as it was written, with its placeholders.
#[derive(Clone)]
pub struct Setting {
    pub text: Result<Secret, TextError>,
    pub location: Location,
    /// Whether it is a YAML scalar with no quotes.
    pub is_plain_yaml: bool,
}

/// Keys and their values, in the file's order.
pub type Document = Vec<(String, Setting)>;

pub fn parse(text: &str, syntax: Syntax, file: &Location) -> Result<Vec<Document>, InputErrors> {
    let documents = match syntax {
        Syntax::Properties => from_properties(text, file),
        Syntax::Yaml => from_yaml(text, file),
    };
    documents.map_err(|AtLine { line, error }| InputErrors::one(&file.at_line(line), error))
}

fn from_properties(text: &str, file: &Location) -> Result<Vec<Document>, AtLine<DocumentError>> {
    let separators = (1..).zip(text.lines()).filter(|(_, line)| matches!(line.trim_end(), "#---" | "!---"));
    let mut separators = separators.map(|(number, _)| number).peekable();
    let mut documents = Vec::new();
    let mut document = Document::new();
    for (count, entry) in properties::parse(text).enumerate() {
        if count == MAX_KEYS {
            return Err(AtLine { line: entry.line, error: DocumentError::TooManyKeys });
        }
        while separators.next_if(|line| *line < entry.line).is_some() {
            if !document.is_empty() {
                documents.push(std::mem::take(&mut document));
            }
        }
        let text = entry.value.map_err(|_| TextError::Escape);
        document.push((entry.key, Setting { text, location: file.at_line(entry.line), is_plain_yaml: false }));
    }
    documents.push(document);
    Ok(documents)
}

fn from_yaml(text: &str, file: &Location) -> Result<Vec<Document>, AtLine<DocumentError>> {
    let text = yaml::strip_marks(text);
    let mut flattener = Flattener { file, document: Document::new(), keys: 0 };
    let mut documents = Vec::new();
    let mut result = Ok(());
    let parsed = yaml::each_document(&text, |root| {
        result = flattener.add_fields("", root);
        documents.push(std::mem::take(&mut flattener.document));
        if result.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    });
    if let Err(AtLine { line, error: YamlError::Syntax(_) }) = parsed {
        return Err(AtLine { line, error: syntax_error(&text, line) });
    }
    parsed.map_err(without_text)?;
    result.map(|()| documents)
}

fn without_text(AtLine { line, error }: AtLine<YamlError>) -> AtLine<DocumentError> {
    let error = match error {
        YamlError::Syntax(_) => DocumentError::Syntax,
        YamlError::DuplicateKey(_) => DocumentError::DuplicateKey,
        other => DocumentError::Yaml(other),
    };
    AtLine { line, error }
}

/// Names the usual causes that cannot be seen in an editor. The parser may notice one a line late.
fn syntax_error(text: &str, line: usize) -> DocumentError {
    let nearby: Vec<_> = text.lines().take(line).skip(line.saturating_sub(2)).collect();
    if text.starts_with("```") {
        DocumentError::Fence
    } else if nearby.iter().any(|line| line.trim_start_matches(' ').starts_with('\t')) {
        DocumentError::Tab
    } else if nearby.iter().any(|line| line.contains('\u{a0}')) {
        DocumentError::NoBreakSpace
    } else {
        DocumentError::Syntax
    }
}

/// Turns nested mappings into dotted keys, and a list of scalars into one comma-separated text.
struct Flattener<'f> {
    file: &'f Location,
    document: Document,
    /// The count for the whole file.
    keys: usize,
}

impl Flattener<'_> {
    fn add_fields(&mut self, parent: &str, node: &Node<'_>) -> Result<(), AtLine<DocumentError>> {
        match node.mapping() {
            Ok(mapping) => {
                mapping.fields().iter().try_for_each(|field| self.add(join(parent, field.key), field.line, field.node))
            }
            // In Quarkus, the key `~` gives a value to its parent.
            Err(AtLine { error: YamlError::KeyNotText, .. }) => {
                let (pairs, _) = node.children().as_chunks();
                for [key, value] in pairs {
                    let name = key.text().map_or_else(|| parent.to_owned(), |key| join(parent, key));
                    self.add(name, key.line, value)?;
                }
                Ok(())
            }
            Err(error) => Err(without_text(error)),
        }
    }

    fn add(&mut self, key: String, line: usize, node: &Node<'_>) -> Result<(), AtLine<DocumentError>> {
        self.keys += 1;
        if self.keys > MAX_KEYS {
            return Err(AtLine { line, error: DocumentError::TooManyKeys });
        }
        if key.len() > MAX_KEY_SIZE {
            return Err(AtLine { line, error: DocumentError::LongKey });
        }
        let text = match &node.value {
            Value::Map(_) => return self.add_fields(&key, node),
            Value::Null => Some(String::new()),
            Value::List(items) => items.iter().map(Node::text).collect::<Option<Vec<_>>>().map(|items| items.join(",")),
            _ => node.text().map(str::to_owned),
        };
        let text = text.map(Secret::new).ok_or(TextError::NotText);
        let is_plain_yaml = matches!(node.value, Value::Plain(_));
        self.document.push((key, Setting { text, location: self.file.at_line(line), is_plain_yaml }));
        Ok(())
    }
}

fn join(parent: &str, key: &str) -> String {
    if parent.is_empty() { key.to_owned() } else { format!("{parent}.{key}") }
}

//! `${name}` and `${name:default}`, filled in within fixed bounds.

use super::document::TextError;
use crate::text::Redacted;

const MAX_DEPTH: usize = 32;
const MAX_PLACEHOLDERS: usize = 1000;
/// The most text that one value may draw on, in bytes.
const MAX_SIZE: usize = 1 << 20;
const MAX_CITED_NAME_SIZE: usize = 100;

#[derive(Debug, thiserror::Error)]
pub enum ResolveError {
    #[error("needs {0}, which is not set; give the gate the same variables as the application")]
    Unset(Redacted),
    #[error("has placeholders that refer to each other, or nest past the limit of {MAX_DEPTH} levels")]
    TooDeep,
    #[error("expands past the limit of {MAX_PLACEHOLDERS} placeholders or 1 MiB")]
    TooLarge,
    #[error(transparent)]
    Text(#[from] TextError),
}

/// Finds the text that a name stands for.
type Find<'f> = &'f dyn Fn(&str) -> Result<Option<String>, TextError>;

pub fn resolve(text: &str, find: Find<'_>) -> Result<String, ResolveError> {
    Resolver { find, placeholders: 0, size: 0 }.expand(text, 0)
}

struct Resolver<'f> {
    find: Find<'f>,
    placeholders: usize,
    size: usize,
}

impl Resolver<'_> {
    fn expand(&mut self, text: &str, depth: usize) -> Result<String, ResolveError> {
        self.size += text.len();
        if depth > MAX_DEPTH {
            return Err(ResolveError::TooDeep);
        }
        if self.size > MAX_SIZE || self.placeholders > MAX_PLACEHOLDERS {
            return Err(ResolveError::TooLarge);
        }
        let mut expanded = String::new();
        let mut rest = text;
        while let Some((before, after)) = rest.split_once("${") {
            if let Some(before) = before.strip_suffix('\\') {
                expanded.extend([before, "${"]);
                rest = after;
                continue;
            }
            // One that is never closed is plain text.
            let Some((inner, after)) = split_outside_braces(after, '}') else { break };
            expanded += before;
            expanded += &self.fill(inner, depth + 1)?;
            rest = after;
        }
        Ok(expanded + rest)
    }

    /// The text for what stands between a placeholder's braces.
    fn fill(&mut self, inner: &str, depth: usize) -> Result<String, ResolveError> {
        self.placeholders += 1;
        let (written_name, default) = match split_outside_braces(inner, ':') {
            Some((name, default)) => (name, Some(default)),
            None => (inner, None),
        };
        let name = self.expand(written_name, depth)?;
        let found = (self.find)(&name)?;
        match found.as_deref().or(default) {
            Some(text) => self.expand(text, depth),
            None => Err(ResolveError::Unset(cited_name(written_name))),
        }
    }
}

/// Splits at the first `separator` that is not inside a pair of braces.
fn split_outside_braces(text: &str, separator: char) -> Option<(&str, &str)> {
    let mut depth = 0_usize;
    for (index, c) in text.char_indices() {
        if c == separator && depth == 0 {
            return Some((&text[..index], &text[index + 1..]));
        }
        match c {
            '{' => depth += 1,
            '}' => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    None
}

/// Shows only what looks like a variable or a dotted key, since a password may hold `${` by chance.
fn cited_name(name: &str) -> Redacted {
    let is_variable = name.bytes().all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit() || byte == b'_');
    let is_key = name.contains('.') && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._-".contains(&byte));
    if (is_variable || is_key) && name.len() <= MAX_CITED_NAME_SIZE {
        Redacted::quoted(name)
    } else {
        Redacted::withheld("a placeholder's value")
    }
}

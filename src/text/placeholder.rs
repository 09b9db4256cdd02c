//! Placeholders that a shell, Kubernetes or a template engine should have filled in.

use super::cited;

/// How each kind opens and closes.
const DELIMITERS: [(&str, &str); 3] = [("${", "}"), ("$(", ")"), ("{{", "}}")];
const MAX_CHARACTERS: usize = 200;

/// Holds the placeholder alone, since the text round it may be a secret.
#[derive(Debug, PartialEq, thiserror::Error)]
#[error("{} is an unexpanded placeholder: fill in the variable or render the template first", cited(.0))]
pub struct PlaceholderError(String);

/// The length in bytes of the `${X}`, `$(X)` or `{{ x }}` that `text` begins with.
///
/// One that is not closed runs to the end of its line.
pub fn placeholder_length(text: &str) -> Option<usize> {
    let (_, close) = DELIMITERS.iter().find(|(open, _)| text.starts_with(open))?;
    let end = text.char_indices().nth(MAX_CHARACTERS).map_or(text.len(), |(at, _)| at);
    let line = text[..end].split('\n').next().unwrap_or_default();
    Some(line.find(close).map_or(line.len(), |at| at + close.len()))
}

pub fn reject_placeholder(text: &str) -> Result<(), PlaceholderError> {
    for (start, _) in text.match_indices(['$', '{']) {
        if let Some(length) = placeholder_length(&text[start..]) {
            return Err(PlaceholderError(text[start..start + length].to_owned()));
        }
    }
    Ok(())
}

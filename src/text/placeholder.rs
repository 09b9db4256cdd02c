//! Placeholders that a shell, Kubernetes or a template engine should have filled in.

use super::Redacted;

/// How one kind of placeholder opens and closes.
#[derive(Clone, Copy)]
struct Delimiters {
    open: &'static str,
    close: &'static str,
}

const KINDS: [Delimiters; 3] = [
    Delimiters { open: "${", close: "}" },
    Delimiters { open: "$(", close: ")" },
    Delimiters { open: "{{", close: "}}" },
];

/// Holds the placeholder's name alone, since its default and the text round it may be a secret.
#[derive(Debug, PartialEq, thiserror::Error)]
#[error("{0} is an unexpanded placeholder: fill in the variable or render the template first")]
pub struct PlaceholderError(Redacted);

/// The length in bytes of the `${X}`, `$(X)` or `{{ x }}` that `text` begins with, with any that it holds.
///
/// One that is not closed runs to the end of its line.
pub fn placeholder_length(text: &str) -> Option<usize> {
    let Delimiters { open, close } = kind_at_start(text)?;
    let mut depth = 0;
    let mut length = 0;
    while let Some(c) = text[length..].chars().next()
        && c != '\n'
    {
        if text[length..].starts_with(open) {
            depth += 1;
            length += open.len();
        } else if text[length..].starts_with(close) {
            depth -= 1;
            length += close.len();
            if depth == 0 {
                break;
            }
        } else {
            length += c.len_utf8();
        }
    }
    Some(length)
}

pub fn reject_placeholder(text: &str) -> Result<(), PlaceholderError> {
    for (start, _) in text.match_indices(['$', '{']) {
        if let Some(length) = placeholder_length(&text[start..]) {
            return Err(PlaceholderError(Redacted::quoted(&text[start..start + length])));
        }
    }
    Ok(())
}

/// Cuts the text after the name of the first placeholder that holds more than a name.
///
/// All that follows goes too, since a default may itself hold the closing bracket.
pub(super) fn without_defaults(text: &str) -> String {
    for (start, _) in text.match_indices(['$', '{']) {
        let Some(Delimiters { open, close }) = kind_at_start(&text[start..]) else { continue };
        let rest = after_name(&text[start + open.len()..]);
        if !rest.trim_start_matches([' ', '-']).starts_with(close) {
            return format!("{}...{close}", &text[..text.len() - rest.len()]);
        }
    }
    text.to_owned()
}

fn kind_at_start(text: &str) -> Option<Delimiters> {
    KINDS.into_iter().find(|kind| text.starts_with(kind.open))
}

/// What follows the name that `text` begins with.
///
/// A `-` is part of a name only after a dot, as in Spring's names. In a shell it begins the default.
fn after_name(text: &str) -> &str {
    let name = text.strip_prefix("- ").unwrap_or(text).trim_start_matches(' ');
    let rest = name.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '_');
    if !rest.starts_with('.') {
        return rest;
    }
    rest.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || "_.-".contains(c))
}

//! Which topic names and values need quotes in contract text.

use std::borrow::Cow;

use super::key::Key;
use crate::model::TopicName;

pub const QUOTES: [char; 2] = ['"', '\''];
/// The characters that open a quoted value or a list.
pub const VALUE_OPENERS: [char; 3] = ['"', '\'', '['];
/// The characters that are scanned as an operator, valid or not.
pub const OPERATOR_CHARACTERS: [char; 4] = ['=', '<', '>', '!'];
const LIST_WORDS: [&str; 4] = ["compact", "delete", "read", "write"];

/// Why a word with no quotes is more likely a typing error than a topic. The message follows the cited word.
#[derive(Debug, thiserror::Error)]
pub enum Ambiguity {
    #[error("has no letter; counts are written `partitions=6` or `orders:6:3`, and lists need no `-`")]
    NoLetter,
    #[error("is a key, which needs `=` and its value right after it, with no space")]
    Key,
    #[error("is a list word; lists are written with no space, as in `compact,delete`")]
    ListWord,
    /// Only right after a number, as in `retention.ms=7 days`.
    #[error("looks like a unit, which follows its number with no space")]
    Unit,
    /// Anywhere but at the start of a line.
    #[error("looks like a command-line option; a requirement is written `key=value`, with nothing before it")]
    Flag,
}

impl Ambiguity {
    /// The ambiguity that `word` has wherever it stands, if any.
    pub fn of(word: &str) -> Option<Self> {
        if !word.bytes().any(|byte| byte.is_ascii_alphabetic()) {
            Some(Self::NoLetter)
        } else if Key::known(word).is_some_and(|key| key.is_reserved()) {
            Some(Self::Key)
        } else if LIST_WORDS.iter().any(|list_word| list_word.eq_ignore_ascii_case(word)) {
            Some(Self::ListWord)
        } else {
            None
        }
    }
}

/// Whether `c` ends a value that has no quotes.
pub fn ends_value(c: char) -> bool {
    c.is_whitespace() || c == ';' || c == '#'
}

/// The name, in quotes if it needs them.
pub fn quote_name(name: &TopicName) -> Cow<'_, str> {
    if Ambiguity::of(name.as_str()).is_some() { format!("\"{name}\"").into() } else { name.as_str().into() }
}

/// The value, in quotes if it needs them.
pub fn quote_value(value: &str) -> Cow<'_, str> {
    let needs_quotes = value.is_empty()
        || value.contains(ends_value)
        || value.contains(VALUE_OPENERS)
        || value.starts_with(OPERATOR_CHARACTERS)
        || value.ends_with(',');
    if !needs_quotes {
        value.into()
    } else if value.contains('"') {
        format!("'{value}'").into()
    } else {
        format!("\"{value}\"").into()
    }
}

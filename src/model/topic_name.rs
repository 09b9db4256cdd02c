//! Topic names that Kafka accepts.

use std::borrow::Borrow;
use std::fmt;
use std::sync::Arc;

use crate::text::{PlaceholderError, cited, reject_placeholder};

const MAX_LENGTH: usize = 249;

#[derive(Clone, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub struct TopicName(Arc<str>);

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum TopicNameError {
    #[error(transparent)]
    Placeholder(#[from] PlaceholderError),
    #[error("{} is not a legal topic name: {}", cited(.name), explain_character(*.character))]
    Character { name: String, character: char },
    #[error("{} is not a legal topic name: it has {} characters, and Kafka allows 1 to {MAX_LENGTH}", cited(.0), .0.len())]
    Length(String),
    #[error("{} is not a legal topic name: Kafka reserves it", cited(.0))]
    Reserved(String),
}

fn explain_character(character: char) -> String {
    match character {
        '$' => "`$` is not allowed (is it an unexpanded variable?)".to_owned(),
        '*' => "`*` is not allowed (names are exact, never patterns)".to_owned(),
        _ => format!("{character:?} is not allowed (only A-Z a-z 0-9 . _ - are)"),
    }
}

impl TopicName {
    pub fn new(text: &str) -> Result<Self, TopicNameError> {
        reject_placeholder(text)?;
        if let Some(character) = text.chars().find(|c| !is_name_character(*c)) {
            return Err(TopicNameError::Character { name: text.to_owned(), character });
        }
        if text.is_empty() || text.len() > MAX_LENGTH {
            return Err(TopicNameError::Length(text.to_owned()));
        }
        if text == "." || text == ".." {
            return Err(TopicNameError::Reserved(text.to_owned()));
        }
        Ok(Self(text.into()))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Whether it begins with `__`. By convention, Kafka's own topics and those of its hosts and operators all begin like this.
    pub fn is_internal(&self) -> bool {
        self.0.starts_with("__")
    }

    /// Whether a broker creates it itself, in a shape that it depends on.
    pub fn is_managed_by_kafka(&self) -> bool {
        ["__consumer_offsets", "__transaction_state", "__share_group_state", "__cluster_metadata"].contains(&&*self.0)
    }
}

/// Kafka's metric names turn `.` into `_`, so it refuses two topics that agree in this form.
pub fn collision_form(name: &str) -> String {
    name.replace('.', "_")
}

pub fn is_name_character(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '.' | '_' | '-')
}

impl fmt::Display for TopicName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

impl Borrow<str> for TopicName {
    fn borrow(&self) -> &str {
        &self.0
    }
}

//! Topic names that Kafka accepts.

use std::fmt;
use std::sync::Arc;

use crate::text::{cited, reject_placeholder};

const MAX_LENGTH: usize = 249;

#[derive(Clone, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub struct TopicName(Arc<str>);

impl TopicName {
    pub fn new(text: &str) -> Result<Self, String> {
        reject_placeholder(text)?;
        let why = if let Some(c) = text.chars().find(|c| !is_name_character(*c)) {
            match c {
                '$' => "`$` is not allowed (is it an unexpanded variable?)".to_owned(),
                '*' => "`*` is not allowed (names are exact, never patterns)".to_owned(),
                _ => format!("{c:?} is not allowed (only A-Z a-z 0-9 . _ - are)"),
            }
        } else if text.is_empty() || text.len() > MAX_LENGTH {
            format!("it has {} characters, and Kafka allows 1 to {MAX_LENGTH}", text.len())
        } else if text == "." || text == ".." {
            "Kafka reserves it".to_owned()
        } else {
            return Ok(Self(text.into()));
        };
        Err(format!("{} is not a legal topic name: {why}", cited(text)))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// By convention. Kafka's own topics and those of its hosts and operators all begin like this.
    pub fn is_internal(&self) -> bool {
        self.0.starts_with("__")
    }

    /// A broker creates these itself, in a shape that it depends on.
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

//! Topic names that Kafka accepts.

use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

use super::key::Key;
use crate::escape::cited;
use crate::mistake::refuse_placeholder;

const LONGEST: usize = 249;
const LIST_WORDS: [&str; 4] = ["compact", "delete", "read", "write"];

#[derive(Clone, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub struct TopicName(Arc<str>);

impl TopicName {
    pub fn new(text: &str) -> Result<Self, String> {
        refuse_placeholder(text)?;
        let why = if let Some(c) = text.chars().find(|c| !is_name_character(*c)) {
            match c {
                '$' => "`$` is not allowed (is it an unexpanded variable?)".to_owned(),
                '*' => "`*` is not allowed (names are exact, never patterns)".to_owned(),
                _ => format!("{c:?} is not allowed (only A-Z a-z 0-9 . _ - are)"),
            }
        } else if text.is_empty() || text.len() > LONGEST {
            format!("it has {} characters, and Kafka allows 1 to {LONGEST}", text.len())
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
    pub fn is_kafkas_own(&self) -> bool {
        ["__consumer_offsets", "__transaction_state", "__share_group_state", "__cluster_metadata"].contains(&&*self.0)
    }

    /// Why the bare name would more likely be a slip than a topic, if it would.
    pub(super) fn doubt(&self) -> Option<&'static str> {
        if !self.0.bytes().any(|byte| byte.is_ascii_alphabetic()) {
            Some("has no letter; counts are written `partitions=6` or `orders:6:3`, and lists need no `-`")
        } else if Key::known(&self.0).is_some() {
            Some("is a key, which needs `=` and its value right after it, with no space")
        } else if LIST_WORDS.iter().any(|word| word.eq_ignore_ascii_case(&self.0)) {
            Some("is a list word; lists are written with no space, as in `compact,delete`")
        } else {
            None
        }
    }

    pub(super) fn in_contract(&self) -> Cow<'_, str> {
        if self.doubt().is_some() {
            return format!("\"{self}\"").into();
        }
        self.as_str().into()
    }
}

/// Kafka's metric names turn `.` into `_`, so it refuses two topics that agree in this form.
pub fn collision_form(name: &str) -> String {
    name.replace('.', "_")
}

pub(super) fn is_name_character(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '.' | '_' | '-')
}

impl fmt::Display for TopicName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

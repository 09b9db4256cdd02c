//! Which topic names need quotes in contract text.

use std::borrow::Cow;

use super::key::Key;
use crate::model::TopicName;

const LIST_WORDS: [&str; 4] = ["compact", "delete", "read", "write"];

impl TopicName {
    /// Why the bare name would more likely be a slip than a topic, if it would.
    pub(super) fn doubt(&self) -> Option<&'static str> {
        if !self.as_str().bytes().any(|byte| byte.is_ascii_alphabetic()) {
            Some("has no letter; counts are written `partitions=6` or `orders:6:3`, and lists need no `-`")
        } else if Key::known(self.as_str()).is_some() {
            Some("is a key, which needs `=` and its value right after it, with no space")
        } else if LIST_WORDS.iter().any(|word| word.eq_ignore_ascii_case(self.as_str())) {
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

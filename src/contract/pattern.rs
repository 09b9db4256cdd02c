//! `/regex/` in place of a name: requirements on every topic that matches.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::Arc;

use regex_lite::{Regex, RegexBuilder};

use super::{Contract, Topic};
use crate::model::{Location, TopicName, TopicState};
use crate::text::{PlaceholderError, cited, is_unprintable, reject_placeholder};

pub(super) const MAX_PATTERNS: usize = 256;
const MAX_COMPILED_SIZE: usize = 64 << 10;

#[derive(Debug, thiserror::Error)]
pub enum PatternError {
    #[error(transparent)]
    Placeholder(#[from] PlaceholderError),
    #[error("a pattern is empty, or holds a character that no topic name has")]
    Unusable,
    #[error("{} is not a valid pattern: {reason}", cited(.text))]
    Invalid { text: String, reason: regex_lite::Error },
    #[error("the contract is past the limit of {MAX_PATTERNS} patterns")]
    TooMany,
}

/// A regular expression that a whole topic name must match.
#[derive(Clone, Debug)]
pub struct TopicPattern {
    /// The expression between its slashes.
    text: Arc<str>,
    regex: Regex,
}

impl TopicPattern {
    /// `expression` has no slashes round it.
    pub fn new(expression: &str) -> Result<Self, PatternError> {
        reject_placeholder(expression)?;
        if expression.is_empty() || !expression.is_ascii() || expression.contains(is_unprintable) {
            return Err(PatternError::Unusable);
        }
        let text = format!("/{expression}/");
        let compile = |expression: &str| {
            let regex = RegexBuilder::new(expression).size_limit(MAX_COMPILED_SIZE).build();
            regex.map_err(|reason| PatternError::Invalid { text: text.clone(), reason })
        };
        // Alone first, since `a)|(b` is valid only between the anchors, and would escape them.
        compile(expression)?;
        Ok(Self { regex: compile(&format!("^(?:{expression})$"))?, text: text.into() })
    }

    /// The pattern as a contract writes it.
    pub fn text(&self) -> &Arc<str> {
        &self.text
    }

    /// The pattern without its slashes.
    pub fn expression(&self) -> &str {
        &self.text[1..self.text.len() - 1]
    }

    /// Kafka's own topics never match. Another name that begins with `__` does, as it does for a consumer.
    pub fn matches(&self, name: &TopicName) -> bool {
        !name.is_managed_by_kafka() && self.matches_even_internal(name)
    }

    /// Like `matches`, but Kafka's own topics may match too.
    pub fn matches_even_internal(&self, name: &TopicName) -> bool {
        self.regex.is_match(name.as_str())
    }
}

/// A pattern, and what each topic that matches it must be like.
#[derive(Clone, Debug)]
pub struct RequiredPattern {
    pub pattern: TopicPattern,
    /// The requirements. Its name means nothing, and is replaced by that of each match.
    pub template: Topic,
}

impl RequiredPattern {
    pub(super) fn new(pattern: TopicPattern, location: Location) -> Self {
        let name = TopicName::new("pattern").expect("it is a legal name");
        let template = Topic { pattern: Some(pattern.text.clone()), ..Topic::new(name, location) };
        Self { pattern, template }
    }

    /// The topics that match, in order of name. One that was deleted since it was listed does not.
    pub fn matches<'a>(&self, topics: &'a HashMap<TopicName, TopicState>) -> Vec<&'a TopicName> {
        let visible = topics.iter().filter(|(_, state)| !matches!(state, TopicState::Missing(_) | TopicState::Denied));
        let mut names: Vec<_> = visible.map(|(name, _)| name).filter(|name| self.pattern.matches(name)).collect();
        names.sort();
        names
    }
}

impl Contract {
    /// The contract with one more topic for each match of each pattern. A name may then stand several times.
    pub fn with_matches(&self, topics: &HashMap<TopicName, TopicState>) -> Cow<'_, Self> {
        let mut contract = Cow::Borrowed(self);
        for required in &self.patterns {
            for name in required.matches(topics) {
                contract.to_mut().topics.push(Topic { name: name.clone(), ..required.template.clone() });
            }
        }
        contract
    }
}

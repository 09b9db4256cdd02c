//! `PREFLIGHT_ONLY`: the part of a shared file that one application needs.

use std::collections::HashSet;

use super::Topic;
use super::pattern::{RequiredPattern, TopicPattern};
use crate::model::{InputErrors, Location, TopicName};
use crate::text::{cited, did_you_mean, nearest};

/// One name or `/pattern/`.
pub(super) enum Selector {
    Name(TopicName),
    Pattern(TopicPattern),
}

#[derive(Debug, thiserror::Error)]
enum SelectionError {
    #[error("{} selects no topic of PREFLIGHT_TOPICS_FILE{}", cited(.text), did_you_mean(.similar.as_deref()))]
    SelectsNothing { text: String, similar: Option<String> },
}

/// Which topics and patterns of the files are kept.
pub(super) struct Selection {
    pub selectors: Vec<Selector>,
    pub location: Location,
    /// How many topics and patterns came before the files. Those are always kept.
    pub earlier_topics: usize,
    pub earlier_patterns: usize,
}

/// The topics and patterns that the files declare and `PREFLIGHT_ONLY` leaves out. Nothing is required of them.
#[derive(Clone, Debug, Default)]
pub struct Unselected {
    pub names: HashSet<TopicName>,
    pub(super) patterns: Vec<TopicPattern>,
}

impl Unselected {
    pub fn contains(&self, name: &TopicName) -> bool {
        self.names.contains(name) || self.patterns.iter().any(|pattern| pattern.matches(name))
    }

    pub(super) fn note(&self) -> String {
        format!("PREFLIGHT_ONLY left out {} of the topics in the files", self.names.len() + self.patterns.len())
    }
}

impl Selector {
    fn text(&self) -> &str {
        match self {
            Self::Name(name) => name.as_str(),
            Self::Pattern(pattern) => pattern.text(),
        }
    }

    /// A pattern in a file is selected by the same pattern.
    fn selects(&self, topic: &Topic) -> bool {
        match (self, &topic.pattern) {
            (_, Some(pattern)) => self.text() == &**pattern,
            (Self::Name(name), None) => *name == topic.name,
            (Self::Pattern(pattern), None) => pattern.matches(&topic.name),
        }
    }
}

impl Selection {
    /// Takes out what is not selected, and returns it. A selector that selects nothing is an error.
    pub fn apply(
        &self,
        topics: &mut Vec<Topic>,
        patterns: &mut Vec<RequiredPattern>,
        errors: &mut InputErrors,
    ) -> Unselected {
        for selector in &self.selectors {
            let mut all = topics.iter().chain(patterns.iter().map(|pattern| &pattern.template));
            if !all.any(|topic| selector.selects(topic)) {
                let names = topics.iter().map(|topic| topic.name.as_str());
                let similar = nearest(selector.text(), names, 2).map(str::to_owned);
                errors
                    .add(&self.location, SelectionError::SelectsNothing { text: selector.text().to_owned(), similar });
            }
        }
        let is_selected = |topic: &Topic| self.selectors.iter().any(|selector| selector.selects(topic));
        let dropped_topics = topics.extract_if(self.earlier_topics.., |topic| !is_selected(topic));
        let dropped_patterns = patterns.extract_if(self.earlier_patterns.., |pattern| !is_selected(&pattern.template));
        Unselected {
            names: dropped_topics.map(|topic| topic.name).collect(),
            patterns: dropped_patterns.map(|required| required.pattern).collect(),
        }
    }
}

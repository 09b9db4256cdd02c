//! `PREFLIGHT_TOPIC_PREFIX`: one contract for environments that share a cluster.

use super::pattern::{PatternError, TopicPattern};
use super::{Contract, Unselected};
use crate::model::{InputErrors, Location, TopicName, TopicNameError, is_name_character};
use crate::text::{cited, reject_placeholder};

#[derive(Debug, thiserror::Error)]
#[error("{} may hold only A-Z a-z 0-9 . _ -, as a topic's name does", cited(.0))]
struct IllegalPrefix(String);

impl Contract {
    /// Puts `prefix` before every name, and as literal text before the whole of each pattern.
    pub fn add_prefix(&mut self, prefix: &str, location: &Location, errors: &mut InputErrors) {
        if errors.take(location, reject_placeholder(prefix)).is_none() {
            return;
        }
        if !prefix.chars().all(is_name_character) {
            errors.add(location, IllegalPrefix(prefix.to_owned()));
            return;
        }
        for topic in &mut self.topics {
            if let Some(name) = errors.take(location, prefixed_name(prefix, &topic.name)) {
                topic.name = name;
            }
        }
        for required in &mut self.patterns {
            if let Some(pattern) = errors.take(location, prefixed_pattern(prefix, &required.pattern)) {
                required.template.pattern = Some(pattern.text().clone());
                required.pattern = pattern;
            }
        }
        // Nothing is required of these, so one that the prefix makes too long is no error.
        let Unselected { names, patterns } = &self.unselected;
        self.unselected = Unselected {
            names: names.iter().filter_map(|name| prefixed_name(prefix, name).ok()).collect(),
            patterns: patterns.iter().filter_map(|pattern| prefixed_pattern(prefix, pattern).ok()).collect(),
        };
    }
}

fn prefixed_name(prefix: &str, name: &TopicName) -> Result<TopicName, TopicNameError> {
    TopicName::new(&format!("{prefix}{name}"))
}

fn prefixed_pattern(prefix: &str, pattern: &TopicPattern) -> Result<TopicPattern, PatternError> {
    // A `^` at its start would no longer be at the start.
    let expression = pattern.expression().trim_start_matches('^');
    TopicPattern::new(&format!("{}(?:{expression})", prefix.replace('.', r"\.")))
}

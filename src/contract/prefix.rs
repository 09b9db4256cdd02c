//! `PREFLIGHT_TOPIC_PREFIX`: one contract for environments that share a cluster.

use super::Contract;
use super::pattern::TopicPattern;
use crate::model::{InputErrors, Location, TopicName, is_name_character};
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
            if let Some(name) = errors.take(location, TopicName::new(&format!("{prefix}{}", topic.name))) {
                topic.name = name;
            }
        }
        for required in &mut self.patterns {
            // A `^` at its start would no longer be at the start.
            let expression = required.pattern.expression().trim_start_matches('^');
            let prefixed = TopicPattern::new(&format!("{}(?:{expression})", prefix.replace('.', r"\.")));
            if let Some(pattern) = errors.take(location, prefixed) {
                required.template.pattern = Some(pattern.text().clone());
                required.pattern = pattern;
            }
        }
    }
}

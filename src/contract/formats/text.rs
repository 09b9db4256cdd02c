//! Contract text, such as `orders partitions>=6 retention.ms=7d` or `orders:6:3`.

use std::borrow::Cow;
use std::collections::BTreeSet;

use super::scanner::{MAX_SELECTORS, Statement, SyntaxError, is_line_end, statements};
use super::{BYTE_ORDER_MARK, CTRL_Z, Medium};
use crate::contract::builder::{ContractBuilder, Target};
use crate::contract::key::Key;
use crate::contract::selection::Selector;
use crate::model::Location;

impl ContractBuilder<'_> {
    /// Adds the topics of contract text.
    pub(in crate::contract) fn add_text(&mut self, text: &str, source: &Location, medium: Medium) {
        let mut target = None;
        for (location, statement) in statements(text, source, medium) {
            match statement {
                Statement::Topic(name) => target = Some(self.add_topic(name, &location)),
                Statement::Pattern(pattern) => target = Some(self.add_pattern(pattern, &location)),
                Statement::EndOfTopic => target = None,
                Statement::Error(error) => self.errors.add(&location, error),
                Statement::Requirement { key, operator, value } => match target {
                    Some(target) => self.add_requirement(target, Key::parse(key), operator, value, &location),
                    None => self.errors.add(&location, SyntaxError::NoTopic(key.to_owned())),
                },
            }
            if self.is_abandoned() {
                return;
            }
        }
    }

    /// Adds requirements for every topic that does not state the same key itself.
    pub fn add_defaults(&mut self, text: &str, source: &Location) {
        self.add_for_all(Target::Defaults, text, source);
    }

    /// Adds requirements for every topic, in place of what it states.
    pub fn add_overrides(&mut self, text: &str, source: &Location) {
        self.add_for_all(Target::Overrides, text, source);
    }

    /// Of the topics that are added after this, keeps only those that the names and patterns in `text` select.
    pub fn add_selection(&mut self, text: &str, source: &Location) {
        let mut selectors = Vec::new();
        for (location, statement) in statements(text, source, Medium::Variable) {
            let selector = match statement {
                Statement::EndOfTopic => continue,
                Statement::Topic(name) => name.map(Selector::Name),
                Statement::Pattern(pattern) => pattern.map(Selector::Pattern),
                Statement::Requirement { .. } => Err(SyntaxError::RequirementInSelection),
                Statement::Error(error) => Err(error),
            };
            selectors.extend(self.errors.take(&location, selector));
            if selectors.len() > MAX_SELECTORS {
                self.errors.add(source, SyntaxError::TooManySelectors);
                return;
            }
        }
        self.select(selectors, source.clone());
    }

    fn add_for_all(&mut self, target: Target, text: &str, source: &Location) {
        for (location, statement) in statements(text, source, Medium::Variable) {
            match statement {
                Statement::EndOfTopic => {}
                Statement::Pattern(_) => self.errors.add(&location, SyntaxError::PatternInDefaults),
                Statement::Topic(Err(error)) | Statement::Error(error) => self.errors.add(&location, error),
                Statement::Topic(Ok(name)) => self.errors.add(&location, SyntaxError::TopicInDefaults(name)),
                Statement::Requirement { key, operator, value } => {
                    self.add_requirement(target, Key::parse(key), operator, value, &location);
                }
            }
        }
    }
}

/// The topics of a file's text, if it holds nothing but names.
pub(super) fn bare_words(text: &str) -> Option<BTreeSet<String>> {
    let mut names = BTreeSet::new();
    for (_, statement) in statements(text, &Location::new(""), Medium::File) {
        match statement {
            Statement::Topic(name) => {
                names.insert(name.ok()?.to_string());
            }
            Statement::EndOfTopic => {}
            Statement::Pattern(_) | Statement::Requirement { .. } | Statement::Error(_) => return None,
        }
    }
    Some(names)
}

/// Turns a file's byte-order marks and Ctrl-Z characters into spaces.
///
/// At the start of a line they are dropped, because a space there would indent the line.
pub(super) fn blank_marks(text: &str) -> Cow<'_, str> {
    const MARKS: [char; 2] = [BYTE_ORDER_MARK, CTRL_Z];
    if !text.contains(MARKS) {
        return Cow::Borrowed(text);
    }
    let lines = text.split_inclusive(is_line_end);
    lines.map(|line| line.trim_start_matches(MARKS).replace(MARKS, " ")).collect()
}

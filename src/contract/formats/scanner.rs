//! Splits contract text into statements.

use std::collections::VecDeque;

use super::{BYTE_ORDER_MARK, Medium};
use crate::contract::constraint::Operator;
use crate::contract::key::{Key, POLICIES};
use crate::contract::number::{self, Units};
use crate::contract::pattern::{PatternError, TopicPattern};
use crate::contract::quoting::{Ambiguity, OPERATOR_CHARACTERS, QUOTES, VALUE_OPENERS, ends_value};
use crate::contract::value::ValueError;
use crate::model::{Location, TopicName, TopicNameError};
use crate::text::{Redacted, cited, nearest, placeholder_length};

pub const MAX_SELECTORS: usize = 1000;

#[derive(Debug, thiserror::Error)]
pub enum SyntaxError {
    #[error(transparent)]
    TopicName(#[from] TopicNameError),
    #[error("{0}. An empty list is written `[]`")]
    BareEmptyList(ValueError),
    #[error("{} {ambiguity}. If it is a topic, put it in quotes", cited(.word))]
    AmbiguousName { word: String, ambiguity: Ambiguity },
    #[error("`#` starts a comment only in a file: in a variable, YAML folding could put every later topic behind it")]
    CommentInVariable,
    #[error("{} holds more than one topic; give each its own quotes", cited(.0))]
    SeveralTopicsInQuotes(String),
    #[error(transparent)]
    Pattern(#[from] PatternError),
    #[error("{} follows the pattern {}; if this is a path, it belongs in PREFLIGHT_TOPICS_FILE", cited(.text), cited(.pattern))]
    TextAfterPattern { pattern: String, text: String },
    #[error("a pattern is not a requirement; defaults look like `replicas=3 min.isr=2`")]
    PatternInDefaults,
    #[error("`{0}` is not closed on its line")]
    Unclosed(String),
    #[error("{} follows the closing `{close}` with no space", cited(.text))]
    TextAfterClose { text: String, close: String },
    #[error("{} does not fit name:partitions[:replicas[:min ISR or cleanup policy]]", cited(.0))]
    ShortForm(String),
    #[error("{} has no key right before it; write key=value with no spaces", cited(.0))]
    NoKey(String),
    #[error("{} after {} is not one of =, >= and <=", cited(.symbol), cited(.key))]
    UnknownOperator { key: String, symbol: String },
    #[error("{} belongs to no topic: a name comes first, and `;` or an unindented line ends the topic before", cited(.0))]
    NoTopic(String),
    #[error("{0} is a URL, not a topic")]
    Url(Redacted),
    #[error("`{0}` is not a requirement; defaults look like `replicas=3 min.isr=2`")]
    TopicInDefaults(TopicName),
    #[error("takes only names and /patterns/; requirements go in PREFLIGHT_OVERRIDES")]
    RequirementInSelection,
    #[error("is past the limit of {MAX_SELECTORS} names and patterns")]
    TooManySelectors,
}

pub enum Statement<'a> {
    /// The start of a topic. An invalid name starts one too, so that its requirements add no false errors.
    Topic(Result<TopicName, SyntaxError>),
    Pattern(Result<TopicPattern, SyntaxError>),
    Requirement {
        key: &'a str,
        operator: Operator,
        value: &'a str,
    },
    /// A `;` or an unindented line.
    EndOfTopic,
    Error(SyntaxError),
}

/// Scans `text` into statements. A variable of one line has no line number in its locations.
pub fn statements<'a>(
    text: &'a str,
    source: &'a Location,
    medium: Medium,
) -> impl Iterator<Item = (Location, Statement<'a>)> {
    let text = text.trim_start_matches(BYTE_ORDER_MARK);
    let has_lines = medium == Medium::File || text.trim().contains(is_line_end);
    let mut scanner =
        Scanner { rest: text, line: 1, medium, lacks_unit: false, is_line_start: true, ready: VecDeque::new() };
    scanner.strip_wrapping();
    std::iter::from_fn(move || {
        while scanner.ready.is_empty() && !scanner.rest.is_empty() {
            scanner.step();
        }
        let statement = scanner.ready.pop_front()?;
        let location = if has_lines { source.at_line(scanner.line) } else { source.clone() };
        Some((location, statement))
    })
}

fn ends_word(c: char) -> bool {
    ends_value(c) || c == ','
}

pub fn is_line_end(c: char) -> bool {
    c == '\n' || c == '\r'
}

struct Scanner<'a> {
    rest: &'a str,
    line: usize,
    medium: Medium,
    /// Whether the last thing on this line was a bare number for a key that takes units.
    lacks_unit: bool,
    /// Whether nothing, not even a space, has been consumed on this line.
    is_line_start: bool,
    /// Statements that are scanned and not yet handed out.
    ready: VecDeque<Statement<'a>>,
}

impl<'a> Scanner<'a> {
    /// Strips what wraps the whole text: the quotes that an env file kept, and the brackets of a pasted list.
    fn strip_wrapping(&mut self) {
        for (open, close) in [('"', '"'), ('\'', '\''), ('[', ']')] {
            let whole = self.rest.trim();
            let Some(inner) = whole.strip_prefix(open).and_then(|rest| rest.strip_suffix(close)) else {
                continue;
            };
            let is_one_quoted_name = open == close && TopicName::new(inner).is_ok();
            let is_several_quoted = open == close && inner.contains(open);
            if !is_one_quoted_name && !is_several_quoted {
                let before = self.rest.split(open).next().unwrap_or_default();
                self.line += before.matches('\n').count();
                self.rest = inner;
            }
        }
    }

    /// Consumes `prefix` if it comes next, and returns whether it did.
    fn eat(&mut self, prefix: &str) -> bool {
        let Some(rest) = self.rest.strip_prefix(prefix) else { return false };
        self.rest = rest;
        true
    }

    /// Consumes the text before the first `is_end`. A placeholder is taken whole, so that it is one error.
    fn take_until(&mut self, is_end: impl Fn(char) -> bool) -> &'a str {
        let mut length = 0;
        while let Some(c) = self.rest[length..].chars().next()
            && !is_end(c)
        {
            length += placeholder_length(&self.rest[length..]).unwrap_or(c.len_utf8());
        }
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest;
        taken
    }

    fn skip_line(&mut self) {
        self.rest = self.rest.trim_start_matches(|c| !is_line_end(c));
    }

    fn reject(&mut self, error: SyntaxError) {
        self.ready.push_back(Statement::Error(error));
    }

    fn require_equal(&mut self, key: &'a str, value: &'a str) {
        self.ready.push_back(Statement::Requirement { key, operator: Operator::Equal, value });
    }

    /// Consumes a pattern whose opening `/` is consumed. It runs to the next `/` that no backslash escapes.
    fn pattern(&mut self) -> Result<TopicPattern, SyntaxError> {
        let mut is_escaped = false;
        let end = self.rest.find(|c| {
            let is_end = is_line_end(c) || (c == '/' && !is_escaped);
            is_escaped = c == '\\' && !is_escaped;
            is_end
        });
        let (expression, rest) = self.rest.split_at(end.unwrap_or(self.rest.len()));
        self.rest = rest;
        if !self.eat("/") {
            return Err(SyntaxError::Unclosed("/".to_owned()));
        }
        match self.take_until(ends_word) {
            "" => Ok(TopicPattern::new(expression)?),
            text => Err(SyntaxError::TextAfterPattern { pattern: format!("/{expression}/"), text: text.to_owned() }),
        }
    }

    /// Consumes one separator, comment, topic or requirement.
    fn step(&mut self) {
        let is_line_start = std::mem::take(&mut self.is_line_start);
        if self.eat("\r\n") || self.eat("\n") || self.eat("\r") {
            self.line += 1;
            self.is_line_start = true;
            self.lacks_unit = false;
            if self.rest.starts_with(|c: char| !c.is_whitespace() && c != '#') {
                self.ready.push_back(Statement::EndOfTopic);
            }
        } else if self.eat(";") {
            self.lacks_unit = false;
            self.ready.push_back(Statement::EndOfTopic);
        } else if self.eat("/") {
            self.lacks_unit = false;
            let pattern = self.pattern();
            self.ready.push_back(Statement::Pattern(pattern));
        } else if self.eat(",") {
            self.lacks_unit = false;
        } else if self.eat("#") {
            self.skip_line();
            if self.medium == Medium::Variable {
                self.reject(SyntaxError::CommentInVariable);
            }
        } else if self.rest.starts_with(char::is_whitespace) {
            self.rest = self.rest.trim_start_matches(|c: char| c.is_whitespace() && !is_line_end(c));
        } else {
            self.word(is_line_start);
        }
    }

    /// Consumes a topic or a requirement.
    fn word(&mut self, is_line_start: bool) {
        let follows_bare_number = std::mem::take(&mut self.lacks_unit);
        if self.rest.starts_with(QUOTES) {
            self.quoted_topic();
            return;
        }
        let word = self.take_until(|c| ends_word(c) || c == ':' || OPERATOR_CHARACTERS.contains(&c));
        if self.rest.starts_with(OPERATOR_CHARACTERS) {
            self.requirement(word);
        } else if self.rest.starts_with("://") {
            // Taken whole, so that no piece of a password in it is cited as a field of the short form.
            let url = format!("{word}{}", self.take_until(char::is_whitespace));
            self.topic(Err(SyntaxError::Url(Redacted::quoted(&url))));
        } else {
            self.topic(bare_name(word, follows_bare_number, is_line_start));
        }
    }

    fn quoted_topic(&mut self) {
        match self.enclosed(&[':']) {
            Ok(item) if item.contains("://") => self.topic(Err(SyntaxError::Url(Redacted::quoted(item)))),
            Ok(item) if item.contains(':') && !item.contains(ends_value) => self.quoted_short_form(item),
            Ok(name) => self.topic(quoted_name(name)),
            Err(error) => self.topic(Err(error)),
        }
    }

    /// Scans an item of a pasted list, such as `["a:1:1", "b:2:1"]`.
    fn quoted_short_form(&mut self, item: &'a str) {
        let (name, fields) = item.split_at(item.find(':').unwrap_or(0));
        let after_item = self.rest;
        self.rest = fields;
        self.topic(quoted_name(name));
        if !self.rest.is_empty() {
            self.reject(SyntaxError::SeveralTopicsInQuotes(item.to_owned()));
        }
        self.rest = after_item;
    }

    /// Consumes the quotes or brackets that open here, and returns the text inside.
    ///
    /// A separator or one of `followers` must come next.
    fn enclosed(&mut self, followers: &[char]) -> Result<&'a str, SyntaxError> {
        let (open, after_open) = self.rest.split_at(1);
        let close = if open == "[" { "]" } else { open };
        let end = after_open.find(|c| is_line_end(c) || close.starts_with(c)).unwrap_or(after_open.len());
        let (inside, from_close) = after_open.split_at(end);
        let Some(after_close) = from_close.strip_prefix(close) else {
            self.skip_line();
            return Err(SyntaxError::Unclosed(open.to_owned()));
        };
        self.rest = after_close;
        if self.rest.starts_with(|c| !ends_word(c) && !followers.contains(&c)) {
            let text = self.take_until(ends_word).to_owned();
            return Err(SyntaxError::TextAfterClose { text, close: close.to_owned() });
        }
        Ok(inside)
    }

    /// Starts a topic, and consumes the `:6:3:2` of the short form if it follows.
    fn topic(&mut self, name: Result<TopicName, SyntaxError>) {
        let has_valid_name = name.is_ok();
        self.ready.push_back(Statement::Topic(name));
        if !self.eat(":") {
            return;
        }
        let start = self.rest;
        let short_form = self.take_until(ends_word);
        let fields: Vec<_> = short_form.splitn(4, ':').collect();
        if fields.len() > 3 || fields.contains(&"") {
            if has_valid_name {
                self.reject(SyntaxError::ShortForm(format!(":{short_form}")));
            }
            return;
        }
        for (key, field) in ["partitions", "replicas"].into_iter().zip(&fields) {
            self.require_equal(key, field);
        }
        let Some(third) = fields.get(2) else { return };
        if third.starts_with(char::is_alphabetic) {
            let begin = short_form.len() - third.len();
            self.take_further_policies();
            let end = start.len() - self.rest.len();
            self.require_equal("cleanup.policy", &start[begin..end]);
        } else {
            self.require_equal("min.isr", third);
        }
    }

    /// Consumes the `,delete` of `a:1:1:compact,delete`.
    ///
    /// After `a:1:1:compact`, a comma leads either to another policy or to another topic. A near
    /// miss of a policy is taken as one, so that a typo is a bad value and never an extra topic.
    fn take_further_policies(&mut self) {
        while let Some(after) = self.rest.strip_prefix(',') {
            let word = after.split(ends_word).next().unwrap_or_default();
            if word.contains(':') || nearest(&word.to_ascii_lowercase(), POLICIES.iter().copied(), 2).is_none() {
                return;
            }
            self.rest = &after[word.len()..];
        }
    }

    /// Consumes the operator and the value that follow `key`.
    fn requirement(&mut self, key: &'a str) {
        let symbol = self.take_until(|c| !OPERATOR_CHARACTERS.contains(&c));
        let value = self.value(key);
        if key.is_empty() {
            self.reject(SyntaxError::NoKey(symbol.to_owned()));
            return;
        }
        let operator = match symbol {
            "=" => Operator::Equal,
            ">=" => Operator::AtLeast,
            "<=" => Operator::AtMost,
            _ => {
                self.reject(SyntaxError::UnknownOperator { key: key.to_owned(), symbol: symbol.to_owned() });
                return;
            }
        };
        match value {
            Ok(value) => self.ready.push_back(Statement::Requirement { key, operator, value }),
            Err(error) => self.reject(error),
        }
    }

    fn value(&mut self, key: &str) -> Result<&'a str, SyntaxError> {
        if self.rest.starts_with(VALUE_OPENERS) {
            return self.enclosed(&[]);
        }
        let value = self.take_until(ends_value);
        self.lacks_unit = Units::of(key) != Units::None && value.ends_with(|c: char| c.is_ascii_digit());
        let value = value.strip_suffix(',').unwrap_or(value);
        if value.is_empty()
            && let Some(key) = Key::known(key)
            && key.kind().may_be_empty()
        {
            return Err(SyntaxError::BareEmptyList(ValueError::Empty(key)));
        }
        Ok(value)
    }
}

fn quoted_name(text: &str) -> Result<TopicName, SyntaxError> {
    Ok(TopicName::new(text)?)
}

/// Parses a name with no quotes, which must not look like anything else.
fn bare_name(word: &str, follows_bare_number: bool, is_line_start: bool) -> Result<TopicName, SyntaxError> {
    let name = TopicName::new(word)?;
    let ambiguity = match Ambiguity::of(word) {
        Some(ambiguity) => ambiguity,
        None if follows_bare_number && number::is_unit(word) => Ambiguity::Unit,
        None if word.starts_with('-') && !is_line_start => Ambiguity::Flag,
        None => return Ok(name),
    };
    Err(SyntaxError::AmbiguousName { word: word.to_owned(), ambiguity })
}

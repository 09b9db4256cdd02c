//! The contract's text syntax: from characters to statements.

use std::borrow::Cow;
use std::collections::VecDeque;

use super::key::POLICIES;
use super::number::{self, Units};
use super::value::Operator;
use crate::model::{Location, TopicName};
use crate::text::{cited, nearest, placeholder_length};

const QUOTES: [char; 2] = ['"', '\''];

#[derive(Clone, Copy, PartialEq)]
pub enum Medium {
    Variable,
    File,
}

pub enum Statement<'a> {
    Topic(Result<TopicName, String>),
    Requirement(&'a str, Operator, &'a str),
    Close,
    InputError(String),
}

pub fn statements<'a>(
    text: &'a str,
    source: &'a Location,
    medium: Medium,
) -> impl Iterator<Item = (Location, Statement<'a>)> {
    let text = text.trim_start_matches('\u{feff}');
    let has_lines = medium == Medium::File || text.trim().contains(['\n', '\r']);
    let mut scanner = Scanner { rest: text, line: 1, medium, lacks_unit: false, ready: VecDeque::new() };
    scanner.enter_wrapping();
    std::iter::from_fn(move || {
        while scanner.ready.is_empty() && !scanner.rest.is_empty() {
            scanner.step();
        }
        let statement = scanner.ready.pop_front()?;
        Some((if has_lines { source.at_line(scanner.line) } else { source.clone() }, statement))
    })
}

/// A value as the scanner reads it back.
pub fn spell_value(value: &str) -> Cow<'_, str> {
    let is_bare = !value.contains(|c: char| ends_value(c) || "\"'[".contains(c))
        && !value.starts_with(['=', '<', '>', '!'])
        && !value.ends_with(',');
    match is_bare {
        true => value.into(),
        false if value.contains('"') => format!("'{value}'").into(),
        false => format!("\"{value}\"").into(),
    }
}

fn topic_name(text: &str) -> Result<TopicName, String> {
    TopicName::new(text).map_err(|error| error.to_string())
}

fn ends_value(c: char) -> bool {
    c.is_whitespace() || c == ';' || c == '#'
}

fn ends_word(c: char) -> bool {
    ends_value(c) || c == ','
}

fn is_line_end(c: char) -> bool {
    c == '\n' || c == '\r'
}

struct Scanner<'a> {
    rest: &'a str,
    line: usize,
    medium: Medium,
    /// The last thing on this line was a bare number for a key that takes units.
    lacks_unit: bool,
    ready: VecDeque<Statement<'a>>,
}

impl<'a> Scanner<'a> {
    /// Steps inside the quotes that an env file kept, and the brackets of a pasted list.
    fn enter_wrapping(&mut self) {
        for (open, close) in [('"', '"'), ('\'', '\''), ('[', ']')] {
            let whole = self.rest.trim();
            let Some(inner) = whole.strip_prefix(open).and_then(|rest| rest.strip_suffix(close)) else {
                continue;
            };
            let is_one_quoted_name = open == close && TopicName::new(inner).is_ok();
            let is_several_quoted = open == close && inner.contains(open);
            if !is_one_quoted_name && !is_several_quoted {
                self.line += self.rest.split(open).next().map_or(0, |before| before.matches('\n').count());
                self.rest = inner;
            }
        }
    }

    fn eat(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    /// A placeholder is taken whole, so that it is one mistake and not three.
    fn take_until(&mut self, is_end: impl Fn(char) -> bool) -> &'a str {
        let mut at = 0;
        while let Some(c) = self.rest[at..].chars().next().filter(|c| !is_end(*c)) {
            at += placeholder_length(&self.rest[at..]).unwrap_or(c.len_utf8());
        }
        let (taken, rest) = self.rest.split_at(at);
        self.rest = rest;
        taken
    }

    fn skip_line(&mut self) {
        self.rest = self.rest.trim_start_matches(|c| !is_line_end(c));
    }

    fn refuse(&mut self, cause: impl Into<String>) {
        self.ready.push_back(Statement::InputError(cause.into()));
    }

    fn step(&mut self) {
        if self.eat("\r\n") || self.eat("\n") || self.eat("\r") {
            self.line += 1;
            self.lacks_unit = false;
            if self.rest.starts_with(|c: char| !c.is_whitespace() && c != '#') {
                self.ready.push_back(Statement::Close);
            }
        } else if self.eat(";") {
            self.lacks_unit = false;
            self.ready.push_back(Statement::Close);
        } else if self.eat(",") {
            self.lacks_unit = false;
        } else if self.eat("#") {
            self.skip_line();
            if self.medium == Medium::Variable {
                self.refuse(
                    "`#` starts a comment only in a file: in a variable, YAML folding could put every \
                     later topic behind it",
                );
            }
        } else if self.rest.starts_with(char::is_whitespace) {
            self.rest = self.rest.trim_start_matches(|c: char| c.is_whitespace() && !is_line_end(c));
        } else {
            self.word();
        }
    }

    fn word(&mut self) {
        let lacks_unit = std::mem::take(&mut self.lacks_unit);
        if self.rest.starts_with(QUOTES) {
            return match self.enclosed(":") {
                Ok(item) if item.contains(':') && !item.contains(ends_value) => self.quoted_short_form(item),
                name => self.topic(name.and_then(topic_name)),
            };
        }
        let word = self.take_until(|c| ends_word(c) || ":=<>!".contains(c));
        if self.rest.starts_with(['=', '<', '>', '!']) {
            return self.requirement(word);
        }
        let name = topic_name(word).and_then(|name| {
            let is_unit = lacks_unit && number::is_unit(word);
            let as_unit = is_unit.then_some("looks like a unit, which follows its number with no space");
            match name.doubt().or(as_unit) {
                Some(doubt) => Err(format!("{} {doubt}. If it is a topic, put it in quotes", cited(word))),
                None => Ok(name),
            }
        });
        self.topic(name);
    }

    /// An item of a pasted list, such as `["a:1:1", "b:2:1"]`.
    fn quoted_short_form(&mut self, item: &'a str) {
        let (name, fields) = item.split_at(item.find(':').unwrap_or(0));
        let after = std::mem::replace(&mut self.rest, fields);
        self.topic(topic_name(name));
        if !self.rest.is_empty() {
            self.refuse(format!("{} holds more than one topic; give each its own quotes", cited(item)));
        }
        self.rest = after;
    }

    /// The text inside the quotes or brackets that open here. A separator or one of `followers` comes next.
    fn enclosed(&mut self, followers: &str) -> Result<&'a str, String> {
        let (open, inside) = self.rest.split_at(1);
        let close = if open == "[" { "]" } else { open };
        let end = inside.find(|c| is_line_end(c) || close.starts_with(c));
        let Some(end) = end.filter(|end| inside[*end..].starts_with(close)) else {
            self.skip_line();
            return Err(format!("`{open}` is not closed on its line"));
        };
        self.rest = &inside[end + 1..];
        if self.rest.starts_with(|c| !ends_word(c) && !followers.contains(c)) {
            let extra = self.take_until(ends_word);
            return Err(format!("{} follows the closing `{close}` with no space", cited(extra)));
        }
        Ok(&inside[..end])
    }

    fn topic(&mut self, name: Result<TopicName, String>) {
        let is_refused = name.is_err();
        self.ready.push_back(Statement::Topic(name));
        if !self.eat(":") {
            return;
        }
        let start = self.rest;
        let fields: Vec<_> = self.take_until(ends_word).splitn(4, ':').collect();
        if fields.len() > 3 || fields.contains(&"") {
            if !is_refused {
                self.refuse(format!(
                    "{} does not fit name:partitions[:replicas[:min ISR or cleanup policy]]",
                    cited(&format!(":{}", fields.join(":")))
                ));
            }
            return;
        }
        for (key, field) in ["partitions", "replicas"].into_iter().zip(&fields) {
            self.ready.push_back(Statement::Requirement(key, Operator::Equal, field));
        }
        let Some(last) = fields.get(2) else { return };
        if !last.starts_with(char::is_alphabetic) {
            return self.ready.push_back(Statement::Requirement("min.isr", Operator::Equal, last));
        }
        let begins = start.len() - self.rest.len() - last.len();
        self.take_further_policies();
        let policies = &start[begins..start.len() - self.rest.len()];
        self.ready.push_back(Statement::Requirement("cleanup.policy", Operator::Equal, policies));
    }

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

    fn requirement(&mut self, key: &'a str) {
        let sign = self.take_until(|c| !"=<>!".contains(c));
        let value = if self.rest.starts_with(['"', '\'', '[']) {
            self.enclosed("")
        } else {
            let value = self.take_until(ends_value);
            self.lacks_unit = Units::of(key) != Units::None && value.ends_with(|c: char| c.is_ascii_digit());
            Ok(value.strip_suffix(',').unwrap_or(value))
        };
        let operator = match sign {
            _ if key.is_empty() => {
                return self
                    .refuse(format!("{} has no key right before it; write key=value with no spaces", cited(sign)));
            }
            "=" => Operator::Equal,
            ">=" => Operator::AtLeast,
            "<=" => Operator::AtMost,
            _ => return self.refuse(format!("{} after {} is not one of =, >= and <=", cited(sign), cited(key))),
        };
        match value {
            Ok(value) => self.ready.push_back(Statement::Requirement(key, operator, value)),
            Err(cause) => self.refuse(cause),
        }
    }
}

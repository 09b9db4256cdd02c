//! Parses a requirement's value by the type of its key.

use std::collections::BTreeSet;

use super::Requirement;
use super::constraint::{Constraint, IntRange, Operator};
use super::key::{Key, Kind};
use super::number::{self, NumberError, Units};
use super::quoting::QUOTES;
use crate::model::{Location, Partitioner, is_name_character};
use crate::text::{PlaceholderError, cited, did_you_mean, is_unprintable, nearest, reject_placeholder};

/// Kafka's strings have a 16-bit length.
const MAX_VALUE_LENGTH: usize = i16::MAX as usize;

#[derive(Debug, thiserror::Error)]
pub enum ValueError {
    #[error(transparent)]
    Placeholder(#[from] PlaceholderError),
    #[error("{0} has no value; it goes right after the operator, with no space")]
    Empty(Key),
    #[error("{0} takes `=` only")]
    EqualOnly(Key),
    #[error("{key}: {} {reason}{}", cited(.text), comma_hint(.key, .text))]
    Invalid { key: Key, text: String, reason: InvalidValue },
}

const PARTITIONERS: &[&str] =
    &["murmur2", "crc32", "fnv1a", "fnv1a-masked", "kafkajs-legacy", "any", "java", "librdkafka", "sarama"];

/// Why a text is not a value of its key's type. The message follows the cited text.
#[derive(Debug, thiserror::Error)]
pub enum InvalidValue {
    #[error("is longer than Kafka's {MAX_VALUE_LENGTH} bytes")]
    TooLong,
    #[error(transparent)]
    Number(#[from] NumberError),
    #[error("is below {0}, the least that it can be")]
    BelowMin(i64),
    #[error("is above {0}, the most that it can be")]
    AboveMax(i64),
    #[error("is not a number from 0 to 1")]
    NotARatio,
    #[error("is not a number")]
    NotANumber,
    #[error("is not valid: {} is not one of {}{}", cited(.word), .choices.join(", "), choice_hint(.word, .choices))]
    UnknownWord { word: String, choices: &'static [&'static str] },
    #[error("has an empty item")]
    EmptyItem,
    #[error("has a quote inside an item")]
    QuoteInItem,
    #[error("may hold only A-Z a-z 0-9 . _ -")]
    NotALabel,
    #[error("holds a control character")]
    ControlCharacter,
    #[error("holds both kinds of quote")]
    BothQuotes,
    #[error("holds a byte that is not UTF-8; save the file as UTF-8")]
    NotUtf8,
}

/// A comma in a number was probably meant to separate topics, as in `a partitions=3,b`.
fn comma_hint(key: &Key, text: &str) -> &'static str {
    if key.kind().is_numeric() && text.contains(',') { "; a value runs on to the next space or `;`" } else { "" }
}

fn choice_hint(word: &str, choices: &[&str]) -> String {
    did_you_mean(nearest(word, choices.iter().copied(), 2))
}

impl Requirement {
    /// The requirement `key=value`. `None` if a contract could not state that value.
    pub fn exactly(key: Key, value: &str) -> Option<Self> {
        let constraint = parse(&key, Operator::Equal, value).ok()?;
        Some(Self { key, constraint, location: Location::new("") })
    }
}

/// Parses what follows `key` in a requirement.
pub fn parse(key: &Key, operator: Operator, text: &str) -> Result<Constraint, ValueError> {
    let text = text.trim();
    reject_placeholder(text)?;
    if text.is_empty() && !key.kind().may_be_empty() {
        return Err(ValueError::Empty(key.clone()));
    }
    let takes_bounds = key.kind().is_numeric() && *key != Key::Consumers;
    if operator != Operator::Equal && !takes_bounds {
        return Err(ValueError::EqualOnly(key.clone()));
    }
    parse_by_kind(key, operator, text).map_err(|reason| ValueError::Invalid {
        key: key.clone(),
        text: text.to_owned(),
        reason,
    })
}

fn parse_by_kind(key: &Key, operator: Operator, text: &str) -> Result<Constraint, InvalidValue> {
    if text.len() > MAX_VALUE_LENGTH {
        return Err(InvalidValue::TooLong);
    }
    let kind = key.kind();
    let units = Units::of(key.name());
    match kind {
        Kind::Int { min, max } => {
            let value = parse_int_within(text, units, min, max)?;
            Ok(int_constraint(operator, value))
        }
        Kind::Amount { min, max } => {
            // No value is below a negative upper bound, since every negative value counts as unlimited.
            let min = if operator == Operator::AtMost { min.max(-1) } else { min };
            let value = parse_int_within(text, units, min, max)?;
            Ok(int_constraint(operator, rank(kind, value)))
        }
        Kind::SomeOf(_) | Kind::List if text.is_empty() => Ok(Constraint::Set(BTreeSet::new())),
        Kind::Retention | Kind::LocalRetention => {
            // -2 is not an amount, so it cannot be a bound.
            let min = if kind == Kind::LocalRetention && operator == Operator::Equal { -2 } else { -1 };
            let value = parse_int_within(text, units, min, i64::MAX)?;
            Ok(int_constraint(operator, rank(kind, value)))
        }
        Kind::Ratio => match parse_real(text) {
            Some(ratio @ 0.0..=1.0) => Ok(real_constraint(operator, ratio)),
            _ => Err(InvalidValue::NotARatio),
        },
        Kind::Flag => {
            let word = parse_choice(&["true", "false"], text)?;
            Ok(Constraint::Flag(word == "true"))
        }
        Kind::OneOf(choices) => parse_choice(choices, text).map(Constraint::Text),
        Kind::Partitioner => {
            let word = parse_choice(PARTITIONERS, text)?;
            Ok(Constraint::Text(Partitioner::named(&word).map_or(word, |partitioner| partitioner.to_string())))
        }
        Kind::SomeOf(choices) => {
            let words = list_items(text).map(|item| parse_choice(choices, item)).collect::<Result<_, _>>()?;
            Ok(Constraint::Set(words))
        }
        Kind::List | Kind::Ids => parse_list(text).map(Constraint::Set),
        Kind::Label if text.chars().all(is_name_character) => Ok(Constraint::Text(text.to_owned())),
        Kind::Label => Err(InvalidValue::NotALabel),
        Kind::Vendor if operator == Operator::Equal => parse_free_text(text).map(Constraint::Text),
        Kind::Vendor => {
            if let Ok(value) = text.parse::<i64>() {
                return Ok(int_constraint(operator, value.into()));
            }
            let value = parse_real(text).ok_or(InvalidValue::NotANumber)?;
            Ok(real_constraint(operator, value))
        }
    }
}

fn int_constraint(operator: Operator, value: i128) -> Constraint {
    Constraint::Whole(match operator {
        Operator::Equal => IntRange::exactly(value),
        Operator::AtLeast => IntRange::at_least(value),
        Operator::AtMost => IntRange::at_most(value),
    })
}

fn real_constraint(operator: Operator, value: f64) -> Constraint {
    match operator {
        Operator::Equal => Constraint::Real { min: value, max: value },
        Operator::AtLeast => Constraint::Real { min: value, max: f64::INFINITY },
        Operator::AtMost => Constraint::Real { min: f64::NEG_INFINITY, max: value },
    }
}

fn parse_int_within(text: &str, units: Units, min: i64, max: i64) -> Result<i128, InvalidValue> {
    let value = number::parse_int(text, units)?;
    if value < min.into() {
        return Err(InvalidValue::BelowMin(min));
    }
    if value > max.into() {
        return Err(InvalidValue::AboveMax(max));
    }
    Ok(value)
}

/// Parses a finite number.
pub fn parse_real(text: &str) -> Option<f64> {
    let value: f64 = text.parse().ok()?;
    // Adding zero turns -0.0 into 0.0.
    value.is_finite().then_some(value + 0.0)
}

/// Finds `word` among `choices` in any letter case, and returns it as `choices` has it.
fn parse_choice(choices: &'static [&'static str], word: &str) -> Result<String, InvalidValue> {
    match choices.iter().find(|choice| choice.eq_ignore_ascii_case(word)) {
        Some(choice) => Ok((*choice).to_owned()),
        None => Err(InvalidValue::UnknownWord { word: word.to_owned(), choices }),
    }
}

fn parse_list(text: &str) -> Result<BTreeSet<String>, InvalidValue> {
    if list_items(text).any(str::is_empty) {
        return Err(InvalidValue::EmptyItem);
    }
    if list_items(text).any(|item| item.contains(QUOTES)) {
        return Err(InvalidValue::QuoteInItem);
    }
    list_items(text).map(parse_free_text).collect()
}

/// Accepts any text that can be written back as contract text, which has no escapes.
fn parse_free_text(text: &str) -> Result<String, InvalidValue> {
    if text.chars().any(is_unprintable) {
        return Err(InvalidValue::ControlCharacter);
    }
    if text.contains(char::REPLACEMENT_CHARACTER) {
        return Err(InvalidValue::NotUtf8);
    }
    if text.contains('"') && text.contains('\'') {
        return Err(InvalidValue::BothQuotes);
    }
    Ok(text.to_owned())
}

/// The items of a comma-separated list, without the spaces and quotes round them.
pub fn list_items(list: &str) -> impl Iterator<Item = &str> {
    list.split(',').map(|item| item.trim_matches(|c: char| c.is_whitespace() || QUOTES.contains(&c)))
}

/// The number by which `value` is compared. An unlimited one ranks above every other.
///
/// Kafka takes any negative retention as unlimited.
pub fn rank(kind: Kind, value: i128) -> i128 {
    match (kind, value) {
        (Kind::Retention, ..0) | (Kind::LocalRetention | Kind::Amount { .. }, -1) => IntRange::UNLIMITED,
        _ => value,
    }
}

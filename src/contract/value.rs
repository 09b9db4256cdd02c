//! Typed values: reading one from the contract, and comparing it with what a broker shows.

use std::collections::BTreeSet;

use super::Requirement;
use super::constraint::{Constraint, IntRange, spell_whole};
use super::key::{Key, Kind};
use super::number::{self, Units};
use crate::model::{Config, Location, ValueType};
use crate::text::{cited, did_you_mean, is_unprintable, nearest, reject_placeholder};

/// Kafka's strings have a 16-bit length.
const MAX_VALUE_LENGTH: usize = i16::MAX as usize;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operator {
    Equal,
    AtLeast,
    AtMost,
}

pub fn parse(key: &Key, operator: Operator, text: &str) -> Result<Constraint, String> {
    let text = text.trim();
    reject_placeholder(text).map_err(|error| error.to_string())?;
    if text.is_empty() {
        return Err(format!("{key} has no value; it goes right after the operator, with no space"));
    }
    let kind = key.kind();
    let is_number =
        matches!(kind, Kind::Whole(..) | Kind::Retention | Kind::LocalRetention | Kind::Ratio | Kind::Vendor);
    if operator != Operator::Equal && (!is_number || *key == Key::Consumers) {
        return Err(format!("{key} takes `=` only"));
    }
    read(key, kind, operator, text).map_err(|why| {
        let runs_on = is_number && text.contains(',');
        let advice = if runs_on { "; a value runs on to the next space or `;`" } else { "" };
        format!("{key}: {} {why}{advice}", cited(text))
    })
}

fn read(key: &Key, kind: Kind, operator: Operator, text: &str) -> Result<Constraint, String> {
    if text.len() > MAX_VALUE_LENGTH {
        return Err(format!("is longer than Kafka's {MAX_VALUE_LENGTH} bytes"));
    }
    let whole = |least: i64, most: i64| match number::whole(text, Units::of(key.name()))? {
        value if value < least.into() => Err(format!("is below {least}, the least that it can be")),
        value if value > most.into() => Err(format!("is above {most}, the most that it can be")),
        value => Ok(value),
    };
    let range = |value| {
        Constraint::Whole(match operator {
            Operator::Equal => IntRange::exactly(value),
            Operator::AtLeast => IntRange::at_least(value),
            Operator::AtMost => IntRange::at_most(value),
        })
    };
    let real_range = |value| Constraint::Real {
        min: if operator == Operator::AtMost { f64::NEG_INFINITY } else { value },
        max: if operator == Operator::AtLeast { f64::INFINITY } else { value },
    };
    Ok(match kind {
        Kind::Whole(least, most) => range(whole(least, most)?),
        Kind::LocalRetention if operator == Operator::Equal => range(ranked(kind, whole(-2, i64::MAX)?)),
        Kind::Retention | Kind::LocalRetention => range(ranked(kind, whole(-1, i64::MAX)?)),
        Kind::Ratio => {
            let ratio = real(text).filter(|ratio| (0.0..=1.0).contains(ratio));
            real_range(ratio.ok_or("is not a number from 0 to 1")?)
        }
        Kind::Flag => Constraint::Flag(one_of(&["true", "false"], text)? == "true"),
        Kind::OneOf(words) => Constraint::Text(one_of(words, text)?),
        Kind::SomeOf(words) => {
            let chosen = items(text).map(|item| one_of(words, item)).collect::<Result<_, _>>();
            Constraint::Set(chosen?)
        }
        Kind::List if items(text).any(str::is_empty) => return Err("has an empty item".into()),
        Kind::List if items(text).any(|item| item.contains(['"', '\''])) => {
            return Err("has a quote inside an item".into());
        }
        Kind::List => Constraint::Set(items(text).map(free_text).collect::<Result<_, _>>()?),
        Kind::Label if !text.chars().all(crate::model::is_name_character) => {
            return Err("may hold only A-Z a-z 0-9 . _ -".into());
        }
        Kind::Label => Constraint::Text(text.to_owned()),
        Kind::Vendor if operator == Operator::Equal => Constraint::Text(free_text(text)?),
        Kind::Vendor => match text.parse::<i64>() {
            Ok(value) => range(value.into()),
            Err(_) => real_range(real(text).ok_or("is not a number")?),
        },
    })
}

/// Text that the contract syntax can state, which has no escapes.
fn free_text(text: &str) -> Result<String, String> {
    if text.chars().any(is_unprintable) {
        return Err("holds a control character".into());
    }
    if text.contains('"') && text.contains('\'') {
        return Err("holds both kinds of quote".into());
    }
    Ok(text.to_owned())
}

fn one_of(words: &[&str], text: &str) -> Result<String, String> {
    match words.iter().find(|word| word.eq_ignore_ascii_case(text)) {
        Some(word) => Ok((*word).to_owned()),
        None => Err(format!(
            "is not valid: {} is not one of {}{}",
            cited(text),
            words.join(", "),
            did_you_mean(nearest(text, words.iter().copied(), 2))
        )),
    }
}

fn items(list: &str) -> impl Iterator<Item = &str> {
    list.split(',').map(|item| item.trim_matches(|c: char| c.is_whitespace() || c == '"' || c == '\''))
}

fn set(list: &str) -> BTreeSet<&str> {
    items(list).filter(|item| !item.is_empty()).collect()
}

fn real(text: &str) -> Option<f64> {
    // Adding zero turns -0.0 into 0.0.
    text.parse::<f64>().ok().filter(|value| value.is_finite()).map(|value| value + 0.0)
}

/// Kafka takes any negative retention as unlimited.
fn ranked(kind: Kind, value: i128) -> i128 {
    match (kind, value) {
        (Kind::Retention, ..0) | (Kind::LocalRetention, -1) => IntRange::UNLIMITED,
        _ => value,
    }
}

/// What both allow, or nothing when no value would do.
pub fn both(key: &Key, first: &Constraint, second: &Constraint) -> Option<Constraint> {
    use Constraint::{Real, Set, Text, Whole};
    let joint = match (first, second) {
        (Whole(a), Whole(b)) if *key == Key::Consumers => Whole(IntRange::exactly(a.min.max(b.min))),
        (Set(a), Set(b)) if *key == Key::Access => Set(a | b),
        (Whole(a), Whole(b)) => Whole(a.and(*b)),
        (Real { min, max }, Real { min: low, max: high }) => Real { min: min.max(*low), max: max.min(*high) },
        (Whole(range), real @ Real { .. }) | (real @ Real { .. }, Whole(range)) => {
            let bound = |value: i128| match value {
                i128::MIN => f64::NEG_INFINITY,
                i128::MAX => f64::INFINITY,
                _ => value as f64,
            };
            return both(key, real, &Real { min: bound(range.min), max: bound(range.max) });
        }
        (Text(text), other) | (other, Text(text)) if allows(key.kind(), other, text, ValueType::Other) => {
            Text(text.clone())
        }
        _ if first == second => first.clone(),
        _ => return None,
    };
    match joint {
        Whole(range) if range.is_empty() => None,
        Real { min, max } if min > max => None,
        // As `=` would have been read, since that is how it is printed.
        _ if key.kind() == Kind::Vendor => Some(joint.exact().map_or(joint, Text)),
        _ => Some(joint),
    }
}

/// Whether a config meets the requirement; nothing when the broker does not show its value.
pub fn holds(requirement: &Requirement, configs: &[Config]) -> Option<bool> {
    let Requirement { key, constraint, .. } = requirement;
    let shown = |name: &str| {
        let config = configs.iter().find(|config| config.name == name)?;
        Some((config.value.as_deref()?, config.value_type))
    };
    let (actual, value_type) = shown(key.name())?;
    let is_bound = matches!(constraint, Constraint::Whole(range) if range.min != range.max);
    if let Some(fallback) = key.fallback().filter(|_| is_bound && actual == "-2") {
        return Some(allows(Kind::Retention, constraint, shown(fallback)?.0, value_type));
    }
    Some(allows(key.kind(), constraint, actual, value_type))
}

fn allows(kind: Kind, constraint: &Constraint, actual: &str, value_type: ValueType) -> bool {
    let actual = actual.trim();
    match constraint {
        Constraint::Whole(range) => match actual.parse::<i64>() {
            Ok(value) => range.contains(ranked(kind, value.into())),
            Err(_) => real(actual)
                .is_some_and(|value| kind == Kind::Vendor && (range.min as f64..=range.max as f64).contains(&value)),
        },
        Constraint::Real { min, max } => real(actual).is_some_and(|value| (*min..=*max).contains(&value)),
        Constraint::Flag(flag) => actual.eq_ignore_ascii_case(&flag.to_string()),
        Constraint::Set(wanted) => wanted.iter().eq(set(actual)),
        Constraint::Text(wanted) if wanted == actual => true,
        Constraint::Text(wanted) => match value_type {
            ValueType::Boolean => wanted.eq_ignore_ascii_case(actual),
            ValueType::Whole => number::whole(wanted, Units::None).is_ok_and(|n| actual.parse() == Ok(n)),
            ValueType::Double => real(wanted).is_some_and(|value| real(actual) == Some(value)),
            ValueType::List => set(wanted) == set(actual),
            ValueType::Other => false,
        },
    }
}

impl Key {
    /// Whether this change of value lets a broker discard records that it would have kept.
    pub fn discards_data(&self, from: &str, to: &str) -> bool {
        let rank = |text: &str| text.trim().parse().ok().map(|value| ranked(Kind::Retention, value));
        match self.kind() {
            Kind::Retention => rank(to) < rank(from),
            Kind::SomeOf(_) => !set(to).is_subset(&set(from)),
            _ => false,
        }
    }
}

impl Requirement {
    /// Nothing when a contract could not state that value.
    pub fn exactly(key: Key, value: &str) -> Option<Self> {
        Some(Self { constraint: parse(&key, Operator::Equal, value).ok()?, key, location: Location::new("") })
    }

    /// The allowed value that lies nearest to `actual`, as a broker takes it. With no value to go
    /// by, the lower bound if there is one.
    pub fn nearest_value(&self, actual: Option<&str>) -> String {
        let actual = actual.map(str::trim);
        match (&self.constraint, actual.and_then(|text| text.parse::<i64>().ok()), actual.and_then(real)) {
            (Constraint::Whole(range), Some(value), _) if value != -2 => {
                spell_whole(ranked(self.key.kind(), value.into()).clamp(range.min, range.max))
            }
            (Constraint::Real { min, max }, _, Some(value)) => format!("{:?}", value.clamp(*min, *max)),
            (constraint, ..) => constraint.terms().into_iter().next().map(|(_, value)| value).unwrap_or_default(),
        }
    }
}

//! Compares constraints with each other, and with the values that a broker shows.

use std::collections::BTreeSet;

use super::Requirement;
use super::constraint::{Constraint, IntRange, format_int};
use super::key::{Key, Kind};
use super::number::{self, Units};
use super::value::{list_items, parse_real, rank};
use crate::model::{Config, ValueType};

/// The constraint that meets both `first` and `second`. `None` if no value would do.
///
/// Some keys state needs, which add up: the larger `consumers` wins, and `access` takes every operation.
pub fn intersect(key: &Key, first: &Constraint, second: &Constraint) -> Option<Constraint> {
    use Constraint::{Real, Set, Text, Whole};
    let joint = match (first, second) {
        (Whole(a), Whole(b)) if *key == Key::Consumers => Whole(IntRange::exactly(a.min.max(b.min))),
        (Set(a), Set(b)) if key.adds_up() => Set(a | b),
        (Whole(a), Whole(b)) => Whole(a.and(*b)),
        (Real { min, max }, Real { min: low, max: high }) => Real { min: min.max(*low), max: max.min(*high) },
        (Whole(range), real @ Real { .. }) | (real @ Real { .. }, Whole(range)) => {
            return intersect(key, real, &to_real(*range));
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
        // A single value is printed with `=`, and a vendor's `=` is read back as text.
        _ if key.kind() == Kind::Vendor => Some(joint.exact().map_or(joint, Text)),
        _ => Some(joint),
    }
}

fn to_real(range: IntRange) -> Constraint {
    let bound = |value: i128| match value {
        i128::MIN => f64::NEG_INFINITY,
        i128::MAX => f64::INFINITY,
        _ => value as f64,
    };
    Constraint::Real { min: bound(range.min), max: bound(range.max) }
}

/// Whether a topic's configs meet the requirement. `None` if the broker does not show the value.
pub fn holds(requirement: &Requirement, configs: &[Config]) -> Option<bool> {
    let Requirement { key, constraint, .. } = requirement;
    let find = |name: &str| configs.iter().find(|config| config.name == name);
    let config = find(key.name())?;
    let actual = config.value.as_deref()?;
    let is_bound = matches!(constraint, Constraint::Whole(range) if range.min != range.max);
    if is_bound
        && actual == "-2"
        && let Some(fallback) = key.fallback()
    {
        let inherited = find(fallback)?.value.as_deref()?;
        return Some(allows(Kind::Retention, constraint, inherited, config.value_type));
    }
    Some(allows(key.kind(), constraint, actual, config.value_type))
}

fn allows(kind: Kind, constraint: &Constraint, actual: &str, value_type: ValueType) -> bool {
    let actual = actual.trim();
    let is_real_within = |min: f64, max: f64| parse_real(actual).is_some_and(|value| (min..=max).contains(&value));
    match constraint {
        Constraint::Whole(range) => match actual.parse::<i64>() {
            Ok(value) => range.contains(rank_shown(kind, *range, value)),
            Err(_) => kind == Kind::Vendor && is_real_within(range.min as f64, range.max as f64),
        },
        Constraint::Real { min, max } => is_real_within(*min, *max),
        Constraint::Flag(flag) => actual.eq_ignore_ascii_case(&flag.to_string()),
        Constraint::Set(wanted) => wanted.iter().eq(item_set(actual)),
        Constraint::Text(wanted) => wanted == actual || is_same_value(wanted, actual, value_type),
    }
}

/// The number by which a broker's value is compared with `range`. Against a bound, any negative amount is unlimited.
fn rank_shown(kind: Kind, range: IntRange, value: i64) -> i128 {
    let is_bound = range.min != range.max;
    if is_bound && value < 0 && matches!(kind, Kind::Amount { .. }) {
        return IntRange::UNLIMITED;
    }
    rank(kind, value.into())
}

/// Whether two different texts are one value of the type that the broker reports.
fn is_same_value(wanted: &str, actual: &str, value_type: ValueType) -> bool {
    match value_type {
        ValueType::Boolean => wanted.eq_ignore_ascii_case(actual),
        ValueType::Whole => number::parse_int(wanted, Units::None).is_ok_and(|value| actual.parse() == Ok(value)),
        ValueType::Double => parse_real(wanted).is_some_and(|value| parse_real(actual) == Some(value)),
        ValueType::List => item_set(wanted) == item_set(actual),
        ValueType::Other => false,
    }
}

fn item_set(list: &str) -> BTreeSet<&str> {
    list_items(list).filter(|item| !item.is_empty()).collect()
}

impl Key {
    /// Whether this change of value lets a broker discard records that it would have kept.
    pub fn discards_data(&self, from: &str, to: &str) -> bool {
        let retention = |text: &str| text.trim().parse().ok().map(|value| rank(Kind::Retention, value));
        match self.kind() {
            Kind::Retention => retention(to) < retention(from),
            Kind::SomeOf(_) => !item_set(to).is_subset(&item_set(from)),
            _ => false,
        }
    }
}

impl Requirement {
    /// The allowed value that is nearest to `actual`, written as a broker takes it.
    ///
    /// With no number to go by, it is the first value that the requirement states.
    pub fn nearest_value(&self, actual: Option<&str>) -> String {
        let actual = actual.unwrap_or_default().trim();
        if let Constraint::Whole(range) = self.constraint
            && let Ok(value) = actual.parse::<i64>()
            && (value != -2 || self.key.fallback().is_none())
        {
            let value = rank_shown(self.key.kind(), range, value);
            return format_int(value.clamp(range.min, range.max));
        }
        if let Constraint::Real { min, max } = self.constraint
            && let Some(value) = parse_real(actual)
        {
            return format!("{:?}", value.clamp(min, max));
        }
        let first = self.constraint.terms().into_iter().next();
        first.map(|term| term.value).unwrap_or_default()
    }
}

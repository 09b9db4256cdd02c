//! The values that a requirement allows.

use std::collections::BTreeSet;
use std::fmt;

/// Whole numbers from `min` to `max`, inclusive. Wider than 64 bits, to have room for `UNLIMITED`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct IntRange {
    pub min: i128,
    pub max: i128,
}

impl IntRange {
    /// A retention of -1, placed where it belongs in the order: above every number.
    pub(super) const UNLIMITED: i128 = i64::MAX as i128 + 1;

    pub fn exactly(value: i128) -> Self {
        Self { min: value, max: value }
    }

    pub fn at_least(min: i128) -> Self {
        Self { min, max: i128::MAX }
    }

    pub fn at_most(max: i128) -> Self {
        Self { min: i128::MIN, max }
    }

    /// The numbers that are in both ranges.
    pub fn and(self, other: Self) -> Self {
        Self { min: self.min.max(other.min), max: self.max.min(other.max) }
    }

    pub fn is_empty(self) -> bool {
        self.min > self.max
    }

    pub fn contains(self, value: impl Into<i128>) -> bool {
        (self.min..=self.max).contains(&value.into())
    }

    /// The smallest count, from 1 up, that meets the lower bound.
    pub fn least_count(self) -> i32 {
        i32::try_from(self.min.max(1)).unwrap_or(i32::MAX)
    }

    /// The range with both bounds lowered to `cap`. A missing upper bound stays missing.
    pub fn capped(self, cap: i128) -> Self {
        let max = if self.max == i128::MAX { self.max } else { self.max.min(cap) };
        Self { min: self.min.min(cap), max }
    }
}

/// A number as Kafka writes it: `UNLIMITED` is -1.
pub(super) fn format_int(value: i128) -> String {
    if value == IntRange::UNLIMITED { "-1".to_owned() } else { value.to_string() }
}

/// What stands between a key and its value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Operator {
    Equal,
    AtLeast,
    AtMost,
}

impl Operator {
    pub fn symbol(self) -> &'static str {
        match self {
            Self::Equal => "=",
            Self::AtLeast => ">=",
            Self::AtMost => "<=",
        }
    }
}

/// An operator and its value, such as `>=3`.
pub(super) struct Term {
    pub operator: Operator,
    pub value: String,
}

impl Term {
    fn equal(value: String) -> Self {
        Self { operator: Operator::Equal, value }
    }

    /// The terms that state a range. `None` is a missing bound.
    fn of_bounds(min: Option<String>, max: Option<String>) -> Vec<Self> {
        if min == max {
            return min.into_iter().map(Self::equal).collect();
        }
        let lower = min.map(|value| Self { operator: Operator::AtLeast, value });
        let upper = max.map(|value| Self { operator: Operator::AtMost, value });
        lower.into_iter().chain(upper).collect()
    }
}

/// The values that a requirement allows.
#[derive(Clone, Debug, PartialEq)]
pub enum Constraint {
    Whole(IntRange),
    Real { min: f64, max: f64 },
    Flag(bool),
    Text(String),
    Set(BTreeSet<String>),
}

impl Constraint {
    /// The terms that state it, the lower bound first.
    pub(super) fn terms(&self) -> Vec<Term> {
        match self {
            Self::Whole(range) => {
                let min = (range.min != i128::MIN).then(|| format_int(range.min));
                let max = (range.max != i128::MAX).then(|| format_int(range.max));
                Term::of_bounds(min, max)
            }
            Self::Real { min, max } => {
                let format = |bound: &f64| bound.is_finite().then(|| format!("{bound:?}"));
                Term::of_bounds(format(min), format(max))
            }
            Self::Flag(flag) => vec![Term::equal(flag.to_string())],
            Self::Text(text) => vec![Term::equal(text.clone())],
            Self::Set(items) => {
                let items: Vec<_> = items.iter().map(String::as_str).collect();
                vec![Term::equal(items.join(","))]
            }
        }
    }

    /// The one value that it allows. `None` if it allows a range.
    pub fn exact(&self) -> Option<String> {
        let term = self.terms().pop()?;
        (term.operator == Operator::Equal).then_some(term.value)
    }

    /// The short form, for the JSON report: `6`, `>=12`, `>=3 <=6`.
    pub fn brief(&self) -> String {
        let format = |Term { operator, value }| match operator {
            Operator::Equal => value,
            Operator::AtLeast | Operator::AtMost => format!("{}{value}", operator.symbol()),
        };
        let terms: Vec<_> = self.terms().into_iter().map(format).collect();
        terms.join(" ")
    }
}

/// The form for a sentence: `6`, `at least 12`.
impl fmt::Display for Constraint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let format = |Term { operator, value }| match operator {
            Operator::Equal if value.is_empty() => "\"\"".to_owned(),
            Operator::Equal => value,
            Operator::AtLeast => format!("at least {value}"),
            Operator::AtMost => format!("at most {value}"),
        };
        let terms: Vec<_> = self.terms().into_iter().map(format).collect();
        f.write_str(&terms.join(" and "))
    }
}

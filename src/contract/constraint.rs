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

    pub fn and(self, other: Self) -> Self {
        Self { min: self.min.max(other.min), max: self.max.min(other.max) }
    }

    pub fn is_empty(self) -> bool {
        self.min > self.max
    }

    pub fn contains(self, value: impl Into<i128>) -> bool {
        (self.min..=self.max).contains(&value.into())
    }

    pub fn least_count(self) -> i32 {
        i32::try_from(self.min.max(1)).unwrap_or(i32::MAX)
    }

    /// The span with neither end above `cap`.
    pub fn capped(self, cap: i128) -> Self {
        let max = if self.max == i128::MAX { self.max } else { self.max.min(cap) };
        Self { min: self.min.min(cap), max }
    }
}

pub(super) fn spell_whole(value: i128) -> String {
    if value == IntRange::UNLIMITED { "-1".to_owned() } else { value.to_string() }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Constraint {
    Whole(IntRange),
    Real { min: f64, max: f64 },
    Flag(bool),
    Text(String),
    Set(BTreeSet<String>),
}

impl Constraint {
    /// The operators and values that state it.
    pub fn terms(&self) -> Vec<(&'static str, String)> {
        let (min, max) = match self {
            Self::Whole(IntRange { min, max }) => {
                ((*min != i128::MIN).then(|| spell_whole(*min)), (*max != i128::MAX).then(|| spell_whole(*max)))
            }
            Self::Real { min, max } => {
                let spell = |bound: &f64| bound.is_finite().then(|| format!("{bound:?}"));
                (spell(min), spell(max))
            }
            Self::Flag(flag) => return vec![("=", flag.to_string())],
            Self::Text(text) => return vec![("=", text.clone())],
            Self::Set(items) => return vec![("=", Vec::from_iter(items.iter().cloned()).join(","))],
        };
        let terms = if min == max { [("=", min), ("", None)] } else { [(">=", min), ("<=", max)] };
        terms.into_iter().filter_map(|(operator, value)| Some((operator, value?))).collect()
    }

    /// The one value that it allows, unless it is a bound.
    pub fn exact(&self) -> Option<String> {
        self.terms().pop().filter(|(operator, _)| *operator == "=").map(|(_, value)| value)
    }

    /// As the JSON report has it: `6`, `>=12`, `>=3 <=6`.
    pub fn brief(&self) -> String {
        self.joined(" ", |operator| if operator == "=" { "" } else { operator })
    }

    fn joined(&self, joiner: &str, word: fn(&'static str) -> &'static str) -> String {
        let terms = self.terms().into_iter().map(|(operator, value)| word(operator).to_owned() + &value);
        terms.collect::<Vec<_>>().join(joiner)
    }
}

/// As a sentence has it: `6`, `at least 12`.
impl fmt::Display for Constraint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.joined(" and ", |operator| match operator {
            ">=" => "at least ",
            "<=" => "at most ",
            _ => "",
        }))
    }
}

//! Single values: durations, flags, counts, words and lists.

use std::time::Duration;

use crate::text::cited;

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum DurationError {
    #[error("{} could be seconds or milliseconds: write {text}s or {text}ms", cited(text))]
    NoUnit { text: String },
    #[error("{} is more than a year", cited(.0))]
    TooLong(String),
    #[error("{} is not a duration such as 500ms, 30s, 2m or 1m30s", cited(.0))]
    Malformed(String),
    #[error("must be at least 1ms: tools disagree on whether 0 means no waiting or no limit")]
    TooShort,
}

#[derive(Debug, PartialEq, thiserror::Error)]
#[error("{} is not a count from 1 to {}", cited(.0), i16::MAX)]
pub struct CountError(String);

/// A text is none of the choices. The message does not cite the text.
#[derive(Debug, PartialEq, thiserror::Error)]
#[error("is not one of {}", choices.join(", "))]
pub struct ChoiceError {
    choices: Vec<String>,
}

/// A `ChoiceError` that cites the text.
#[derive(Debug, PartialEq, thiserror::Error)]
#[error("{} {error}", cited(text))]
pub struct WordError {
    text: String,
    error: ChoiceError,
}

/// The text without the white space and the pair of quotes that an env file or a template left round it.
pub fn bare(text: &str) -> &str {
    let text = text.trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
    let inside = |quote: char| text.strip_prefix(quote)?.strip_suffix(quote).filter(|inner| !inner.contains(quote));
    inside('"').or_else(|| inside('\'')).map_or(text, str::trim)
}

/// The items of `a,b`, `a b` or `['a', "b"]`.
pub fn items(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| c.is_whitespace() || ",;\"'".contains(c)).filter(|item| !item.is_empty())
}

/// The paths in a list. Unlike other items, a path may hold a space.
pub fn split_paths(text: &str) -> impl Iterator<Item = &str> {
    text.split([',', '\n']).map(bare).filter(|path| !path.is_empty())
}

pub fn duration(text: &str) -> Result<Duration, DurationError> {
    const MAX_DURATION: Duration = Duration::from_secs(365 * 24 * 3600);
    let duration = match text.parse::<u64>() {
        Ok(seconds @ ..1000) => Duration::from_secs(seconds),
        Ok(_) => return Err(DurationError::NoUnit { text: text.to_owned() }),
        Err(_) => {
            // humantime would take `1M` as a month.
            let lower_case = text.to_ascii_lowercase();
            humantime::parse_duration(&lower_case).map_err(|_| DurationError::Malformed(text.to_owned()))?
        }
    };
    if duration > MAX_DURATION {
        return Err(DurationError::TooLong(text.to_owned()));
    }
    Ok(duration)
}

pub fn positive_duration(text: &str) -> Result<Duration, DurationError> {
    let duration = duration(text)?;
    if duration < Duration::from_millis(1) {
        return Err(DurationError::TooShort);
    }
    Ok(duration)
}

pub fn flag(text: &str) -> Result<bool, WordError> {
    yes_or_no(text).map_err(|error| WordError { text: text.to_owned(), error })
}

/// Like `flag`, with an error that does not cite the text.
pub fn yes_or_no(text: &str) -> Result<bool, ChoiceError> {
    let synonyms = [("1", true), ("yes", true), ("on", true), ("0", false), ("no", false), ("off", false)];
    // The error lists only `true` and `false`.
    choice(text, &synonyms).or_else(|_| choice(text, &[("true", true), ("false", false)]))
}

pub fn count(text: &str) -> Result<usize, CountError> {
    match text.parse::<i16>() {
        Ok(count @ 1..) => Ok(count.unsigned_abs().into()),
        _ => Err(CountError(text.to_owned())),
    }
}

/// One of `choices`, in any letter case.
pub fn word<T: Copy>(text: &str, choices: &[(&str, T)]) -> Result<T, WordError> {
    choice(text, choices).map_err(|error| WordError { text: text.to_owned(), error })
}

/// Like `word`, with an error that does not cite the text.
pub fn choice<T: Copy>(text: &str, choices: &[(&str, T)]) -> Result<T, ChoiceError> {
    match choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(text)) {
        Some((_, value)) => Ok(*value),
        None => Err(ChoiceError { choices: choices.iter().map(|(name, _)| (*name).to_owned()).collect() }),
    }
}

#[test]
fn durations_are_read_or_rejected() {
    for (text, millis) in [("500ms", 500), ("30", 30_000), ("1m30s", 90_000), ("2M", 120_000), ("1.5s", 1500), ("0", 0)]
    {
        assert_eq!(duration(text), Ok(Duration::from_millis(millis)), "{text}");
    }
    for text in ["1000", "-1", "1.5", "soon", "2y", "99999999999999999999s", ""] {
        assert!(duration(text).is_err(), "{text}");
    }
}

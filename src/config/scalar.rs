//! Single values: durations, flags, counts, words and lists.

use std::time::Duration;

use crate::text::cited;

/// Without the white space and the pair of quotes that an env file or a template left round it.
pub fn bare(text: &str) -> &str {
    let text = text.trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
    let inside = |quote: char| text.strip_prefix(quote)?.strip_suffix(quote).filter(|inner| !inner.contains(quote));
    inside('"').or_else(|| inside('\'')).map_or(text, str::trim)
}

/// The items of `a,b`, `a b` or `['a', "b"]`.
pub fn items(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| c.is_whitespace() || ",;\"'".contains(c)).filter(|item| !item.is_empty())
}

pub fn duration(text: &str) -> Result<Duration, String> {
    const MAX_DURATION: Duration = Duration::from_secs(365 * 24 * 3600);
    let duration = match text.parse::<u64>() {
        Ok(seconds @ ..1000) => Ok(Duration::from_secs(seconds)),
        Ok(_) => return Err(format!("{} could be seconds or milliseconds: write {text}s or {text}ms", cited(text))),
        // humantime would take `1M` as a month.
        Err(_) => humantime::parse_duration(&text.to_ascii_lowercase()),
    };
    match duration {
        Ok(duration) if duration > MAX_DURATION => Err(format!("{} is more than a year", cited(text))),
        Ok(duration) => Ok(duration),
        Err(_) => Err(format!("{} is not a duration such as 500ms, 30s, 2m or 1m30s", cited(text))),
    }
}

pub fn positive_duration(text: &str) -> Result<Duration, String> {
    match duration(text)? {
        tiny if tiny < Duration::from_millis(1) => {
            Err("must be at least 1ms: tools disagree on whether 0 means no waiting or no limit".to_owned())
        }
        duration => Ok(duration),
    }
}

pub fn flag(text: &str) -> Result<bool, String> {
    yes_or_no(text).map_err(|why| format!("{} {why}", cited(text)))
}

/// Like `flag`, with an error that does not cite the text.
pub fn yes_or_no(text: &str) -> Result<bool, String> {
    let others = [("1", true), ("yes", true), ("on", true), ("0", false), ("no", false), ("off", false)];
    choice(text, &others).or_else(|_| choice(text, &[("true", true), ("false", false)]))
}

pub fn count(text: &str) -> Result<usize, String> {
    let count = text.parse::<i16>().ok().and_then(|count| usize::try_from(count).ok());
    count.filter(|count| *count >= 1).ok_or_else(|| format!("{} is not a count from 1 to {}", cited(text), i16::MAX))
}

/// One of `choices`, in any letter case.
pub fn word<T: Copy>(text: &str, choices: &[(&str, T)]) -> Result<T, String> {
    choice(text, choices).map_err(|why| format!("{} {why}", cited(text)))
}

/// Like `word`, with an error that does not cite the text.
pub fn choice<T: Copy>(text: &str, choices: &[(&str, T)]) -> Result<T, String> {
    choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(text)).map(|(_, value)| *value).ok_or_else(|| {
        let names: Vec<_> = choices.iter().map(|(name, _)| *name).collect();
        format!("is not one of {}", names.join(", "))
    })
}

#[test]
fn durations_are_read_or_refused() {
    for (text, millis) in [("500ms", 500), ("30", 30_000), ("1m30s", 90_000), ("2M", 120_000), ("1.5s", 1500), ("0", 0)]
    {
        assert_eq!(duration(text), Ok(Duration::from_millis(millis)), "{text}");
    }
    for text in ["1000", "-1", "1.5", "soon", "2y", "99999999999999999999s", ""] {
        assert!(duration(text).is_err(), "{text}");
    }
}

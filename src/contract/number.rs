//! Integers as people and templates write them: `7d`, `1_000`, `8.64e+07`. Each is read exactly or rejected.

const TIME_UNITS: [(&str, i128); 5] = [("ms", 1), ("s", 1_000), ("m", 60_000), ("h", 3_600_000), ("d", 86_400_000)];
const SIZE_UNITS: [(&str, i128); 9] = [
    ("B", 1),
    ("KiB", 1 << 10),
    ("Ki", 1 << 10),
    ("MiB", 1 << 20),
    ("Mi", 1 << 20),
    ("GiB", 1 << 30),
    ("Gi", 1 << 30),
    ("TiB", 1 << 40),
    ("Ti", 1 << 40),
];

/// Above this, a double cannot hold every whole number.
const EXACT_IN_A_DOUBLE: i128 = 1 << 53;

/// Why a text is not an integer. The message follows the cited text.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum NumberError {
    #[error("is not a whole number")]
    NotAnInteger,
    #[error("is not a whole number of milliseconds or a time such as 7d, 12h, 30m or 45s")]
    NotATime,
    #[error("is not a whole number of bytes or a size such as 512KiB, 1MiB or 2GiB")]
    NotASize,
    #[error("could be a fraction or thousands: write the digits alone")]
    AmbiguousPoint,
    #[error("is too large")]
    TooLarge,
    #[error("may have been rounded on its way here: write out the digits (in Helm values, in quotes)")]
    Rounded,
}

/// The units that may follow a number.
#[derive(Clone, Copy, PartialEq)]
pub enum Units {
    None,
    Time,
    Size,
}

impl Units {
    /// The units of a key, by the last part of its name.
    pub fn of(key: &str) -> Self {
        match key.rsplit('.').next() {
            Some("ms") => Self::Time,
            Some("bytes") => Self::Size,
            _ => Self::None,
        }
    }

    /// What `unit` multiplies its number by. `None` if it is not one of these units.
    fn factor(self, unit: &str) -> Option<i128> {
        if unit.is_empty() {
            return Some(1);
        }
        // `M` could as well be months.
        if self == Self::Time && unit == "M" {
            return None;
        }
        let table: &[_] = match self {
            Self::None => &[],
            Self::Time => &TIME_UNITS,
            Self::Size => &SIZE_UNITS,
        };
        table.iter().find(|(name, _)| name.eq_ignore_ascii_case(unit)).map(|(_, factor)| *factor)
    }

    /// The error for a text that is not an integer in these units.
    fn malformed(self) -> NumberError {
        match self {
            Self::None => NumberError::NotAnInteger,
            Self::Time => NumberError::NotATime,
            Self::Size => NumberError::NotASize,
        }
    }
}

/// Whether a word that follows a number could be meant as its unit.
pub fn is_unit(word: &str) -> bool {
    const UNIT_WORDS: [&str; 13] =
        ["millisecond", "sec", "second", "min", "minute", "hour", "day", "week", "byte", "kb", "mb", "gb", "tb"];
    let word = word.to_ascii_lowercase();
    let singular = word.strip_suffix('s').unwrap_or(&word);
    UNIT_WORDS.contains(&singular) || Units::Time.factor(&word).is_some() || Units::Size.factor(&word).is_some()
}

/// Parses an integer that may end in one of `units`.
pub fn parse_int(text: &str, units: Units) -> Result<i128, NumberError> {
    let number = text.trim_end_matches(|c: char| c.is_ascii_alphabetic());
    let unit = &text[number.len()..];
    let factor = units.factor(unit).ok_or(units.malformed())?;
    let decimal = Decimal::parse(number.trim_end()).ok_or(units.malformed())?;
    if decimal.could_be_grouped && factor == 1 {
        return Err(NumberError::AmbiguousPoint);
    }
    let digits: i128 = decimal.digits.parse().map_err(|_| NumberError::TooLarge)?;
    let digits = digits.checked_mul(factor).ok_or(NumberError::TooLarge)?;
    let scale = 10_i128.checked_pow(decimal.exponent.unsigned_abs()).ok_or(NumberError::TooLarge)?;
    let value = match decimal.exponent {
        0.. => digits.checked_mul(scale).ok_or(NumberError::TooLarge)?,
        _ if digits % scale == 0 => digits / scale,
        _ => return Err(units.malformed()),
    };
    // printf keeps six or seven digits, which turns 1073741824 into 1.073742e+09.
    let looks_cut = units == Units::Size
        && decimal.exponent > 0
        && decimal.digits.trim_end_matches('0').len() >= 6
        && value % 1024 != 0;
    if decimal.is_scientific && (value > EXACT_IN_A_DOUBLE || looks_cut) {
        return Err(NumberError::Rounded);
    }
    Ok(if number.starts_with('-') { -value } else { value })
}

/// `digits` times ten to the `exponent`, without its sign.
struct Decimal {
    digits: String,
    exponent: i32,
    is_scientific: bool,
    /// Whether the point could separate thousands, as in `1.000`.
    could_be_grouped: bool,
}

impl Decimal {
    fn parse(text: &str) -> Option<Self> {
        let text = text.strip_prefix(['+', '-']).unwrap_or(text);
        let (mantissa, power) = match text.split_once(['e', 'E']) {
            Some((mantissa, power)) => (mantissa, Some(power.parse::<i8>().ok()?)),
            None => (text, None),
        };
        let (integer, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let all_digits = |part: &str| part.bytes().all(|byte| byte.is_ascii_digit());
        if !integer.split('_').all(|group| !group.is_empty() && all_digits(group)) || !all_digits(fraction) {
            return None;
        }
        let decimal_places = u8::try_from(fraction.len()).ok()?;
        Some(Self {
            digits: integer.replace('_', "") + fraction,
            exponent: i32::from(power.unwrap_or(0)) - i32::from(decimal_places),
            is_scientific: power.is_some(),
            could_be_grouped: power.is_none() && fraction.len() == 3 && integer.len() <= 3,
        })
    }
}

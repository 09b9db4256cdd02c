//! Whole numbers as people and templates write them, read exactly or refused.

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

#[derive(Clone, Copy, PartialEq)]
pub enum Units {
    None,
    Time,
    Size,
}

impl Units {
    pub fn of(key: &str) -> Self {
        match key.rsplit('.').next() {
            Some("ms") => Self::Time,
            Some("bytes") => Self::Size,
            _ => Self::None,
        }
    }

    fn factor(self, unit: &str) -> Option<i128> {
        let table: &[_] = match self {
            _ if unit.is_empty() => return Some(1),
            // It could as well be months.
            Self::Time if unit == "M" => return None,
            Self::None => &[],
            Self::Time => &TIME_UNITS,
            Self::Size => &SIZE_UNITS,
        };
        table.iter().find(|(name, _)| name.eq_ignore_ascii_case(unit)).map(|(_, factor)| *factor)
    }

    fn expectation(self) -> &'static str {
        match self {
            Self::None => "is not a whole number",
            Self::Time => "is not a whole number of milliseconds or a time such as 7d, 12h, 30m or 45s",
            Self::Size => "is not a whole number of bytes or a size such as 512KiB, 1MiB or 2GiB",
        }
    }
}

/// Whether a word that follows a number could be meant as its unit.
pub fn is_unit(word: &str) -> bool {
    const SPELLED: [&str; 13] =
        ["millisecond", "sec", "second", "min", "minute", "hour", "day", "week", "byte", "kb", "mb", "gb", "tb"];
    let word = word.to_ascii_lowercase();
    SPELLED.contains(&word.strip_suffix('s').unwrap_or(&word))
        || [Units::Time, Units::Size].iter().any(|units| units.factor(&word).is_some())
}

/// The error completes a sentence that begins with the text.
pub fn whole(text: &str, units: Units) -> Result<i128, &'static str> {
    const TOO_LARGE: &str = "is too large";
    let number = text.trim_end_matches(|c: char| c.is_ascii_alphabetic());
    let factor = units.factor(&text[number.len()..]).ok_or(units.expectation())?;
    let decimal = Decimal::read(number.trim_end()).ok_or(units.expectation())?;
    if decimal.could_be_grouped && factor == 1 {
        return Err("could be a fraction or thousands: write the digits alone");
    }
    let digits = decimal.digits.parse::<i128>().ok().and_then(|digits| digits.checked_mul(factor));
    let digits = digits.ok_or(TOO_LARGE)?;
    let scale = 10_i128.checked_pow(decimal.exponent.unsigned_abs()).ok_or(TOO_LARGE)?;
    let value = match decimal.exponent {
        0.. => digits.checked_mul(scale).ok_or(TOO_LARGE)?,
        _ if digits % scale == 0 => digits / scale,
        _ => return Err(units.expectation()),
    };
    // printf keeps six or seven digits, which turns 1073741824 into 1.073742e+09.
    let looks_cut = units == Units::Size
        && decimal.exponent > 0
        && decimal.digits.trim_end_matches('0').len() >= 6
        && value % 1024 != 0;
    if decimal.is_scientific && (value > EXACT_IN_A_DOUBLE || looks_cut) {
        return Err("may have been rounded on its way here: write out the digits (in Helm values, in quotes)");
    }
    Ok(if number.starts_with('-') { -value } else { value })
}

/// `digits` times ten to the `exponent`, without its sign.
struct Decimal {
    digits: String,
    exponent: i32,
    is_scientific: bool,
    could_be_grouped: bool,
}

impl Decimal {
    fn read(text: &str) -> Option<Self> {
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
        Some(Self {
            digits: integer.replace('_', "") + fraction,
            exponent: i32::from(power.unwrap_or(0)) - i32::from(u8::try_from(fraction.len()).ok()?),
            is_scientific: power.is_some(),
            could_be_grouped: power.is_none() && fraction.len() == 3 && integer.len() <= 3,
        })
    }
}

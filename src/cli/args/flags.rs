//! From the flags that clap matched to values for the settings.

use std::ffi::{OsStr, OsString};

use clap::ArgMatches;

use super::definition::{long_name, only_flag, settings};
use super::error::ArgumentError;
use crate::config::{Declared, Flag, Group, Takes, yes_or_no};
use crate::model::{InputErrors, Location};
use crate::text::nearest;

const TOPICS: &str = "PREFLIGHT_TOPICS";

/// `levels` holds what stood before the command, and what stood after it.
pub fn read(levels: &[&ArgMatches]) -> Result<Vec<Flag>, InputErrors> {
    let mut flags = Vec::new();
    let mut errors = InputErrors::default();
    for setting in settings() {
        let values = levels.iter().filter_map(|matches| matches.get_many::<OsString>(setting.name));
        let values: Vec<_> = values.flatten().map(OsString::as_os_str).collect();
        if values.is_empty() {
            continue;
        }
        let flag = flag_of(setting, values.join(OsStr::new(",")));
        if values.len() > 1 && !matches!(setting.takes, Takes::List(_) | Takes::Paths) {
            errors.add(&flag.location, ArgumentError::Repeated);
        }
        // It is most often a shell variable that is not set, and would drop the file that the gate's variable names.
        if takes_path(setting) && values.iter().any(|value| value.is_empty()) {
            errors.add(&flag.location, ArgumentError::EmptyPath);
        }
        flags.push(flag);
    }
    errors.into_result(flags)
}

fn flag_of(setting: &Declared, value: OsString) -> Flag {
    Flag { variable: setting.name, location: Location::new(&spelled(setting)), value }
}

fn takes_path(setting: &Declared) -> bool {
    matches!(setting.takes, Takes::Path | Takes::Paths)
}

fn switches() -> impl Iterator<Item = String> {
    settings().filter(|setting| setting.takes == Takes::Switch).map(spelled)
}

fn spelled(setting: &Declared) -> String {
    format!("--{}", long_name(setting))
}

/// Puts contract text from the command line in place of `PREFLIGHT_TOPICS`.
pub fn add_contract(flags: &mut Vec<Flag>, words: &[OsString]) -> Result<(), InputErrors> {
    if words.is_empty() {
        return Ok(());
    }
    if let Some(flag) = flags.iter().find(|flag| flag.variable == TOPICS) {
        return Err(InputErrors::one(&flag.location, ArgumentError::BesideWords));
    }
    flags.push(Flag { variable: TOPICS, location: Location::arguments(), value: words.join(OsStr::new(" ")) });
    Ok(())
}

/// Rejects the contract's flags. Passed over, `delete --topic-prefix staging. orders` would delete `orders`.
pub fn reject_contract(flags: &[Flag]) -> Result<(), InputErrors> {
    let mut errors = InputErrors::default();
    for flag in flags {
        if settings().any(|setting| setting.name == flag.variable && setting.group == Group::Contract) {
            errors.add(&flag.location, ArgumentError::UnreadContract);
        }
    }
    errors.into_result(())
}

/// Turns `--enforce false` into `--enforce=false`. clap would take the second word as a command or a topic.
pub fn join_switches(words: &[OsString]) -> Vec<OsString> {
    let switches: Vec<_> = switches().collect();
    let mut joined = Vec::<OsString>::new();
    for word in words {
        let text = word.to_string_lossy().to_ascii_lowercase();
        // A typo such as `flase` is joined too, and then refused.
        let is_boolean = yes_or_no(&text).is_ok() || nearest(&text, ["true", "false"], 1).is_some();
        match joined.last_mut() {
            Some(last) if is_boolean && switches.iter().any(|switch| last == switch.as_str()) => {
                last.push("=");
                last.push(word);
            }
            _ => joined.push(word.clone()),
        }
    }
    joined
}

/// `--enforce=false` for `--no-enforce`.
pub fn negated_switch(word: &str) -> Option<String> {
    let flag = format!("--{}", word.strip_prefix("--no-")?);
    switches().find(|switch| *switch == flag).map(|switch| format!("{switch}=false"))
}

/// Rejects `--cluster-id -abc`, for which clap would blame a flag `-a`.
pub fn reject_dash_values(words: &[OsString]) -> Result<(), InputErrors> {
    for pair in words.windows(2).filter(|pair| pair[1].as_encoded_bytes().starts_with(b"-")) {
        let mut with_value = settings().filter(|setting| setting.takes != Takes::Switch).map(spelled);
        if let Some(flag) = with_value.find(|flag| pair[0] == flag.as_str()) {
            return Err(InputErrors::one(&Location::new(&flag), ArgumentError::NoValue));
        }
    }
    Ok(())
}

/// From a command line that is wrong: the flags that say how to report, and the files that a report must not replace.
///
/// clap stops at its first error, so each flag is looked for alone.
pub fn for_reporting(words: &[OsString]) -> Vec<Flag> {
    let mut flags = Vec::new();
    for setting in settings().filter(|setting| setting.group == Group::Output || takes_path(setting)) {
        let parser = only_flag(setting);
        let mut values = Vec::new();
        for start in 0..words.len() {
            let one_or_two = [&words[start..=start], &words[start..words.len().min(start + 2)]];
            let matches = one_or_two.into_iter().find_map(|words| parser.clone().try_get_matches_from(words).ok());
            values.extend(matches.and_then(|mut matches| matches.remove_one::<OsString>(setting.name)));
        }
        if setting.group == Group::Output {
            values.truncate(1);
        }
        if !values.is_empty() {
            flags.push(flag_of(setting, values.join(OsStr::new(","))));
        }
    }
    flags
}

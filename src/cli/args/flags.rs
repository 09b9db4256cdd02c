//! From the flags that clap matched to values for the settings.

use std::ffi::{OsStr, OsString};

use clap::ArgMatches;

use super::definition::{long_name, settings};
use super::error::ArgumentError;
use crate::config::{Declared, Flag, Group, Takes, yes_or_no};
use crate::model::{InputErrors, Location};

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
        flags.push(flag);
    }
    errors.into_result(flags)
}

fn flag_of(setting: &Declared, value: OsString) -> Flag {
    Flag { variable: setting.name, location: Location::new(&spelled(setting)), value }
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
    let switches: Vec<_> = settings().filter(|setting| setting.takes == Takes::Switch).map(spelled).collect();
    let mut joined = Vec::<OsString>::new();
    for word in words {
        let is_boolean = word.to_str().is_some_and(|word| yes_or_no(word).is_ok());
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

/// The flags that say how to report, from a command line that is wrong. clap stops at its first error.
pub fn of_output(words: &[OsString]) -> Vec<Flag> {
    let mut flags = Vec::new();
    for setting in settings().filter(|setting| setting.group == Group::Output) {
        let parser = super::definition::only_flag(setting);
        for start in 0..words.len() {
            let one_or_two = [&words[start..=start], &words[start..words.len().min(start + 2)]];
            let matches = one_or_two.into_iter().find_map(|words| parser.clone().try_get_matches_from(words).ok());
            if let Some(value) = matches.as_ref().and_then(|matches| matches.get_one::<OsString>(setting.name)) {
                flags.push(flag_of(setting, value.clone()));
            }
        }
    }
    flags
}

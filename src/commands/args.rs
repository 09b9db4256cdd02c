//! The command line. Settings come from the environment, so it only picks the command.

use std::ffi::OsString;

use crate::escape::cited;
use crate::suggest::{did_you_mean, nearest};

#[derive(Debug, PartialEq)]
pub enum Command {
    Check,
    Help,
    Version,
}

pub fn parse(arguments: impl Iterator<Item = OsString>) -> Result<Command, String> {
    let words: Vec<_> = arguments.map(|word| word.to_string_lossy().into_owned()).collect();
    let words: Vec<_> = words.iter().map(String::as_str).collect();
    match words[..] {
        _ if words.contains(&"--help") || words.contains(&"-h") => Ok(Command::Help),
        ["help", ..] => Ok(Command::Help),
        ["--version" | "-V"] => Ok(Command::Version),
        [] | ["check"] => Ok(Command::Check),
        ["check", extra, ..] => Err(unexpected(extra)),
        [other, ..] if other.starts_with('-') => Err(unexpected(other)),
        [other, ..] => Err(format!("unknown command {}{}", shown(other), did_you_mean(nearest(other, ["check"], 2)))),
    }
}

fn unexpected(word: &str) -> String {
    format!("unexpected {}: settings are environment variables, such as PREFLIGHT_TOPICS", shown(word))
}

/// Only as far as it is a plain word, since what follows may be a password.
fn shown(word: &str) -> String {
    cited(word.split(['=', ':', '@']).next().unwrap_or_default())
}

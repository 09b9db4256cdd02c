//! The command line. Settings come from the environment, so it only picks the command.

use std::ffi::OsString;

use super::commands::probe::ROUTES;
use crate::text::{cited, did_you_mean, nearest};

const COMMANDS: [&str; 8] = ["check", "validate", "describe", "audit", "smoke", "delete", "watch", "probe"];

#[derive(Debug, PartialEq)]
pub enum Command {
    /// `program` holds the words after `--`.
    Check {
        program: Vec<OsString>,
    },
    Watch,
    /// `route` is `None` when it is not one of ours.
    Probe {
        route: Option<&'static str>,
    },
    Validate,
    Describe {
        names: Vec<String>,
        shows_internal: bool,
    },
    Audit {
        names: Vec<String>,
    },
    Smoke,
    Delete {
        names: Vec<String>,
    },
    Help,
    Version,
}

#[derive(Debug, thiserror::Error)]
pub enum ArgumentError {
    #[error("`--` needs a command after it")]
    NoProgram,
    #[error("only check takes a command after `--`")]
    UnexpectedProgram,
    #[error("validate takes no arguments; name the files in PREFLIGHT_TOPICS_FILE")]
    ValidateArguments,
    #[error("delete needs the exact name of each topic; it never reads the contract")]
    NoTopicToDelete,
    #[error("{0} is a mode: set PREFLIGHT_MODE={0}")]
    ModeAsCommand(String),
    #[error("unexpected {}: settings are environment variables, such as PREFLIGHT_TOPICS", shown(.0))]
    Unexpected(String),
    #[error(
        "unknown command {}{}; a program to run after the gate goes behind `--`",
        shown(.0),
        did_you_mean(nearest(.0, COMMANDS, 2))
    )]
    UnknownCommand(String),
}

pub fn parse(arguments: impl Iterator<Item = OsString>) -> Result<Command, ArgumentError> {
    let arguments: Vec<_> = arguments.collect();
    let Some(dashes) = arguments.iter().position(|word| word == "--") else { return own_words(&arguments) };
    let program = arguments[dashes + 1..].to_vec();
    match own_words(&arguments[..dashes])? {
        Command::Help => Ok(Command::Help),
        Command::Check { .. } if program.is_empty() => Err(ArgumentError::NoProgram),
        Command::Check { .. } => Ok(Command::Check { program }),
        _ => Err(ArgumentError::UnexpectedProgram),
    }
}

fn own_words(arguments: &[OsString]) -> Result<Command, ArgumentError> {
    let words: Vec<_> = arguments.iter().map(|word| word.to_string_lossy()).collect();
    let words: Vec<&str> = words.iter().map(AsRef::as_ref).collect();
    if words.contains(&"--help") || words.contains(&"-h") {
        return Ok(Command::Help);
    }
    match words[..] {
        ["help", ..] => Ok(Command::Help),
        ["--version" | "-V"] => Ok(Command::Version),
        [] | ["check"] => Ok(Command::Check { program: Vec::new() }),
        ["watch"] => Ok(Command::Watch),
        ["probe"] => Ok(Command::Probe { route: Some(ROUTES[0]) }),
        ["probe", ref rest @ ..] => Ok(Command::Probe { route: ROUTES.into_iter().find(|route| rest == [*route]) }),
        ["validate"] => Ok(Command::Validate),
        ["validate", _, ..] => Err(ArgumentError::ValidateArguments),
        ["describe", ref rest @ ..] => {
            let (flags, others): (Vec<&str>, Vec<&str>) = rest.iter().partition(|word| **word == "--internal");
            Ok(Command::Describe { names: names(&others)?, shows_internal: !flags.is_empty() })
        }
        ["audit", ref rest @ ..] => Ok(Command::Audit { names: names(rest)? }),
        ["smoke"] => Ok(Command::Smoke),
        ["delete"] => Err(ArgumentError::NoTopicToDelete),
        ["delete", ref rest @ ..] => Ok(Command::Delete { names: names(rest)? }),
        ["check" | "watch" | "smoke", extra, ..] => Err(ArgumentError::Unexpected(extra.to_owned())),
        [option, ..] if option.starts_with('-') => Err(ArgumentError::Unexpected(option.to_owned())),
        [mode @ ("dev" | "prod" | "dry-run"), ..] => Err(ArgumentError::ModeAsCommand(mode.to_owned())),
        [other, ..] => Err(ArgumentError::UnknownCommand(other.to_owned())),
    }
}

/// The words as topic names. An option such as `--dry-run` is a legal name, and must not be taken for one.
fn names(words: &[&str]) -> Result<Vec<String>, ArgumentError> {
    match words.iter().find(|word| word.starts_with('-')) {
        Some(option) => Err(ArgumentError::Unexpected((*option).to_owned())),
        None => Ok(words.iter().map(|word| (*word).to_owned()).collect()),
    }
}

/// Cites an argument only as far as it is a plain word, since what follows may be a password.
fn shown(word: &str) -> String {
    cited(word.split(['=', ':', '@']).next().unwrap_or_default())
}

//! What can be wrong with a command line. clap's own messages are not shown, since they cite values in full.

use clap::error::{ContextKind, ContextValue, ErrorKind};

use super::flags::negated_switch;
use crate::model::{InputErrors, Location};
use crate::text::{cited, did_you_mean};

#[derive(Debug, thiserror::Error)]
pub enum ArgumentError {
    #[error("`--` needs a command after it")]
    NoProgram,
    #[error("only check takes a command after `--`")]
    UnexpectedProgram,
    #[error("delete needs the exact name of each topic; it never reads the contract")]
    NoTopicToDelete,
    #[error("unexpected `{word}`; {mode} is a mode: write --mode {mode}, or set PREFLIGHT_MODE={mode}")]
    Mode { word: String, mode: String },
    #[error("unknown flag {}{}", shown(flag), did_you_mean(meant.as_deref()))]
    UnknownFlag { flag: String, meant: Option<String> },
    #[error("unexpected {}; this command takes no more words", shown(.0))]
    UnexpectedWord(String),
    #[error(
        "unknown command {}{}; topics go after `check`, and a program to run after the gate goes behind `--`",
        shown(word),
        did_you_mean(meant.as_deref())
    )]
    UnknownCommand { word: String, meant: Option<String> },
    #[error("{} looks like a path, and the words are contract text; write -f before it, or --topics if it is a topic", cited(.0))]
    PathAsContract(String),
    #[error("needs a value; if that begins with a dash, join it to the flag with =")]
    NoValue,
    #[error("is empty; name a file, or leave the flag out")]
    EmptyPath,
    #[error("takes one of {0}")]
    NotOneOf(String),
    #[error("takes no value")]
    UnexpectedValue,
    #[error("is given more than once")]
    Repeated,
    #[error("is given beside contract text after the command; use one of them")]
    BesideWords,
    #[error("is a setting of the contract, which this command does not read")]
    UnreadContract,
    #[error("{0}")]
    Other(&'static str),
}

impl ArgumentError {
    pub fn in_arguments(self) -> InputErrors {
        InputErrors::one(&Location::arguments(), self)
    }
}

pub fn from_clap(error: &clap::Error) -> InputErrors {
    let text = |kind| match error.get(kind) {
        Some(ContextValue::String(text)) => Some(text.clone()),
        // The best suggestion is the last.
        Some(ContextValue::Strings(texts)) => texts.last().cloned(),
        _ => None,
    };
    let word = text(ContextKind::InvalidArg).or(text(ContextKind::InvalidSubcommand)).unwrap_or_default();
    // A known flag is given as in the help: `--mode <WORD>`.
    let flag = match word.split([' ', '[', '.']).next() {
        Some(name) if name.starts_with('-') => Location::new(name),
        _ => Location::arguments(),
    };
    let choices = error.get(ContextKind::ValidValue).map(ToString::to_string).unwrap_or_default();
    let as_mode = word.trim_start_matches('-');
    let error = match error.kind() {
        ErrorKind::UnknownArgument | ErrorKind::InvalidSubcommand if ["dev", "prod", "dry-run"].contains(&as_mode) => {
            ArgumentError::Mode { word: word.clone(), mode: as_mode.to_owned() }
        }
        ErrorKind::InvalidSubcommand => {
            ArgumentError::UnknownCommand { word, meant: text(ContextKind::SuggestedSubcommand) }
        }
        ErrorKind::UnknownArgument if word.starts_with('-') => {
            let meant = negated_switch(&word).or(text(ContextKind::SuggestedArg));
            ArgumentError::UnknownFlag { flag: word, meant }
        }
        ErrorKind::UnknownArgument => ArgumentError::UnexpectedWord(word),
        ErrorKind::InvalidValue if choices.is_empty() => return InputErrors::one(&flag, ArgumentError::NoValue),
        ErrorKind::InvalidValue => return InputErrors::one(&flag, ArgumentError::NotOneOf(choices)),
        ErrorKind::TooManyValues => return InputErrors::one(&flag, ArgumentError::UnexpectedValue),
        ErrorKind::ArgumentConflict => return InputErrors::one(&flag, ArgumentError::Repeated),
        ErrorKind::MissingRequiredArgument => ArgumentError::Other("completions needs a shell: bash, zsh or fish"),
        kind => ArgumentError::Other(kind.as_str().unwrap_or("cannot be read")),
    };
    error.in_arguments()
}

/// Cites an argument only as far as it is a plain word, since what follows may be a password.
fn shown(word: &str) -> String {
    cited(word.split(['=', ':', '@']).next().unwrap_or_default())
}

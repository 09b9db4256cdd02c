//! The command line. Settings come from the environment, so it only picks the command.

use std::ffi::OsString;

use super::commands::describe::Internal;
use super::commands::probe::ROUTES;
use crate::text::{cited, did_you_mean, nearest};

#[derive(Debug, PartialEq)]
pub enum Command {
    /// With the command after `--`, or nothing.
    Check(Vec<OsString>),
    Watch,
    /// With nothing when the route is not one of ours.
    Probe(Option<&'static str>),
    Validate,
    Describe(Vec<String>, Internal),
    Delete(Vec<String>),
    Help,
    Version,
}

pub fn parse(mut arguments: impl Iterator<Item = OsString>) -> Result<Command, String> {
    let mut has_dashes = false;
    let ours = arguments.by_ref().take_while(|word| {
        has_dashes = word == "--";
        !has_dashes
    });
    match (own_words(ours)?, arguments.collect::<Vec<_>>()) {
        (command, _) if !has_dashes || command == Command::Help => Ok(command),
        (Command::Check(_), then) if !then.is_empty() => Ok(Command::Check(then)),
        (Command::Check(_), _) => Err("`--` needs a command after it".to_owned()),
        _ => Err("only check takes a command after `--`".to_owned()),
    }
}

fn own_words(arguments: impl Iterator<Item = OsString>) -> Result<Command, String> {
    let words: Vec<_> = arguments.map(|word| word.to_string_lossy().into_owned()).collect();
    let words: Vec<_> = words.iter().map(String::as_str).collect();
    match words[..] {
        _ if words.contains(&"--help") || words.contains(&"-h") => Ok(Command::Help),
        ["help", ..] => Ok(Command::Help),
        ["--version" | "-V"] => Ok(Command::Version),
        [] | ["check"] => Ok(Command::Check(Vec::new())),
        ["watch"] => Ok(Command::Watch),
        ["probe"] => Ok(Command::Probe(Some(ROUTES[0]))),
        ["probe", ref rest @ ..] => Ok(Command::Probe(ROUTES.into_iter().find(|route| rest == [*route]))),
        ["validate"] => Ok(Command::Validate),
        ["validate", _, ..] => Err("validate takes no arguments; name the files in PREFLIGHT_TOPICS_FILE".to_owned()),
        ["describe", ref rest @ ..] => {
            let internal = if rest.contains(&"--internal") { Internal::Shown } else { Internal::Hidden };
            Ok(Command::Describe(names(rest.iter().filter(|word| **word != "--internal"))?, internal))
        }
        ["delete"] => Err("delete needs the exact name of each topic; it never reads the contract".to_owned()),
        ["delete", ref rest @ ..] => Ok(Command::Delete(names(rest.iter())?)),
        ["check" | "watch", extra, ..] => Err(unexpected(extra)),
        [other, ..] if other.starts_with('-') => Err(unexpected(other)),
        [mode @ ("dev" | "prod" | "dry-run"), ..] => Err(format!("{mode} is a mode: set PREFLIGHT_MODE={mode}")),
        [other, ..] => Err(format!(
            "unknown command {}{}; a program to run after the gate goes behind `--`",
            shown(other),
            did_you_mean(nearest(other, ["check", "validate", "describe", "delete", "watch", "probe"], 2))
        )),
    }
}

/// An option such as `--dry-run` is a legal topic name, and must not be taken for one.
fn names<'a>(words: impl Iterator<Item = &'a &'a str>) -> Result<Vec<String>, String> {
    words.map(|word| if word.starts_with('-') { Err(unexpected(word)) } else { Ok((*word).to_owned()) }).collect()
}

fn unexpected(word: &str) -> String {
    format!("unexpected {}: settings are environment variables, such as PREFLIGHT_TOPICS", shown(word))
}

/// Only as far as it is a plain word, since what follows may be a password.
fn shown(word: &str) -> String {
    cited(word.split(['=', ':', '@']).next().unwrap_or_default())
}

//! The command line. It picks the command, and its flags stand for variables.

mod completions;
mod definition;
mod error;
mod flags;
mod help;

use std::ffi::OsString;
use std::path::Path;

use clap::error::ErrorKind;
use definition::WORDS;
use error::ArgumentError;

use crate::config::Flag;
use crate::model::InputErrors;
use crate::report::DescribeFormat;

#[derive(Debug, PartialEq)]
pub enum Command {
    /// `program` holds the words after `--`.
    Check {
        program: Vec<OsString>,
    },
    Watch,
    Probe {
        route: Option<String>,
    },
    Validate,
    Describe {
        words: Vec<String>,
        shows_internal: bool,
        format: DescribeFormat,
    },
    Audit {
        words: Vec<String>,
    },
    Smoke,
    Delete {
        names: Vec<String>,
    },
}

/// What a command line asks for.
pub enum Request {
    /// The help or the version.
    Show(String),
    /// A completion script.
    Script(String),
    Run(Invocation),
}

pub struct Invocation {
    /// `None` if the command line is wrong.
    pub command: Option<Command>,
    pub flags: Vec<Flag>,
    pub errors: InputErrors,
}

pub fn parse(mut words: Vec<OsString>) -> Request {
    // The words after `--` are another program's, so clap never sees them.
    let mut program = None;
    if let Some(dashes) = words.iter().position(|word| word == "--") {
        program = Some(words.split_off(dashes + 1));
        words.pop();
    }
    if help::is_asked_for(&words) {
        return Request::Show(help::text(&words));
    }
    read(&words, program).unwrap_or_else(|errors| {
        // `probe` reports errors itself, since a health check may only exit 0 or 1.
        let is_probe = words.first().is_some_and(|word| word == "probe");
        let command = is_probe.then_some(Command::Probe { route: None });
        Request::Run(Invocation { command, flags: flags::of_output(&words), errors })
    })
}

fn read(words: &[OsString], program: Option<Vec<OsString>>) -> Result<Request, InputErrors> {
    let run =
        |command, flags| Request::Run(Invocation { command: Some(command), flags, errors: InputErrors::default() });
    if program.as_ref().is_some_and(Vec::is_empty) {
        return Err(ArgumentError::NoProgram.in_arguments());
    }
    // A pod's gate has no arguments, and so builds no parser.
    if words.is_empty() {
        return Ok(run(Command::Check { program: program.unwrap_or_default() }, Vec::new()));
    }
    let root = match definition::command().no_binary_name(true).try_get_matches_from(flags::join_switches(words)) {
        Ok(root) => root,
        Err(error) if error.kind() == ErrorKind::DisplayVersion => return Ok(Request::Show(error.to_string())),
        Err(error) if error.kind() == ErrorKind::DisplayHelp => return Ok(Request::Show(help::text(words))),
        Err(error) => return Err(error::from_clap(&error)),
    };
    let Some((name, own)) = root.subcommand() else {
        return Ok(run(Command::Check { program: program.unwrap_or_default() }, flags::read(&[&root])?));
    };
    if program.is_some() && name != "check" {
        return Err(ArgumentError::UnexpectedProgram.in_arguments());
    }
    if name == "completions" {
        return Ok(Request::Script(completions::script(own.get_one::<String>(WORDS).map_or("", String::as_str))));
    }
    let mut flags = flags::read(&[&root, own])?;
    let own_words: Vec<_> = own.try_get_many::<OsString>(WORDS).ok().flatten().into_iter().flatten().cloned().collect();
    let command = match name {
        "check" => Command::Check { program: program.unwrap_or_default() },
        "validate" => Command::Validate,
        "watch" => Command::Watch,
        "probe" => Command::Probe { route: texts(&own_words)?.pop() },
        "describe" => Command::Describe {
            words: texts(&own_words)?,
            shows_internal: own.get_count("internal") > 0,
            format: match own.get_one::<String>("format").map(String::as_str) {
                Some("json") => DescribeFormat::Json,
                _ => DescribeFormat::Contract,
            },
        },
        "audit" => Command::Audit { words: texts(&own_words)? },
        "smoke" => Command::Smoke,
        "delete" if own_words.is_empty() => return Err(ArgumentError::NoTopicToDelete.in_arguments()),
        "delete" => Command::Delete { names: texts(&own_words)? },
        _ => unreachable!("clap knows no other command"),
    };
    match &command {
        Command::Check { .. } | Command::Validate => {
            reject_files(&own_words)?;
            flags::add_contract(&mut flags, &own_words)?;
        }
        Command::Watch | Command::Probe { .. } => {}
        Command::Audit { words } if words.is_empty() => {}
        Command::Audit { .. } | Command::Describe { .. } | Command::Smoke | Command::Delete { .. } => {
            flags::reject_contract(&flags)?;
        }
    }
    Ok(run(command, flags))
}

/// The words as text. A lone dash is a legal topic name, and most likely meant as standard input.
fn texts(words: &[OsString]) -> Result<Vec<String>, InputErrors> {
    if words.iter().any(|word| word == "-") {
        return Err(ArgumentError::UnknownFlag { flag: "-".to_owned(), meant: None }.in_arguments());
    }
    Ok(words.iter().map(|word| word.to_string_lossy().into_owned()).collect())
}

/// `topics.txt` is a legal topic name, so `validate topics.txt` would pass without having read the file.
fn reject_files(words: &[OsString]) -> Result<(), InputErrors> {
    let names_a_file = |path: &&Path| path.extension().is_some() && path.is_file();
    match words.iter().map(Path::new).find(names_a_file) {
        Some(path) => Err(ArgumentError::FileAsContract(path.display().to_string()).in_arguments()),
        None => Ok(()),
    }
}

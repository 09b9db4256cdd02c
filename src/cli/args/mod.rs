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
    pub writes_junit: bool,
}

impl Invocation {
    fn new(command: Command, flags: Vec<Flag>) -> Self {
        let writes_junit = !matches!(command, Command::Probe { .. } | Command::Describe { .. });
        Self { command: Some(command), flags, errors: InputErrors::default(), writes_junit }
    }

    /// Keeps what says how to report the errors.
    fn wrong(words: &[OsString], errors: InputErrors) -> Self {
        let root = definition::command();
        let name = words.iter().find_map(|word| root.find_subcommand(word)).map(clap::Command::get_name);
        // `probe` reports errors itself, since a health check may only exit 0 or 1.
        let command = (name == Some("probe")).then_some(Command::Probe { route: None });
        let writes_junit = !matches!(name, Some("probe" | "describe"));
        Self { command, flags: flags::for_reporting(words), errors, writes_junit }
    }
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
    read(&words, program).unwrap_or_else(|errors| Request::Run(Invocation::wrong(&words, errors)))
}

fn read(words: &[OsString], program: Option<Vec<OsString>>) -> Result<Request, InputErrors> {
    let run = |command, flags| Request::Run(Invocation::new(command, flags));
    if program.as_ref().is_some_and(Vec::is_empty) {
        return Err(ArgumentError::NoProgram.in_arguments());
    }
    // A pod's gate has no arguments, and so builds no parser.
    if words.is_empty() {
        return Ok(run(Command::Check { program: program.unwrap_or_default() }, Vec::new()));
    }
    flags::reject_dash_values(words)?;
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
            reject_paths(&own_words, &command)?;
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
///
/// A check would fail on such a topic, so there a topic may share its name with a folder or a program.
fn reject_paths(words: &[OsString], command: &Command) -> Result<(), InputErrors> {
    let is_meant_as_path = |path: &&Path| match path.extension() {
        Some(extension) if ["yaml", "yml", "txt"].iter().any(|known| extension == *known) => true,
        Some(_) if path.is_file() => true,
        _ => *command == Command::Validate && path.exists(),
    };
    match words.iter().map(Path::new).find(is_meant_as_path) {
        Some(path) => Err(ArgumentError::PathAsContract(path.display().to_string()).in_arguments()),
        None => Ok(()),
    }
}

//! Gathers the contract from the variables and files that hold it.

use std::mem;
use std::path::{Path, PathBuf};

use super::Environment;
use super::contract_files::{FolderError, files_of, looks_secret};
use super::scalar::bare;
use super::variables::Variables;
use crate::contract::{Contract, ContractBuilder, Medium};
use crate::model::{InputErrors, Location};
use crate::text::{PlaceholderError, reject_placeholder};
use crate::transport::files::{FileError, Files};

/// Why the contract as a whole has no topic.
#[derive(Debug, thiserror::Error)]
enum NoContract {
    #[error("is set, but the contract names no topic")]
    Empty,
    #[error("is not set; name the topics, or set PREFLIGHT_MIN_BROKERS to wait for brokers alone")]
    Unset,
}

/// Why one path in `PREFLIGHT_TOPICS_FILE` cannot be used.
#[derive(Debug, thiserror::Error)]
enum PathError {
    #[error(transparent)]
    Placeholder(#[from] PlaceholderError),
    #[error(transparent)]
    Folder(#[from] FolderError),
    #[error("{0} names no topic")]
    NoTopic(String),
}

/// Why one file cannot be used. The message follows the file's name.
#[derive(Debug, thiserror::Error)]
enum ContractFileError {
    #[error(transparent)]
    File(#[from] FileError),
    #[error("looks like credentials, so it is not read; keep the contract in a folder of its own")]
    Credentials,
    #[error("is empty, so it names no topic")]
    Empty,
}

pub fn read(variables: &Variables, environment: &Environment, files: Files) -> Result<Contract, InputErrors> {
    let Variables { topics, topics_file, defaults, min_brokers, .. } = variables;
    let mut errors = InputErrors::default();
    let mut builder = ContractBuilder::new(&mut errors);
    builder.add_defaults(defaults.exact.as_deref().unwrap_or_default(), &defaults.location);
    if topics.given().is_some() {
        builder.add(topics.exact.as_deref().unwrap_or_default(), &topics.location, Medium::Variable);
    }
    if let Some(paths) = topics_file.given() {
        let reader =
            ContractFiles { files, location: &topics_file.location, credentials: credential_files(environment) };
        for path in paths.split([',', '\n']).map(bare).filter(|path| !path.is_empty()) {
            if let Err(error) = reader.add_path(&mut builder, path) {
                builder.errors.add(reader.location, error);
            }
        }
    }
    let contract = builder.finish();
    if contract.topics.is_empty() && errors.is_empty() {
        // An empty variable is most often a template that rendered nothing, so it never means "no contract".
        if let Some(set) = [topics_file, topics].into_iter().find(|variable| variable.exact.is_some()) {
            errors.add(&set.location, NoContract::Empty);
        } else if min_brokers.given().is_none() {
            errors.add(&topics.location, NoContract::Unset);
        }
    }
    errors.into_result(contract)
}

/// The real paths of the files that the connection's variables name.
fn credential_files(environment: &Environment) -> Vec<PathBuf> {
    let names_a_file =
        |name: &&str| name.starts_with("KAFKA_") && (name.ends_with("_FILE") || name.ends_with("_LOCATION"));
    let paths = environment.names().filter(names_a_file).filter_map(|name| environment.ambient(name));
    paths.filter_map(|path| Path::new(bare(path)).canonicalize().ok()).collect()
}

struct ContractFiles<'a> {
    files: Files,
    /// The variable that names them.
    location: &'a Location,
    credentials: Vec<PathBuf>,
}

impl ContractFiles<'_> {
    /// Adds the file at `path`, or every file in the folder.
    fn add_path(&self, builder: &mut ContractBuilder<'_>, path: &str) -> Result<(), PathError> {
        reject_placeholder(path)?;
        let files = files_of(Path::new(path))?;
        if builder.is_abandoned() {
            return Ok(());
        }
        let earlier_mentions = builder.mentions();
        if let Err(errors) = self.add_files(builder, &files, Path::new(path)) {
            builder.errors.extend(errors);
        } else if builder.mentions() == earlier_mentions && !builder.is_abandoned() {
            // Beside other sources, an empty mount would be a false pass.
            return Err(PathError::NoTopic(path.to_owned()));
        }
        Ok(())
    }

    /// Adds `files`, and returns their errors apart from those that the builder already holds.
    fn add_files(&self, builder: &mut ContractBuilder<'_>, files: &[PathBuf], named: &Path) -> Result<(), InputErrors> {
        let earlier_errors = mem::take(builder.errors);
        for file in files {
            if builder.is_abandoned() {
                break;
            }
            let name = file.display().to_string();
            match self.text(file, named) {
                Ok(text) => builder.add(&text, &Location::file(&name), Medium::File),
                Err(error) => builder.errors.add(self.location, format_args!("{name} {error}")),
            }
        }
        let errors = mem::replace(builder.errors, earlier_errors);
        errors.into_result(())
    }

    /// The text of `file`. `named` is the path that the user gave: the file itself, or a folder above it.
    fn text(&self, file: &Path, named: &Path) -> Result<String, ContractFileError> {
        let is_credential = file.canonicalize().is_ok_and(|real| self.credentials.contains(&real));
        if is_credential || (file != named && looks_secret(file)) {
            return Err(ContractFileError::Credentials);
        }
        let text = self.files.text(file)?;
        // A blank file is most often a template that rendered nothing.
        if is_blank(&text) {
            return Err(ContractFileError::Empty);
        }
        Ok(text)
    }
}

/// Whether the text holds only white space, byte-order marks and Ctrl-Z.
fn is_blank(text: &str) -> bool {
    text.chars().all(|c| c.is_whitespace() || c == '\u{feff}' || c == '\x1a')
}

#[test]
fn a_file_of_marks_and_white_space_is_empty() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("topics.txt");
    let location = Location::new("PREFLIGHT_TOPICS_FILE");
    let reader = ContractFiles { files: Files { deadline: None }, location: &location, credentials: Vec::new() };
    for content in ["", " \r\n", "\x1a", "\u{feff}\n\u{feff}\r\n\x1a"] {
        std::fs::write(&file, content).unwrap();
        assert!(matches!(reader.text(&file, &file), Err(ContractFileError::Empty)), "{content:?}");
    }
    std::fs::write(&file, "\u{feff}orders\x1a").unwrap();
    assert_eq!(reader.text(&file, &file).unwrap(), "orders\x1a");
}

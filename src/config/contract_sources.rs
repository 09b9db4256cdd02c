//! Gathers the contract from the variables and files that hold it.

use std::mem;
use std::path::{Path, PathBuf};

use super::Environment;
use super::contract_files::{FolderError, Listing, files_of, looks_secret, other_format};
use super::scalar::{bare, split_paths};
use super::variables::Variables;
use crate::contract::formats::bare_words;
use crate::contract::{Contract, ContractBuilder, Medium};
use crate::model::{InputErrors, Location};
use crate::text::{PlaceholderError, Redacted, listed, reject_placeholder};
use crate::transport::files::{FileError, Files};

/// Why the contract as a whole has no topic.
#[derive(Debug, thiserror::Error)]
enum NoContract {
    #[error("is set, but the contract names no topic")]
    Empty,
    #[error(
        "is not set; name the topics there or after `check`, or set PREFLIGHT_MIN_BROKERS to wait for brokers alone"
    )]
    Unset,
    #[error("selects from the files, and PREFLIGHT_TOPICS_FILE is not set")]
    NoFileToSelectFrom,
}

/// Why one path in `PREFLIGHT_TOPICS_FILE` cannot be used.
#[derive(Debug, thiserror::Error)]
enum PathError {
    #[error(transparent)]
    Placeholder(#[from] PlaceholderError),
    #[error(transparent)]
    Folder(#[from] FolderError),
    #[error("{0} is a URL; the contract is read from files, so download or mount it first")]
    Url(Redacted),
    #[error("{0} names no topic")]
    NoTopic(String),
    #[error("{path} names no topic: the KafkaUser at {user} is not read; give the topics' own resources too")]
    OnlyKafkaUser { path: String, user: Location },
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
    #[error("is {0}, not a contract; move it out of the folder, or name the contract's files one by one")]
    OtherFormat(&'static str),
}

pub fn read(variables: &Variables, environment: &Environment, files: Files) -> Result<Contract, InputErrors> {
    let Variables { topics, topics_file, defaults, overrides, topic_prefix, only, min_brokers, .. } = variables;
    let mut errors = InputErrors::default();
    let mut builder = ContractBuilder::new(&mut errors);
    builder.add_defaults(defaults.exact.as_deref().unwrap_or_default(), &defaults.location);
    builder.add_overrides(overrides.exact.as_deref().unwrap_or_default(), &overrides.location);
    if topics.given().is_some() {
        builder.add(topics.exact.as_deref().unwrap_or_default(), &topics.location, Medium::Variable);
    }
    if only.given().is_some() {
        builder.add_selection(only.exact.as_deref().unwrap_or_default(), &only.location);
        if topics_file.given().is_none() {
            builder.errors.add(&only.location, NoContract::NoFileToSelectFrom);
        }
    }
    let mut notes = Vec::new();
    if let Some(paths) = topics_file.given()
        && builder.errors.take(&topics_file.location, reject_other_than_paths(paths)).is_some()
    {
        let reader =
            ContractFiles { files, location: &topics_file.location, credentials: credential_files(environment) };
        for path in split_paths(paths) {
            match reader.add_path(&mut builder, path) {
                Ok(more) => notes.extend(more),
                Err(error) => builder.errors.add(reader.location, error),
            }
        }
    }
    let mut contract = builder.finish();
    contract.notes.extend(notes);
    if let Some(prefix) = topic_prefix.given() {
        contract.add_prefix(prefix, &topic_prefix.location, &mut errors);
    }
    if contract.is_empty() && errors.is_empty() {
        // An empty variable is most often a template that rendered nothing, so it never means "no contract".
        if let Some(set) = [topics_file, topics].into_iter().find(|variable| variable.exact.is_some()) {
            errors.add(&set.location, NoContract::Empty);
        } else if min_brokers.given().is_none() {
            errors.add(&topics.location, NoContract::Unset);
        }
    }
    errors.into_result(contract)
}

/// Looks at the list whole, since a secret inside a placeholder or a URL may hold a comma.
fn reject_other_than_paths(paths: &str) -> Result<(), PathError> {
    reject_placeholder(paths)?;
    if paths.contains("://") {
        return Err(PathError::Url(Redacted::quoted(paths)));
    }
    Ok(())
}

/// The real paths of the files that the connection's variables name.
fn credential_files(environment: &Environment) -> Vec<PathBuf> {
    let files = environment.connection_files();
    files.into_iter().filter_map(|(path, _)| Path::new(bare(path)).canonicalize().ok()).collect()
}

struct ContractFiles<'a> {
    files: Files,
    /// The variable that names them.
    location: &'a Location,
    credentials: Vec<PathBuf>,
}

impl ContractFiles<'_> {
    /// Adds the file at `path`, or every file in the folder. Returns the notes on how a folder was read.
    fn add_path(&self, builder: &mut ContractBuilder<'_>, path: &str) -> Result<Vec<String>, PathError> {
        let named = Path::new(path);
        let listing = files_of(named)?;
        if builder.is_abandoned() {
            return Ok(Vec::new());
        }
        let earlier_mentions = builder.mentions();
        let added = self.add_files(builder, &listing.files, named);
        let kafka_user = builder.take_kafka_user();
        let Some(from_bare_words) = builder.errors.take_all(added) else { return Ok(Vec::new()) };
        if builder.mentions() == earlier_mentions && !builder.is_abandoned() {
            if let Some(user) = kafka_user {
                return Err(PathError::OnlyKafkaUser { path: path.to_owned(), user });
            }
            // Beside other sources, an empty mount would be a false pass.
            return Err(PathError::NoTopic(path.to_owned()));
        }
        Ok(folder_notes(named, &listing, &from_bare_words))
    }

    /// Adds `files`, and returns the name and topics of each one in a folder that holds only bare words.
    ///
    /// Their errors are returned apart from those that the builder already holds.
    fn add_files(
        &self,
        builder: &mut ContractBuilder<'_>,
        files: &[PathBuf],
        named: &Path,
    ) -> Result<Vec<String>, InputErrors> {
        let mut from_bare_words = Vec::new();
        let earlier_errors = mem::take(builder.errors);
        for file in files {
            if builder.is_abandoned() {
                break;
            }
            let name = file.display().to_string();
            match self.text(file, named) {
                Ok(text) => {
                    builder.add(&text, &Location::file(&name), Medium::File);
                    if file != named && !builder.is_abandoned() {
                        from_bare_words.extend(topics_of_bare_words(&text, &relative(file, named)));
                    }
                }
                Err(error) => builder.errors.add(self.location, format_args!("{name} {error}")),
            }
        }
        let errors = mem::replace(builder.errors, earlier_errors);
        errors.into_result(from_bare_words)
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
        if file != named
            && let Some(format) = other_format(file, &text)
        {
            return Err(ContractFileError::OtherFormat(format));
        }
        Ok(text)
    }
}

/// Names the topics of a file, if it holds nothing but names.
fn topics_of_bare_words(text: &str, file: &str) -> Option<String> {
    let names: Vec<_> = bare_words(text)?.into_iter().collect();
    if names.is_empty() {
        return None;
    }
    Some(format!("{file} ({})", listed(&names)))
}

/// Says which of a folder's files were read, and how. There is nothing to say of a file that was named itself.
fn folder_notes(folder: &Path, listing: &Listing, from_bare_words: &[String]) -> Vec<String> {
    if listing.files == [folder] {
        return Vec::new();
    }
    let names = |files: &[PathBuf]| listed(&files.iter().map(|file| relative(file, folder)).collect::<Vec<_>>());
    let mut note = format!("in {}, read {}", folder.display(), names(&listing.files));
    if !listing.passed_over.is_empty() {
        note += &format!("; passed over {}", names(&listing.passed_over));
    }
    let mut notes = vec![note];
    if !from_bare_words.is_empty() {
        notes.push(format!("in {}, bare words were taken as topics: {}", folder.display(), listed(from_bare_words)));
    }
    notes
}

fn relative(file: &Path, folder: &Path) -> String {
    file.strip_prefix(folder).unwrap_or(file).display().to_string()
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

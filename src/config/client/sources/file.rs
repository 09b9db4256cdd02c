//! The properties file that `KAFKA_PROPERTIES_FILE` names.

use std::collections::BTreeMap;
use std::path::Path;

use super::Source;
use crate::config::Environment;
use crate::config::client::file_label;
use crate::config::client::prefixed::PrefixedKeys;
use crate::config::client::properties::{self, Entry};
use crate::config::client::table::{self, Property};
use crate::config::client::value::SourceText;
use crate::config::scalar::bare;
use crate::model::{InputErrors, Location};
use crate::text::{PlaceholderError, Redacted, reject_placeholder};
use crate::transport::files::{FileError, Files};

pub const PROPERTIES_FILE: &str = "KAFKA_PROPERTIES_FILE";

const MAX_PROPERTIES: usize = 500;
/// How the keys about a connection begin. The file's other keys are the application's alone.
const CONNECTION_PREFIXES: [&str; 8] =
    ["bootstrap.", "metadata.broker.", "client.id", "security.", "ssl.", "sasl.", "enable.ssl.", "https."];

#[derive(Debug, thiserror::Error)]
enum PropertiesFileError {
    #[error(transparent)]
    Placeholder(#[from] PlaceholderError),
    #[error("{0} {1}")]
    Unreadable(Redacted, FileError),
    #[error("is past the limit of {MAX_PROPERTIES} connection properties")]
    TooManyProperties,
    #[error("has capitals in its property's name, so a Kafka client would ignore it")]
    Capitals,
    #[error(
        "{path} is YAML (see line {line}), such as a framework's application.yml, and only a properties file is read \
         here; give flat lines such as security.protocol=SASL_SSL, or set the KAFKA_* variables. For Spring Boot or \
         Quarkus, set PREFLIGHT_FRAMEWORK and name the file in PREFLIGHT_APP_CONFIG"
    )]
    Yaml { path: Redacted, line: usize },
}

/// The file's connection properties. It is empty if there is no file.
#[derive(Default)]
pub struct PropertiesFile {
    path: String,
    /// By key, in lower case but for a config provider's alias.
    entries: BTreeMap<String, Entry>,
    pub prefixed: PrefixedKeys,
}

impl PropertiesFile {
    pub fn load(environment: &Environment, files: Files, errors: &mut InputErrors) -> Self {
        let path = bare(environment.setting(PROPERTIES_FILE, errors).unwrap_or_default());
        if path.is_empty() {
            return Self::default();
        }
        match errors.take(&environment.location(PROPERTIES_FILE), read_text(path, files)) {
            Some(text) => Self::parse(path, &text, errors),
            None => Self::default(),
        }
    }

    fn parse(path: &str, text: &str, errors: &mut InputErrors) -> Self {
        let mut entries = BTreeMap::new();
        let mut prefixed = PrefixedKeys::default();
        for entry in properties::parse(text) {
            // These are kept only for a note, and say nothing about the connection.
            if [table::GROUP_ID, table::TRANSACTIONAL_ID].iter().any(|id| id.name.as_str() == entry.key) {
                entries.insert(entry.key.clone(), entry);
                continue;
            }
            // A provider's alias may have capitals.
            if entry.key.starts_with(table::CONFIG_PROVIDERS.name.as_str()) {
                if entries.len() >= MAX_PROPERTIES {
                    errors.add(&Location::file(path).at_line(entry.line), PropertiesFileError::TooManyProperties);
                    break;
                }
                entries.insert(entry.key.clone(), entry);
                continue;
            }
            let key = entry.key.to_ascii_lowercase();
            if !CONNECTION_PREFIXES.iter().any(|prefix| key.starts_with(prefix)) {
                prefixed.add(&entry);
                continue;
            }
            prefixed.has_plain_keys |= !key.starts_with("client.id");
            let location = Location::file(path).at_line(entry.line);
            if entries.len() >= MAX_PROPERTIES {
                errors.add(&location, PropertiesFileError::TooManyProperties);
                break;
            }
            if key != entry.key {
                errors.add(&location, PropertiesFileError::Capitals);
            }
            entries.insert(key, entry);
        }
        Self { path: path.to_owned(), entries, prefixed }
    }
}

impl Source for PropertiesFile {
    fn get(&self, property: &Property, key: &str, errors: &mut InputErrors) -> Option<SourceText> {
        let entry = self.entries.get(key)?;
        let location = Location::file(&self.path).at_line(entry.line);
        let text = match &entry.value {
            Ok(text) => text,
            Err(error) => {
                errors.add(&location, format_args!("{key}: {error}"));
                return None;
            }
        };
        if text.expose().is_empty() && !property.may_be_empty {
            return None;
        }
        Some(SourceText {
            text: text.clone(),
            location,
            location_names_property: false,
            has_escapes: entry.has_escapes,
            is_from_application: false,
        })
    }
}

fn read_text(path: &str, files: Files) -> Result<String, PropertiesFileError> {
    reject_placeholder(path)?;
    let unreadable = |error| PropertiesFileError::Unreadable(file_label::for_path(path), error);
    let bytes = files.bytes(Path::new(path)).map_err(unreadable)?;
    let text = properties::decode(Path::new(path), &bytes).map_err(unreadable)?;
    if let Some(line) = properties::first_yaml_line(&text) {
        return Err(PropertiesFileError::Yaml { path: Redacted::new(path), line });
    }
    Ok(text)
}

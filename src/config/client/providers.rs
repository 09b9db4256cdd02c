//! Kafka's built-in config providers, which fill in `${env:NAME}`, `${file:PATH:KEY}` and `${directory:PATH:NAME}`.
//!
//! An error may cite a reference, and never what it stands for.

use std::collections::BTreeSet;
use std::path::Path;

use regex_lite::Regex;

use super::properties::{self, EscapeError};
use crate::auth::Secret;
use crate::config::Environment;
use crate::model::InputErrors;
use crate::text::Redacted;
use crate::transport::files::{FileError, Files};

const MAX_REFERENCES: usize = 32;
const MAX_RESOLVED_SIZE: usize = 16 << 20;
const PACKAGE: &str = "org.apache.kafka.common.config.provider.";

#[derive(Debug, thiserror::Error)]
pub enum ProviderError {
    #[error("uses the config provider {0}, whose class is not set")]
    NoClass(Redacted),
    #[error("uses the config provider {0}, which is not one of Kafka's own: the gate cannot run a Java class")]
    JavaClass(Redacted),
    #[error("gives a path to an EnvVarConfigProvider, which takes a variable's name alone and no default")]
    UnexpectedPath,
    #[error("gives no path to the config provider {0}; write the path, a colon and the key")]
    NoPath(Redacted),
    #[error("needs the variable {0}, which is not set or is not UTF-8")]
    UnsetVariable(Redacted),
    #[error("needs the variable {0}, which the provider's allowlist.pattern does not match")]
    VariableNotAllowed(Redacted),
    #[error("uses a config provider whose allowlist.pattern is not a regular expression that the gate can read")]
    InvalidPattern,
    #[error("needs {0}, which is outside the provider's allowed.paths")]
    PathNotAllowed(Redacted),
    #[error("uses a config provider whose allowed.paths has a path that is not absolute or does not exist")]
    InvalidAllowedPath,
    #[error("needs {0}, which {1}")]
    Unreadable(Redacted, FileError),
    #[error("needs {key}, which is not in {path}")]
    MissingKey { path: Redacted, key: Redacted },
    #[error("needs a value in {0}, where {1}")]
    Escape(Redacted, EscapeError),
    #[error("is past the limit of {MAX_REFERENCES} references to config providers, or of 16 MiB once resolved")]
    TooLarge,
}

/// One `${alias:key}` or `${alias:path:key}`.
#[derive(Debug, PartialEq)]
pub struct Reference<'a> {
    /// All of it, as written.
    text: &'a str,
    /// Its position in the value, in bytes.
    start: usize,
    alias: &'a str,
    /// Empty if there is none.
    path: &'a str,
    key: &'a str,
}

/// The references in a value, in order.
pub fn references(value: &str) -> impl Iterator<Item = Reference<'_>> {
    let mut position = 0;
    std::iter::from_fn(move || {
        loop {
            let start = position + value[position..].find("${")?;
            let end = start + value[start..].find('}')?;
            position = end + 1;
            let Some((alias, rest)) = value[start + 2..end].split_once(':') else { continue };
            let (path, key) = rest.split_once(':').unwrap_or(("", rest));
            return Some(Reference { text: &value[start..=end], start, alias, path, key });
        }
    })
}

/// The providers that `config.providers` declares.
pub struct Providers<'a> {
    pub environment: &'a Environment,
    pub files: Files,
    /// Returns the client property with this key.
    pub setting: &'a dyn Fn(&str) -> Option<Secret>,
}

impl Providers<'_> {
    /// Fills in the references to declared providers. `None` if there is no such reference.
    pub fn resolve(&self, value: &str) -> Result<Option<Secret>, ProviderError> {
        if !value.contains("${") {
            return Ok(None);
        }
        let Some(aliases) = (self.setting)("config.providers") else { return Ok(None) };
        // Kafka does not trim an alias, so one that follows a space is not declared.
        let aliases: BTreeSet<_> = aliases.expose().split(',').collect();
        let declared = references(value).filter(|reference| aliases.contains(reference.alias));
        let mut resolved = String::new();
        let mut position = 0;
        for (index, reference) in declared.enumerate() {
            resolved += &value[position..reference.start];
            resolved += self.read(&reference)?.expose();
            position = reference.start + reference.text.len();
            if index == MAX_REFERENCES || resolved.len() > MAX_RESOLVED_SIZE {
                return Err(ProviderError::TooLarge);
            }
        }
        if position == 0 {
            return Ok(None);
        }
        resolved += &value[position..];
        // Kafka trims a property after it has resolved it.
        Ok(Some(Secret::new(resolved.trim_ascii())))
    }

    fn read(&self, reference: &Reference<'_>) -> Result<Secret, ProviderError> {
        let alias = || Redacted::word(reference.alias);
        let class = self.option(reference, "class").ok_or_else(|| ProviderError::NoClass(alias()))?;
        match class.expose().trim().strip_prefix(PACKAGE) {
            Some("EnvVarConfigProvider") => self.variable(reference),
            Some("FileConfigProvider") => self.property_in_file(reference),
            Some("DirectoryConfigProvider") => self.file_in_directory(reference),
            _ => Err(ProviderError::JavaClass(alias())),
        }
    }

    fn option(&self, reference: &Reference<'_>, name: &str) -> Option<Secret> {
        (self.setting)(&format!("config.providers.{}.{name}", reference.alias))
    }

    fn variable(&self, reference: &Reference<'_>) -> Result<Secret, ProviderError> {
        if !reference.path.is_empty() {
            return Err(ProviderError::UnexpectedPath);
        }
        let name = reference.key;
        if let Some(pattern) = self.option(reference, "param.allowlist.pattern") {
            let whole =
                Regex::new(&format!("^(?:{})$", pattern.expose())).map_err(|_| ProviderError::InvalidPattern)?;
            if !whole.is_match(name) {
                return Err(ProviderError::VariableNotAllowed(Redacted::word(name)));
            }
        }
        let value = self.environment.exact(name, &mut InputErrors::default());
        value.map(Secret::new).ok_or_else(|| ProviderError::UnsetVariable(Redacted::word(name)))
    }

    fn property_in_file(&self, reference: &Reference<'_>) -> Result<Secret, ProviderError> {
        let path = self.allowed_path(reference)?;
        let text = self.text_of(path)?;
        let entry = properties::parse_exact(&text).filter(|entry| entry.key == reference.key).last();
        let entry = entry.ok_or_else(|| missing_key(reference))?;
        entry.value.map_err(|error| ProviderError::Escape(label(path), error))
    }

    fn file_in_directory(&self, reference: &Reference<'_>) -> Result<Secret, ProviderError> {
        let file = self.allowed_path(reference)?.join(reference.key);
        // Kafka offers only the files that are directly in the directory.
        if reference.key.contains('/') || !file.is_file() {
            return Err(missing_key(reference));
        }
        self.text_of(&file).map(Secret::new)
    }

    /// The reference's path, if the provider may read it.
    fn allowed_path<'r>(&self, reference: &Reference<'r>) -> Result<&'r Path, ProviderError> {
        if reference.path.is_empty() {
            return Err(ProviderError::NoPath(Redacted::word(reference.alias)));
        }
        let path = Path::new(reference.path);
        let Some(list) = self.option(reference, "param.allowed.paths") else { return Ok(path) };
        let real_path = path.canonicalize().map_err(|error| ProviderError::Unreadable(label(path), error.into()))?;
        let mut is_allowed = false;
        for allowed in list.expose().split_terminator(',').map(Path::new) {
            if !allowed.is_absolute() {
                return Err(ProviderError::InvalidAllowedPath);
            }
            let allowed = allowed.canonicalize().map_err(|_| ProviderError::InvalidAllowedPath)?;
            is_allowed |= real_path.starts_with(allowed);
        }
        if is_allowed { Ok(path) } else { Err(ProviderError::PathNotAllowed(label(path))) }
    }

    fn text_of(&self, path: &Path) -> Result<String, ProviderError> {
        self.files.exact_text(path).map_err(|error| ProviderError::Unreadable(label(path), error))
    }
}

fn missing_key(reference: &Reference<'_>) -> ProviderError {
    ProviderError::MissingKey { path: Redacted::new(reference.path), key: Redacted::word(reference.key) }
}

fn label(path: &Path) -> Redacted {
    Redacted::new(&path.to_string_lossy())
}

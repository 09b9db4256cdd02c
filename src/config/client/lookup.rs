//! Finds the value of a client property in the ordered sources, and records what is wrong with it.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::fmt::Display;
use std::rc::Rc;

use super::framework::Application;
use super::prefixed::PrefixedKeys;
use super::providers::Providers;
use super::sources::{self, FrameworkSource, PROPERTIES_FILE, PropertiesFile, Source, variable_of};
use super::table::{self, Name, Property};
use super::value::{SourceText, Value};
use crate::auth::Secret;
use crate::config::Environment;
use crate::model::{InputErrors, Location};
use crate::text::{PlaceholderError, placeholder_length, reject_placeholder};
use crate::transport::files::Files;

#[derive(Debug, thiserror::Error)]
enum LookupError {
    #[error("is not set, nor {name} in {PROPERTIES_FILE}; {purpose}")]
    Missing { name: &'static str, purpose: Purpose },
    #[error("says something else than {name} ({location}); set only one")]
    Conflict { name: String, location: Location },
    #[error(transparent)]
    Placeholder(#[from] PlaceholderError),
    #[error("is an unexpanded placeholder: fill it in first")]
    SecretPlaceholder,
    #[error("cannot be used as its config provider resolves it; that value is not shown")]
    InvalidResolved,
}

/// Why a property is required.
#[derive(Clone, Copy, Debug, thiserror::Error)]
pub enum Purpose {
    #[error("give one or more of host:port, there or with -b")]
    Address,
    #[error("Kafka's default is GSSAPI (Kerberos), which is not supported")]
    Mechanism,
    #[error("this mechanism needs it, here or in sasl.jaas.config")]
    PasswordLogin,
    #[error("OAUTHBEARER needs an https:, http: or file: URL to get its token from")]
    TokenUrl,
    #[error("the token endpoint needs it")]
    TokenRequest,
}

/// The result of parsing a property.
pub enum Parsed<T> {
    Unset,
    Valid(T),
    /// An error was recorded. Holds the value that still parsed, such as the first of two that conflict.
    Invalid(Option<T>),
}

impl<T> Parsed<T> {
    pub fn value(self) -> Option<T> {
        match self {
            Self::Unset => None,
            Self::Valid(value) => Some(value),
            Self::Invalid(value) => value,
        }
    }
}

/// An option of the JAAS line. It has the rank of the source that holds the line.
struct JaasOption {
    rank: usize,
    source: SourceText,
    is_resolved: bool,
}

/// The client properties of all sources.
pub struct Lookup<'a> {
    pub environment: &'a Environment,
    pub files: Files,
    pub errors: InputErrors,
    pub prefixed: PrefixedKeys,
    /// Remarks for the report.
    pub notes: Vec<String>,
    /// Whether a value is set but could not be read, which explains what then seems to be missing.
    pub has_unreadable_value: Cell<bool>,
    pub application: Option<Rc<Application<'a>>>,
    sources: Vec<Box<dyn Source + 'a>>,
    jaas_options: BTreeMap<String, JaasOption>,
}

impl<'a> Lookup<'a> {
    pub fn new(environment: &'a Environment, files: Files) -> Self {
        let mut errors = InputErrors::default();
        let file = PropertiesFile::load(environment, files, &mut errors);
        let prefixed = file.prefixed.clone();
        let sources = sources::load(environment, files, file);
        let has_unreadable_value = Cell::new(false);
        Self {
            environment,
            files,
            errors,
            prefixed,
            has_unreadable_value,
            application: None,
            notes: Vec::new(),
            sources,
            jaas_options: BTreeMap::new(),
        }
    }

    /// Puts the application's settings above every other source.
    pub fn add_application(&mut self, application: Application<'a>) {
        let application = Rc::new(application);
        self.application = Some(application.clone());
        self.sources.push(Box::new(FrameworkSource { application, environment: self.environment }));
    }

    /// Like `one_of`, but it records no error.
    pub fn peek_one_of(&self, properties: &[&'static Property]) -> Option<Value> {
        self.find_one(properties, &mut InputErrors::default())
    }

    /// The values of `properties` in all sources, also those that a higher source hides. It records no error.
    pub fn in_every_source(&self, properties: &[&'static Property]) -> Vec<Value> {
        let mut values = Vec::new();
        for property in properties {
            for name in property.names() {
                let Name::Key(key) = name else { continue };
                for (rank, source) in self.sources.iter().enumerate() {
                    let source = source.get(property, key, &mut InputErrors::default());
                    values.extend(source.map(|source| Value {
                        property,
                        name: key.to_owned(),
                        rank,
                        source,
                        is_resolved: false,
                    }));
                }
            }
        }
        values
    }

    /// Makes an option of the JAAS `line` available to later lookups.
    pub fn add_jaas_option(&mut self, line: &Value, name: String, text: String) {
        let source = SourceText {
            text: Secret::new(text),
            location: line.source.location.clone(),
            location_names_property: false,
            has_escapes: line.source.has_escapes || line.exact().contains('\\'),
            is_from_application: line.source.is_from_application,
        };
        self.jaas_options.insert(name, JaasOption { rank: line.rank, source, is_resolved: line.is_resolved });
    }

    /// Records an error where `value` was set.
    pub fn reject(&mut self, value: &Value, error: impl Display) {
        value.reject(error, &mut self.errors);
    }

    /// Returns the result's content, or records its error where `value` was set and returns `None`.
    pub fn take<T>(&mut self, value: &Value, result: Result<T, impl Display>) -> Option<T> {
        // Only the errors about a secret are sure to cite none of it.
        if result.is_err() && value.is_resolved && !value.property.is_secret {
            self.reject(value, LookupError::InvalidResolved);
            return None;
        }
        result.map_err(|error| self.reject(value, error)).ok()
    }

    /// Records that `property` is not set, unless an earlier error explains that.
    pub fn report_missing(&mut self, property: &Property, purpose: Purpose) {
        if self.has_unreadable_value.get() && !self.errors.is_empty() {
            return;
        }
        let name = property.name.as_str();
        let location = self.environment.location(&variable_of(name));
        let file_location = self.environment.location(PROPERTIES_FILE);
        let is_explained = self.errors.mentions(location.source()) || self.errors.mentions(file_location.source());
        let may_be_unresolved = self.application.is_some() && !self.errors.is_empty();
        if !is_explained && !may_be_unresolved {
            self.errors.add(&location, LookupError::Missing { name, purpose });
        }
    }

    pub fn get(&mut self, property: &'static Property) -> Option<Value> {
        self.one_of(&[property])
    }

    /// Whether any source sets a property that the gate makes no use of. Its value is never an error.
    pub fn is_set(&self, property: &'static Property) -> bool {
        self.peek(property).is_some()
    }

    /// Where the first of `properties` that is set was set. It records no error.
    pub fn location_of(&self, properties: &[&'static Property]) -> Option<Location> {
        properties.iter().find_map(|property| self.peek(property)).map(|value| value.source.location)
    }

    /// Like `get`, but it records no error.
    pub fn peek(&self, property: &'static Property) -> Option<Value> {
        self.peek_one_of(&[property])
    }

    /// Like `get`, and it is an error if the property is not set.
    pub fn require(&mut self, property: &'static Property, purpose: Purpose) -> Option<Value> {
        let value = self.get(property);
        if value.is_none() {
            self.report_missing(property, purpose);
        }
        value
    }

    pub fn secret(&mut self, property: &'static Property) -> Option<Secret> {
        self.get(property).map(|value| value.source.text)
    }

    /// Parses a property. In the message, the error from `parse` follows the value.
    pub fn parse<T, E: Display>(
        &mut self,
        property: &'static Property,
        parse: impl FnOnce(&str) -> Result<T, E>,
    ) -> Parsed<T> {
        let mut errors = InputErrors::default();
        let mut parsed = None;
        if let Some(value) = self.find_one(&[property], &mut errors) {
            match parse(value.bare()) {
                Ok(content) => parsed = Some(content),
                Err(error) => value.reject(format_args!("{} {error}", value.cited()), &mut errors),
            }
        }
        if errors.is_empty() {
            return parsed.map_or(Parsed::Unset, Parsed::Valid);
        }
        self.errors.extend(errors);
        Parsed::Invalid(parsed)
    }

    /// The value of a setting that any one of `properties` can give. Two that differ are an error.
    pub fn one_of(&mut self, properties: &[&'static Property]) -> Option<Value> {
        let mut errors = InputErrors::default();
        let value = self.find_one(properties, &mut errors);
        self.errors.extend(errors);
        value
    }

    /// The values of `properties` in the highest source that sets any of them.
    pub fn all_of(&mut self, properties: &[&'static Property]) -> Vec<Value> {
        let mut errors = InputErrors::default();
        let values = self.find_all(properties, &mut errors);
        self.errors.extend(errors);
        values
    }

    fn find_one(&self, properties: &[&'static Property], errors: &mut InputErrors) -> Option<Value> {
        let mut values = self.find_all(properties, errors).into_iter();
        let first = values.next()?;
        if let Some(other) = values.find(|other| other.exact() != first.exact()) {
            let conflict = LookupError::Conflict { name: first.name.clone(), location: first.source.location.clone() };
            other.reject(conflict, errors);
        }
        Some(first)
    }

    fn find_all(&self, properties: &[&'static Property], errors: &mut InputErrors) -> Vec<Value> {
        let mut values = Vec::new();
        for property in properties {
            for name in property.names() {
                match name {
                    Name::Key(key) => values.extend(self.find_key(property, key, errors)),
                    Name::JaasOption(_) | Name::JaasPrefix(_) => values.extend(self.find_jaas_options(property, name)),
                }
            }
        }
        let highest_rank = values.iter().map(|value| value.rank).max();
        values.retain(|value| Some(value.rank) == highest_rank);
        for value in &values {
            if let Err(error) = check_placeholder(value) {
                value.reject(error, errors);
            }
        }
        values
    }

    fn find_key(&self, property: &'static Property, key: &str, errors: &mut InputErrors) -> Option<Value> {
        for (rank, source) in self.sources.iter().enumerate().rev() {
            if let Some(source) = source.get(property, key, errors) {
                let value = Value { property, name: key.to_owned(), rank, source, is_resolved: false };
                return self.resolve(value, errors);
            }
        }
        None
    }

    /// Fills in the references to config providers. `None` after an error, or if that leaves the property unset.
    fn resolve(&self, mut value: Value, errors: &mut InputErrors) -> Option<Value> {
        let setting = |key: &str| {
            let mut sources = self.sources.iter().rev();
            let found =
                sources.find_map(|source| source.get(table::CONFIG_PROVIDERS, key, &mut InputErrors::default()));
            found.map(|found| found.text)
        };
        let providers = Providers { environment: self.environment, files: self.files, setting: &setting };
        match providers.resolve(value.exact()) {
            Ok(None) => Some(value),
            Ok(Some(text)) if text.expose().is_empty() && !value.property.may_be_empty => None,
            Ok(Some(text)) => {
                value.source.text = text;
                value.is_resolved = true;
                Some(value)
            }
            Err(error) => {
                value.reject(error, errors);
                self.has_unreadable_value.set(true);
                None
            }
        }
    }

    fn find_jaas_options(&self, property: &'static Property, name: Name) -> Vec<Value> {
        let mut values = Vec::new();
        for (key, option) in &self.jaas_options {
            if name.matches_jaas_option(key) && !option.source.text.expose().is_empty() {
                values.push(Value {
                    property,
                    name: key.clone(),
                    rank: option.rank,
                    source: option.source.clone(),
                    is_resolved: option.is_resolved,
                });
            }
        }
        values
    }
}

fn check_placeholder(value: &Value) -> Result<(), LookupError> {
    if value.is_private() && !value.property.is_secret {
        return reject_placeholder(value.exact()).map_err(|_| LookupError::SecretPlaceholder);
    }
    if !value.property.is_secret {
        return Ok(reject_placeholder(value.exact())?);
    }
    // A real secret may hold `${`, so it is rejected only if all of it is a placeholder, and is never cited.
    let text = value.bare();
    if placeholder_length(text) == Some(text.len()) && text.ends_with(['}', ')']) {
        return Err(LookupError::SecretPlaceholder);
    }
    Ok(())
}

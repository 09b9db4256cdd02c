//! The process's variables, read once, and the flags that stand for some of them.

use std::collections::BTreeMap;
use std::ffi::OsString;

use super::client::PROPERTIES_FILE;
use crate::model::{InputErrors, Location};

#[derive(Debug, thiserror::Error)]
#[error("is not valid UTF-8")]
struct NotUtf8;

/// A value from the command line, which wins over a variable.
#[derive(Debug, PartialEq)]
pub struct Flag {
    pub variable: &'static str,
    /// What an error calls it, such as `--timeout`.
    pub location: Location,
    pub value: OsString,
}

/// A snapshot of the variables, and the flags.
///
/// Only `setting` sees the flags. The application never gets them, so what is read on its behalf must not.
pub struct Environment {
    variables: BTreeMap<String, OsString>,
    flags: Vec<Flag>,
}

impl Environment {
    /// Keeps the variables whose names are UTF-8. The gate reads no others.
    pub fn new(variables: impl Iterator<Item = (OsString, OsString)>) -> Self {
        let variables = variables.filter_map(|(name, value)| Some((name.into_string().ok()?, value))).collect();
        Self { variables, flags: Vec::new() }
    }

    pub fn with_flags(self, flags: Vec<Flag>) -> Self {
        Self { flags, ..self }
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.variables.keys().map(String::as_str)
    }

    /// The exact value, even if empty. `None` if it is unset, or if it is not UTF-8, which is recorded as an error.
    pub fn exact(&self, name: &str, errors: &mut InputErrors) -> Option<&str> {
        let value = self.variables.get(name)?.to_str().ok_or(NotUtf8);
        errors.take(&Location::new(name), value)
    }

    /// The value of a variable that the platform owns. `None`, and no error, if it is unset, empty or not UTF-8.
    pub fn ambient(&self, name: &str) -> Option<&str> {
        self.variables.get(name)?.to_str().filter(|value| !value.is_empty())
    }

    /// Like `exact`, for one of the gate's own settings: a flag wins over the variable.
    pub fn setting(&self, name: &str, errors: &mut InputErrors) -> Option<&str> {
        match self.flag(name) {
            Some(flag) => errors.take(&flag.location, flag.value.to_str().ok_or(NotUtf8)),
            None => self.exact(name, errors),
        }
    }

    /// Where `setting` reads from: the flag if there is one, and else the variable.
    pub fn location(&self, name: &str) -> Location {
        self.flag(name).map_or_else(|| Location::new(name), |flag| flag.location.clone())
    }

    /// The files that the connection's settings name, each with its setting.
    pub fn connection_files(&self) -> Vec<(&str, Location)> {
        let mut files = Vec::new();
        for name in self.names() {
            if name.starts_with("KAFKA_") && (name.ends_with("_FILE") || name.ends_with("_LOCATION")) {
                files.extend(self.ambient(name).map(|path| (path, Location::new(name))));
            }
        }
        if let Some(flag) = self.flag(PROPERTIES_FILE) {
            files.extend(flag.value.to_str().map(|path| (path, flag.location.clone())));
        }
        files
    }

    pub fn flag(&self, variable: &str) -> Option<&Flag> {
        self.flags.iter().find(|flag| flag.variable == variable)
    }
}

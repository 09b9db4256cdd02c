//! The process's variables, read once.

use std::collections::BTreeMap;
use std::ffi::OsString;

use crate::model::{InputErrors, Location};

#[derive(Debug, thiserror::Error)]
#[error("is not valid UTF-8")]
struct NotUtf8;

/// A snapshot of the variables.
pub struct Environment(BTreeMap<String, OsString>);

impl Environment {
    /// Keeps the variables whose names are UTF-8. The gate reads no others.
    pub fn new(variables: impl Iterator<Item = (OsString, OsString)>) -> Self {
        Self(variables.filter_map(|(name, value)| Some((name.into_string().ok()?, value))).collect())
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    /// The exact value, even if empty. `None` if it is unset, or if it is not UTF-8, which is recorded as an error.
    pub fn exact(&self, name: &str, errors: &mut InputErrors) -> Option<&str> {
        let value = self.0.get(name)?.to_str().ok_or(NotUtf8);
        errors.take(&Location::new(name), value)
    }

    /// The value of a variable that the platform owns. `None`, and no error, if it is unset, empty or not UTF-8.
    pub fn ambient(&self, name: &str) -> Option<&str> {
        self.0.get(name)?.to_str().filter(|value| !value.is_empty())
    }
}

//! The process's variables, read once.

use std::collections::BTreeMap;
use std::ffi::OsString;

use crate::model::{InputErrors, Location};

pub struct Environment(BTreeMap<String, OsString>);

impl Environment {
    /// A name that is not UTF-8 is none of ours.
    pub fn new(variables: impl Iterator<Item = (OsString, OsString)>) -> Self {
        Self(variables.filter_map(|(name, value)| Some((name.into_string().ok()?, value))).collect())
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    /// The exact value, even if empty.
    pub fn exact(&self, name: &str, errors: &mut InputErrors) -> Option<&str> {
        let value = self.0.get(name)?.to_str().ok_or_else(|| "is not valid UTF-8".to_owned());
        errors.take(&Location::new(name), value)
    }

    /// A variable that belongs to the platform, and so is never a mistake of ours.
    pub fn ambient(&self, name: &str) -> Option<&str> {
        self.0.get(name)?.to_str().filter(|value| !value.is_empty())
    }
}

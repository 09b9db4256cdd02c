//! Errors in variables, files and arguments, each with its location.

use std::fmt;
use std::sync::Arc;

use crate::text::printable;

/// A variable or a file, and a line in it where that helps.
#[derive(Clone, Debug, PartialEq)]
pub struct Location {
    source: Arc<str>,
    is_file: bool,
    line: Option<usize>,
}

impl Location {
    /// A variable, or another source that is not a file.
    pub fn new(source: &str) -> Self {
        Self { source: source.into(), is_file: false, line: None }
    }

    pub fn file(path: &str) -> Self {
        Self { is_file: true, ..Self::new(path) }
    }

    pub fn arguments() -> Self {
        Self::new("arguments")
    }

    pub fn at_line(&self, line: usize) -> Self {
        Self { line: Some(line), ..self.clone() }
    }

    /// The path and the line. `None` for a variable.
    pub fn in_file(&self) -> Option<(&str, usize)> {
        if self.is_file { Some((&self.source, self.line?)) } else { None }
    }

    pub fn source(&self) -> &str {
        &self.source
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            Some(line) => write!(f, "{}:{line}", self.source),
            None => f.write_str(&self.source),
        }
    }
}

/// One thing that is wrong with the input.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{location}: {message}")]
pub struct InputError {
    pub location: Location,
    pub message: String,
}

/// Collects input errors, so that one run reports them all.
#[derive(Clone, Debug, Default)]
pub struct InputErrors(Vec<InputError>);

impl InputErrors {
    /// With more errors than this, the input is not what it was taken for, and the rest would only bury the first.
    const MAX: usize = 100;

    pub fn one(location: &Location, error: impl fmt::Display) -> Self {
        let mut errors = Self::default();
        errors.add(location, error);
        errors
    }

    pub fn add(&mut self, location: &Location, error: impl fmt::Display) {
        let message = match self.0.len() {
            ..Self::MAX => error.to_string(),
            Self::MAX => format!("more than {} mistakes; the rest are not listed", Self::MAX),
            _ => return,
        };
        self.0.push(InputError { location: location.clone(), message });
    }

    /// Returns the value, or records the error and returns `None`.
    pub fn take<T>(&mut self, location: &Location, result: Result<T, impl fmt::Display>) -> Option<T> {
        result.map_err(|error| self.add(location, error)).ok()
    }

    /// Like `take`, for a step that collects errors of its own.
    pub fn take_all<T>(&mut self, result: Result<T, Self>) -> Option<T> {
        result.map_err(|errors| self.extend(errors)).ok()
    }

    pub fn extend(&mut self, others: Self) {
        for error in others.0 {
            self.add(&error.location, error.message);
        }
    }

    /// Returns `value` only if there is no error.
    pub fn into_result<T>(self, value: T) -> Result<T, Self> {
        if self.is_empty() { Ok(value) } else { Err(self) }
    }

    /// Whether there is already an error in a source whose name begins with `prefix`.
    pub fn mentions(&self, prefix: &str) -> bool {
        self.0.iter().any(|error| error.location.source().starts_with(prefix))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn is_full(&self) -> bool {
        self.0.len() > Self::MAX
    }

    pub fn into_vec(self) -> Vec<InputError> {
        self.0
    }
}

/// One error on each line.
impl fmt::Display for InputErrors {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lines: Vec<_> = self.0.iter().map(|error| printable(&error.to_string()).into_owned()).collect();
        f.write_str(&lines.join("\n"))
    }
}

impl std::error::Error for InputErrors {}

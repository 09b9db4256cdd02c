//! Bad input, and where it stands.

use std::fmt;
use std::sync::Arc;

/// A variable, or a file, and a line in it where that helps.
#[derive(Clone, Debug, PartialEq)]
pub struct Location {
    source: Arc<str>,
    line: Option<usize>,
}

impl Location {
    pub fn new(source: &str) -> Self {
        Self { source: source.into(), line: None }
    }

    pub fn arguments() -> Self {
        Self::new("arguments")
    }

    pub fn at_line(&self, line: usize) -> Self {
        Self { source: self.source.clone(), line: Some(line) }
    }

    /// The file and the line, unless it is a variable.
    pub fn in_file(&self) -> Option<(&str, usize)> {
        Some((&*self.source, self.line?))
            .filter(|(source, _)| !["PREFLIGHT_TOPICS", "PREFLIGHT_DEFAULTS"].contains(source))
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

#[derive(Clone, Debug, PartialEq)]
pub struct InputError {
    pub location: Location,
    pub cause: String,
}

impl fmt::Display for InputError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.location, self.cause)
    }
}

/// Collects mistakes, so that one run reports them all.
#[derive(Debug, Default)]
pub struct InputErrors(Vec<InputError>);

impl InputErrors {
    /// Past this many the input is not what it was taken for, and more would only bury the first.
    const MAX: usize = 100;

    pub fn add(&mut self, location: &Location, cause: impl Into<String>) {
        let cause = match self.0.len() {
            ..Self::MAX => cause.into(),
            Self::MAX => format!("more than {} mistakes; the rest are not listed", Self::MAX),
            _ => return,
        };
        self.0.push(InputError { location: location.clone(), cause });
    }

    /// The value, or nothing once its error has been noted.
    pub fn take<T>(&mut self, location: &Location, result: Result<T, String>) -> Option<T> {
        result.map_err(|cause| self.add(location, cause)).ok()
    }

    /// Whether there is one already at a place whose name begins so.
    pub fn mentions(&self, start: &str) -> bool {
        self.0.iter().any(|error| error.location.source().starts_with(start))
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    pub fn is_full(&self) -> bool {
        self.0.len() > Self::MAX
    }

    pub fn into_vec(self) -> Vec<InputError> {
        self.0
    }
}

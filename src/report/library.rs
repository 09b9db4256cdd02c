//! The report that the library hands to its caller.

use std::fmt;

use super::text::{self, Paint};
use super::{Outcome, json};

/// What a [`Gate`](crate::Gate) found.
///
/// `Display` gives the report that the binary prints: what is wrong, and how to fix it. A report is also an
/// [`Error`](std::error::Error), so one that is not ready can be returned from `main`. It never holds a secret.
pub struct Report(pub(crate) Box<Outcome>);

impl Report {
    /// Whether the cluster answered and the whole contract holds.
    pub fn is_ready(&self) -> bool {
        self.0.is_ready()
    }

    /// The code that the binary would exit with.
    pub fn exit_code(&self) -> u8 {
        self.0.exit().code()
    }

    /// The report as one line of JSON, as `PREFLIGHT_OUTPUT=json` prints it.
    pub fn to_json(&self) -> String {
        json::render(&self.0)
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(text::render(&self.0, Paint::Plain).trim_end())
    }
}

/// The same text on lines of its own, because `main` prints the error that it returns with `Debug`.
impl fmt::Debug for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\n{self}")
    }
}

impl std::error::Error for Report {}

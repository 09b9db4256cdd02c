//! What to do about each finding. There is one file for each family of problems.

mod availability;
mod change;
mod cluster;
mod commands;
mod connection;
mod requirement;

pub use change::cost;
use commands::Commands;

use super::Outcome;
use crate::check::{Finding, Problem};

pub struct Hint {
    pub fix: String,
    /// What the fix costs, or when it cannot work.
    pub note: Option<&'static str>,
}

impl Hint {
    fn new(fix: impl Into<String>) -> Self {
        Self { fix: fix.into(), note: None }
    }

    fn with_note(self, note: impl Into<Option<&'static str>>) -> Self {
        Self { note: note.into(), ..self }
    }
}

/// `None` when the message says all, or there is nothing to do.
pub fn hint(finding: &Finding, outcome: &Outcome) -> Option<Hint> {
    let commands = Commands { outcome, topic: finding.topic().map_or("", |name| name.as_str()) };
    match &finding.problem {
        Problem::Input(_) => None,
        Problem::Client(error) => Some(Hint::new(connection::for_error(&error.kind))),
        Problem::Cluster(problem) => Some(cluster::hint(problem)),
        Problem::Requirement(problem) => requirement::hint(problem, &commands),
        Problem::Availability(problem) => availability::hint(problem, &commands),
        Problem::Change(problem) => change::hint(problem, &commands),
    }
}

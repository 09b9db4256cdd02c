//! An outcome in each of the forms that it is read in. Pure: nothing here prints.

mod audit;
mod cases;
mod checked;
mod connection;
pub mod describe;
pub mod describe_json;
#[cfg(test)]
mod every_finding;
pub mod github;
mod hints;
pub mod json;
pub mod junit;
mod library;
pub mod metrics;
mod outcome;
pub mod step_summary;
mod summary;
pub mod termination;
pub mod text;

pub use describe::DescribeFormat;
pub use hints::unproven_create_note;
pub use library::Report;
pub use outcome::{CommandResult, Listing, Outcome, Reconciliation, Status, Topics, Verdict};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Format {
    #[default]
    Text,
    Json,
    /// Text, workflow annotations and a step summary.
    Github,
}

impl Format {
    pub const NAMES: [(&str, Self); 3] = [("text", Self::Text), ("json", Self::Json), ("github", Self::Github)];
}

//! A start-up gate for Apache Kafka. The binary is the product; this library exports only [`run`].
//!
//! The data goes one way:
//!
//! ```text
//! environment -> settings -> [ observe -> check -> plan -> apply ]* -> outcome -> report -> exit code
//! ```

mod auth;
mod check;
mod cli;
mod config;
mod contract;
mod gate;
mod kafka;
mod model;
mod plan;
mod report;
#[cfg(any(test, fuzzing))]
mod test_support;
mod text;
mod transport;

#[cfg(fuzzing)]
pub use test_support::fuzzing;

/// Runs the command that the process's arguments name, with the settings in its environment.
///
/// It installs signal handlers and a panic hook, and may end the process, so call it from `main`.
pub fn run() -> std::process::ExitCode {
    cli::run().code().into()
}

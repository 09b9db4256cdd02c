//! A start-up gate for Apache Kafka. The binary is the product; this library exports only [`run`].
//!
//! The data goes one way:
//!
//! ```text
//! environment -> settings -> [ observe -> check -> plan -> apply ]* -> outcome -> report -> exit code
//! ```

// Pure: no socket, clock, file or environment.
mod change;
mod check;
mod cluster;
mod contract;
mod escape;
mod exit;
mod fault;
mod finding;
mod mistake;
mod mode;
mod outcome;
mod plan;
mod refusal;
mod report;
mod suggest;

// The network and the clock.
mod credentials;
mod gate;
mod http;
mod kafka;
mod limits;
mod net;
mod server;
mod tls;

// The process.
mod commands;
mod console;
mod files;
mod settings;
mod watchdog;

// Only in builds for tests and for cargo-fuzz.
#[cfg(any(test, fuzzing))]
pub mod fuzzing;
#[cfg(test)]
mod seeded;

/// Runs the command that the process's arguments name, with the settings in its environment.
///
/// It installs signal handlers and a panic hook, and may end the process, so call it from `main`.
pub fn run() -> std::process::ExitCode {
    commands::run().code().into()
}

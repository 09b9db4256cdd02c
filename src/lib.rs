//! A start-up gate for Apache Kafka.
//!
//! A [`Gate`] waits for the cluster, and checks a *contract*: the topics that the application needs, and what it
//! needs of each. A service can run it in its own process, before it starts its clients:
//!
//! ```no_run
//! # async fn start() -> Result<(), Box<dyn std::error::Error>> {
//! let report = topic_preflight::Gate::from_env()?.run().await;
//! if !report.is_ready() {
//!     return Err(report.into());
//! }
//! # Ok(())
//! # }
//! ```
//!
//! The gate installs no signal handler, prints nothing and never exits. It logs its progress through `tracing`.
//!
//! # Features
//!
//! `cli` is on by default, and adds `run`, which is the `topic-preflight` binary. A service turns it off, and then
//! builds no signal handling, HTTP server or argument parsing.
#![warn(missing_docs)]
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports, reason = "only the commands use some of it"))]

mod auth;
mod check;
#[cfg(feature = "cli")]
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

pub use config::{ConfigError, GateBuilder};
pub use gate::Gate;
pub use model::Mode;
pub use report::Report;
#[cfg(fuzzing)]
#[doc(hidden)]
pub use test_support::fuzzing;

/// Runs the command that the process's arguments name, with the settings in its environment.
///
/// It installs signal handlers and a panic hook, and may end the process, so call it from `main`.
#[cfg(feature = "cli")]
pub fn run() -> std::process::ExitCode {
    cli::run().code().into()
}

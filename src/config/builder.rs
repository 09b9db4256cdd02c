//! The two ways in which a Rust program makes a `Gate`.

use std::collections::BTreeMap;
use std::fmt;
use std::time::Duration;

use tokio::time::Instant;

use super::client::variable_of;
use super::{Environment, Settings};
use crate::gate::Gate;
use crate::model::{InputErrors, Mode};

impl Gate {
    /// Reads the same `KAFKA_*` and `PREFLIGHT_*` variables as the binary, and the files that they name.
    ///
    /// It blocks while it reads those files, and contacts nothing.
    ///
    /// # Errors
    ///
    /// Every wrong setting at once, each with its variable, or its file and line.
    pub fn from_env() -> Result<Self, ConfigError> {
        build(Environment::new(std::env::vars_os()))
    }

    /// Starts a gate whose settings come from code alone.
    pub fn builder() -> GateBuilder {
        GateBuilder::default()
    }
}

/// The settings of a [`Gate`], given in code. It reads none of the process's variables.
///
/// Each setting stands for one of the binary's variables, and has the same default. An error names that variable.
///
/// ```
/// use std::time::Duration;
///
/// let gate = topic_preflight::Gate::builder()
///     .bootstrap_servers("kafka:9092")
///     .property("client.id", "billing")
///     .contract("orders partitions>=6 replicas=3")
///     .timeout(Duration::from_secs(30))
///     .build()?;
/// # Ok::<(), topic_preflight::ConfigError>(())
/// ```
#[derive(Clone, Default)]
#[must_use]
pub struct GateBuilder {
    variables: BTreeMap<String, String>,
}

impl GateBuilder {
    /// One or more of `host:port`, separated by commas.
    pub fn bootstrap_servers(self, servers: impl Into<String>) -> Self {
        self.property("bootstrap.servers", servers)
    }

    /// A Kafka client property, such as `security.protocol`, under Java's or librdkafka's name.
    ///
    /// A property that the gate has no use for is ignored, so an application can pass all of its own.
    pub fn property(self, name: &str, value: impl Into<String>) -> Self {
        self.set(&variable_of(name), value)
    }

    /// What the application needs, as contract text: `orders:6:3, payments partitions>=12`.
    pub fn contract(self, text: impl Into<String>) -> Self {
        self.set("PREFLIGHT_TOPICS", text)
    }

    /// What the gate may do to the cluster. The default is [`Mode::Prod`], which only reads.
    pub fn mode(self, mode: Mode) -> Self {
        self.set("PREFLIGHT_MODE", mode.name())
    }

    /// The deadline for the whole run. The default is 60 seconds.
    pub fn timeout(self, timeout: Duration) -> Self {
        self.set("PREFLIGHT_TIMEOUT", format!("{}ms", timeout.as_millis()))
    }

    /// Checks the settings, and reads the files that they name. It blocks while it does, and contacts nothing.
    ///
    /// # Errors
    ///
    /// Every wrong setting at once.
    pub fn build(self) -> Result<Gate, ConfigError> {
        build(Environment::new(self.variables.into_iter().map(|(name, value)| (name.into(), value.into()))))
    }

    fn set(mut self, variable: &str, value: impl Into<String>) -> Self {
        self.variables.insert(variable.to_owned(), value.into());
        self
    }
}

/// Shows the names alone, since a value may be a secret.
impl fmt::Debug for GateBuilder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("GateBuilder").field(&self.variables.keys()).finish()
    }
}

fn build(environment: Environment) -> Result<Gate, ConfigError> {
    Settings::read(environment, Instant::now(), InputErrors::default()).gate().map_err(ConfigError)
}

/// What is wrong with a gate's settings, with one error on each line. It never holds a secret.
#[derive(thiserror::Error)]
#[error("{0}")]
pub struct ConfigError(InputErrors);

/// The same text, because `main` prints the error that it returns with `Debug`.
impl fmt::Debug for ConfigError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self}")
    }
}
